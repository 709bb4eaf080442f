import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startControlPlane } from "../../scripts/control-plane.mjs";
import { check, takeClusterSnapshot } from "../../src/index.js";
import { holdshort } from "../support/cli.js";
import { stream } from "../support/cnab.js";
import { deployment, object, widget, widgetCrd } from "../support/objects.js";
import { scratch } from "../support/scratch.js";

const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const ADMISSION = "/apis/admissionregistration.k8s.io/v1";
const folder = mkdtempSync(join(tmpdir(), "holdshort-cluster-"));
let plane;

async function grant(user, resources) {
  await plane.create(`${RBAC}/clusterroles`, {
    metadata: { name: user },
    rules: [{ apiGroups: ["*"], resources, verbs: ["get", "list"] }],
  });
  await plane.create(`${RBAC}/clusterrolebindings`, {
    metadata: { name: user },
    roleRef: { kind: "ClusterRole", name: user },
    subjects: [{ kind: "User", name: user }],
  });
}

async function bindPolicy(name, kind) {
  const resourceRules = [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["limitranges"] }];
  await plane.create(`${ADMISSION}/validatingadmissionpolicies`, {
    metadata: { name },
    spec: {
      paramKind: { apiVersion: "v1", kind },
      matchConstraints: { resourceRules },
      validations: [{ expression: "true" }],
    },
  });
  const paramRef = { name: "limits", namespace: "default", parameterNotFoundAction: "Allow" };
  await plane.create(`${ADMISSION}/validatingadmissionpolicybindings`, {
    metadata: { name },
    spec: { policyName: name, validationActions: ["Deny"], paramRef },
  });
}

beforeAll(async () => {
  plane = await startControlPlane(folder);
  const inDefault = (plural, one) => plane.create(`/api/v1/namespaces/default/${plural}`, one);
  await grant("reader", ["*"]);
  await grant("tenant", ["namespaces"]);
  await plane.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", widgetCrd());
  await plane.create("/apis/apps/v1/namespaces/default/deployments", deployment());
  await inDefault("secrets", object("v1", "Secret", "limits", { stringData: { a: "swordfish" } }));
  await inDefault(
    "configmaps",
    object("v1", "ConfigMap", "limits", {
      data: { most: "three", password: "swordfish", url: "postgres://app:swordfish@db", conf: "token = swordfish" },
    }),
  );
  await inDefault("configmaps", object("v1", "ConfigMap", "other", { data: { a: "swordfish" } }));
  await bindPolicy("by-map", "ConfigMap");
  await bindPolicy("by-secret", "Secret");
});

afterAll(async () => {
  await plane?.stop();
  rmSync(folder, { recursive: true, force: true });
});

const as = (context) => ({ kubeconfig: plane.kubeconfig, context });
const live = (context) => ({ kubeconfig: plane.kubeconfig, againstContexts: [context] });
const judge = (objects, options) => check([scratch({ "a.yaml": stream(objects) })], options);
const errors = ({ findings }) =>
  findings.map(({ object: { name }, location }) => `${name} ${location.path.slice(0, 2).join(".")}`);
const skips = ({ skipped }, cause) => [
  ...new Set(skipped.filter((skip) => skip.cause === cause).map(({ check: id }) => id)),
];

test("a snapshot is the same each time, and holds no secret and no workload", async () => {
  const root = scratch();
  const { leftOut } = await takeClusterSnapshot(`${root}/a.json`, as("reader"));
  await takeClusterSnapshot(`${root}/b.json`, as("reader"));
  const text = readFileSync(`${root}/a.json`, "utf8");
  expect(readFileSync(`${root}/b.json`, "utf8")).toBe(text);
  expect(text).toContain('"most": "three"');
  expect(text).not.toMatch(/swordfish|c3dvcmRmaXNo|example\.invalid/);
  expect(leftOut).toEqual([expect.stringContaining("Secret")]);
});

test("a snapshot that cannot be whole leaves the earlier one", async () => {
  const file = `${scratch({ "a.json": "earlier" })}/a.json`;
  await expect(takeClusterSnapshot(file, as("tenant"))).rejects.toThrow(/nothing was saved.*the right to list/);
  expect(readFileSync(file, "utf8")).toBe("earlier");
});

