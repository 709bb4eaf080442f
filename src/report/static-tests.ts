import { formatPipelineJson, formatPipelineMarkdown } from "../compat/static-tests.js";
import type { StaticTestsReport } from "../run/static-tests.js";
import type { CommonFormat } from "./format-names.js";
import { formatReport } from "./formats.js";
import type { FormatOptions } from "./formats.js";

export type StaticTestsFormat = "pipeline-json" | CommonFormat;

export function formatStaticTests(
  report: StaticTestsReport,
  format: StaticTestsFormat = "pipeline-json",
  options: FormatOptions = {},
): string {
  if (format === "pipeline-json") return formatPipelineJson(report);
  return format === "markdown" ? formatPipelineMarkdown(report) : formatReport(report, format, options);
}
