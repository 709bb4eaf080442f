import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { descriptor, MANIFEST, pinned, rendering, settings, SOME_DIGEST, stream } from "../../test/support/cnab.js";
import { deployment, object, widget, widgetCrd } from "../../test/support/objects.js";
import { ARTIFACT_TYPE, Content, tgz } from "../../test/support/oci.js";
import { REFUSING } from "../../test/support/refusing.js";
import { scratch } from "../../test/support/scratch.js";
import { UsageError } from "../core/errors.js";
import { check } from "./check.js";
import { installBundle, renderBundle } from "./cnab.js";

const ids = ({ findings, skipped }) =>
  [...findings, ...skipped.filter(({ cause }) => cause === "failed")].map(({ check: id }) => id);
const saved = (content) =>
  `${scratch({ bundle: content instanceof Uint8Array ? content : JSON.stringify(content) })}/bundle`;

function thick(text, { entry = {}, type = ARTIFACT_TYPE, change = (_: any): unknown => undefined, more = {} } = {}) {
  const content = new Content();
  const invocationImages = [pinned("example.invalid/installer:1", content.image())];
  const images = { [MANIFEST]: { ...pinned("example.invalid/manifest:1", content.artifact(text, type)), ...entry } };
  change(content);
  return content.thick(descriptor({ invocationImages, images }), more);
}

const SETTINGS = stream([settings("a")]);
const tamper = ({ blobs }) =>
  blobs.forEach((bytes, digest) => String(bytes) === SETTINGS && blobs.set(digest, Buffer.from("x")));

test.for([
  [[], () => thick(SETTINGS)],
  [["cnab/manifest-empty"], () => thick("# none\n")],
  [["cnab/manifest-invalid"], () => thick("a: [")],
  [["cnab/manifest-invalid"], () => thick("apiVersion: v1\nkind: Pod\n")],
  [["cnab/manifest-duplicate"], () => thick(SETTINGS + SETTINGS)],
  [["cnab/image-undeclared"], () => thick(stream([deployment()]))],
  [["k8s/api-removed"], () => thick(stream([object("batch/v1beta1", "CronJob", "a")]))],
  [["k8s/custom-object-invalid"], () => thick(stream([widgetCrd(), widget("w", { size: "big" })]))],
  [["cnab/artifact-invalid"], () => thick(SETTINGS, { type: "application/json" })],
  [["cnab/size-mismatch"], () => thick(SETTINGS, { entry: { size: 1 } })],
  [["cnab/digest-mismatch"], () => thick(SETTINGS, { change: tamper })],
  [["cnab/archive-invalid"], () => thick(SETTINGS, { entry: { contentDigest: SOME_DIGEST } })],
  [["cnab/archive-invalid"], () => thick(SETTINGS, { more: { "/etc/a": "" } })],
  [["cnab/archive-invalid"], () => tgz({ "other.json": "{}" })],
])("check and render agree on a thick bundle: %j", async ([expected, make]: any) => {
  const file = saved(make());
  expect([ids(await check([file])), ids((await renderBundle(file)).report)]).toEqual([expected, expected]);
});

test("check finds descriptors and archives in a folder, and leaves other tools' bundle.json alone", async () => {
  const text = JSON.stringify(descriptor(rendering()));
  const root = scratch({
    "a/bundle.json": text,
    "b/.cnab/bundle.json": text,
    "c/bundle.json": "{}",
    "d.tgz": thick(SETTINGS),
    "e.tgz": tgz({ a: "" }),
  });
  const { subjects } = await check([root]);
  expect(subjects.map(({ id, kind, verdict }) => `${id.slice(root.length)} ${kind} ${verdict}`)).toEqual([
    "/a/bundle.json cnab go",
    "/b/.cnab/bundle.json cnab go",
    "/d.tgz cnab go",
    " manifests go",
  ]);
  expect((await check(["-"], { stdin: Readable.from([text]) })).subjects).toMatchObject([{ kind: "cnab" }]);
  expect((await check([`${root}/c`], { as: "cnab" })).verdict).toBe("no-go");
});

test("a manifest that is not seen is counted, and is no go for a policy with rules for objects", async () => {
  const file = saved(descriptor(rendering()));
  expect((await check([file])).skipped).toMatchObject([{ cause: "off", unchecked: "source" }]);
  const policy = [scratch({ "p.rego": 'package main\ndeny contains "no" if input.kind == "Secret"' })];
  expect((await check([file], { policy })).verdict).toBe("incomplete");
});

