import { groupBy } from "../../core/collections.js";
import { isMap, listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value } from "../../core/value.js";
import { compareText } from "../../core/words.js";
import type { LoadedPolicy } from "../load.js";
import { linesFrom, summarise } from "../tests/coverage.js";
import type { Coverage } from "../tests/coverage.js";
import type { SubResults, TestResult, TestSettings } from "../tests/result.js";
import { asDuration, originalOf, readError, runOpa, siteOf } from "./program.js";

/** Throws a `PolicyFault`. */
export function runTestsWithOpa(
  policy: LoadedPolicy,
  { pattern, timeoutSeconds, wantsCoverage }: TestSettings,
): { tests: TestResult[]; coverage?: Coverage } {
  const run = (...more: string[]): Value => {
    const args = [
      `--timeout=${asDuration(timeoutSeconds)}`,
      ...(pattern === undefined ? [] : [`--run=${pattern}`]),
      ...more,
    ];
    return runOpa(policy, { command: "test", args, timeoutSeconds: timeoutSeconds * policy.tree.rules.length }).json;
  };
  const tests = listAt(run())
    .map((test) => readResult(test, policy))
    .toSorted((a, b) => compareText(a.location.file, b.location.file) || a.location.row - b.location.row);
  // opa gives either the results or the coverage, and the coverage only when all tests pass.
  const hasCoverage = wantsCoverage && tests.length > 0 && !tests.some(({ fail, error }) => fail ?? error);
  return { tests, ...(hasCoverage && { coverage: readCoverage(run("--coverage"), policy) }) };
}

function readResult(test: Value, policy: LoadedPolicy): TestResult {
  const { file = "", line = 1, column = 1 } = siteOf(test, policy) ?? {};
  const [failure] = [valueAt(test, "error") ?? []].flat();
  const error = failure === undefined ? undefined : readError(failure, policy);
  const output = stringAt(test, "output");
  return {
    location: { file, row: line, col: column },
    package: stringAt(test, "package"),
    name: stringAt(test, "name"),
    duration: Number(valueAt(test, "duration")),
    ...(valueAt(test, "skip") === true && { skip: true }),
    ...(error ? { error: { code: error.code, message: error.reason } } : readVerdict(test)),
    ...(output && { output }),
  };
}

function readVerdict(result: Value): { fail?: true; sub_results?: SubResults } {
  const cases = valueAt(result, "sub_results");
  return {
    ...(valueAt(result, "fail") === true && { fail: true }),
    ...(isMap(cases) && {
      sub_results: Object.fromEntries(
        Object.entries(cases).map(([name, inner]) => [name, { name, ...readVerdict(inner) }]),
      ),
    }),
  };
}

function readCoverage(report: Value, policy: LoadedPolicy): Coverage {
  const files = valueAt(report, "files");
  return summarise(
    // For a bundle, opa lists a file's covered lines and its other lines under two different paths.
    [...groupBy(Object.entries(isMap(files) ? files : {}), ([copy]) => originalOf(copy, policy))].map(
      ([file, parts]) => {
        const lines = (key: string): number[] => parts.flatMap(([, ranges]) => linesIn(listAt(ranges, key)));
        return { file, covered: lines("covered"), all: [...lines("covered"), ...lines("not_covered")] };
      },
    ),
  );
}

function linesIn(ranges: readonly Value[]): number[] {
  return ranges.flatMap((range) =>
    linesFrom(Number(valueAt(range, "start", "row")), Number(valueAt(range, "end", "row"))),
  );
}
