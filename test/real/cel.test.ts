// Generated CEL expressions compile, fail and evaluate here as they do on kube-apiserver. SEED and RUNS widen it,
// and KUBE_APISERVER names the server of another release, from 1.30 on.
// About one in a thousand then meets an accident of the server, such as an overflow that it does not notice.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startControlPlane, until } from "../../scripts/control-plane.mjs";
import { CelProgram } from "../../src/cel/cel.js";
import { TOTAL_COST_LIMIT } from "../../src/cel/cost.js";
import { untypedValue } from "../../src/cel/data.js";
import { policyBudget } from "../../src/objects/admission/cel-rules.js";
import { PolicyExpressions } from "../../src/objects/admission/expressions.js";
import { kubeVersion } from "../../src/version/kube-version.js";
import { admit } from "../support/admission/judge.js";
import { Server } from "../support/api-server/server.js";
import { generateExpression, SPEC } from "../support/cel-expressions.js";
import { COSTLY_EXPRESSIONS } from "../support/costly-expressions.js";
import { object, version, widget, widgetCrd } from "../support/objects.js";
import { seededRandom } from "../support/random.js";

const { SEED = "1", RUNS = "400", KUBE_APISERVER } = process.env;
const GROUP = "admissionregistration.k8s.io/v1";
const BATCH = 100;

/** Here Kubernetes' CEL differs from the language's conformance cases. */
const DEPARTURES = [
  "{true: 1, false: 2, true: 3}[true]",
  "{'a': dyn(null)}.?a.b.hasValue()",
  "'abc'.indexOf('a', 30) + 'abc'.lastIndexOf('a', 30)",
  "[dyn('a'), dyn(4.2), dyn(b'x'), dyn(duration('2h')), dyn({'a': double('NaN')})]",
  "'%d'.format([dyn(double('NaN'))])",
  "'%.0f %.0f %.1f %.2f %f %.2f'.format([0.5, 2.5, 0.25, 1.005, 1234567.891, -0.001])",
  "'%e|%.2e|%e|%.20e'.format([1234.5, 0.00012, 0.0, -1e100])",
  "'%f %f %f %e'.format([double('NaN'), dyn('Infinity'), -1e22, double('-Inf')])",
  "''.indexOf('a')",
  "''.lastIndexOf('a')",
  "object.spec.text.format([])",
  "('%d' + '').format(object.spec.numbers)",
  "'abc'.indexOf('', 30) + 'abc'.lastIndexOf('', 3)",
  "'abc'.indexOf('', -1)",
  "{'a-b': 1}.`a-b`",
];

let folder, plane, server: Server;

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "holdshort-cel-"));
  plane = await startControlPlane(folder, { apiServer: KUBE_APISERVER });
  const anything = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  const crd = widgetCrd([version("v1", {}, { version: { schema: { openAPIV3Schema: anything } } })]);
  await plane.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crd);

  await until(
    async () => {
      await server?.close();
      server = await Server.connect(plane);
      return server.api.routeOf(widget("probe", {})) !== undefined;
    },
    () => "widgets are not served",
  );
});

afterAll(async () => {
  await server?.close();
  await plane?.stop();
  rmSync(folder, { recursive: true, force: true });
});

/** Two items of each sort, for the functions that expect a list of one. */
const ITEMS = ["2", "3u", "2.5", "double('NaN')", "'a'", "true", "null", "duration('1h')", "timestamp(0)", "[1]"];
const MIXED_LISTS = [
  ...ITEMS.flatMap((a) =>
    ITEMS.flatMap((b) => ["max", "min", "sum", "isSorted"].map((name) => `[dyn(${a}), dyn(${b})].${name}()`)),
  ),
  // The checker takes these for lists of times.
  ...["max", "min", "isSorted"].map(
    (name) => `[object.?spec.map['a'], optional.of(timestamp(0))].map(x, x.value()).${name}()`,
  ),
];

const shown = (expression: string) => `"<%s>".format([dyn(${expression})])`;

/** It denies the widget that is named after an expression, with that expression's value as its message. */
function policyFor(name: string, expressions: string[]) {
  const resourceRules = [
    { apiGroups: ["example.com"], apiVersions: ["v1"], operations: ["CREATE"], resources: ["widgets"] },
  ];
  const validations = expressions.map((expression, index) => ({
    expression: `object.metadata.name != "${name}-${index}"`,
    message: "fails",
    messageExpression: `object.metadata.name == "${name}-${index}" ? ${shown(expression)} : ""`,
  }));
  const matchConstraints = { resourceRules, objectSelector: { matchLabels: { batch: name } } };
  return object(GROUP, "ValidatingAdmissionPolicy", name, { spec: { matchConstraints, validations } });
}

