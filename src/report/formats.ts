import { formatJsonAlpha1 } from "../compat/json-alpha1.js";
import { UsageError } from "../core/errors.js";
import type { Report } from "../core/report.js";
import { listOf, quote } from "../core/words.js";
import { formatJson } from "./json.js";
import { formatText } from "./text.js";

export interface FormatOptions {
  /** Use terminal colours, in the formats that have any. */
  color?: boolean;
}

/** The formats that every judging command takes. */
export const COMMON_FORMATS = ["text", "json"] as const;

export type Format = (typeof COMMON_FORMATS)[number] | "json-alpha1";

const FORMATTERS: Record<Format, (report: Report, options: FormatOptions) => string> = {
  text: formatText,
  json: formatJson,
  "json-alpha1": formatJsonAlpha1,
};

export function formatReport(report: Report, format: Format = "text", options: FormatOptions = {}): string {
  if (!Object.hasOwn(FORMATTERS, format)) {
    throw new UsageError(`${quote(format)} is not a format; use ${listOf(Object.keys(FORMATTERS), "or")}`);
  }
  return FORMATTERS[format](report, options);
}
