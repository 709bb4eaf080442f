import type { Position } from "../../core/finding.js";
import type { Path } from "../../core/value.js";
import type { Segment } from "../source.js";
import type { Pair, TreeNode } from "./tree-node.js";
import { fieldsOf } from "./values.js";

/** How much of the source line a finding may show: the key with its value, or the key alone. */
export type Excerpt = "field" | "key";

const LONGEST_VALUE = 120;

/** The key or list item at `path`, or else its nearest parent. Aliases and merges lead to where the key is written. */
export function locate(root: TreeNode, segment: Segment, path: Path, excerpt: Excerpt): Position {
  const { key, node, isExact } = follow(root, segment, path);
  const showValue = isExact && excerpt === "field";
  if (key) return describe({ key, value: node }, segment, showValue);
  // A list item, or the document itself, goes by the field that names it, or else by its first.
  const naming = NAMING_KEYS.map((name) => node.pairs.find((pair) => pair.key.text === name)).find(Boolean);
  const field = naming ?? node.pairs[0];
  // Some other key at the top of the file would only mislead.
  if (field && !naming && node === root) return { ...describe(field, segment, false), excerpt: undefined };
  if (field) return describe(field, segment, field === naming);
  return segment.positionOf(node.start, showValue && isShort(node) ? node.end : node.start);
}

/** The scalar at `path` as it is written, quotes included. */
export function sourceOf(root: TreeNode, segment: Segment, path: Path): string | undefined {
  const { node, isExact } = follow(root, segment, path);
  const { kind, start, end } = node.target ?? node;
  return isExact && kind === "scalar" ? segment.text.slice(start, end).trim() : undefined;
}

function follow(root: TreeNode, segment: Segment, path: Path): { key?: TreeNode; node: TreeNode; isExact: boolean } {
  let key: TreeNode | undefined;
  let node = root;
  for (const step of path) {
    const parent = node.target ?? node;
    const pair = typeof step === "string" ? findField(parent, step, segment) : undefined;
    const next = typeof step === "string" ? pair?.value : parent.items[step];
    if (!next) return { key, node, isExact: false };
    key = pair?.key;
    node = next;
  }
  return { key, node, isExact: true };
}

const NAMING_KEYS = ["name", "apiVersion", "kind", "type"];

/** Typed objects match field names without regard to case, so a path may differ from the source in that. */
function findField(node: TreeNode, name: string, segment: Segment): Pair | undefined {
  const { fields } = fieldsOf(node, segment);
  const exact = fields.get(name);
  if (exact) return exact;
  const lower = name.toLowerCase();
  for (const [written, pair] of fields) if (written.toLowerCase() === lower) return pair;
  return undefined;
}

function describe({ key, value }: Pair, segment: Segment, showValue: boolean): Position {
  if (showValue && isShort(value)) return segment.positionOf(key.start, value.end);
  const position = segment.positionOf(key.start, key.end);
  const restOfLine = segment.text.slice(key.end, key.end + LONGEST_VALUE).split(/[\r\n]/, 1)[0] ?? "";
  return { ...position, excerpt: `${position.excerpt}:${/[^\s:]/.test(restOfLine) ? " …" : ""}` };
}

function isShort({ kind, start, end }: TreeNode): boolean {
  return (kind === "scalar" || kind === "alias") && end - start <= LONGEST_VALUE;
}
