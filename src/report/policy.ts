import { formatConftestJson, toConftestResult } from "../compat/conftest.js";
import { stringify } from "../core/json.js";
import { listSome } from "../core/words.js";
import { excepted } from "../policy/checks.js";
import { formatPercent } from "../policy/tests/coverage.js";
import type { Coverage } from "../policy/tests/coverage.js";
import { fullName, leavesOf, printedBy } from "../policy/tests/result.js";
import type { TestResult } from "../policy/tests/result.js";
import type { PolicyReport } from "../run/policy-check.js";
import type { PolicyTestReport } from "../run/policy-test.js";
import { formatReport } from "./formats.js";
import type { COMMON_FORMATS, FormatOptions } from "./formats.js";
import { formatColumns, palette, printable } from "./terminal.js";
import type { Colors } from "./terminal.js";

export type PolicyFormat = (typeof COMMON_FORMATS)[number] | "conftest-json";
export type PolicyTestFormat = PolicyFormat | "opa-json";

export function formatPolicyReport(
  { results, ...report }: PolicyReport,
  format: PolicyFormat = "text",
  options: FormatOptions & { /** Leave exceptions out of the text. */ suppressExceptions?: boolean } = {},
): string {
  if (format === "conftest-json") return formatConftestJson(report, results);
  const hides = format === "text" && options.suppressExceptions;
  return formatReport(
    hides ? { ...report, findings: report.findings.filter(({ check }) => check !== excepted.id) } : report,
    format,
    options,
  );
}

export function formatPolicyTests(
  report: PolicyTestReport,
  format: PolicyTestFormat = "text",
  options: FormatOptions & { /** List the tests that pass too. */ verbose?: boolean } = {},
): string {
  const { tests, coverage } = report;
  if (format === "conftest-json") return formatConftestJson(report, tests.map(toConftestResult));
  if (format === "opa-json") return `${stringify(coverage ?? tests, "  ")}\n`;
  if (format !== "text") return formatReport(report, format, options);

  const colors = palette(options.color ?? false);
  const shown = tests.filter((test) => options.verbose || (test.output && (test.fail ?? test.error)));
  const blocks = [shown.flatMap((test) => testLines(test, colors)), coverage ? coverageLines(coverage, colors) : []];
  return (
    blocks
      .filter(({ length }) => length > 0)
      .map((lines) => `${lines.join("\n")}\n\n`)
      .join("") + formatReport(report, format, options)
  );
}

function testLines(test: TestResult, colors: Colors): string[] {
  const verdict = (fails: boolean): string => (fails ? colors.red("fail") : colors.green("pass"));
  const status = test.skip ? colors.blue("skip") : verdict(Boolean(test.fail ?? test.error));
  const cases = leavesOf(test).filter(({ keys }) => keys.length > 0);
  return [
    `${status} ${printable(fullName(test))}`,
    ...cases.map(({ keys, fails }) => `  ${verdict(fails)} ${printable(keys.join(" / "))}`),
    ...printedBy(test).map((line) => `  ${colors.dim("|")} ${printable(line)}`),
  ];
}

function coverageLines({ files, coverage }: Coverage, colors: Colors): string[] {
  const rows = Object.entries(files).map(([file, { coverage: percent, not_covered: missed }]) => {
    const ranges = missed.map(({ start, end }) => (start.row === end.row ? `${start.row}` : `${start.row}-${end.row}`));
    return [
      printable(file),
      formatPercent(percent).padStart(6),
      ranges.length > 0 ? `not covered: ${listSome(ranges)}` : "",
    ];
  });
  return [colors.bold(`Coverage: ${formatPercent(coverage)}`), ...formatColumns(rows).map((row) => `  ${row}`)];
}
