import { expect, test } from "vitest";
import { ANNOTATIONS, CRD, CSV, describeCheck, judge, key, unchanged } from "../../../../test/support/bundle.js";

const move = (b, from, to) => {
  b.files[to] = b.files[from];
  delete b.files[from];
};
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
const folderAnnotation = `annotations["${key("manifests")}"]`;

describeCheck("olm/annotations-missing", {
  fires: [
    [(b) => delete b.files[ANNOTATIONS], "holds no annotations", ""],
    [(b) => (b.files[ANNOTATIONS] = "annotations: {}"), "holds no annotations", ""],
    [(b) => move(b, ANNOTATIONS, "notes/labels.yaml"), "bundle/notes/labels.yaml are in the wrong place", ""],
    [(b) => b.edit(ANNOTATIONS, (text) => `# licence\n---\n${text}`), "only the first document", ""],
    [(b) => b.edit(ANNOTATIONS, utf16), "UTF-16", ""],
  ],
  silent: [(b) => move(b, ANNOTATIONS, "metadata/labels"), (b) => b.edit(ANNOTATIONS, (text) => `---\n${text}`)],
});

describeCheck("olm/annotations-unreadable", {
  fires: [
    [(b) => (b.files[ANNOTATIONS] = "annotations: [a"), "unexpected end", ""],
    [(b) => (b.annotations.tags = ["a"]), "annotations.tags must be a string, not a list", ""],
  ],
  silent: [(b) => Object.assign(b.annotations, { certified: false, build: 12 })],
});

describeCheck("olm/manifests-missing", {
  fires: [
    [(b) => [delete b.files[CSV], delete b.files[CRD]], "does not exist", ""],
    [(b) => [move(b, CSV, "manifests/v1/a.yaml"), delete b.files[CRD]], "has no files", ""],
    [(b) => (b.annotations[key("manifests")] = "manifests/../../other"), "lies outside the bundle", folderAnnotation],
    [
      (b) => [
        move(b, CSV, "deploy/a.yaml"),
        move(b, CRD, "deploy/b.yaml"),
        (b.annotations[key("manifests")] = "deploy/"),
      ],
      "is not called manifests",
      folderAnnotation,
    ],
  ],
  silent: [(b) => (b.annotations[key("manifests")] = "./manifests"), (b) => delete b.annotations[key("manifests")]],
});

describeCheck("olm/manifests-subdirectory", {
  fires: [[(b) => (b.files["manifests/old/a.yaml"] = "a"), '"old"', ""]],
  silent: [(b) => (b.files["tests/scorecard/config.yaml"] = "a")],
});

describeCheck("olm/manifests-hidden-file", {
  fires: [[(b) => (b.files["manifests/.gitkeep"] = ""), '".gitkeep"', ""]],
  silent: [(b) => (b.files["metadata/.gitkeep"] = "")],
});

describeCheck("olm/manifest-unreadable", {
  fires: [
    [(b) => (b.files["manifests/a.yaml"] = ""), "it is empty", ""],
    [(b) => (b.files["manifests/README.md"] = "Read me."), "not a Kubernetes object", ""],
    [(b) => (b.files["manifests/a.yaml"] = "apiVersion: v1\nKind: Service"), "no kind", ""],
    [(b) => b.add("a/b/c", "Service"), "more than one slash", ""],
    [(b) => b.edit(CRD, (text) => `${text}--- next\n`), "only a comment may follow", ""],
    [(b) => b.edit(CRD, utf16), "UTF-16", ""],
    [(b) => (b.files["manifests/a.json"] = String.raw`{"apiVersion": "a\/v1", "kind": "Service"}`), "no escape", ""],
  ],
  silent: [
    (b) => (b.files[CRD] = JSON.stringify(b.crd, null, "\t")),
    (b) => b.edit(CRD, (text) => `\uFEFF---\r\n${text.replaceAll("\n", "\r\n")}`),
    (b) => b.edit(CRD, (text) => `${text}---\n[unclosed`),
  ],
});

