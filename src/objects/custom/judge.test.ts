import { dump } from "js-yaml";
import { describe, expect, test } from "vitest";
import { crdOf } from "../../../test/support/custom/schemas.js";
import { scratch } from "../../../test/support/scratch.js";
import { check } from "../../commands/check.js";
import { Recorder } from "../../core/recorder.js";
import { formatPath } from "../../core/value.js";
import { indexObjects } from "../../k8s/object-index.js";
import { objectOf } from "../../k8s/object.js";
import { kubeVersion } from "../../version/kube-version.js";
import { judgeObjects } from "../judge-objects.js";
import { createTarget } from "../target.js";

const inFile = (value) => objectOf(value, { place: (path) => ({ file: "a.yaml", path }) });
const thing = (spec, rest = {}) => ({
  apiVersion: "g1.example.com/v1",
  kind: "Thing",
  metadata: { name: "a" },
  spec,
  ...rest,
});
const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const crdWith = (spec) => crdOf(1, object({ spec, status: object({ ready: { type: "boolean" } }) }), true);
const rules = (...list) => ({ "x-kubernetes-validations": list });

async function judge(spec, value, { method = "create", stored, version = "1.34", ...parts }: any = {}) {
  const held = indexObjects(spec ? [inFile(crdWith(spec))] : []);
  const target = createTarget({
    kubeVersion: kubeVersion(version),
    held,
    stored: () => stored && inFile(stored),
    ...parts,
  });
  const out = new Recorder("a.yaml", "manifests");
  await judgeObjects({ objects: [inFile(value)], method }, target, out);
  return out;
}

const said = async (...args: Parameters<typeof judge>) =>
  (await judge(...args)).findings.map(({ severity, message }) => `${severity} ${message.replace("Thing a: ", "")}`);

const [TEXT, NUMBER] = [{ type: "string" }, { type: "integer" }];
const SIZED = object({ size: NUMBER, disk: object({ encrypted: { type: "boolean" } }) }, { required: ["size"] });

describe("k8s/custom-object-invalid", () => {
  test("a fitting object has no finding, whatever its status holds", async () => {
    expect(await said(SIZED, thing({ size: 1 }, { status: { ready: "yes" } }))).toEqual([]);
  });

  test.for([
    [{ type: "string", format: "date-time" }, "2024-05-01", "must be a date and time"],
    [{ type: "string", pattern: "(?i)^a" }, "hunter2", "must match the pattern (?i)^a"],
    [{ type: "string", enum: ["Always"] }, "always", 'did you mean "Always"?'],
    [{ type: "integer", maximum: 3 }, 4, "must be at most 3"],
    [{ "x-kubernetes-int-or-string": true }, true, "must be an integer or a string"],
    [{ type: "array", items: TEXT, "x-kubernetes-list-type": "set" }, ["a", "a"], "repeats an earlier item"],
    [
      object({ a: TEXT, b: TEXT }, { oneOf: [{ required: ["a"] }, { required: ["b"] }] }),
      { a: "", b: "" },
      "only one of a and b",
    ],
    [object({ spec: TEXT }, { "x-kubernetes-embedded-resource": true }), { kind: "Pod" }, "apiVersion is required"],
  ] as const)("%j refuses %j", async ([field, value, problem]) => {
    const { findings } = await judge(object({ field }), thing({ field: value }));
    expect(findings).toMatchObject([{ check: "k8s/custom-object-invalid", message: expect.stringContaining(problem) }]);
    expect(JSON.stringify(findings)).not.toContain("hunter2");
  });

  test.for([
    [{ szie: 1 }, "Did you mean size?"],
    [{ size: 1, encrypted: true }, "It belongs under spec.disk. Move it there."],
    [{ disk: { size: 1 } }, "It belongs under spec. Move it there."],
  ] as const)("%j is one finding, with its fix", async ([spec, remedy]) => {
    expect((await judge(SIZED, thing(spec))).findings).toMatchObject([{ remedy }]);
  });

  test("a null is refused only by server-side apply", async () => {
    const under = (method) => said(SIZED, thing({ size: 1, disk: null }), { method });
    expect(await under("create")).toEqual([]);
    expect(await under("server-side")).toEqual(["error spec.disk must be a map, not null"]);
    expect(await under("unknown")).toEqual([
      "warning spec.disk must be a map, not null (refused by server-side apply)",
    ]);
  });

  test("server-side apply makes null of a map that it empties, and removes a list with keys", async () => {
    const tags = { type: "array", items: TEXT, minItems: 1, "x-kubernetes-list-type": "set" };
    const spec = object({ ...SIZED.properties, tags });
    const stored = thing({ size: 1, disk: { encrypted: true }, tags: ["a"] });
    expect(await said(spec, thing({ size: 1, disk: {}, tags: [] }), { method: "server-side", stored })).toEqual([
      "error spec.disk must be a map, not null",
    ]);
  });

  test("int32 counts from 1.36 on", async () => {
    const on = (version) =>
      said(object({ size: { ...NUMBER, format: "int32" } }), thing({ size: 2 ** 31 }), { version });
    expect([await on("1.35"), await on("1.36")]).toEqual([[], ["error spec.size must fit in 32 bits"]]);
  });
});

