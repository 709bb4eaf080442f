import { expect, test } from "vitest";
import { FORBIDDEN, judgeUpgrade, linesFor } from "../../../test/support/addons.js";
import { claim, deployment, object, version, widget, widgetCrd } from "../../../test/support/objects.js";

const having = (base, metadata, rest = {}) => ({ ...base, ...rest, metadata: { ...base.metadata, ...metadata } });
const MAP = object("v1", "ConfigMap", "settings", { data: { a: "1" } });
const KEPT = { annotations: { "helm.sh/resource-policy": "keep" } };
const OWNED = {
  labels: { "app.kubernetes.io/managed-by": "Helm" },
  annotations: { "meta.helm.sh/release-name": "r", "meta.helm.sh/release-namespace": "prod" },
};
const CRON = object("batch/v1beta1", "CronJob", "nightly");
const SCHEMA = JSON.stringify({ properties: { port: { type: "integer" } } });

const scaled = (replicas) => deployment(undefined, { replicas });
const scaledBy = (manager, replicas) =>
  having(scaled(replicas), { managedFields: [{ manager, fieldsV1: { "f:spec": { "f:replicas": {} } } }] });
const bound = (size) =>
  having(claim(size, { storageClassName: "disk" }), {}, { status: { phase: "Bound", capacity: { storage: size } } });
const resized = (to, allowVolumeExpansion) => ({
  stored: [claim("2Gi")],
  rendered: [claim(to)],
  live: [bound("2Gi"), object("storage.k8s.io/v1", "StorageClass", "disk", { allowVolumeExpansion })],
});
const hooked = (webhook) =>
  object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "guard", {
    webhooks: [{ name: "a.example.com", rules: [{ apiGroups: [""], resources: ["pods"] }], ...webhook }],
  });
const crdChange = (after, objects = [], before = widgetCrd()) => ({
  stored: [before],
  rendered: [after],
  live: [having(before, {}, { status: { storedVersions: ["v1"] } }), ...objects],
});
const sized = (size, rest?) => widgetCrd([version("v1", { size: { type: "integer", ...size } }, rest)]);
const item = (fields, more = "") => ({
  opa_checks: [
    `package a.b\nflag := true\nitems[item] { input.kind == "ConfigMap"; ${more} item := ${JSON.stringify({ title: "T", ...fields })} }`,
  ],
});

