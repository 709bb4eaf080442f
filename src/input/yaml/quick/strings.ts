import { DASH, DOUBLE_QUOTE, NEWLINE, NOT_ORDINARY, SPACE, TAB } from "./cursor.js";
import type { Cursor } from "./cursor.js";

const BACKSLASH = 0x5c;
const PLUS = 0x2b;

function folded(blankLines: number): string {
  return blankLines === 0 ? " " : "\n".repeat(blankLines);
}

/** An unquoted scalar, with the lines that continue it. Leaves the cursor at the next node. */
export function readPlain(cursor: Cursor, parentIndent: number): string {
  const { text } = cursor;
  let result = "";
  for (;;) {
    const lineEnd = text.indexOf("\n", cursor.offset);
    const stop = cursor.plainEnd(lineEnd);
    let end = stop;
    while (text.charCodeAt(end - 1) === SPACE) end--;
    result += text.slice(cursor.offset, end);
    cursor.end = end;

    const blankLines = cursor.toContent(lineEnd + 1);
    if (cursor.indent <= parentIndent || blankLines < 0 || stop < lineEnd) return result;
    result += folded(blankLines);
  }
}

/** A scalar in either kind of quotes. Leaves the cursor just past the closing one. */
export function readQuoted(cursor: Cursor): string {
  const { text, codes } = cursor;
  const quote = codes[cursor.offset];
  let result = "";
  let from = cursor.offset + 1;
  for (let offset = from; offset < text.length; offset++) {
    const code = codes[offset];
    if (code === quote) {
      if (quote === DOUBLE_QUOTE || text.charCodeAt(offset + 1) !== quote) {
        cursor.end = cursor.offset = offset + 1;
        return result + text.slice(from, offset);
      }
      result += text.slice(from, ++offset);
      from = offset + 1;
    } else if (code === NEWLINE) {
      let end = offset;
      while (end > from && isInlineBlank(text.charCodeAt(end - 1))) end--;
      result += text.slice(from, end) + folded(skipLineBreaks(cursor, offset));
      from = cursor.offset;
      offset = from - 1;
    } else if (code === BACKSLASH && quote === DOUBLE_QUOTE) {
      result += text.slice(from, offset) + readEscape(cursor, offset + 1);
      from = cursor.offset;
      offset = from - 1;
    }
  }
  throw NOT_ORDINARY;
}

function isInlineBlank(code: number): boolean {
  return code === SPACE || code === TAB;
}

/** Moves from a line break inside quotes to the next text, and counts the blank lines between. */
function skipLineBreaks(cursor: Cursor, lineEnd: number): number {
  const { text } = cursor;
  let blankLines = 0;
  let offset = lineEnd + 1;
  for (; offset < text.length; offset++) {
    const code = text.charCodeAt(offset);
    if (code === NEWLINE) blankLines++;
    else if (!isInlineBlank(code)) break;
  }
  if (text.charCodeAt(offset - 1) === NEWLINE && cursor.isDocumentEnd(offset)) throw NOT_ORDINARY;
  cursor.offset = offset;
  return blankLines;
}

const ESCAPES = new Map(Object.entries({ n: "\n", t: "\t", r: "\r", '"': '"', "\\": "\\", " ": " ", _: "\u00A0" }));
const CODE_POINT = /x[\da-fA-F]{2}|u(?![dD][89a-fA-F])[\da-fA-F]{4}|U0001[\da-fA-F]{4}/y;

function readEscape(cursor: Cursor, offset: number): string {
  const { text } = cursor;
  const simple = ESCAPES.get(text.charAt(offset));
  if (simple !== undefined) {
    cursor.offset = offset + 1;
    return simple;
  }
  if (text.charCodeAt(offset) === NEWLINE && skipLineBreaks(cursor, offset) === 0) return "";

  CODE_POINT.lastIndex = offset;
  if (!CODE_POINT.test(text)) throw NOT_ORDINARY;
  cursor.offset = CODE_POINT.lastIndex;
  return String.fromCodePoint(Number.parseInt(text.slice(offset + 1, cursor.offset), 16));
}

/** A `|` or `>` block. Leaves the cursor at the next node. */
export function readBlock(cursor: Cursor, parentIndent: number): string {
  const { text } = cursor;
  const folds = text[cursor.offset++] === ">";
  const digit = text.charCodeAt(cursor.offset) - 0x30;
  const width = digit >= 1 && digit <= 9 ? digit : 0;
  if (width > 0) cursor.offset++;
  const chomping = text.charCodeAt(cursor.offset);
  if (chomping === DASH || chomping === PLUS) cursor.offset++;

  let start = cursor.restOfLine();
  const indent = width > 0 ? parentIndent + width : firstIndent(text, start);
  if (indent <= parentIndent || parentIndent < 0) throw NOT_ORDINARY;

  let result = "";
  let blankLines = 0;
  let previous: "none" | "text" | "indented" = "none";
  while (start < text.length) {
    let offset = start;
    let code = text.charCodeAt(offset);
    while (code === SPACE && offset - start < indent) code = text.charCodeAt(++offset);
    if (code === NEWLINE) {
      blankLines++;
      start = offset + 1;
      continue;
    }
    if (offset - start < indent) break;

    // Only lines of text fold into each other. An indented line keeps the breaks on both its sides.
    const line = isInlineBlank(code) ? "indented" : "text";
    if (folds && previous === "text" && line === "text") result += folded(blankLines);
    else result += "\n".repeat(previous === "none" ? blankLines : blankLines + 1);
    cursor.end = text.indexOf("\n", offset);
    result += text.slice(offset, cursor.end);
    previous = line;
    blankLines = 0;
    start = cursor.end + 1;
  }
  if (previous === "none") throw NOT_ORDINARY;

  cursor.toContent(start);
  return chomping === DASH ? result : result + "\n".repeat(chomping === PLUS ? blankLines + 1 : 1);
}

function firstIndent(text: string, lineStart: number): number {
  let start = lineStart;
  while (text[start] === "\n") start++;
  let offset = start;
  while (text.charCodeAt(offset) === SPACE) offset++;
  if (text[offset] === "\n" || text[offset] === "\t") throw NOT_ORDINARY;
  return offset - start;
}