async function serverValues(name: string, expressions: string[]) {
  await server.store(policyFor(name, expressions), "create");
  const spec = { policyName: name, validationActions: ["Deny"] };
  await server.store(object(GROUP, "ValidatingAdmissionPolicyBinding", name, { spec }), "create");
  const ask = (index) =>
    server.dryRun({ ...widget("", SPEC), metadata: { name: `${name}-${index}`, labels: { batch: name } } }, "create");
  await until(
    async () => !(await ask(0)).isAccepted,
    () => "the policy was not loaded",
  );
  const values: string[] = [];
  for (const index of expressions.keys()) values.push((await ask(index)).message.replace(/^.*? denied request: /, ""));
  return values;
}

test("generated expressions", { timeout: 0 }, async () => {
  const random = seededRandom(Number(SEED));
  const scope = new PolicyExpressions({ hasParams: false, kubeMinor: kubeVersion(server.version).minor });
  const differences: string[] = [];
  const counts = { refused: 0, failed: 0, evaluated: 0 };

  for (let done = 0; done < Number(RUNS); done += BATCH) {
    const compiled: { expression: string; program: CelProgram }[] = [];
    const generated = Array.from({ length: BATCH }, () => generateExpression(random));
    for (const expression of done === 0 ? [...DEPARTURES, ...MIXED_LISTS, ...generated] : generated) {
      const program = scope.compile(`[${expression}].size() == 0`, "bool");
      const policy = policyFor("trial", []);
      policy.spec.validations = [{ expression: `[${expression}].size() == 0` }];
      const { isAccepted, message } = await server.dryRun(policy, "create");
      if (isAccepted !== program instanceof CelProgram)
        differences.push(
          `${expression}\n  server: ${message.split("ERROR")[1] ?? message}\n  ours: ${program.message}`,
        );
      else if (isAccepted) compiled.push({ expression, program: scope.compile(shown(expression), "string") });
      else counts.refused++;
    }
    const values = await serverValues(
      `batch${done}`,
      compiled.map(({ expression }) => expression),
    );
    for (const [index, { expression, program }] of compiled.entries()) {
      const budget = policyBudget(TOTAL_COST_LIMIT, kubeVersion(server.version).minor);
      const result = program.evaluate({ object: untypedValue({ spec: SPEC }) }, 30, {}, budget);
      const ours = typeof result === "string" && !result.includes("\n") ? result : "fails";
      counts[ours === "fails" ? "failed" : "evaluated"]++;
      if (ours !== values[index]) differences.push(`${expression}\n  server: ${values[index]}\n  ours: ${result}`);
    }
  }
  process.stdout.write([...differences, JSON.stringify(counts), ""].join("\n"));
  expect(differences.length).toBe(0);
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(Number(RUNS) / 20);
});

/** A search is priced by the lengths of both strings, so `wide` uses up most of the limit and `fine` the rest. */
const padded = (name: string, expression: string) =>
  `object.metadata.name != "${name}" || ([${expression}].size() == 0 || true) &&
   object.wide.contains(object.wide) && object.fine.contains("x")`;
const WIDE = "x".repeat(9950);
const LONGEST_FINE = 10_000;
const LARGER_SPEC = { ...SPEC, long: "é,b".repeat(40), many: Array.from({ length: 12 }, (_, i) => `word-number-${i}`) };

function paddedWidget(name: string, batch: string, tens: number) {
  const metadata = { name, labels: { batch } };
  return { ...widget("", LARGER_SPEC), metadata, wide: WIDE, fine: "x".repeat(tens * 10) };
}

