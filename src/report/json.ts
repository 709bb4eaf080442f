import { stringify } from "../core/json.js";
import type { Report } from "../core/report.js";

export function formatJson(report: Report): string {
  return `${stringify(report, "  ")}\n`;
}
