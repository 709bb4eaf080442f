import type { Place } from "../core/finding.js";
import type { Path, Value } from "../core/value.js";
import { pastLimit } from "./input-error.js";
import { jsonTree } from "./json-tree.js";
import { isFaithful, jsonFaultLine, measureJsonObject, tryParseJson } from "./json.js";
import type { LongValues } from "./json.js";
import { LIMITS } from "./limits.js";
import { Segment } from "./source.js";
import { EncodedFile, splitDocuments } from "./split.js";
import { locate, sourceOf } from "./yaml/locate.js";
import type { Excerpt } from "./yaml/locate.js";
import { parseYaml } from "./yaml/parse.js";
import type { Parsed } from "./yaml/parse.js";
import type { Skim } from "./yaml/skim.js";
import type { TreeNode } from "./yaml/tree-node.js";
import { parseTree } from "./yaml/tree.js";
import { buildValue } from "./yaml/values.js";
import type { RepeatedKey } from "./yaml/values.js";

/** One YAML or JSON document. It does not know its file, so that identical files can share it. */
export class Document {
  /** Null for an empty document. */
  readonly value: Value;
  readonly repeatedKeys: readonly RepeatedKey[];
  readonly #segment: Segment;
  readonly #buildTree: () => TreeNode;
  #builtTree: TreeNode | undefined;

  constructor({ segment, value, repeatedKeys, buildTree }: Parsed) {
    this.value = value;
    this.repeatedKeys = repeatedKeys;
    this.#segment = segment;
    this.#buildTree = buildTree;
  }

  #tree(): TreeNode {
    return (this.#builtTree ??= this.#buildTree());
  }

  /** The syntax tree takes several times the document's size. It is built again if a line is asked for. */
  dropTree(): void {
    this.#builtTree = undefined;
  }

  /** As it is written. */
  get text(): string {
    return this.#segment.text;
  }

  /** A scalar as it is written. Where a version is meant, unquoted 4.10 must not become 4.1. */
  sourceAt(path: Path): string | undefined {
    return sourceOf(this.#tree(), this.#segment, path);
  }

  place(file: string, path: Path, excerpt: Excerpt = "field"): Place {
    return {
      file,
      path,
      locate: () => locate(this.#tree(), this.#segment, path, excerpt),
    };
  }
}

export interface ReadOptions {
  /** Hold JSON to YAML's rules, as OLM does: `"\/"` is then an error. */
  jsonAsYaml?: boolean;
  /** Refuse what is valid only as YAML, as conftest and opa do for a `.json` file. */
  jsonOnly?: boolean;
  /** Pass over the documents whose text lacks this word. */
  mentioning?: string;
  skim?: Skim;
}

/**
 * The one reader: every document of a file as Kubernetes reads it, empty ones included.
 * A document is parsed only when it is asked for. Bad input throws an `InputError`.
 */
export function* readDocuments(content: Uint8Array | EncodedFile, options: ReadOptions = {}): Generator<Document> {
  const file = content instanceof EncodedFile ? content : new EncodedFile(content);
  const segments = options.jsonOnly
    ? [file.segment(0, file.raw.text.length)]
    : splitDocuments(file, options.mentioning);
  for (const segment of segments) yield* readSegment(segment, options);
}

/** Between two separators stand JSON objects in a row, one JSON array, or one YAML document. */
function* readSegment(segment: Segment, { jsonAsYaml = false, jsonOnly, skim }: ReadOptions): Generator<Document> {
  const { source, text } = segment;
  const nextObject = /[ \t\r\n]*\{|^[ \t\r\n]*\[/y;
  let consumed = 0;
  while (nextObject.test(text)) {
    const start = nextObject.lastIndex - 1;
    const long: LongValues = new Map();
    const extent = measureJsonObject(text.slice(start), 0, long);
    const end = start + (extent?.end ?? 0);
    if (!extent || (text[start] === "[" && text.slice(end).trim() !== "")) break;
    const object = withinLimit(new Segment(source, segment.start + start, segment.start + end));
    const value = tryParseJson(object.text, extent.values);
    if (value === undefined) break;

    yield new Document(
      jsonAsYaml ? parseYaml(object) : parseJson(object, isFaithful(value, extent) ? value : undefined, long),
    );
    consumed = nextObject.lastIndex = end;
  }
  if (consumed > 0 && text.slice(consumed).trim() === "") return;
  const rest = withinLimit(new Segment(source, segment.start + consumed, segment.end));
  yield new Document(jsonOnly ? parseOtherJson(rest) : parseYaml(rest, skim));
}

/** A JSON text that is neither an object nor an array, or one past a limit. */
function parseOtherJson(segment: Segment): Parsed {
  const { text } = segment;
  if (text.trim() === "" || tryParseJson(text) !== undefined) return parseYaml(segment);
  const line = jsonFaultLine(text);
  const offset =
    line === undefined ? text.search(/\S/) : text.split("\n", line - 1).join("\n").length + Math.min(line - 1, 1);
  throw segment.syntaxError("it is not valid JSON", offset);
}

/** `value` is what `JSON.parse` gave, if that lost nothing. JSON is also YAML, so the same tree serves it. */
function parseJson(segment: Segment, value: Value | undefined, long: LongValues): Parsed {
  const buildTree = (): TreeNode =>
    value === undefined ? parseTree(segment, "json") : jsonTree(segment.text, 0, long);
  return {
    ...(value === undefined ? buildValue(buildTree(), segment) : { value, repeatedKeys: [] }),
    segment,
    buildTree,
  };
}

function withinLimit(segment: Segment): Segment {
  // A character takes at most three bytes, so most documents need no counting.
  if (segment.text.length * 3 > LIMITS.documentBytes && Buffer.byteLength(segment.text) > LIMITS.documentBytes) {
    throw pastLimit("documentBytes");
  }
  return segment;
}

/** The value of a JSON text with its integers exact, or undefined if it is not JSON. Throws an `InputError` past a limit. */
export function parseExactJson(text: string): Value | undefined {
  if (tryParseJson(text) === undefined) return undefined;
  const [document] = readDocuments(Buffer.from(`[${text}]`));
  return Array.isArray(document?.value) ? document.value[0] : undefined;
}
