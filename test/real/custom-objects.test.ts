// Our verdict against kube-apiserver's, on generated CRDs and on generated objects of them.
//
//   SEED=7 RUNS=20000      another seed, and how many of each
//   KUBE_APISERVER=/path   another release's server
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startControlPlane, until } from "../../scripts/control-plane.mjs";
import { groupBy } from "../../src/core/collections.js";
import { Recorder } from "../../src/core/recorder.js";
import { indexObjects } from "../../src/k8s/object-index.js";
import { objectOf } from "../../src/k8s/object.js";
import { variablesOf } from "../../src/objects/custom/rules.js";
import { judgeObjects } from "../../src/objects/judge-objects.js";
import { createTarget, definitionsIn } from "../../src/objects/target.js";
import { estimateCost } from "../../src/objects/validate/crd/cost.js";
import { kubeVersion } from "../../src/version/kube-version.js";
import { Server } from "../support/api-server/server.js";
import type { Answer } from "../support/api-server/server.js";
import { costlyRules, pricedRules } from "../support/custom/costly-rules.js";
import { changeValue, valueFor } from "../support/custom/objects.js";
import { changeSchema, crdOf, loosened, schemaMaker } from "../support/custom/schemas.js";
import { seededRandom } from "../support/random.js";

const { SEED = "1", RUNS = "800", KUBE_APISERVER } = process.env;
const OBJECTS_PER_CRD = 40;
const STORED_PER_CRD = 5;
const NO_TIME_LIMIT = { timeout: 0 };

let folder, plane, server: Server;

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "holdshort-custom-"));
  plane = await startControlPlane(folder, { apiServer: KUBE_APISERVER });
  server = await Server.connect(plane);
});

afterAll(async () => {
  await server?.close();
  await plane?.stop();
  rmSync(folder, { recursive: true, force: true });
});

/** Counts verdicts, and keeps each disagreement with what shows it. */
class Comparison {
  readonly counts = { accepted: 0, refused: 0 };
  readonly disagreements: { said: string; shown: string }[] = [];

  async add(answer: Answer, { object, method, crd, stored }: any, shown: object) {
    const target = createTarget({
      kubeVersion: kubeVersion(server.version),
      definitionsOf: definitionsIn(indexObjects(crd ? [objectOf(crd)] : [])),
      stored: () => stored,
    });
    const out = new Recorder("object.yaml", "manifests");
    await judgeObjects({ objects: [objectOf(object)], method }, target, out);
    const error = out.findings.find(({ severity }) => severity === "error")?.message;
    const failure = out.skipped.find(({ cause }) => cause === "failed")?.reason;
    this.counts[answer.isAccepted ? "accepted" : "refused"]++;
    if (failure === undefined && answer.isAccepted === (error === undefined)) return;
    const said =
      failure ??
      (error
        ? `false alarm: ${error}`
        : `miss: ${answer.message.replace(/^.*? is invalid: (?:.*ValidationRule\{.*\}: )?/, "")}`);
    this.disagreements.push({ said: `${method}, ${said}`.slice(0, 400), shown: JSON.stringify(shown) });
  }