describeCheck("olm/csv-missing", {
  fires: [
    [(b) => delete b.files[CSV], "no manifest is a ClusterServiceVersion", ""],
    [(b) => b.edit(CSV, (text) => `${text}\tbad: 1`), "a tab is used as indentation", ""],
    [(b) => b.edit(CSV, (text) => `# licence\n---\n${text}`), "only the first document", ""],
    [(b) => [(b.files["manifests/.hidden"] = ""), delete b.files[CSV]], "no manifest is", ""],
  ],
  silent: [(b) => move(b, CSV, "manifests/operator.txt")],
});

describeCheck("olm/csv-multiple", {
  fires: [[(b) => (b.files["manifests/copy.yaml"] = b.csv), "beacon.clusterserviceversion.yaml already holds", "kind"]],
  silent: [unchanged],
});

const CONTAINER = "spec.install.spec.deployments[0].spec.template.spec.containers[0]";

describeCheck("olm/csv-malformed", {
  fires: [
    [(b) => (b.spec.installModes[0].supported = "true"), "true or false", "spec.installModes[0].supported"],
    [(b) => (b.spec.version = 1.4), "not a number", "spec.version"],
    [(b) => (b.spec.version = "latest"), "is not a version", "spec.version"],
    [(b) => (b.spec.version = null), "has no value", "spec.version"],
    [(b) => (b.spec.release = "01"), "is not a release", "spec.release"],
    [(b) => (b.csv.metadata.creationTimestamp = "2023-02-30T00:00:00Z"), "is not a time", "metadata.creationTimestamp"],
    [
      (b) => (b.container.resources.requests.memory = "64MB"),
      "not a quantity",
      `${CONTAINER}.resources.requests.memory`,
    ],
    [
      (b) => (b.container.livenessProbe = { httpGet: { path: 404 } }),
      "a string",
      `${CONTAINER}.livenessProbe.httpGet.path`,
    ],
    [(b) => (b.container.ports = [{ containerPort: 2 ** 31 }]), "32 bits", `${CONTAINER}.ports[0].containerPort`],
  ],
  silent: [
    (b) => (b.spec.version = "v1.4"),
    (b) => (b.container.env = [{ name: "DEBUG", value: true }]),
    (b) => (b.container.resources.requests.cpu = 0.5),
    (b) => Object.assign(b.csv.metadata, { creationTimestamp: null, unknown: [] }),
  ],
});

const SCHEMA = "spec.versions[0].schema.openAPIV3Schema";

describeCheck("olm/crd-malformed", {
  fires: [
    [(b) => (b.version.schema.openAPIV3Schema.required = true), "a list", `${SCHEMA}.required`],
    [(b) => (b.version.schema.openAPIV3Schema.items = { description: 1 }), "a string", `${SCHEMA}.items.description`],
    [(b) => (b.version.schema.openAPIV3Schema.additionalProperties = "no"), "a map", `${SCHEMA}.additionalProperties`],
    [
      (b) => (b.crd.spec.conversion = { webhook: { clientConfig: { caBundle: "$(CA)" } } }),
      "is not base64",
      "spec.conversion.webhook.clientConfig.caBundle",
    ],
  ],
  silent: [
    (b) =>
      Object.assign(b.version.schema.openAPIV3Schema, { description: 1, items: [{}], additionalProperties: false }),
  ],
});

describeCheck("olm/crd-api-version-unknown", {
  fires: [[(b) => (b.crd.apiVersion = "apiextensions.k8s.io/v2"), '"apiextensions.k8s.io/v2"', "apiVersion"]],
  silent: [(b) => b.toBeta()],
});

test("a bundle that does not load has its other checks listed as failed", () => {
  const failed = judge((b) => delete b.files[CSV]).skipped.filter(({ cause }) => cause === "failed");
  expect(failed).toContainEqual({
    check: "olm/icon-missing",
    subject: "bundle",
    cause: "failed",
    reason: "the bundle does not load",
  });
});

test("a file past a limit is not judged, rather than called malformed", () => {
  const { findings, skipped } = judge((b) => (b.files[CRD] = "[".repeat(600)));
  expect(findings).toEqual([]);
  expect(skipped).toMatchObject([
    { check: "input/unreadable", cause: "failed", reason: expect.stringContaining("500 levels") },
  ]);
});

test("a mistyped field never shows what may be a secret", () => {
  const { findings } = judge((b) => (b.container.env = ["PASSWORD=hunter2"]));
  expect(findings).toHaveLength(1);
  expect(JSON.stringify(findings)).not.toContain("hunter2");
});
