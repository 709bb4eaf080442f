import { expect, test } from "vitest";
import { deployment, object, version, widgetCrd } from "../../../test/support/objects.js";
import { budget, judgeMove, kubeProxy, node, pod, podWebhook, release } from "../../../test/support/upgrade.js";
import { readRequests } from "./gather/apis.js";

const inProd = (apiVersion, kind, name, { metadata = {}, ...rest }: any = {}) =>
  object(apiVersion, kind, name, { ...rest, metadata: { namespace: "prod", ...metadata } });
const holding = (...objects) => ({ objects });
const old = (...objects) => ({ objects, gitVersion: "v1.24.3" });

const CRON = object("batch/v1beta1", "CronJob", "nightly");
const written = (name, manager = "old-tool") =>
  inProd("batch/v1beta1", "CronJob", name, { metadata: { managedFields: [{ manager, apiVersion: "batch/v1beta1" }] } });
const metric = (subresource = "") =>
  `apiserver_requested_deprecated_apis{group="batch",removed_release="1.25",resource="cronjobs",subresource="${subresource}",version="v1beta1"} 1`;
const application = (applied, destination = { server: "https://kubernetes.default.svc" }) =>
  inProd("argoproj.io/v1alpha1", "Application", "shop", {
    spec: { destination },
    status: { resources: [{ group: "batch", version: applied, kind: "CronJob", namespace: "prod", name: "a" }] },
  });
const kustomization = (spec = {}) =>
  inProd("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "shop", {
    spec,
    status: { inventory: { entries: [{ id: "prod_a_batch_CronJob", v: "v1beta1" }] } },
  });
const operator = (annotations, rest = {}) =>
  inProd("operators.coreos.com/v1alpha1", "ClusterServiceVersion", "beacon.v1", { metadata: { annotations }, ...rest });
const upTo = (value) => ({ "olm.properties": `[{"type": "olm.maxOpenShiftVersion", "value": ${value}}]` });
const PROD = object("v1", "Namespace", "prod");
const SERVICE = inProd("v1", "Service", "guard");
const slice = (ready) =>
  inProd("discovery.k8s.io/v1", "EndpointSlice", "guard", { endpoints: [{ conditions: { ready } }] });
const converted = (...names) => {
  const crd = widgetCrd(names.map((name) => version(name)));
  crd.spec.conversion = {
    strategy: "Webhook",
    webhook: { clientConfig: { service: { namespace: "prod", name: "guard" } } },
  };
  return crd;
};
const storing = (...storedVersions) => ({ ...widgetCrd(), status: { storedVersions } });
const supported = (bounds, installed = "1.0.0") => ({
  ...holding(release([], { version: installed })),
  support: { "1.0.0": bounds },
});
const PODS = [pod("a"), pod("b")];
const OPT_IN = { objectSelector: { matchLabels: { inject: "yes" } } };
const provided = (expression) => ({ matchConditions: [{ name: "a", expression }] });
const OLD_FIELD = object("v1", "Service", "web", { metadata: { clusterName: "a" }, spec: { ports: [{ port: 80 }] } });

