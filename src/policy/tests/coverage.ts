import { groupBy, unique } from "../../core/collections.js";
import { compareText } from "../../core/words.js";
import type { Policy } from "../../rego/policy.js";
import type { Lines } from "../../rego/resolve/ir.js";

// The shape is that of `opa test --coverage`.

export interface LineRange {
  start: { row: number };
  end: { row: number };
}

export interface CoverageTotals {
  covered_lines: number;
  not_covered_lines: number;
  /** In percent. */
  coverage: number;
}

export interface Coverage extends CoverageTotals {
  files: Record<string, CoverageTotals & { covered: LineRange[]; not_covered: LineRange[] }>;
}

/** An expression is covered once it has run, even if it was false. A rule's head is covered once the rule has held. */
export function coverageOf({ tree, covered }: Policy): Coverage {
  const all = tree.nodes.flatMap(({ definitions }) =>
    definitions.flatMap(({ clauses }) => clauses.flatMap(({ lines }) => lines)),
  );
  const numbers = (lines: readonly Lines[]): number[] => lines.flatMap(({ site, last }) => linesFrom(site.line, last));
  return summarise(
    [...groupBy(all, ({ site }) => site.file)].map(([file, lines]) => ({
      file,
      all: numbers(lines),
      covered: numbers(lines.filter((one) => covered?.has(one))),
    })),
  );
}

export function linesFrom(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

export function summarise(files: readonly { file: string; all: number[]; covered: number[] }[]): Coverage {
  const entries = files
    .toSorted((a, b) => compareText(a.file, b.file))
    .map(({ file, all, covered }) => {
      const reached = new Set(covered);
      const missed = unique(all).filter((line) => !reached.has(line));
      return [
        file,
        { covered: toRanges([...reached]), not_covered: toRanges(missed), ...totals(reached.size, missed.length) },
      ] as const;
    });
  const sum = (key: keyof CoverageTotals): number => entries.reduce((total, [, file]) => total + file[key], 0);
  return { files: Object.fromEntries(entries), ...totals(sum("covered_lines"), sum("not_covered_lines")) };
}

function totals(covered: number, missed: number): CoverageTotals {
  return {
    covered_lines: covered,
    not_covered_lines: missed,
    coverage: covered === 0 ? 0 : (100 * covered) / (covered + missed),
  };
}

function toRanges(lines: readonly number[]): LineRange[] {
  const ranges: LineRange[] = [];
  for (const row of lines.toSorted((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last?.end.row === row - 1) last.end = { row };
    else ranges.push({ start: { row }, end: { row } });
  }
  return ranges;
}

/** Rounded down, so that a figure below a threshold never looks as if it met it. */
export function formatPercent(percent: number): string {
  return `${(Math.floor(percent * 10) / 10).toFixed(1)}%`;
}
