import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { formatClusterState, parseClusterState } from "../src/cluster/state/state-file.js";
import { UsageError } from "../src/core/errors.js";
import { check, checkAddons, checkUpgrade } from "../src/index.js";
import { readDocuments } from "../src/input/documents.js";
import { publishedIn } from "../src/k8s/openapi.js";
import { namespace } from "./support/admission/judge.js";
import { generateObject } from "./support/admission/objects.js";
import { record } from "./support/api-server/judge.js";
import { ROOT } from "./support/cli.js";
import { expectSound, fuzz, withFiles } from "./support/fuzz.js";
import { damage, damageObject, mutate } from "./support/mutate.js";

// What a cluster holds, and the files in which it is saved.

const own = (file) => readFileSync(ROOT + file, "utf8");
const objectsIn = (file): any[] => [...readDocuments(Buffer.from(own(file)))].map(({ value }) => value);

const CLUSTER = objectsIn("test/support/admission/cluster.yaml");
const ADDED = objectsIn("test/support/fuzz-seeds/admission.yaml");
const isPolicy = ({ kind }) => kind.startsWith("ValidatingAdmissionPolicy");
const POLICIES = CLUSTER.filter(isPolicy);
const SURROUNDINGS = CLUSTER.filter((one) => !isPolicy(one));
const PIECES = "* ? . && ( [0] has( params. oldObject request. authorizer. 1e9 Ki m Exists NotIn Warn v1.".split(" ");

function admissionCase(random) {
  const object = generateObject(random, "web");
  if (object.metadata.namespace && random.below(5) > 0) object.metadata.namespace = "shop";
  // Most policies are about one resource, so take those that can see the object.
  const resource = object.kind.toLowerCase();
  const names = POLICIES.filter((one) => JSON.stringify(one.spec).includes(resource)).map((one) => one.metadata.name);
  const rules = random.pick([ADDED, POLICIES.filter(({ metadata }) => names.includes(metadata.name))]);
  const chosen = new Set([random.pick(rules), random.pick([...rules, ...SURROUNDINGS])]);
  const held = [...SURROUNDINGS, ...rules].map((one) => (chosen.has(one) ? damageObject(random, one, PIECES) : one));
  return {
    object: random.below(4) === 0 ? damageObject(random, object, PIECES) : object,
    held,
    stored: random.pick([undefined, undefined, { object }]),
    version: random.pick(["1.25", "1.30", "1.34", "1.37"]),
    method: random.pick(["create", "server-side", "unknown"]),
    standard: random.pick(["latest", "v1.22", mutate(random, ["v1.30"])]),
  };
}

async function breaksPodSecurity({ object, standard, version, method }, level) {
  const labels = {
    "pod-security.kubernetes.io/enforce": level,
    "pod-security.kubernetes.io/enforce-version": standard,
  };
  const judged = await record(object, { version, method, held: [namespace("shop", labels)] });
  expectSound(judged, object);
  return judged.findings.some(({ check: id }) => id.includes("pod-security"));
}

async function admit(input) {
  if (await breaksPodSecurity(input, "baseline")) expect(await breaksPodSecurity(input, "restricted")).toBe(true);
  return expectSound(await record(input.object, input), input);
}

const STATE = JSON.parse(own("test/released/cluster-1.json"));
const typesNamed = (pattern) =>
  Object.fromEntries(Object.entries(STATE.fields.types).filter(([name]) => pattern.test(name)));
const kindsIn = (map) =>
  Object.fromEntries(Object.entries(map).filter(([key]) => /(?:^v1 (?:Service|ConfigMap|Namespace)|Gauge)$/.test(key)));
