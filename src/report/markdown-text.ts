import { printable } from "./terminal.js";

/** Text that stays text in GitHub's Markdown, also in a table: no markup, and nobody is mentioned. */
export function markdownText(text: string): string {
  return printable(text)
    .replaceAll(/[\\`*_[\]<>|~&#$!]/g, "\\$&")
    .replaceAll("@", "@<!-- -->");
}

/** A code span that no content can break out of, also in a table. */
export function markdownCode(text: string): string {
  return `\`${printable(text).replaceAll("`", "'").replaceAll("\\", "/").replaceAll("|", "\\|")}\``;
}

export function markdownRow(...cells: string[]): string {
  return `| ${cells.join(" | ")} |`;
}

/** GitHub refuses a comment of over 65,536 characters. */
export function rowsThatFit(rows: readonly string[], room = 60_000): string[] {
  let length = 0;
  return rows.filter((line) => (length += line.length + 1) <= room);
}
