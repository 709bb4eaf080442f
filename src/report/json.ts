import type { Report } from "../core/report.js";

export function formatJson(report: Report): string {
  return `${stringify(report, "  ")}\n`;
}

/** A policy's metadata may hold an integer past 2^53, which `JSON.stringify` refuses. */
export function stringify(value: unknown, indent: string): string {
  try {
    return JSON.stringify(value, null, indent);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const mark = crypto.randomUUID();
    const text = JSON.stringify(
      value,
      (_, part: unknown) => (typeof part === "bigint" ? `${mark}${part}` : part),
      indent,
    );
    return text.replaceAll(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
  }
}
