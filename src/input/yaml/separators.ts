import type { Segment } from "../source.js";
import type { TreeNode } from "./tree-node.js";

// To go-yaml U+2028 and U+2029 end a line, but within a scalar they are kept and not folded. The engine is given a line
// feed for each, so one that stands in a quoted or plain scalar gets a marker before it, and a block is put together
// again from its lines. The markers are Unicode noncharacters.

const MARKERS = new Map([
  ["\u2028", "\uFDD3"],
  ["\u2029", "\uFDD4"],
]);

const DEEPEST_INDENTATION = 100;

export function markSeparators(segment: Segment, parse: (segment: Segment) => TreeNode): Segment {
  let marked = segment;
  for (const [separator, marker] of MARKERS) {
    const { text } = marked;
    if (!text.includes(separator)) continue;
    const scalars = [...scalarsIn(parse(marked))].filter(({ start }) => !/[|>]/.test(text.charAt(start)));
    // On a line of its own a marker must be indented. The blanks before it are dropped again.
    marked = marked.inserting(
      " ".repeat(DEEPEST_INDENTATION) + marker,
      scalars.flatMap((node) => offsetsIn(text, node, separator)),
    );
  }
  return marked;
}

function* scalarsIn(node: TreeNode): Generator<TreeNode> {
  if (node.kind === "scalar") yield node;
  for (const item of node.items) yield* scalarsIn(item);
  for (const { key, value } of node.pairs) yield* [...scalarsIn(key), ...scalarsIn(value)];
}

/** In double quotes a backslash takes one away. */
function offsetsIn(text: string, { start, end }: TreeNode, separator: string): number[] {
  const written = text.slice(start, end).trimEnd();
  const breaks = written.matchAll(written.startsWith('"') ? /\\[^]|[\u2028\u2029]/g : /[\u2028\u2029]/g);
  return [...breaks].filter(([found]) => found === separator).map(({ index }) => start + index);
}

/** A scalar with its separators back, from the engine's text and from how it is written. */
export function withSeparators(text: string, written: string): string {
  if (!/[\u2028\u2029]/.test(written)) return text;
  if (/^[|>]/.test(written)) return blockOf(written, text);
  return text.replaceAll(/(?:(?<![ \t])[ \t]+)?([\uFDD3\uFDD4]) ?/g, (_, marker) =>
    marker === "\uFDD3" ? "\u2028" : "\u2029",
  );
}

interface Line {
  text: string;
  /** A separator, a line feed for any other break, or nothing at the end of the file. */
  ending: string;
}

function linesOf(written: string): Line[] {
  return [...written.matchAll(/([^\r\n\x85\u2028\u2029]*)(?:([\u2028\u2029])|(\r\n?|[\n\x85])|$)/g)].map(
    ([, text = "", separator, other]) => ({ text, ending: separator ?? (other ? "\n" : "") }),
  );
}

/** How many spaces the engine has taken off each line. */
function indentOf(lines: readonly Line[], engineText: string): number {
  const engineLines = linesOf(engineText);
  const [first, engineFirst] = [lines, engineLines].map((all) => all.find(({ text }) => /[^ ]/.test(text))?.text);
  if (first !== undefined && engineFirst !== undefined) return first.search(/[^ ]/) - engineFirst.search(/[^ ]/);
  const widthOf = (all: readonly Line[]): number => all.reduce((most, { text }) => Math.max(most, text.length), 0);
  return widthOf(lines) - widthOf(engineLines);
}

/** Only a line feed between two lines that are not indented further is folded. */
function blockOf(written: string, engineText: string): string {
  const lines = linesOf(written).slice(1);
  const indent = indentOf(lines, engineText);
  let result = "";
  let blankLines = "";
  let last: Line = { text: "", ending: "" };
  for (const { text, ending } of lines) {
    if (text.length <= indent) {
      blankLines += ending;
      continue;
    }
    const line = { text: text.slice(indent), ending };
    const folds =
      written.startsWith(">") && last.ending === "\n" && !/^[ \t]/.test(last.text) && !/^[ \t]/.test(line.text);
    result += (folds ? blankLines || " " : last.ending + blankLines) + line.text;
    blankLines = "";
    last = line;
  }
  if (/^.\d?-/.test(written)) return result;
  return result + last.ending + (/^.\d?\+/.test(written) ? blankLines : "");
}