describe("CEL rules", () => {
  test("see defaults, and give their own message at their field", async () => {
    const rule = {
      rule: "self.least <= self.most__dash__count",
      messageExpression: "'at most %d'.format([self.most__dash__count])",
      fieldPath: ".least",
    };
    const spec = object({ least: NUMBER, "most-count": { ...NUMBER, default: 3 } }, rules(rule));
    expect(await said(spec, thing({ least: 4 }))).toEqual(["error spec.least breaks a rule: at most 3"]);
    expect(await said(spec, thing({ least: "4" }))).toEqual(["error spec.least must be an integer, not a string"]);
  });

  test("with oldSelf run only in an update", async () => {
    const spec = object({ size: { ...NUMBER, ...rules({ rule: "self >= oldSelf", message: "cannot shrink" }) } });
    expect(await said(spec, thing({ size: 1 }))).toEqual([]);
    expect(await said(spec, thing({ size: 1 }), { method: "unknown", stored: thing({ size: 2 }) })).toEqual([
      "error spec.size breaks a rule: cannot shrink",
    ]);
  });

  test("let an unchanged value through from 1.30 on, as the schema does", async () => {
    const spec = object({ a: { ...NUMBER, maximum: 1 }, b: { ...NUMBER, ...rules({ rule: "self < 1" }) }, c: NUMBER });
    const on = (version) =>
      said(spec, thing({ a: 2, b: 2, c: 1 }), { version, method: "unknown", stored: thing({ a: 2, b: 2 }) });
    expect([(await on("1.29")).length, (await on("1.30")).length]).toEqual([2, 0]);
  });

  test("that do not compile are a failed skip at their line in the CRD", async () => {
    const crd = dump(crdWith(object({ size: NUMBER }, rules({ rule: "self.sise > 0" }))));
    const root = scratch({ "crd.yaml": crd, "a.yaml": dump(thing({ size: 1 })) });
    const { verdict, skipped } = await check([`${root}/a.yaml`], { crds: [`${root}/crd.yaml`] });
    const line = crd.split("\n").findIndex((text) => text.includes("self.sise")) + 1;
    expect(verdict).toBe("incomplete");
    expect(skipped).toMatchObject([{ cause: "failed", location: { file: `${root}/crd.yaml`, line } }]);
  });
});

test("an encrypted value passes and is counted, and the rest is validated", async () => {
  const spec = object({ size: NUMBER, name: TEXT }, rules({ rule: "self.size > 0" }));
  const { findings, skipped } = await judge(spec, thing({ size: "ENC[AES256_GCM,data:AAAA]", name: 1 }, { sops: {} }));
  expect(findings.map(({ location }) => formatPath(location.path))).toEqual(["spec.name"]);
  expect(skipped).toMatchObject([{ unchecked: "value", count: 1 }]);
});

