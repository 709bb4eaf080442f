import type { Value } from "../../core/value.js";
import { Segment, Source } from "../source.js";
import { fillEmptyItems } from "./dialect.js";
import { type Spans, quickTree, quickValue } from "./quick/parser.js";
import { markSeparators } from "./separators.js";
import type { Skim } from "./skim.js";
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

export function parseYaml(segment: Segment, skim?: Skim): Parsed {
  const { hasUnicodeBreaks } = inspectCharacters(segment);
  const spans: Spans = [];
  const value = hasUnicodeBreaks ? undefined : quickValue(segment.text, spans, skim && { skim, read: readBlock });
  // Lines are found in the text as it is, which the shortcut does not read when it has carriage returns.
  const isShortcut = value !== undefined && !segment.text.includes("\r");
  const withItems = isShortcut ? segment : fillEmptyItems(segment);
  const filled = hasUnicodeBreaks ? markSeparators(withItems, (part) => parseTree(part, "yaml")) : withItems;
  const buildTree = (): TreeNode => (isShortcut ? quickTree(segment.text, spans) : parseTree(filled, "yaml"));
  if (value !== undefined) return { value, repeatedKeys: [], segment: filled, buildTree };
  return { ...buildValue(buildTree(), filled), segment: filled, buildTree };
}

function readBlock(text: string): Value {
  return parseYaml(new Segment(new Source(text), 0, text.length)).value;
}
