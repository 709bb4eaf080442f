import type { Segment } from "../source.js";
import { fillEmptyItems } from "./dialect.js";
import { quickTree, quickValue } from "./quick/parser.js";
import { inspectCharacters } from "./strictness.js";
import type { TreeNode } from "./tree-node.js";
import { parseTree } from "./tree.js";
import { buildValue } from "./values.js";
import type { Values } from "./values.js";

export interface Parsed extends Values {
  /** The text that the offsets in the tree refer to. */
  segment: Segment;
  /** Parses again. Trees are large and seldom needed, so the first one is not kept. */
  buildTree: () => TreeNode;
}

export function parseYaml(segment: Segment): Parsed {
  const { hasUnicodeBreaks } = inspectCharacters(segment);
  const value = hasUnicodeBreaks ? undefined : quickValue(segment.text);
  // Lines are found in the text as it is, which the shortcut does not read when it has carriage returns.
  const isShortcut = value !== undefined && !segment.text.includes("\r");
  const filled = isShortcut ? segment : fillEmptyItems(segment);
  const buildTree = (): TreeNode => (isShortcut ? quickTree(segment.text) : undefined) ?? parseTree(filled, "yaml");
  const values = value === undefined ? buildValue(buildTree(), filled) : { value, repeatedKeys: [] };
  return { ...values, segment: filled, buildTree };
}