describe("without a schema", () => {
  test("the object is counted, and its metadata is validated", async () => {
    const { findings, skipped } = await judge(undefined, thing({}, { metadata: { name: "Not_valid" } }));
    expect(findings).toMatchObject([{ location: { path: ["metadata", "name"] } }]);
    expect(skipped).toMatchObject([{ cause: "off", unchecked: "schema", remedy: expect.stringContaining("--crds") }]);
  });

  test.for([
    { apiVersion: "kind.x-k8s.io/v1alpha4", kind: "Cluster" },
    { apiVersion: "tool.example.com/v1", kind: "Settings" },
    { apiVersion: "image.openshift.io/v1", kind: "ImageStreamTag", metadata: { name: "web:1" } },
  ])("$kind is no error", async (value) => expect(await said(undefined, value)).toEqual([]));

  test("a cluster must serve the kind", async () => {
    const on = async (kind) => {
      const served = [{ apiVersion: "g1.example.com/v1", kind, plural: "things", isNamespaced: false }];
      return (await judge(undefined, thing({}), { cluster: { name: "prod", served, unread: [] } })).findings;
    };
    expect(await on("Things")).toContainEqual(
      expect.objectContaining({ check: "k8s/type-not-served", remedy: "Did you mean Things?" }),
    );
    expect((await on("Thing")).map(({ check: id }) => id)).not.toContain("k8s/type-not-served");
  });
});

describe("a catalog", () => {
  const closed = (properties) => object(properties, { additionalProperties: false });
  const port = { oneOf: [TEXT, NUMBER] };
  const schema = JSON.stringify(
    object({ spec: closed({ size: { type: ["integer", "null"] }, port, free: { type: "object" } }) }),
  );

  async function withCatalog(text, spec) {
    const root = scratch({
      "catalog/g1.example.com/thing_v1.json": text,
      "catalog/g1.example.com/never-read_v1.json": "{",
      "a.yaml": dump(thing(spec)),
    });
    return check([`${root}/a.yaml`], { crds: [`${root}/catalog`] });
  }

  test.for([schema, `\ufeff${schema.replaceAll(",", ",\r\n")}`])("gives the schema of a kind", async (text) => {
    expect((await withCatalog(text, { size: 1, port: "web", free: { a: 1 } })).verdict).toBe("go");
    const { findings } = await withCatalog(text, { size: "1", port: true, zz: 1 });
    expect(findings.map(({ location }) => location.path.at(-1))).toEqual(["size", "port", "zz"]);
  });

  test.for(["{", "[]", '{"properties": {"spec": {"$ref": "#/a"}}}', '{"required": true}'])(
    "with %s is incomplete",
    async (text) => {
      const { verdict, skipped } = await withCatalog(text, {});
      expect([verdict, skipped[0].location.file]).toEqual(["incomplete", expect.stringContaining("thing_v1.json")]);
    },
  );
});

test("rules that cost more than the server allows are an error, and those that may do so are counted", async () => {
  const searching = (count) =>
    object({ a: TEXT }, rules(...Array.from({ length: count }, () => ({ rule: "self.a.contains(self.a)" }))));
  expect(await said(searching(10), thing({ a: "x".repeat(9900) }))).toEqual([]);
  expect(await said(searching(11), thing({ a: "x".repeat(9900) }))).toEqual([expect.stringContaining("10,000,000")]);
  expect(await said(searching(2), thing({ a: "x".repeat(10_000) }))).toEqual([expect.stringContaining(" 1,000,000")]);

  const map = {
    type: "object",
    additionalProperties: TEXT,
    ...rules({ rule: "self.exists(k, k == 'a' || !self[k].contains(self[k]))" }),
  };
  const { findings, skipped } = await judge(map, thing({ a: "", b: "x".repeat(9000), c: "x".repeat(9000) }));
  expect({ findings, skipped }).toMatchObject({ findings: [], skipped: [{ cause: "off", unchecked: "admission" }] });
});

test("an update from a version that only a webhook converts is counted as not checked", async () => {
  const crd = crdWith(object({ size: { type: "integer", ...rules({ rule: "self >= oldSelf" }) } }));
  crd.spec.conversion = { strategy: "Webhook" };
  const over = (apiVersion) =>
    judge(undefined, thing({ size: 2 }), {
      method: "server-side",
      held: indexObjects([inFile(crd)]),
      stored: thing({ size: 1 }, { apiVersion }),
    });
  expect((await over("g1.example.com/v0")).skipped).toMatchObject([{ check: "k8s/left-to-server", unchecked: "rule" }]);
  expect((await over("g1.example.com/v1")).skipped).toEqual([]);
});
