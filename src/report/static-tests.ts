import { formatPipelineJson, formatPipelineMarkdown } from "../compat/static-tests.js";
import type { StaticTestsReport } from "../run/static-tests.js";
import { formatReport } from "./formats.js";
import type { COMMON_FORMATS, FormatOptions } from "./formats.js";

export type StaticTestsFormat = "pipeline-json" | "markdown" | (typeof COMMON_FORMATS)[number];

export function formatStaticTests(
  report: StaticTestsReport,
  format: StaticTestsFormat = "pipeline-json",
  options: FormatOptions = {},
): string {
  if (format === "pipeline-json") return formatPipelineJson(report);
  return format === "markdown" ? formatPipelineMarkdown(report) : formatReport(report, format, options);
}
