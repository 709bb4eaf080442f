// Results have the shape of `opa test --format json`, so that what reads that can read these.

export interface SubResult {
  name: string;
  fail?: true;
  sub_results?: SubResults;
}

export type SubResults = Record<string, SubResult>;

export interface TestResult extends SubResult {
  location: { file: string; row: number; col: number };
  /** `data.main`. */
  package: string;
  /** In nanoseconds. */
  duration: number;
  skip?: true;
  error?: { code: string; message: string };
  /** What it printed, in base64. */
  output?: string;
}

export interface TestSettings {
  /** An RE2 pattern for `data.PACKAGE.NAME`. */
  pattern: string | undefined;
  timeoutSeconds: number;
  wantsCoverage: boolean;
}

export function fullName(test: Pick<TestResult, "package" | "name">): string {
  return `${test.package}.${test.name}`;
}

/** The test itself, or each of its innermost cases, with the keys that lead to it. */
export function leavesOf(
  result: SubResult,
  keys: readonly string[] = [],
): { keys: readonly string[]; fails: boolean }[] {
  const cases = Object.values(result.sub_results ?? {});
  return cases.length === 0
    ? [{ keys, fails: result.fail === true }]
    : cases.flatMap((inner) => leavesOf(inner, [...keys, inner.name]));
}

export function printedBy({ output = "" }: TestResult): string[] {
  return Buffer.from(output, "base64").toString().split("\n").slice(0, -1);
}
