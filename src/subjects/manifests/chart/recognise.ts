import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

export const CHART_FILE = "Chart.yaml";

const PARTS = new Set([CHART_FILE, "values.yaml", "values.schema.json", "templates"]);

/** The chart that a template, or another part that means nothing alone, belongs to. */
export function chartAround(path: string): string | undefined {
  for (let [full, given] = [resolve(path), path]; dirname(full) !== full; full = dirname(full)) {
    given = join(given, "..");
    if (PARTS.has(basename(full)) && existsSync(join(dirname(full), CHART_FILE))) return given;
  }
  return undefined;
}
