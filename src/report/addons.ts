import { formatGonogoJson } from "../compat/gonogo.js";
import type { AddonsReport } from "../run/addons.js";
import { formatReport } from "./formats.js";
import type { COMMON_FORMATS, FormatOptions } from "./formats.js";

export type AddonsFormat = (typeof COMMON_FORMATS)[number] | "gonogo-json";

export function formatAddonsReport(
  report: AddonsReport,
  format: AddonsFormat = "text",
  options: FormatOptions = {},
): string {
  return format === "gonogo-json" ? formatGonogoJson(report) : formatReport(report, format, options);
}