test("an object gets the same finding as in a manifest, by the CRDs and the release that were given", async () => {
  const text = stream([widget("w", { size: "big" }, "example.com"), object("batch/v1beta1", "CronJob", "a")]);
  const root = scratch({ "crd.yaml": stream([widgetCrd()]), "a.yaml": text });
  const options = { crds: [`${root}/crd.yaml`], k8sVersion: "1.30" };
  const said = ({ findings }) => findings.map(({ check: id, message }) => `${id} ${message}`);
  const expected = said(await check([`${root}/a.yaml`], options));
  expect(expected).toHaveLength(2);
  expect(said(await check([saved(thick(text))], options))).toEqual(expected);
  expect(said((await renderBundle(saved(thick(text)), options)).report)).toEqual(expected);
});

test("the kinds that the settings reject are rejected in a bundle too", async () => {
  const config = { file: "holdshort.yaml", rejectKinds: ["ConfigMap"] };
  expect((await renderBundle(saved(thick(SETTINGS)), { config })).report.verdict).toBe("no-go");
});

test("check says which release a bundle's objects were judged for", async () => {
  expect((await check([saved(thick(SETTINGS))])).notes).toEqual([expect.stringContaining("the newest known")]);
  expect((await check([saved(descriptor(rendering()))])).notes).toEqual([]);
});

test("a bundle with a manifest artifact and no invocation image is found, judged and rendered", async () => {
  const content = new Content();
  const artifact = content.artifact(SETTINGS);
  const images = { [MANIFEST]: pinned(`${await content.tag("1", artifact).serve()}/m:1`, artifact) };
  const root = scratch({ "bundle.json": JSON.stringify(descriptor({ images, invocationImages: undefined })) });
  const { report, manifest } = await renderBundle(root);
  for (const one of [report, await check([root])])
    expect([one.verdict, ids(one)]).toEqual(["go", ["cnab/invocation-image-missing"]]);
  expect(manifest).toContain("kind: ConfigMap");
});

test("a render fills in the namespace and the owner, and follows a relocation", async () => {
  const more = { "relocation-mapping.json": { "example.invalid/app:1": "mirror.invalid/app:1" } };
  const file = saved(thick(stream([deployment(), object("v1", "Namespace", "demo")]), { more }));
  const { manifest } = await renderBundle(file, { namespace: "demo", name: "mine" });
  expect(manifest.match(/kind: \w+|namespace: \w+|installation: \S+|\w+\.invalid/g).toSorted()).toEqual([
    "installation: demo/mine",
    "installation: demo/mine",
    "kind: Deployment",
    "kind: Namespace",
    "mirror.invalid",
    "namespace: demo",
  ]);
});

const PARAMETERS = {
  definitions: { text: { type: "string" }, count: { type: "integer", maximum: 9, writeOnly: true } },
  parameters: {
    count: { definition: "count", destination: { env: "N" } },
    text: { definition: "text", destination: { env: "T" } },
  },
};

test.for([
  ["cnab/parameter-unknown", { parameters: { cuont: "1" } }],
  ["cnab/credential-unknown", { credentials: { key: "12345" } }],
  ["cnab/parameter-invalid", { parameters: { count: "12345" } }],
  ["cnab/parameter-invalid", { parameters: { count: "x12345" } }],
  ["cnab/parameter-invalid", { parameters: { text: "12345".repeat(30_000) } }],
])("%s comes before any image is pulled, and shows no value", async ([id, options]: any) => {
  const { report } = await renderBundle(saved(descriptor({ ...rendering(), ...PARAMETERS })), options);
  expect(report.findings.map(({ check: found }) => found)).toEqual([id]);
  expect(JSON.stringify(report)).not.toContain("12345");
});

test("on a run, an unpinned artifact is an error unless allowed, and parameters for it are pointed out", async () => {
  const content = new Content();
  const host = await content.tag("1", content.artifact(SETTINGS)).serve();
  const file = saved(descriptor({ ...PARAMETERS, images: { [MANIFEST]: { image: `${host}/m:1` } } }));
  expect((await renderBundle(file)).report.verdict).toBe("no-go");
  const { report } = await renderBundle(file, { allowUnpinned: true, parameters: { text: "a" } });
  expect([report.verdict, ids(report)]).toEqual(["go", ["cnab/parameters-ignored", "cnab/digest-missing"]]);
});

test("what cannot be reached is not judged", async () => {
  expect(ids((await renderBundle(`${REFUSING}/a:1`)).report)).toEqual(["cnab/not-judged"]);
  expect(ids((await renderBundle("absent.json")).report)).toEqual(["input/unreadable"]);
});

test.for([
  { namespace: "A" },
  { deployer: "example.invalid/a:1" },
  { rbac: "a", unscopedCredentials: true },
  { timeoutSeconds: 0 },
])("refuses %j", async (options) => {
  await expect(installBundle("bundle.json", options)).rejects.toThrow(UsageError);
});