test("a snapshot and the cluster itself are known whole, and only the cluster has stored objects", async () => {
  const file = `${scratch()}/prod.json`;
  await takeClusterSnapshot(file, as("reader"));
  const objects = [
    widget("mistyped", { size: "big" }),
    object("example.com/v1", "Gadget", "not-served"),
    object("v1", "ConfigMap", "homeless", { metadata: { namespace: "absent" } }),
    object("v1", "ConfigMap", "housed", { metadata: { namespace: "new" } }),
    object("v1", "Namespace", "new"),
    deployment({ app: "other" }),
  ];
  const expected = ["mistyped spec.size", "not-served kind", "homeless metadata.namespace"];
  expect(errors(await judge(objects, { against: [file] })).map((line) => line.replace("apiVersion", "kind"))).toEqual(
    expected,
  );
  const report = await judge(objects, live("reader"));
  expect(errors(report).slice(3)).toEqual(["web spec.selector"]);
  expect(skips(report, "failed")).toEqual([]);
});

test("what cannot be read of a live cluster makes the verdict incomplete", async () => {
  const report = await judge([deployment()], live("tenant"));
  expect([report.verdict, skips(report, "failed").toSorted((a: string, b: string) => a.localeCompare(b))]).toEqual([
    "incomplete",
    ["k8s/cluster-unread", "k8s/stored-object-unknown"],
  ]);
});

test("what a snapshot hides from a policy makes a skip, and no wrong answer", async () => {
  const resourceRules = [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["configmaps"] }];
  const policy = async (name, expression) => {
    const matchConstraints = { resourceRules, objectSelector: { matchLabels: { rule: name } } };
    const metadata = { name };
    await plane.create(`${ADMISSION}/validatingadmissionpolicies`, {
      metadata,
      spec: { matchConstraints, validations: [{ expression }] },
    });
    await plane.create(`${ADMISSION}/validatingadmissionpolicybindings`, {
      metadata,
      spec: { policyName: name, validationActions: ["Deny"] },
    });
  };
  await plane.create("/api/v1/namespaces", { metadata: { name: "closed", annotations: { auth: "swordfish" } } });
  await policy("presence", "!('auth' in namespaceObject.metadata.?annotations.orValue({}))");
  await policy("value", "namespaceObject.metadata.?annotations.?auth.orValue('') == ''");
  const group = "constraints.gatekeeper.sh";
  const open = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  await plane.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
    metadata: { name: `logins.${group}` },
    spec: {
      group,
      scope: "Cluster",
      names: { kind: "Login", plural: "logins" },
      versions: [{ name: "v1beta1", served: true, storage: true, schema: { openAPIV3Schema: open } }],
    },
  });
  const constraint = object(`${group}/v1beta1`, "Login", "a", { spec: { parameters: { apiToken: "swordfish" } } });
  await vi.waitFor(() => plane.create(`/apis/${group}/v1beta1/logins`, constraint), 30_000);

  const file = `${scratch()}/prod.json`;
  const { leftOut } = await takeClusterSnapshot(file, as("reader"));
  expect(readFileSync(file, "utf8")).not.toContain("swordfish");
  expect(leftOut).toContainEqual(expect.stringContaining("Login a has a password"));
  const under = (rule) =>
    judge([object("v1", "ConfigMap", "a", { metadata: { namespace: "closed", labels: { rule } } })], {
      against: [file],
    });
  for (const rule of ["presence", "value"]) {
    const { skipped } = await under(rule);
    expect(skipped.map(({ reason }) => reason).join()).toContain(`the policy ${rule} was not checked`);
  }
});

test("kubectl cannot overwrite a password with what render shows in its place", async () => {
  const secret = object("v1", "Secret", "piped", { stringData: { password: "swordfish" } });
  const settings = object("v1", "ConfigMap", "piped", { data: { url: "postgres://app:swordfish@db/app" } });
  const cwd = scratch({ "a.yaml": stream([secret, settings]) });
  const kubectl = (args, input?) =>
    spawnSync("kubectl", [...args, "--kubeconfig", plane.kubeconfig], { input, encoding: "utf8" });
  const piped = (renderFlags, applyFlags) =>
    kubectl(["apply", "-f", "-", ...applyFlags], holdshort(["render", ".", ...renderFlags], { cwd }).stdout);
  const stored = () => kubectl(["get", "secret/piped", "configmap/piped", "-o", "jsonpath={.items[*].data}"]).stdout;

  expect(piped(["--show-values"], []).status).toBe(0);
  const before = stored();
  expect(before).toContain("app:swordfish@db");
  for (const flags of [[], ["--server-side", "--force-conflicts"], ["--validate=false"]])
    expect(piped([], flags)).toMatchObject({ status: 1, stderr: expect.stringContaining("--show-values") });
  expect(stored()).toBe(before);
});
