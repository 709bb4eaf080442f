import type { Segment } from "../source.js";
import { skipBlanks } from "./engine.js";

// Rewrites text that js-yaml would read differently from go-yaml. The markers are Unicode noncharacters.

const BACKSLASH = "\uFDD0";
const EMPTY_ITEM = "\uFDD1";
const COLON = "\uFDD2";

/** To go-yaml these end a line, and with it a comment: what follows is data. */
export function withLineFeeds(text: string): string {
  return text.replaceAll(/[\x85\u2028\u2029]/g, "\n");
}

/**
 * After a dash with nothing behind it, js-yaml takes a less indented dash for an item of the same list.
 * A template that renders an empty argument would so hide the next container inside `args`.
 */
export function fillEmptyItems(segment: Segment): Segment {
  const text = withLineFeeds(segment.text);
  const offsets: number[] = [];
  for (const { 0: dashes, index } of text.matchAll(/^(?: *[?:] )?[ -]*-(?=[ \t]*(?:\s#|[\r\n]))/gm)) {
    const next = skipBlanks(text, index + dashes.length);
    const passed = text.slice(index, next);
    const nextColumn = passed.length - Math.max(passed.lastIndexOf("\n"), passed.lastIndexOf("\r")) - 1;
    const isItem = dashes.at(-2) !== "-";
    if (isItem && text[next] === "-" && nextColumn < dashes.length - 1) offsets.push(index + dashes.length);
  }
  return segment.inserting(` ${EMPTY_ITEM}`, offsets);
}

/** When a whole document is one block of text, js-yaml counts its indentation from one column further left. */
const TOP_BLOCK_WIDTH = /^(\s*(?:---\s+)?[|>][+-]?)([1-8])/;

/** To go-yaml `[C:, D:]` holds two strings, and no map. */
const COLON_THAT_ENDS_A_WORD = /(?<=[^\s"',[\]{}]):(?=[,\]}])/g;

/** Moves no offset. */
export function inEngineDialect(text: string): string {
  const withBreaks = withLineFeeds(text)
    .replaceAll(COLON_THAT_ENDS_A_WORD, COLON)
    .replace(TOP_BLOCK_WIDTH, (_, start: string, width: string) => start + (Number(width) + 1));
  // Only go-yaml has the escape \'.
  if (!text.includes("\\'")) return withBreaks;
  return withBreaks.replaceAll(/\\[\\']/g, (escape) => (escape === "\\'" ? `${BACKSLASH}'` : escape));
}

/** The text of a scalar as it would have been without the rewriting. */
export function withoutMarkers(text: string, isDoubleQuoted: boolean): string {
  if (text === EMPTY_ITEM) return "null";
  if (!/[\uFDD0-\uFDD2]/.test(text)) return text;
  return text
    .replaceAll(COLON, ":")
    .replaceAll(BACKSLASH, isDoubleQuoted ? "" : "\\")
    .replaceAll(` ${EMPTY_ITEM}`, "");
}