/** Small, so that the damage falls on what the objects need. */
const SMALL_STATE = {
  ...STATE,
  unread: [{ groupKind: "ResourceQuota", cause: "off", reason: "the right is missing" }],
  served: { ...kindsIn(STATE.served), "example.com/v1 Gauge": { plural: "gauges", isNamespaced: true } },
  objects: SURROUNDINGS.filter(({ kind, metadata }) => metadata.name === "shop" || kind === "CustomResourceDefinition"),
  fields: {
    kinds: kindsIn(STATE.fields.kinds),
    types: typesNamed(/\.(?:ObjectMeta|ConfigMap|Service|ServiceSpec|ServicePort)$/),
  },
};
const APPLICATION = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop, labels: {a: b}}, data: {a: b}}
---
{apiVersion: v1, kind: Service, metadata: {name: a, namespace: shop}, spec: {ports: [{port: 80, targetPort: web}]}}
---
{apiVersion: example.com/v1, kind: Gauge, metadata: {name: a, namespace: shop}, spec: {high: 5}}
`;

const CONFIG_MAP = { "x-kubernetes-group-version-kind": { group: "", version: "v1", kind: "ConfigMap" } };
const OPENAPI = {
  paths: { "/api/v1/namespaces/{namespace}/configmaps": { post: CONFIG_MAP } },
  components: {
    schemas: {
      "io.k8s.api.core.v1.ConfigMap": {
        "x-kubernetes-group-version-kind": Object.values(CONFIG_MAP),
        properties: {
          apiVersion: { type: "string" },
          kind: { type: "string" },
          metadata: { allOf: [{ $ref: "#/components/schemas/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta" }] },
          data: { type: "object", additionalProperties: { type: "string" } },
          ports: { type: "array", items: { type: "integer", format: "int32" }, "x-kubernetes-list-map-keys": ["a"] },
        },
      },
    },
  },
};
const TYPE_PIECES = "[] map: string int32 bytes core.v1.Service meta.v1.ObjectMeta".split(" ");

function stateText(random) {
  if (random.below(6) === 0) return mutate(random, [JSON.stringify(SMALL_STATE, null, 1)], TYPE_PIECES);
  return JSON.stringify(damage(random, SMALL_STATE, TYPE_PIECES));
}

function withFields(type, fields, gitVersion = SMALL_STATE.gitVersion) {
  const state = structuredClone({ ...SMALL_STATE, gitVersion });
  Object.assign(state.fields.types[type], fields);
  return { state: JSON.stringify(state) };
}

function withPublished(document) {
  const { kinds, types } = publishedIn(document);
  const fields = { kinds: { ...SMALL_STATE.fields.kinds, ...kinds }, types: { ...SMALL_STATE.fields.types, ...types } };
  return JSON.stringify({ ...SMALL_STATE, fields });
}

function checkAgainst(text) {
  const written = formatClusterState(parseClusterState(text, "state.json"));
  expect(formatClusterState(parseClusterState(written, "state.json"))).toBe(written);
  return withFiles({ "state.json": text, "app.yaml": APPLICATION }, async (root) =>
    expectSound(await check([`${root}/app.yaml`], { against: [`${root}/state.json`], as: "manifests" }), text),
  );
}

const REPLAYS = {
  "upgrade-1": (snapshot) => checkUpgrade({ snapshot, k8sVersion: "1.36" }),
  "addons-1": (snapshot) => checkAddons({ snapshot, namespace: "lights", release: "beacon", chart: "beacon-2.0.0" }),
  "addons-2": (snapshot) => checkAddons({ snapshot, namespace: "lights", release: "beacon", chart: "beacon-2.0.0" }),
};
const snapshotOf = (name) => `test/released/${name}.snapshot`;

function snapshotCase(random) {
  const name = random.pick(Object.keys(REPLAYS));
  const { contexts, ...head } = JSON.parse(own(snapshotOf(name)));
  const text = random.pick([
    () => mutate(random, [own(snapshotOf(name))]),
    () => JSON.stringify({ ...head, contexts: damage(random, contexts) }),
    () => JSON.stringify({ ...damage(random, head), contexts }),
  ])();
  return { name, text };
}

/** A snapshot that was changed is refused, or else says what it said before. */
async function replay({ name, text }) {
  const report = await withFiles({ "a.snapshot": text }, (root) => REPLAYS[name](`${root}/a.snapshot`));
  const { findings, verdict } = await REPLAYS[name](ROOT + snapshotOf(name));
  expectSound(report, text);
  if (JSON.parse(text.trim()).formatVersion === Number(name.at(-1)))
    expect({ findings: report.findings, verdict: report.verdict }).toEqual({ findings, verdict });
  return true;
}

fuzz([
  {
    name: "admission",
    quick: 150,
    make: admissionCase,
    run: admit,
  },
  {
    name: "snapshots",
    quick: 150,
    errors: [UsageError],
    valid: { state: JSON.stringify(SMALL_STATE) },
    regressions: [
      withFields("core.v1.Service", { metadata: "string", spec: "bytes" }),
      withFields("core.v1.Service", { metadata: undefined, spec: undefined }),
      withFields("core.v1.ServiceSpec", { ports: "[]string" }),
      withFields("core.v1.ServiceSpec", { ports: "int32" }, "v1.99.0"),
    ],
    make: (random) =>
      random.pick([
        () => ({ state: stateText(random) }),
        () => ({ state: stateText(random) }),
        () => ({ openapi: damage(random, OPENAPI, TYPE_PIECES) }),
        () => snapshotCase(random),
      ])(),
    run: (input) => (input.name ? replay(input) : checkAgainst(input.state ?? withPublished(input.openapi))),
  },
]);
