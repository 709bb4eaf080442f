import type { Position } from "../../core/finding.js";
import { reserve } from "../../core/memory.js";
import { setKey } from "../../core/value.js";
import type { Path, Value, ValueMap } from "../../core/value.js";
import { isBase64 } from "../../schema/base64.js";
import { formatFloat32 } from "../../schema/go-float.js";
import { isGoYamlTimestamp } from "../../schema/timestamp.js";
import type { Segment } from "../source.js";
import { resolveInteger, resolvePlain } from "./scalars.js";
import type { Scalar } from "./scalars.js";
import { TEMPLATE_PLACEHOLDER } from "./syntax-errors.js";
import type { Pair, TreeNode } from "./tree-node.js";

export interface RepeatedKey {
  path: Path;
  /** Of the last occurrence, which is the one that counts. */
  position: Position;
}

export interface Values {
  value: Value;
  repeatedKeys: RepeatedKey[];
}

const CORE_TAG = "tag:yaml.org,2002:";

/** What Kubernetes makes of a syntax tree. An alias shares the value of its anchor. */
export function buildValue(root: TreeNode, segment: Segment): Values {
  const repeatedKeys: RepeatedKey[] = [];
  const built = new Map<TreeNode, Value>();
  const path: (string | number)[] = [];

  function child(step: string | number, written: TreeNode): Value {
    reserve();
    path.push(step);
    const value = build(written.target ?? written);
    path.pop();
    return value;
  }

  function build(node: TreeNode): Value {
    if (node.kind !== "sequence" && node.kind !== "mapping") return finiteScalar(node, segment);
    const value =
      built.get(node) ??
      (node.kind === "mapping" ? buildMap(node) : node.items.map((item, index) => child(index, item)));
    built.set(node, value);
    return value;
  }

  function buildMap(node: TreeNode): ValueMap {
    const map: ValueMap = {};
    const { fields, repeated } = fieldsOf(node, segment);
    for (const [name, { key }] of repeated) {
      repeatedKeys.push({ path: [...path, name], position: segment.positionOf(key.start, key.end + 1) });
    }
    for (const [name, { value }] of fields) setKey(map, name, child(name, value));
    // Kubernetes refuses a bad key or tag even in a value that a later key replaces.
    const kept = new Set(fields.values());
    for (const pair of node.pairs) if (!kept.has(pair) && !isMerge(pair.key)) refuseMalformed(pair.value, segment);
    return map;
  }

  return { value: build(root), repeatedKeys };
}

function refuseMalformed(node: TreeNode, segment: Segment): void {
  if (node.kind === "mapping") fieldsOf(node, segment);
  else if (node.kind === "scalar" || node.kind === "empty") scalar(node, segment);
  for (const item of node.items) refuseMalformed(item, segment);
  for (const { value } of node.pairs) refuseMalformed(value, segment);
}

interface Fields {
  /** For each key, the pair that takes effect. */
  fields: Map<string, Pair>;
  /** The last pair of each key that is written more than once. */
  repeated: Map<string, Pair>;
}

const knownFields = new WeakMap<TreeNode, Fields>();

/** A merge applies where it stands: it overwrites the keys before it, and later keys overwrite it. */
export function fieldsOf(mapping: TreeNode, segment: Segment): Fields {
  const known = knownFields.get(mapping);
  if (known) return known;

  const result: Fields = { fields: new Map(), repeated: new Map() };
  const written = new Set<string>();
  for (const pair of mapping.pairs) {
    if (isMerge(pair.key)) {
      for (const source of mergeSources(pair, segment).toReversed()) {
        for (const [name, merged] of fieldsOf(source, segment).fields) result.fields.set(name, merged);
      }
      continue;
    }
    const name = keyName(pair.key, segment);
    if (written.has(name)) result.repeated.set(name, pair);
    written.add(name);
    result.fields.set(name, pair);
  }
  knownFields.set(mapping, result);
  return result;
}

function isMerge({ text, tag }: TreeNode): boolean {
  return text === "<<" && (tag === "?" || tag === "!" || tag === `${CORE_TAG}merge`);
}

function mergeSources({ key, value }: Pair, segment: Segment): TreeNode[] {
  const sources = (value.kind === "sequence" ? value.items : [value]).map((node) => node.target ?? node);
  if (sources.every(({ kind }) => kind === "mapping")) return sources;
  throw segment.syntaxError("the merge key << takes a map or a list of maps", key.start);
}

function keyName(written: TreeNode, segment: Segment): string {
  const key = written.target ?? written;
  if (key.kind === "mapping" || key.kind === "sequence") {
    const isPlaceholder = segment.text.startsWith("{{", written.start - 1);
    throw segment.syntaxError(isPlaceholder ? TEMPLATE_PLACEHOLDER : "a map or a list is used as a key", written.start);
  }
  const value = scalar(key, segment);
  if (value === null) throw segment.syntaxError("a key is null; quote it", written.start);
  return typeof value === "number" && resolveInteger(key.text) === undefined ? formatFloat32(value) : String(value);
}

function finiteScalar(node: TreeNode, segment: Segment): Scalar {
  const value = scalar(node, segment);
  if (typeof value !== "number" || Number.isFinite(value)) return value;
  throw segment.syntaxError("infinity and not-a-number have no form in JSON, so Kubernetes refuses them", node.start);
}

function scalar(node: TreeNode, segment: Segment): Scalar {
  const { kind, tag, text } = node;
  if (tag === "?") return resolvePlain(text);
  if (tag === null) return kind === "empty" ? null : text;
  const type = tag.startsWith(CORE_TAG) ? tag.slice(CORE_TAG.length) : "";
  const value = taggedScalar(type, text);
  if (value === undefined) throw segment.syntaxError(`the value does not fit its tag !!${type}`, node.start);
  return value;
}

/** Undefined when the text does not fit. A tag that Go does not know leaves the text as it is. */
function taggedScalar(type: string, text: string): Scalar | undefined {
  const value = text === "" ? null : resolvePlain(text);
  switch (type) {
    case "null":
      return value === null ? null : undefined;
    case "bool":
      return typeof value === "boolean" ? value : undefined;
    case "int":
      return resolveInteger(text);
    case "float":
      return typeof value === "number" || typeof value === "bigint" ? Number(value) : undefined;
    case "timestamp":
      return isGoYamlTimestamp(text) ? text : undefined;
    case "binary":
      return isBase64(text) ? Buffer.from(text, "base64").toString() : undefined;
    default:
      return text;
  }
}
