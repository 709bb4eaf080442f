import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startControlPlane, until } from "../../scripts/control-plane.mjs";
import { checkUpgrade } from "../../src/index.js";
import { VOLUME_DROPS } from "../../src/subjects/upgrade/drops.js";
import { holdshort, ROOT } from "../support/cli.js";
import { deployment, object } from "../support/objects.js";
import { scratch } from "../support/scratch.js";
import { budget, kubeProxy, node, pod, podWebhook, release } from "../support/upgrade.js";

const RBAC = "rbac.authorization.k8s.io/v1";
const folder = mkdtempSync(join(tmpdir(), "holdshort-upgrade-"));
let plane;

const kubectl = (args, input?) =>
  spawnSync("kubectl", [...args, "--kubeconfig", plane.kubeconfig], { encoding: "utf8", input: JSON.stringify(input) });
const create = (...items) =>
  expect(kubectl(["create", "--validate=false", "-f", "-"], { apiVersion: "v1", kind: "List", items })).toMatchObject({
    status: 0,
    stderr: expect.not.stringMatching(/error/i),
  });
const judge = (k8sVersion = "1.35") => checkUpgrade({ k8sVersion, kubeconfig: plane.kubeconfig, context: "reader" });
const about = ({ findings }, id) => findings.filter(({ check }) => check === id).map(({ object: ref }) => ref.name);

beforeAll(async () => {
  plane = await startControlPlane(folder);
  // The rights that docs/upgrade.md lists.
  const resources = `secrets configmaps nodes pods poddisruptionbudgets daemonsets mutatingwebhookconfigurations
    validatingwebhookconfigurations customresourcedefinitions namespaces services endpointslices endpoints
    persistentvolumes storageclasses`.split(/\s+/);
  const rules = [
    { apiGroups: ["*"], resources, verbs: ["get", "list"] },
    { nonResourceURLs: ["/metrics"], verbs: ["get"] },
  ];
  const binding = { roleRef: { kind: "ClusterRole", name: "read" }, subjects: [{ kind: "User", name: "reader" }] };
  create(object(RBAC, "ClusterRole", "read", { rules }), object(RBAC, "ClusterRoleBinding", "read", binding));
  create(object("v1", "Namespace", "prod"), node("fresh"), node("late", "v1.32.9"), release([deployment()]));
});

afterAll(async () => {
  await plane?.stop();
  rmSync(folder, { recursive: true, force: true });
});

test("a healthy cluster is a go, and its plan moves a node just in time", async () => {
  const { verdict, plans } = await judge("1.36");
  const moved = plans[0].steps.map(({ actions }) => actions.flatMap(({ nodes = [] }) => nodes));
  expect([verdict, moved]).toEqual(["go", [["late"], ["fresh", "late"]]]);
});

test("the table of dropped volumes says what the API server says", () => {
  for (const { field, since } of VOLUME_DROPS) {
    const source = SOURCES[field];
    const { stderr } = kubectl(
      ["create", "--dry-run=server", "-f", "-"],
      pod("a", { volumes: [{ name: "v", [field]: source }] }),
    );
    expect(stderr).toMatch(new RegExp(`${field}: .*(non-functional|disabled by default) in v${since}\\+`, "i"));
  }
});

const SOURCES = {
  photonPersistentDisk: { pdID: "a" },
  scaleIO: { gateway: "a", system: "a", volumeName: "a", secretRef: { name: "a" } },
  flocker: { datasetName: "a" },
  quobyte: { registry: "a:1", volume: "a" },
  storageos: { volumeName: "a" },
  glusterfs: { endpoints: "a", path: "a" },
  cephfs: { monitors: ["a"] },
  rbd: { monitors: ["a"], image: "a" },
  gitRepo: { repository: "a" },
};

test("a Pod under two budgets cannot be evicted, and one that has ended needs no drain", async () => {
  const twice = [budget({ minAvailable: 0 }, { name: "one" }), budget({ minAvailable: 0 }, { name: "two" })];
  create(pod("web"), pod("done", { owner: "", labels: {} }), pod("bare", { owner: "", labels: {} }), ...twice);
  for (const [name, phase] of [
    ["web", "Running"],
    ["done", "Succeeded"],
  ])
    kubectl(["patch", "pod", name, "-n", "prod", "--subresource=status", "-p", JSON.stringify({ status: { phase } })]);
  const eviction = object("policy/v1", "Eviction", "web");
  const { stderr } = kubectl(["create", "--raw", "/api/v1/namespaces/prod/pods/web/eviction", "-f", "-"], eviction);
  const report = await judge();
  expect(stderr).toContain("more than one PodDisruptionBudget");
  expect([about(report, "k8s/budget-blocks-drain"), about(report, "k8s/bare-pod")]).toEqual([["one"], ["bare"]]);
});

test("a webhook that keeps every Pod from being created is an error", async () => {
  create(podWebhook());
  await until(
    async () =>
      kubectl(["create", "--dry-run=server", "-f", "-"], pod("new")).stderr.includes("failed calling webhook"),
    () => "the server still takes Pods",
  );
  expect(about(await judge(), "k8s/pod-webhook-down")).toEqual(["guard"]);

  const matchConditions = [{ name: "opted-in", expression: "has(object.spec.hostNetwork)" }];
  kubectl(["apply", "--server-side", "--force-conflicts", "-f", "-"], podWebhook({ matchConditions }));
  await until(
    async () => kubectl(["create", "--dry-run=server", "-f", "-"], pod("new")).status === 0,
    () => "the server still refuses Pods",
  );
  expect(about(await judge(), "k8s/pod-webhook-down")).toEqual([]);
});

test("a snapshot gives the live run's findings and plan", () => {
  create(kubeProxy("example.invalid/kube-proxy:v1.31.0"), node("down", "v1.30.0", { ready: "False" }));
  const file = `${scratch({})}/snapshot`;
  const live = ["--k8s-version", "1.36", "--kubeconfig", plane.kubeconfig, "--context", "reader"];
  expect(holdshort(["snapshot", ...live, "-o", file]).status).toBe(0);
  const report = (args) => ({ ...JSON.parse(holdshort(["upgrade", ...args, "-o", "json"]).stdout), notes: [] });
  const replayed = report(["--k8s-version", "1.36", "--snapshot", file]);
  expect(replayed).toEqual(report(live));
  const ids = ["k8s/kubelet-skew", "k8s/node-not-ready", "k8s/kube-proxy-skew"];
  expect(ids.flatMap((id) => about(replayed, id))).toEqual(["down", "down", "kube-proxy"]);
});

test("a snapshot of format 1 is replayed, with the checks that it has no facts for listed as off", async () => {
  const { verdict, skipped, plans } = await checkUpgrade({
    k8sVersion: "1.35",
    snapshot: `${ROOT}test/released/upgrade-1.snapshot`,
  });
  const off = skipped.filter(({ cause }) => cause === "off").map(({ check }) => check);
  expect([verdict, plans[0].steps.length]).toEqual(["go", 1]);
  expect(off).toEqual(expect.arrayContaining(["k8s/kubelet-skew", "k8s/budget-blocks-drain", "k8s/pod-webhook-down"]));
});