/** The first size at which `isPast` holds. */
async function firstSize(isPast: (size: number) => boolean | Promise<boolean>, most = LONGEST_FINE) {
  let [low, high] = [1, most];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (await isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

async function bind(policy) {
  const { name } = policy.metadata;
  const { isAccepted, message } = await server.store(policy, "create");
  if (!isAccepted) throw new Error(message);
  const spec = { policyName: name, validationActions: ["Deny"] };
  await server.store(object(GROUP, "ValidatingAdmissionPolicyBinding", name, { spec }), "create");
}

test("the cost limit is met at the same size of input", { timeout: 0 }, async () => {
  const random = seededRandom(Number(SEED));
  const scope = new PolicyExpressions({ hasParams: false, kubeMinor: kubeVersion(server.version).minor });
  const generated = Array.from({ length: Number(RUNS) / 4 }, () => generateExpression(random));
  const expressions = [...COSTLY_EXPRESSIONS, ...generated].filter(
    (expression, index) =>
      (index < COSTLY_EXPRESSIONS.length && !KUBE_APISERVER) ||
      scope.compile(padded("", expression), "bool") instanceof CelProgram,
  );
  const differences: string[] = [];
  let exact = 0;

  for (let done = 0; done < expressions.length; done += BATCH) {
    const batch = `cost${done}`;
    const some = expressions.slice(done, done + BATCH);
    const policy = policyFor(batch, []);
    policy.spec.validations = some.map((expression, index) => ({ expression: padded(`n${index}`, expression) }));
    await bind(policy);
    const isRefused = async (name, size) =>
      !(await server.dryRun(paddedWidget(name, batch, size), "create")).isAccepted;
    await until(
      () => isRefused("n0", LONGEST_FINE),
      () => "the policy was not loaded",
    );
    for (const [index, expression] of some.entries()) {
      const name = `n${index}`;
      const program = scope.compile(padded(name, expression), "bool");
      const ours = (size) => {
        const budget = policyBudget(TOTAL_COST_LIMIT, kubeVersion(server.version).minor);
        const result = program.evaluate({ object: untypedValue(paddedWidget(name, batch, size)) }, 30, {}, budget);
        return { isRefused: result !== true, isInDoubt: budget.isInDoubt };
      };
      const firstRefused = await firstSize((size) => ours(size).isRefused);
      const lastTaken = (await firstSize((size) => size >= firstRefused || ours(size).isInDoubt)) - 1;
      if (lastTaken + 1 === firstRefused) exact++;
      if (!(await isRefused(name, lastTaken)) && (await isRefused(name, firstRefused))) continue;
      const refused = await firstSize((size) => isRefused(name, size));
      differences.push(`${expression}\n  refused from ${refused} by the server, and from ${firstRefused} here`);
    }
  }
  process.stdout.write([...differences, JSON.stringify({ expressions: expressions.length, exact }), ""].join("\n"));
  expect(differences.length).toBe(0);
  expect(exact).toBeGreaterThan(expressions.length * 0.9);
});

/** Each ends at a key that is cheap to test, and that comes first here. The server may test the costly ones before it. */
test.for(["exists(k, k == 'a' || COSTLY)", "all(k, k != 'a' && !COSTLY)"])(
  "%s on an uneven map is in doubt, as the server's answer varies",
  { timeout: 0 },
  async (macro) => {
    const name = macro.slice(0, 3);
    const loop = macro.replace("COSTLY", "(object.spec[k] + 'y').contains(object.spec[k] + 'z')");
    const policy = policyFor(name, []);
    policy.spec.validations = [{ expression: `[object.spec.${loop}].size() == 1` }];
    await bind(policy);
    const sized = (length: number) => ({
      ...widget("", { a: "", b: "x".repeat(length), c: "x".repeat(length) }),
      metadata: { name: "a", labels: { batch: name } },
    });
    for (const isAccepted of [false, true])
      await until(
        async () => (await server.dryRun(sized(8000), "create")).isAccepted === isAccepted,
        () => "the server always gives the same answer",
      );
    for (let count = 0; count < 20; count++) expect((await server.dryRun(sized(7000), "create")).message).toBe("");

    const spec = { policyName: name, validationActions: ["Deny"] };
    const held = [policy, object(GROUP, "ValidatingAdmissionPolicyBinding", name, { spec })];
    expect([await admit([sized(7000)], held), await admit([sized(8000)], held)]).toMatchObject([
      { findings: [], skipped: [] },
      { findings: [], skipped: [{ check: "admission/not-run", unchecked: "admission" }] },
    ]);
  },
);

const SEARCH = "object.wide.contains(object.wide)";
const several = (count: number, make: (index: number) => object) => Array.from({ length: count }, (_, i) => make(i));

test.for<[string, object]>([
  ["validations", { validations: several(11, () => ({ expression: SEARCH })) }],
  ["conditions", { matchConditions: several(3, (index) => ({ name: `c${index}`, expression: SEARCH })) }],
  [
    "variables",
    {
      variables: several(11, (index) => ({ name: `v${index}`, expression: SEARCH })),
      validations: several(22, (index) => ({ expression: `variables.v${index % 11}` })),
    },
  ],
  [
    "messages",
    {
      variables: several(6, (index) => ({ name: `v${index}`, expression: SEARCH })),
      validations: several(6, (i) => ({ expression: `variables.v${i}`, messageExpression: `string(variables.v${i})` })),
    },
  ],
])("%s use up a policy's budget at the same size of input", { timeout: 0 }, async ([name, parts]) => {
  const policy = policyFor(name, []);
  Object.assign(policy.spec, { validations: [{ expression: "true" }] }, parts);
  await bind(policy);
  const spec = { policyName: name, validationActions: ["Deny"] };
  const held = [policy, object(GROUP, "ValidatingAdmissionPolicyBinding", name, { spec })];
  const sized = (tens: number) => ({ ...paddedWidget("a", name, 1), wide: "x".repeat(tens * 10) });
  const isRefused = async (tens: number) => !(await server.dryRun(sized(tens), "create")).isAccepted;
  await until(
    () => isRefused(990),
    () => "the policy was not loaded",
  );
  const refused = await firstSize(isRefused, 990);
  const options = { k8sVersion: server.version };
  const verdicts = [await admit([sized(refused - 1)], held, options), await admit([sized(refused)], held, options)];
  expect(verdicts).toMatchObject([{ findings: [], skipped: [] }, { findings: [{ check: "admission/policy-denied" }] }]);
});