const CASES: [any, ...string[]][] = [
  [{ stored: [deployment(), MAP, widgetCrd(), widget("w", { size: 1 })] }],

  [{ statuses: ["deployed", "pending-upgrade"] }, "error", "addon/release-pending", "revision 2 is pending-upgrade"],
  [{ statuses: ["deployed", "failed"] }, "warning", "addon/release-failed", "starts from revision 1"],
  [{ statuses: ["superseded", "deployed"] }],
  [{ statuses: ["superseded", "uninstalled"], stored: [CRON] }],
  [{ stored: [CRON], rendered: [] }, "error", "addon/stored-manifest-api-removed", "CronJob prod/nightly"],
  [{ facts: { outline: FORBIDDEN } }, "failed", "addon/release-unreadable", "the right is missing"],
  [{ facts: { "revisions in configmaps": FORBIDDEN } }, "failed", "addon/release-unreadable", "the right is missing"],
  [{ facts: { server: FORBIDDEN } }, "failed", "k8s/cluster-unreachable", "the right is missing"],
  [
    { stale: ["metrics.k8s.io/v1beta1"], stored: [MAP] },
    "warning",
    "k8s/api-service-unavailable",
    "metrics.k8s.io/v1beta1",
  ],

  [{ entry: { warnings: ["Back up."] } }, "warning", "addon/spec-warning", "sample: Back up."],
  [{ entry: { notes: "See the notes." } }, "info", "addon/spec-note", "See the notes."],
  [{ entry: { compatible_k8s_versions: { min: "1.34", max: "1.34" } }, gitVersion: "v1.34.3-eks-a5565ad" }],
  [{ entry: { compatible_k8s_versions: { min: "1.35" } } }, "error", "addon/k8s-version-below-min", "1.35 or later"],
  [{ entry: { compatible_k8s_versions: { max: "1.34.2" } } }, "error", "addon/k8s-version-above-max", "up to 1.34.2"],
  [{ entry: { necessary_api_versions: ["v1", "x.io/v1"] } }, "error", "addon/api-version-missing", "x.io/v1"],
  [{ entry: { versions: { start: "v0.9", end: "1.0.0" }, warnings: ["not for this release"] } }],

  [
    { entry: item({ severity: 0.7 }), stored: [MAP, deployment()] },
    "error",
    "addon/opa-check",
    "ConfigMap prod/settings: T",
  ],
  [{ entry: item({ severity: 0.09 }), stored: [MAP] }, "info", "addon/opa-check", "T"],
  [
    { entry: { ...item({}), resources: ["v1/configmaps"] }, stored: [MAP], live: [having(MAP, { namespace: "prod" })] },
    "warning",
    "addon/opa-check",
    "T",
  ],
  [
    {
      entry: item({}, 'count(kubernetes("apps", "Deployment")) == 1; insightsinfo("Cluster") == "c";'),
      stored: [MAP],
      live: [deployment()],
    },
    "warning",
    "addon/opa-check",
    "T",
  ],
  [
    { entry: item({}, 'kubernetes("", "Namespace");'), stored: [MAP], facts: { list: FORBIDDEN } },
    "failed",
    "addon/opa-check",
    "the right is missing",
  ],
  [{ entry: item({}, 'insightsinfo("other");'), stored: [MAP] }, "failed", "addon/opa-check-invalid", "another key"],
  [
    { entry: item({}, 'parse_config_file("/etc/hostname");') },
    "failed",
    "addon/opa-check-invalid",
    "there is no function",
  ],
  [
    { entry: { opa_checks: ["package a # note items[item] { item := {} }"] } },
    "failed",
    "addon/opa-check-invalid",
    "no rule",
  ],
  [
    { entry: { opa_checks: ['package a\nitems contains {"description": "D"} if input.data'] }, stored: [MAP] },
    "warning",
    "addon/opa-check",
    "D",
  ],
  [{ entry: { resources: ["x.io/v1/things"] } }, "warning", "addon/resource-unavailable", "x.io/v1/things"],
  [
    { entry: { resources: ["v1/namespaces"] }, facts: { list: FORBIDDEN } },
    "failed",
    "addon/resource-unavailable",
    "the right is missing",
  ],

  [
    { config: { port: "hunter2" }, chart: { schema: SCHEMA } },
    "error",
    "addon/values-schema-violation",
    "the value port must be integer, by",
  ],
  [
    { config: { port: "80" }, entry: { values_schema: SCHEMA } },
    "error",
    "addon/values-schema-violation",
    "by the values_schema of sample",
  ],
  [{ config: { port: "80" }, chart: { schema: SCHEMA }, rendering: { schemaRefusal: null } }],
  [{ rendering: { schemaRefusal: { paths: ["a.b"] } } }, "error", "addon/values-schema-violation", "at a.b"],
  [
    { chart: { schema: '{"$ref": "file:///etc/hostname"}' } },
    "failed",
    "addon/values-schema-violation",
    "is not followed",
  ],
  [
    { facts: { use: { ignored: [["tls", "only"]], unused: [], untested: [] } } },
    "warning",
    "addon/values-ignored",
    "tls.only",
  ],
  [{ facts: { use: { ignored: [], unused: [["a"]], untested: [] } } }, "info", "addon/values-unused", "the value a"],
  [{ facts: { use: { ignored: [], unused: [], untested: [["a"]] } } }, "off", "addon/values-ignored", "1 value"],
  [
    { config: { a: 1, b: 2 }, flags: { overrides: { b: 3 } } },
    "warning",
    "addon/values-discarded",
    "value a would be dropped",
  ],
  [{ config: { a: 1 }, flags: { overrides: { b: 3 }, valuesMode: "reset-then-reuse" } }],
  [
    { chart: { defaults: { a: 1 } }, facts: { "--reuse": true } },
    "info",
    "addon/reuse-values-unsafe",
    "--reuse-values",
  ],

  [
    { chart: { kubeVersion: ">=1.22.0" }, gitVersion: "v1.34.3-eks-a5565ad" },
    "error",
    "addon/chart-kube-version",
    "v1.34.3-eks",
  ],
  [{ chart: { kubeVersion: ">=1.22.0-0" }, gitVersion: "v1.34.3-eks-a5565ad" }],
  [{ rendering: { failure: "no" } }, "error", "addon/render-failed", "helm refuses: no"],
  [{ rendering: { blocked: "no right" } }, "failed", "addon/render-failed", "no right"],
  [
    { rendered: [CRON], rendering: { isLive: false, unserved: ["batch/v1beta1 CronJob"] } },
    "error",
    "addon/manifest-api-not-served",
    "batch/v1beta1",
  ],
  [{ rendered: [CRON], rendering: { isLive: false } }, "warning", "addon/manifest-api-not-served", "may not be real"],

  [{ rendered: [MAP], live: [MAP] }, "error", "addon/resource-not-owned", "is not marked"],
  [{ rendered: [MAP], live: [having(MAP, OWNED)] }],
  [{ rendered: [MAP], live: [MAP], flags: { takesOwnership: true } }],
  [
    { stored: [deployment()], rendered: [deployment({ app: "new" })] },
    "error",
    "addon/immutable-field-changed",
    "spec.selector",
  ],
  [{ stored: [deployment()], rendered: [deployment({ app: "new" })], live: [deployment({ app: "new" })] }],
  [resized("2048Mi", false)],
  [resized("3Gi", true)],
  [resized("3Gi", false), "error", "addon/immutable-field-changed", "does not allow expansion"],
  [resized("1Gi", true), "error", "addon/immutable-field-changed", "cannot shrink"],
  [
    { rendered: [deployment(undefined, { selector: { matchLabels: { tier: "x" } } })] },
    "error",
    "addon/selector-mismatch",
    "in tier",
  ],
  [
    { rendered: [widget("w", { colour: "red" })], live: [widgetCrd()] },
    "error",
    "addon/manifest-unknown-field",
    "spec.colour",
  ],
  [
    { stored: [scaled(1)], live: [scaledBy("kubectl-edit", 5)] },
    "error",
    "addon/field-conflict",
    "spec.replicas of Deployment prod/web was set by kubectl-edit",
  ],
  [
    {
      rendered: [widget("w", { colour: "red" })],
      live: [widgetCrd()],
      rendering: { failure: 'ValidationError(Widget.spec): unknown field "colour"' },
    },
    "error",
    "addon/manifest-unknown-field",
    "spec.colour",
  ],
  [{ stored: [scaled(1)], rendered: [scaled(5)], live: [scaledBy("kubectl-edit", 5)] }],
  [{ stored: [deployment()], live: [scaledBy("autoscaler", 5)] }],
  [
    { stored: [scaled(1)], live: [scaledBy("kubectl-edit", 5)], isServerSide: false },
    "warning",
    "addon/live-edit-reverted",
    "spec.replicas",
  ],
  [{ stored: [scaled(1)], rendered: [scaled(2)], live: [scaledBy("helm-controller", 1)], isServerSide: false }],
  [{ stored: [claim()], rendered: [] }, "error", "addon/data-deleted-by-upgrade", "prod/data"],
  [
    { stored: [having(claim(), KEPT)], rendered: [], live: [claim()] },
    "error",
    "addon/data-deleted-by-upgrade",
    "prod/data",
  ],
  [{ stored: [claim()], rendered: [], live: [having(claim(), KEPT)] }],
  [
    { stored: [claim()], rendered: [], facts: { get: FORBIDDEN } },
    "failed",
    "addon/data-deleted-by-upgrade",
    "the right is missing",
  ],
  [{ rendered: [hooked({})] }, "warning", "addon/blocking-webhook-added", "will block pods"],
  [{ rendered: [hooked({ failurePolicy: "Ignore" })] }],
  [{ rendered: [hooked({ namespaceSelector: { matchLabels: { a: "b" } } })] }],

  [{ crds: [widgetCrd()] }, "warning", "crd/not-installed", "widgets.example.com"],
  [{ crds: [sized({ description: "How big." })], live: [widgetCrd()] }],
  [
    { crds: [widgetCrd([version("v1"), version("v2")])], live: [widgetCrd()] },
    "warning",
    "crd/not-upgraded",
    "spec.versions",
  ],
  [
    { stored: [widgetCrd()], rendered: [], live: [widgetCrd(), widget("w", {})] },
    "error",
    "crd/deleted-by-upgrade",
    "its 1 object",
  ],
  [{ stored: [widgetCrd()], rendered: [], crds: [widgetCrd()] }, "warning", "crd/deleted-by-upgrade", "will delete it"],
  [
    crdChange(widgetCrd([version("v2", undefined, { version: { storage: true } })])),
    "error",
    "crd/stored-version-removed",
    "drops v1",
  ],
  [crdChange(widgetCrd(undefined, { scope: "Cluster" })), "error", "crd/scope-changed", "to Cluster"],
  [
    crdChange(
      widgetCrd(),
      [having(widget("w", {}), { managedFields: [{ manager: "old-tool", apiVersion: "example.com/v0" }] })],
      widgetCrd([version("v0"), version("v1")]),
    ),
    "warning",
    "crd/served-version-removed",
    "v0, which old-tool wrote in",
  ],
  [
    crdChange(sized({ maximum: 5 }), [widget("a", { size: 9 }), widget("b", { size: 5 }), widget("c", { size: 6 })]),
    "error",
    "crd/existing-resource-invalid",
    "2 objects of widgets.example.com (a and c) would be invalid at spec.size",
  ],
  [
    crdChange(sized({ maximum: 5 }), [widget("b", { size: 5 })]),
    "info",
    "crd/schema-tightened",
    "spec.size has narrower bounds",
  ],
  [
    crdChange(sized({ default: 1 }, { spec: { required: ["size"] } }), [widget("a", {})]),
    "info",
    "crd/schema-tightened",
    "spec.size is now required",
  ],
  [
    crdChange(sized({ "x-kubernetes-validations": [{ rule: "self > 1" }] }), [widget("a", {})]),
    "off",
    "crd/existing-resource-invalid",
    "1 new CEL rule",
  ],
  [
    crdChange(widgetCrd([version("v1", {})]), [widget("a", { size: 1 })]),
    "error",
    "crd/existing-data-pruned",
    "would lose spec.size",
  ],
  [
    crdChange(widgetCrd([version("v1", {}, { spec: { "x-kubernetes-preserve-unknown-fields": true } })]), [
      widget("a", { size: 1 }),
    ]),
  ],
];

test.for(CASES.map((one, index) => [index, one[2] ?? "silent", one] as const))(
  "case %i: %s",
  async ([, , [world, ...expected]]) => {
    expect(await judgeUpgrade(world)).toEqual(linesFor(...expected).map((line) => expect.stringMatching(line)));
  },
);

test("without the chart, the entry is still judged, and nothing else passes", async () => {
  const lines = await judgeUpgrade({ facts: { chart: FORBIDDEN }, entry: { necessary_api_versions: ["x.io/v1"] } });
  const failed = ["addon/chart-unavailable", "addon/immutable-field-changed", "crd/existing-data-pruned"].map(
    (id) => `failed ${id} the right is missing`,
  );
  expect(lines).toEqual(expect.arrayContaining([expect.stringContaining("addon/api-version-missing"), ...failed]));
});

test("objects that cannot be listed are not taken for none", async () => {
  const lines = await judgeUpgrade({ ...crdChange(sized({ maximum: 5 })), facts: { list: FORBIDDEN } });
  expect(lines).toEqual(
    ["crd/existing-data-pruned", "crd/existing-resource-invalid"].map((id) => `failed ${id} the right is missing`),
  );
});