/** The target, the cluster, and then the severity or cause, the id and a part of the text. Without them it must be silent. */
test.for<[string, any, ...string[]]>(
  [
    ["1.35", {}],
    ["1.34", {}],
    ["1.33", {}, "error", "k8s/version-step", "below"],
    ["1.36", {}, "warning", "k8s/version-step", "more than one"],
    ["1.99", { gitVersion: "v1.98.0" }, "warning", "k8s/target-beyond-data", "before 1.99"],

    [
      "1.25",
      old(release([CRON]), written("nightly")),
      "error",
      "k8s/release-uses-removed-api",
      "CronJob prod/nightly uses batch/v1beta1",
    ],
    ["1.25", old(release([], { hooks: [CRON] })), "warning", "k8s/release-uses-removed-api", "the hook"],
    ["1.24", old(release([CRON])), "warning", "k8s/api-deprecated", "CronJob prod/nightly"],
    ["1.25", old(release([OLD_FIELD])), "warning", "k8s/unknown-field", "from 1.25 on"],
    ["1.24", old(release([OLD_FIELD]))],
    ["1.35", holding(release([OLD_FIELD, deployment(undefined, { replicas: "three" }), object("a.io/v1", "B", "c")]))],
    [
      "1.25",
      old(written("a"), written("b")),
      "warning",
      "k8s/object-written-with-removed-api",
      "old-tool wrote 2 CronJob objects (prod/a and prod/b)",
    ],
    [
      "1.25",
      { ...old(written("a")), forbidden: "cronjobs" },
      "failed",
      "k8s/object-written-with-removed-api",
      "is missing",
    ],
    [
      "1.25",
      old(object("policy/v1beta1", "PodSecurityPolicy", "strict")),
      "error",
      "k8s/removed-kind-in-use",
      "PodSecurityPolicy strict",
    ],
    ["1.25", { ...old(), metrics: metric() }, "warning", "k8s/removed-api-requested", "cronjobs in batch/v1beta1"],
    ["1.24", { ...old(), metrics: metric() }],
    ["1.35", { forbidden: "metrics" }, "failed", "k8s/removed-api-requested", "is missing"],

    [
      "1.25",
      old(written("a", "kustomize-controller")),
      "error",
      "k8s/gitops-uses-removed-api",
      "Flux applies CronJob prod/a",
    ],
    [
      "1.25",
      old(written("a", "argocd-controller"), application("v1beta1")),
      "error",
      "k8s/gitops-uses-removed-api",
      "Argo CD's Application prod/shop",
    ],
    [
      "1.25",
      old(written("a", "argocd-controller"), application("v1")),
      "warning",
      "k8s/object-written-with-removed-api",
      "argocd-controller",
    ],
    ["1.25", old(application("v1beta1", { server: "https://elsewhere.invalid" }))],
    [
      "1.25",
      old(kustomization()),
      "error",
      "k8s/gitops-uses-removed-api",
      "Flux's Kustomization prod/shop applies CronJob prod/a",
    ],
    ["1.25", old(kustomization({ kubeConfig: {} }))],

    [
      "1.35",
      holding(release([], { kubeVersion: "<1.35.0-0" })),
      "warning",
      "k8s/release-kube-version",
      "excludes 1.35",
    ],
    ["1.35", holding(release([], { kubeVersion: ">=1.35.2" }))],
    ["1.35", supported({ max: "1.34" }), "error", "k8s/addon-unsupported", "up to 1.34"],
    ["1.35", supported({ min: "1.36" }), "error", "k8s/addon-unsupported", "from 1.36"],
    ["1.35", supported({ min: "1.35.1", max: "1.35" })],
    ["1.35", supported({ max: "1.35" }, "0.9.0"), "failed", "k8s/addon-unsupported", "sample 0.9.0"],
    [
      "1.35",
      holding(release([], { name: "cert-manager", version: "v1.18.2" })),
      "error",
      "k8s/addon-unsupported",
      "up to 1.33",
    ],
    ["1.35", holding(release([], { name: "metrics-server", version: "7.4.0" }))],

    ["1.35", holding(node("a", "v1.32.0-eks-1"))],
    ["1.35", holding(node("a"), node("b", "v1.31.14")), "error", "k8s/kubelet-skew", "the node b is at 1.31"],
    ["1.35", holding(node("a", "v1.36.0")), "error", "k8s/kubelet-skew", "newer"],
    ["1.25", old(node("a", "v1.22.9")), "error", "k8s/kubelet-skew", "at most 2"],
    ["1.35", holding(node("a", "")), "failed", "k8s/kubelet-skew", "the node a"],
    [
      "1.35",
      holding(kubeProxy("example.invalid:5000/kube-proxy:v1.31.2-eksbuild.1@sha256:ab")),
      "error",
      "k8s/kube-proxy-skew",
      "at 1.31",
    ],
    [
      "1.35",
      holding(pod("p", { namespace: "kube-system", containers: [{ name: "kube-proxy", image: "a:v1.30.1" }] })),
      "error",
      "k8s/kube-proxy-skew",
      "Pod kube-system/p",
    ],
    ["1.35", holding(kubeProxy("kube-proxy:v1.32.0"))],
    ["1.35", holding(node("a", undefined, { ready: "Unknown" })), "error", "k8s/node-not-ready", "Unknown"],

    [
      "1.35",
      holding(...PODS, budget({ maxUnavailable: 0 })),
      "error",
      "k8s/budget-blocks-drain",
      "maxUnavailable is 0",
    ],
    ["1.35", holding(...PODS, budget({ maxUnavailable: "0%" })), "error", "k8s/budget-blocks-drain", "0%"],
    ["1.35", holding(...PODS, budget({ minAvailable: 2 })), "error", "k8s/budget-blocks-drain", "covers 2 Pods"],
    ["1.35", holding(...PODS, budget({ minAvailable: "51%" })), "error", "k8s/budget-blocks-drain", "51%"],
    ["1.35", holding(...PODS, budget({ minAvailable: "50%" }))],
    ["1.35", holding(...PODS, budget({ maxUnavailable: "1%" }))],
    ["1.35", holding(pod("a", { labels: {} }), budget({ maxUnavailable: 0 }, { disruptionsAllowed: 0 }))],
    ["1.35", holding(pod("a", { owner: "DaemonSet" }), budget({ maxUnavailable: 0 }, { expectedPods: 1 }))],
    [
      "1.35",
      holding(...PODS, budget({ minAvailable: 1 }), budget({ minAvailable: 1, selector: {} }, { name: "all" })),
      "error",
      "k8s/budget-blocks-drain",
      "web and all",
    ],
    [
      "1.35",
      holding(...PODS, budget({ minAvailable: 2 }, { expectedPods: 3, disruptionsAllowed: 0 })),
      "warning",
      "k8s/budget-exhausted",
      "prod/web",
    ],
    ["1.35", holding(pod("a", { owner: "" })), "warning", "k8s/bare-pod", "Pod prod/a"],

    ["1.35", holding(PROD, podWebhook()), "error", "k8s/pod-webhook-down", "does not exist"],
    ["1.35", holding(PROD, podWebhook(), SERVICE, slice(false)), "error", "k8s/pod-webhook-down", "no ready endpoint"],
    ["1.35", holding(PROD, podWebhook({}, { resources: ["pods/eviction"] })), "error", "k8s/pod-webhook-down", "guard"],
    [
      "1.35",
      holding(PROD, podWebhook(OPT_IN), pod("a", { labels: { inject: "yes" } })),
      "error",
      "k8s/pod-webhook-down",
      "guard",
    ],
    ["1.35", holding(PROD, podWebhook(OPT_IN), pod("a"))],
    ["1.35", holding(PROD, podWebhook(provided("has(object.spec.hostNetwork)")), pod("a"))],
    ...["object.metadata.labels.app == 'web'", "request.userInfo.username != 'a'", "!has(object.spec.nodeName)"].map(
      (condition) => [
        "1.35",
        holding(PROD, podWebhook(provided(condition)), pod("a", { nodeName: "a" })),
        "error",
        "k8s/pod-webhook-down",
        "guard",
      ],
    ),
    ["1.35", holding(PROD, podWebhook(), SERVICE, slice(true))],
    ["1.35", holding(PROD, podWebhook({ failurePolicy: "Ignore" }))],
    ["1.35", holding(PROD, podWebhook({}, { resources: ["pods/exec", "services"] }))],
    [
      "1.35",
      holding(PROD, podWebhook({ namespaceSelector: { matchExpressions: [{ key: "mesh", operator: "Exists" }] } })),
    ],
    ["1.35", holding(converted("v1", "v2")), "error", "k8s/conversion-webhook-down", "widgets.example.com"],
    ["1.35", holding(converted("v1")), "warning", "k8s/conversion-webhook-down", "widgets.example.com"],
    ["1.35", holding(converted("v1", "v2"), SERVICE, slice(true))],
    ["1.35", holding(storing("v1beta1", "v1")), "warning", "crd/old-stored-version", "in v1beta1"],
    ["1.35", holding(storing("v1"))],

    ["1.35", holding(operator(upTo('"4.21"'))), "error", "k8s/operator-unsupported", "up to 1.34 (OpenShift 4.21)"],
    ["1.33", { ...holding(operator(upTo("4.20"))), gitVersion: "v1.32.0" }],
    [
      "1.35",
      holding(operator({ "operatorhub.io/ui-metadata-max-k8s-version": "1.34.0" })),
      "error",
      "k8s/operator-unsupported",
      "up to 1.34,",
    ],
    [
      "1.35",
      holding(operator({}, { spec: { minKubeVersion: "1.36.0" } })),
      "error",
      "k8s/operator-unsupported",
      "needs",
    ],
    ["1.35", holding(operator(upTo('"soon"'))), "failed", "k8s/operator-unsupported", "cannot be read"],
    ["1.35", holding(operator(upTo('"4.21"'), { status: { phase: "Replacing" } }))],

    [
      "1.35",
      holding(pod("a", { volumes: [{ name: "v", gitRepo: {} }] })),
      "warning",
      "k8s/volume-type-dropped",
      "gitRepo",
    ],
    [
      "1.31",
      { ...holding(object("v1", "PersistentVolume", "v", { spec: { rbd: {} } })), gitVersion: "v1.30.0" },
      "warning",
      "k8s/volume-type-dropped",
      "PersistentVolume v",
    ],
    ["1.25", old(object("v1", "PersistentVolume", "v", { spec: { rbd: {} } }))],
    [
      "1.36",
      {
        ...holding(node("a", "v1.35.0", { containerRuntimeVersion: "containerd://1.7.27-k3s1" })),
        gitVersion: "v1.35.0",
      },
      "warning",
      "k8s/runtime-dropped",
      "containerd before 2.0",
    ],
    ["1.35", holding(node("a", undefined, { containerRuntimeVersion: "containerd://1.7.27" }))],
    [
      "1.24",
      old(node("a", "v1.23.6", { containerRuntimeVersion: "docker://20.10.7" })),
      "warning",
      "k8s/runtime-dropped",
      "docker",
    ],
    ["1.35", holding(node("a", undefined, { containerRuntimeVersion: "docker://27.1.1" }))],
    [
      "1.35",
      holding(node("a", undefined, { kernelVersion: "4.18.0-553.el8" })),
      "warning",
      "k8s/cgroup-v1-dropped",
      "Linux 4.18",
    ],
    [
      "1.35",
      holding(node("a", undefined, { osImage: "Ubuntu 20.04.6 LTS" })),
      "warning",
      "k8s/cgroup-v1-dropped",
      "Ubuntu 20.04",
    ],
    ["1.34", holding(node("a", undefined, { kernelVersion: "4.18.0" }))],

    ["1.35", { ...holding(node("a", "v1.20.0"), ...PODS, budget({ maxUnavailable: 0 })), namespace: "other" }],
  ].map(([target, world, ...expected], index): any => [
    `${index}: ${expected[1] ?? "silent"}`,
    target,
    world,
    ...expected,
  ]),
)("%s", async ([, target, world, level, check, text]) => {
  const { findings, skipped } = await judgeMove(target, world);
  const said = [
    ...findings.map((one) => [one.severity, one.check, one.message]),
    ...skipped.filter(({ cause }) => cause === "failed").map((one) => [one.cause, one.check, one.reason]),
  ];
  expect(said).toEqual(check ? [[level, check, expect.stringContaining(text)]] : []);
});

test("what may not be listed is never taken for none", async () => {
  const { verdict, skipped } = await judgeMove("1.35", { objects: [node("a")], forbidden: "nodes" });
  expect([verdict, skipped.map(({ check }) => check)]).toEqual([
    "incomplete",
    expect.arrayContaining(["k8s/kubelet-skew"]),
  ]);
});

test("the metric gives each API once", () => {
  expect(readRequests(`# HELP x\n${metric()}\n${metric("status")}\n`)).toEqual([
    { apiVersion: "batch/v1beta1", plural: "cronjobs", removedIn: "1.25" },
  ]);
});
