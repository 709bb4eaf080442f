import picocolors from "picocolors";
import type { Location } from "../core/finding.js";

export type Colors = ReturnType<typeof picocolors.createColors>;

export function palette(enabled: boolean): Colors {
  return picocolors.createColors(enabled);
}

// oxlint-disable-next-line no-control-regex -- they are what must not reach a terminal
const UNPRINTABLE = /[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]|(?<=^\s*):(?=:[a-z])|#(?=#(?:vso)?\[)/gi;

/** Text from an input, made safe to print: it cannot move the cursor, start or reorder a line, or command a CI runner. */
export function printable(text: string): string {
  return text.replaceAll(UNPRINTABLE, (character) => {
    if (character === "\t") return " ";
    return character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

export function displayPath(path: string): string {
  return path === "-" ? "<stdin>" : path;
}

/** `file:line:column`, which terminals and editors turn into a link. */
export function formatLocation({ file, line, column }: Location): string {
  return line === undefined ? displayPath(file) : `${displayPath(file)}:${line}:${column}`;
}

/** Pads each column but the last to its widest cell. */
export function formatColumns(rows: readonly (readonly string[])[], gap = 2): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd((widths[column] ?? 0) + gap))
      .join("")
      .trimEnd(),
  );
}