  /** Prints the smallest example of each sort. */
  summarise(leastOfEach = Number(RUNS) / 20) {
    const sorts = groupBy(this.disagreements, ({ said }) => said.replaceAll(/\S*[.["\d]\S*/g, "").slice(0, 90));
    for (const same of sorts.values()) {
      const [{ said, shown }] = same.toSorted((a, b) => a.shown.length - b.shown.length);
      process.stdout.write(`${same.length} times: ${said}\n  ${shown}\n`);
    }
    process.stdout.write(`${JSON.stringify(this.counts)}\n`);
    const least = Math.min(this.counts.accepted, this.counts.refused);
    return { disagreements: this.disagreements.length, hasBothVerdicts: least > leastOfEach };
  }
}

test("CRDs get the server's verdict", NO_TIME_LIMIT, async () => {
  const random = seededRandom(Number(SEED));
  const makeSchema = schemaMaker(random);
  const comparison = new Comparison();
  const ask = async (schema, shown) => {
    const object = crdOf(0, schema, random.below(2) === 0);
    const answer = await server.dryRun(object, "create");
    await comparison.add(answer, { object, method: "create" }, { ...shown, schema });
    return answer.isAccepted;
  };
  while (comparison.counts.accepted + comparison.counts.refused < Number(RUNS)) {
    const valid = makeSchema();
    if (!(await ask(valid, {}))) continue;
    for (const { schema, change } of random.times(8, 8, () => changeSchema(valid, random)))
      await ask(schema, { change });
  }
  expect(comparison.summarise()).toEqual({ disagreements: 0, hasBothVerdicts: true });
});

test("the cost of a rule gets the server's verdict", NO_TIME_LIMIT, async () => {
  const comparison = new Comparison();
  for (const { rule, schema } of costlyRules()) {
    const object = crdOf(0, { type: "object", properties: { spec: schema } }, false);
    await comparison.add(await server.dryRun(object, "create"), { object, method: "create" }, { rule, schema });
  }
  expect(comparison.summarise(KUBE_APISERVER ? 0 : 10)).toEqual({ disagreements: 0, hasBothVerdicts: true });
});

test("a rule starts to cost too much at the same number of items", NO_TIME_LIMIT, async () => {
  const comparison = new Comparison();
  const release = kubeVersion(server.version).minor;
  for (const { rule, schema } of pricedRules(seededRandom(Number(SEED)), Number(RUNS) / 8, release)) {
    const crdWith = (maxItems: number) =>
      crdOf(0, { type: "object", properties: { spec: { type: "array", maxItems, items: schema } } }, false);
    const place = { schema, isResource: false, release, variables: variablesOf({}, schema, false) };
    const most = Math.floor(10_000_000 / Math.max(estimateCost(rule, place), 1));
    for (const maxItems of [most, most + 1].filter((count) => count > 0)) {
      const object = crdWith(maxItems);
      await comparison.add(await server.dryRun(object, "create"), { object, method: "create" }, { rule, maxItems });
    }
  }
  expect(comparison.summarise(50)).toEqual({ disagreements: 0, hasBothVerdicts: true });
});

test("custom objects get the server's verdict, as new ones and as updates", NO_TIME_LIMIT, async () => {
  const comparison = new Comparison();
  // The server holds back the first objects of a CRD for two seconds, so many CRDs are at work at once.
  const numbers = Array.from({ length: Math.ceil(Number(RUNS) / OBJECTS_PER_CRD) }, (_, index) => index + 1);
  while (numbers.length > 0)
    await Promise.all(numbers.splice(0, 20).map((number) => compareObjects(number, comparison)));
  expect(comparison.summarise()).toEqual({ disagreements: 0, hasBothVerdicts: true });
});

test("an optional oldSelf compares as on the server", NO_TIME_LIMIT, async () => {
  const comparison = new Comparison();
  const holding = (a, name = "a") => ({ type: "object", properties: { [name]: a } });
  const text = { type: "string" };
  const fields = [
    [holding(text), { a: "x" }],
    [holding(text, "x-y"), { "x-y": "x" }],
    [holding(text, "namespace"), { namespace: "x" }],
    [holding({ type: "number" }), { a: 1 }],
    [holding({ ...text, nullable: true }), { a: null }],
    [holding({ ...text, format: "date-time" }), { a: "2024-01-01T00:00:00Z" }],
    [{ ...text, format: "duration" }, "1h"],
    [{ type: "array", maxItems: 2, items: { ...text, format: "duration" } }, ["1h"]],
    [{ type: "object", "x-kubernetes-preserve-unknown-fields": true }, { a: "x" }],
  ];
  const cases = ["oldSelf.value() == self", "self == oldSelf.value()"].flatMap((equality) =>
    fields.map(([field, value]: any) => {
      const rules = [{ rule: `!oldSelf.hasValue() || ${equality}`, optionalOldSelf: true }];
      return { schema: { ...field, "x-kubernetes-validations": rules }, value };
    }),
  );
  const properties = Object.fromEntries(cases.map(({ schema }, index) => [`f${index}`, schema]));
  const crd = crdOf(0, { type: "object", properties }, false);
  const apiVersion = `${crd.spec.group}/v1`;
  server.api.routes.set(`${apiVersion} Thing`, { path: `/apis/${apiVersion}/namespaces/{namespace}/things` } as any);
  await server.store(crd, "server-side");
  await Promise.all(
    cases.map(async (shown, index) => {
      const object = { apiVersion, kind: "Thing", metadata: { name: `f${index}` }, [`f${index}`]: shown.value };
      await until(
        async () => (await server.store(object, "server-side")).isAccepted,
        () => "the CRD is not served",
      );
      const trial = { object, method: "server-side", crd, stored: objectOf((await server.read(object)).result) };
      await comparison.add(await server.dryRun(object, "server-side"), trial, shown);
    }),
  );
  expect(comparison.summarise(2)).toEqual({ disagreements: 0, hasBothVerdicts: true });
});

async function compareObjects(number: number, comparison: Comparison) {
  const random = seededRandom(Number(SEED) * 100_000 + number);
  const hasStatus = random.below(2) === 0;
  let schema, crd;
  do crd = crdOf(number, (schema = schemaMaker(random)()), hasStatus);
  while (!(await server.dryRun(crd, "create")).isAccepted);

  const apiVersion = `${crd.spec.group}/v1`;
  const thing = (name: string, body) => ({ apiVersion, kind: "Thing", metadata: { name }, ...body });
  server.api.routes.set(`${apiVersion} Thing`, { path: `/apis/${apiVersion}/namespaces/{namespace}/things` } as any);
  const isLoose = async () => (await server.dryRun(thing("probe", { probe: 1 }), "server-side")).isAccepted;

  // Objects are stored under a loose schema, so that some no longer fit when it is tightened.
  await server.store(crdOf(number, loosened(schema), hasStatus), "server-side");
  await until(isLoose, () => "the CRD is not served");
  const bodies = random.times(STORED_PER_CRD, STORED_PER_CRD, () => valueFor(schema, random));
  const storedBy = (index: number) => (index === 0 ? "client-side" : "server-side");
  const stores = await Promise.all(
    bodies.map((body, index) => server.store(thing(`old${index}`, body), storedBy(index))),
  );
  await server.store(crd, "server-side");
  await until(
    async () => !(await isLoose()),
    () => "the schema did not change",
  );

  const forKubectl: any[] = [];
  for (let count = 0; count < OBJECTS_PER_CRD; count++) {
    const index = random.below(STORED_PER_CRD * 2);
    const old = stores[index]?.isAccepted ? bodies[index] : undefined;
    const start = old ?? valueFor(schema, random);
    const body = random.below(4) === 0 ? start : changeValue(start, schema, random);
    const object = thing(old ? `old${index}` : "new", body);
    const method = old ? storedBy(index) : random.pick(["create", "create", "server-side", "client-side"] as const);
    const stored = old && objectOf((await server.read(object)).result);
    const trial = { object, method, crd, stored };
    const shown = { body, old, hasStatus, schema };
    if (method === "client-side") forKubectl.push({ trial, shown });
    else await comparison.add(await server.dryRun(object, method), trial, shown);
  }
  // kubectl is slow to start, and keeps the list of kinds for later runs.
  if (number % 10 !== 1) return;
  const answers = await server.dryRunWithKubectl(forKubectl.map(({ trial }) => trial.object));
  for (const [index, { trial, shown }] of forKubectl.entries()) await comparison.add(answers[index], trial, shown);
}
