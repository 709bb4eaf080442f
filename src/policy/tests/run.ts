import { groupBy } from "../../core/collections.js";
import { orRegoError, RegoError } from "../../rego/error.js";
import type { Site } from "../../rego/error.js";
import type { Policy } from "../../rego/policy.js";
import type { Definition } from "../../rego/resolve/ir.js";
import { nameOf } from "../../rego/resolve/tree.js";
import type { PlacedRule } from "../../rego/resolve/tree.js";
import { lookup } from "../../rego/values/collections.js";
import { toJson } from "../../rego/values/format.js";
import type { Value } from "../../rego/values/value.js";
import { compilePattern } from "../../schema/re2.js";
import { sessionOptions } from "../load.js";
import type { PolicySource } from "../source.js";
import { coverageOf } from "./coverage.js";
import type { Coverage } from "./coverage.js";
import { fullName } from "./result.js";
import type { SubResult, TestResult, TestSettings } from "./result.js";

interface Test extends Pick<TestResult, "location" | "package" | "name"> {
  placed: PlacedRule;
  definition: Definition | undefined;
  isTodo: boolean;
}

export function runTests(
  compiled: Policy,
  source: PolicySource,
  { pattern, timeoutSeconds, wantsCoverage }: TestSettings,
): { tests: TestResult[]; coverage?: Coverage } {
  const policy = wantsCoverage ? compiled.withCoverage() : compiled;
  const wanted = pattern === undefined ? undefined : compilePattern(pattern);
  let printed: string[] = [];
  let cases: (readonly Value[])[] = [];
  let running: Site | undefined;
  const session = policy.session({
    ...sessionOptions(source, (line) => printed.push(line)),
    timeoutSeconds,
    // One test may read another, whose cases are not its own.
    onTestCase(keys, site) {
      if (site === running) cases.push(keys);
    },
  });

  function verdictOf({ placed: { node, rule }, definition, isTodo }: Test): Partial<TestResult> {
    if (isTodo) return { skip: true };
    if (!definition || node.kind === "function")
      return { error: { code: "rego_type_error", message: "a test cannot take arguments" } };
    running = rule.site;
    const value = orRegoError(() => session(undefined).valueOfDefinition(node, definition));
    if (value instanceof RegoError) return { error: { code: value.code, message: value.message } };
    return node.kind === "dynamic" ? judgeCases(value, cases) : judgeValue(value);
  }

  const tests = findTests(policy)
    .filter((test) => wanted?.test(fullName(test)) ?? true)
    .map((test): TestResult => {
      [printed, cases] = [[], []];
      const started = process.hrtime.bigint();
      const verdict = verdictOf(test);
      const duration = Number(process.hrtime.bigint() - started);
      const output = Buffer.from(printed.map((line) => `${line}\n`).join("")).toString("base64");
      return {
        location: test.location,
        package: test.package,
        name: test.name,
        duration,
        ...verdict,
        ...(output && { output }),
      };
    });
  return { tests, ...(wantsCoverage && { coverage: coverageOf(policy) }) };
}

/** In the order of the source. Each definition is a test of its own, and a repeated name gets a number. */
function findTests({ tree }: Policy): Test[] {
  const siblings = groupBy(tree.rules, ({ node }) => node);
  return tree.rules.flatMap((placed): Test[] => {
    const { node, rule, module } = placed;
    const head = node.path.slice(module.packagePath.length);
    const marked = head.find((key) => typeof key === "string" && /^(?:todo_)?test_/.test(key));
    if (typeof marked !== "string") return [];
    const index = siblings.get(node)?.indexOf(placed) ?? 0;
    const name = nameOf(head).replace(/^data\.?/, "") + (index > 0 ? `#${String(index).padStart(2, "0")}` : "");
    const location = { file: rule.site.file, row: rule.site.line, col: rule.site.column };
    return [
      {
        location,
        package: nameOf(module.packagePath),
        name,
        placed,
        definition: node.definitions[index],
        isTodo: marked.startsWith("todo_"),
      },
    ];
  });
}

type Verdict = Omit<SubResult, "name">;

function judgeValue(value: Value | undefined): Verdict {
  return value === true ? {} : { fail: true };
}

/** A case whose keys were bound fails unless the rule's value is true under them. */
function judgeCases(value: Value | undefined, cases: readonly (readonly Value[])[]): Verdict {
  const results = [...groupBy(cases, ([key = null]) => (typeof key === "string" ? key : toJson(key)))].map(
    ([name, same]): SubResult => {
      const inner = lookup(value, same[0][0] ?? null);
      const deeper = same.map((keys) => keys.slice(1)).filter(({ length }) => length > 0);
      return { name, ...(deeper.length > 0 ? judgeCases(inner, deeper) : judgeValue(inner)) };
    },
  );
  return {
    ...(results.some(({ fail }) => fail) && { fail: true }),
    sub_results: Object.fromEntries(results.map((result) => [result.name, result])),
  };
}
