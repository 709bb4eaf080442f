import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { startControlPlane, until } from "../../scripts/control-plane.mjs";
import { startRegistry } from "../../scripts/registry.mjs";
import { installBundle, listInstallations, renderBundle, uninstallBundle, upgradeBundle } from "../../src/index.js";
import { CLI, holdshort, ROOT } from "../support/cli.js";
import {
  descriptor,
  MANIFEST,
  permissions,
  pinned,
  rendering,
  rule,
  settings,
  SOME_DIGEST,
  stream,
} from "../support/cnab.js";
import { claim, deployment, object, version, widget, widgetCrd } from "../support/objects.js";
import { Content } from "../support/oci.js";
import { podmanEnvironment, pushInstaller } from "../support/podman.js";
import { REFUSING } from "../support/refusing.js";
import { scratch } from "../support/scratch.js";

const folder = mkdtempSync(join(tmpdir(), "holdshort-cnab-"));
let plane, registry, shell;
let count = 0;

beforeAll(async () => {
  for (const [name, value] of Object.entries(podmanEnvironment(folder))) vi.stubEnv(name, value);
  [plane, registry] = await Promise.all([startControlPlane(folder), startRegistry(folder)]);
  // One image serves most tests: it runs its parameter.
  const run =
    '#!/bin/sh\nset -e\nexport KUBECONFIG=/cnab/app/kubeconfig HOME=/tmp\neval "${SCRIPT:-kubectl apply -f /cnab/app/manifest.yaml}"\n';
  shell = pushInstaller(folder, `${registry.host}/shell:1`, { run }, { hasKubectl: true });
});

afterAll(async () => {
  await Promise.all([plane?.stop(), registry?.stop()]);
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true, force: true });
});

const kubectl = (...args) =>
  spawnSync("kubectl", [...args, "--kubeconfig", plane.kubeconfig], { encoding: "utf8" }).stdout;
const saved = (bundle) => `${scratch({ "bundle.json": JSON.stringify(bundle) })}/bundle.json`;
const transparent = (objects, rest = {}) =>
  saved(descriptor({ images: { [MANIFEST]: registry.pushManifest(`app:${++count}`, stream(objects)) }, ...rest }));
const scripted = (script, { definitions = {}, parameters = {}, ...rest }: any = {}) =>
  saved(
    descriptor({
      invocationImages: [shell],
      definitions: { text: { type: "string" }, script: { type: "string", default: script }, ...definitions },
      parameters: { script: { definition: "script", destination: { env: "SCRIPT" } }, ...parameters },
      ...rest,
    }),
  );
const KUBECONFIG = { kubeconfig: { path: "/cnab/app/kubeconfig", required: true } };
const opaque = (script, rest = {}) =>
  scripted(script, { credentials: KUBECONFIG, custom: permissions(rule()), ...rest });

/** A new namespace. `state` changes with any write to it. */
async function site(namespace = `n${++count}`) {
  await plane.create("/api/v1/namespaces", { metadata: { name: namespace } });
  const kinds = "configmaps,deployments,persistentvolumeclaims,serviceaccounts,roles,rolebindings";
  const list = (what, ...format) =>
    kubectl("get", what, "-n", namespace, ...format)
      .split("\n")
      .filter(Boolean);
  const log: string[] = [];
  return {
    namespace,
    log,
    at: { name: "app", namespace, kubeconfig: plane.kubeconfig, onLog: (line) => log.push(line) },
    flags: ["--name", "app", "-n", namespace, "--kubeconfig", plane.kubeconfig],
    names: (what = kinds) => list(what, "-o", "name").map((name) => name.split("/")[1]),
    state: () =>
      list(`${kinds},secrets`, "--no-headers", "-o", "custom-columns=:metadata.name,:metadata.resourceVersion"),
    get: (kind, name) => JSON.parse(kubectl("get", kind, name, "-n", namespace, "-o", "json")),
  };
}

const errors = ({ findings }) => findings.filter(({ severity }) => severity === "error").map(({ check }) => check);
const ids = ({ findings }) => findings.map(({ check }) => check);
const done = (report) =>
  expect({
    errors: report.findings.filter(({ severity }) => severity === "error"),
    failed: report.skipped.filter(({ cause }) => cause === "failed"),
    status: report.installation?.status,
  }).toEqual({ errors: [], failed: [], status: "succeeded" });
const containers = () => spawnSync("podman", ["ps", "--all", "--quiet"], { encoding: "utf8" }).stdout;

describe("a transparent bundle", () => {
  test("installs, upgrades with a prune that keeps data, and uninstalls without its registry", async () => {
    const { at, names, get, namespace } = await site();
    const kustomize = scratch({ "kustomization.yaml": "commonAnnotations: {team: tower}" });
    done(
      await installBundle(transparent([settings("old"), settings("kept"), claim(), deployment()]), {
        ...at,
        kustomize,
      }),
    );
    expect(names()).toEqual(["kept", "old", "web", "data"]);

    const upgrade = await upgradeBundle(transparent([settings("kept", { a: "no" }), deployment()]), at);
    done(upgrade);
    expect(ids(upgrade)).toEqual(expect.arrayContaining(["cnab/prune-object", "cnab/prune-retained"]));
    expect(names()).toEqual(["kept", "web", "data"]);
    expect(get("configmap", "kept")).toMatchObject({
      data: { a: "no" },
      metadata: { annotations: { team: "tower", "holdshort/installation": `${namespace}/app` } },
    });
    expect(await listInstallations(at)).toMatchObject([{ name: "app", action: "upgrade", number: 2, objects: 2 }]);

    done(await uninstallBundle(undefined, at));
    expect([names(), names("secrets")]).toEqual([["data"], []]);
  });

  test("brings a namespace, a CRD and its object in one go", async () => {
    const at = { name: "app", namespace: "made", kubeconfig: plane.kubeconfig };
    const bundle = transparent([widget("w", { size: 1 }), widgetCrd()]);
    expect(errors(await installBundle(bundle, at))).toEqual(["cnab/apply-rejected"]);
    done(await installBundle(bundle, { ...at, createNamespace: true }));
    expect(kubectl("get", "widgets", "-n", "made", "-o", "name")).toBe("widget.example.com/w\n");
    done(await uninstallBundle(undefined, at));
    expect(kubectl("get", "widgets", "-n", "made", "-o", "name") + kubectl("get", "crds", "-o", "name")).toMatch(
      /^customresourcedefinition\S+\n$/,
    );
  });

  test("installs from a registry reference, with the images that were published beside it", async () => {
    const { at, names } = await site();
    const content = new Content();
    const [installer, artifact] = [content.image(), content.artifact(stream([settings("a")]))];
    const images = { [MANIFEST]: pinned("example.invalid/gone:1", artifact) };
    const bundle = descriptor({ invocationImages: [pinned("example.invalid/installer:1", installer)], images });
    await content.tag("1", content.bundle(bundle, installer, artifact)).push(registry.host, "published");
    done(await installBundle(`${registry.host}/published:1`, at));
    expect(names()).toEqual(["a"]);
    expect(errors(await installBundle(shell.image, at))).toEqual(["cnab/not-a-bundle"]);
  });

  const escaping = () => {
    const content = new Content();
    const images = { [MANIFEST]: pinned("example.invalid/a:1", content.artifact(stream([settings("a")]))) };
    return `${scratch({ "b.tgz": content.thick(descriptor({ images }), { "../out": "x" }) })}/b.tgz`;
  };
  const wrongDigest = () =>
    saved(
      descriptor({
        images: {
          [MANIFEST]: { ...registry.pushManifest("wrong:1", stream([settings("a")])), contentDigest: SOME_DIGEST },
        },
      }),
    );
  const denial = () => ({
    policy: [scratch({ "p.rego": 'package main\ndeny contains "no" if input.metadata.name == "b"' })],
  });
  const huge = () => ({ description: randomBytes(1_200_000).toString("base64") });

  test.for([
    ["policy/deny", () => transparent([settings("a"), settings("b")]), denial],
    ["cnab/digest-mismatch", wrongDigest],
    ["cnab/archive-invalid", escaping],
    ["cnab/object-not-owned", () => transparent([settings("a"), settings("theirs")])],
    ["k8s/invalid-value", () => transparent([settings("a"), deployment(undefined, { replicas: -1 })])],
    ["cnab/claim-too-large", () => transparent([settings("a")], huge())],
    [undefined, () => transparent([settings("a")]), () => ({ dryRun: true })],
  ])("%s changes nothing", async ([id, bundle, options = () => ({})]: any) => {
    const { at, state, namespace } = await site();
    await plane.create(`/api/v1/namespaces/${namespace}/configmaps`, settings("theirs"));
    const before = state();
    const report = await installBundle(bundle(), { ...at, ...options() });
    expect([errors(report), report.installation, state()]).toEqual([id ? [id] : [], undefined, before]);
  });

  const KEEP = { annotations: { "helm.sh/resource-policy": "keep" } };
  const database = (name, policy, replicas = 2) => ({
    ...deployment(undefined, {
      replicas,
      persistentVolumeClaimRetentionPolicy: policy,
      volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claim().spec }],
    }),
    kind: "StatefulSet",
    metadata: { name },
  });
  /** No controller runs, so this makes the claim that one would. */
  const claimIn = (namespace, metadata) =>
    plane.create(`/api/v1/namespaces/${namespace}/persistentvolumeclaims`, { ...claim(), metadata });

  test("what Helm's annotation marks is kept", async () => {
    const { at, names } = await site();
    done(await installBundle(transparent([settings("a"), settings("marked", undefined, KEEP)]), at));
    done(await upgradeBundle(transparent([settings("b")]), { ...at, pruneData: true }));
    expect(names()).toEqual(["b", "marked"]);
  });

  test("a StatefulSet is not deleted while it would take claims along that are to stay", async () => {
    const { at, names, namespace } = await site();
    const sets = ["marked", "plain"].map((name) => database(name, { whenDeleted: "Delete" }));
    done(await installBundle(transparent(sets), at));
    await claimIn(namespace, { name: "data-marked-0", annotations: { "holdshort/keep": "true" } });
    await claimIn(namespace, { name: "data-plain-0" });

    const next = transparent([settings("a")]);
    expect(errors(await upgradeBundle(next, at))).toEqual(["k8s/claims-abandoned", "k8s/claims-abandoned"]);
    done(await upgradeBundle(next, { ...at, pruneData: true }));
    expect(names("statefulsets")).toEqual(["marked"]);
    done(await upgradeBundle(next, at));
    done(await uninstallBundle(undefined, at));
    expect(names("statefulsets")).toEqual(["marked"]);
  });

  test("nor is any other owner of a claim, and no StatefulSet is scaled away from one", async () => {
    const { at, names, namespace, get } = await site();
    const scaled = (replicas) => database("db", { whenScaled: "Delete" }, replicas);
    done(await installBundle(transparent([scaled(2), settings("owner")]), at));
    const { uid } = get("configmap", "owner").metadata;
    await claimIn(namespace, {
      name: "owned",
      ownerReferences: [{ apiVersion: "v1", kind: "ConfigMap", name: "owner", uid }],
    });
    await claimIn(namespace, { name: "data-db-1", ...KEEP });
    expect(errors(await upgradeBundle(transparent([scaled(1)]), { ...at, pruneData: true }))).toEqual([
      "k8s/data-deleted",
    ]);
    done(await upgradeBundle(transparent([scaled(3)]), at));
    expect(names("configmaps")).toEqual(["owner"]);
  });

  test("nor the owner of a claim's owner", async () => {
    const { at, names, namespace, get } = await site();
    done(await installBundle(transparent([settings("top"), settings("plain")]), at));
    const ownedBy = (name) => [{ apiVersion: "v1", kind: "ConfigMap", name, uid: get("configmap", name).metadata.uid }];
    const between = { metadata: { name: "between", ownerReferences: ownedBy("top") } };
    await plane.create(`/api/v1/namespaces/${namespace}/configmaps`, between);
    await claimIn(namespace, { name: "owned", ownerReferences: ownedBy("between") });
    done(await uninstallBundle(undefined, at));
    expect(names("configmaps")).toEqual(["between", "top"]);
  });

  test("a CRD is not narrowed past the objects that it has", async () => {
    const { at, namespace } = await site();
    const group = "narrow.example.com";
    const bundle = (fields) => transparent([widgetCrd([version("v1", fields)], { group })]);
    done(await installBundle(bundle({ size: { type: "integer" }, colour: { type: "string" } }), at));
    await plane.create(
      `/apis/${group}/v1/namespaces/${namespace}/widgets`,
      widget("w", { size: 9, colour: "red" }, group),
    );
    expect(errors(await upgradeBundle(bundle({ size: { type: "integer", maximum: 5 } }), at)).toSorted()).toEqual([
      "crd/existing-data-pruned",
      "crd/existing-resource-invalid",
    ]);
  });

  test("nothing of an invalid manifest goes into a new namespace, even if its finding is waived", async () => {
    const at = { name: "app", namespace: "never", kubeconfig: plane.kubeconfig, createNamespace: true };
    const bundle = transparent([settings("a"), deployment(undefined, { replicas: -1 })]);
    const config = { file: "holdshort.yaml", waivers: [{ check: "k8s/invalid-value", reason: "none" }] };
    expect(errors(await installBundle(bundle, at))).toEqual(["k8s/invalid-value"]);
    expect((await installBundle(bundle, { ...at, config })).verdict).toBe("incomplete");
    expect(kubectl("get", "namespace", "never", "--ignore-not-found")).toBe("");
  });

  test.for(["admin", "tenant"])("%s makes no second record by leaving out --state-namespace", async (context) => {
    const [{ at, names, namespace }, { namespace: stateNamespace }] = [await site(), await site()];
    const rules = [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }];
    for (const place of [namespace, stateNamespace]) {
      const rbac = `/apis/rbac.authorization.k8s.io/v1/namespaces/${place}`;
      await plane.create(`${rbac}/roles`, { metadata: { name: "all" }, rules });
      const binding = { roleRef: { kind: "Role", name: "all" }, subjects: [{ kind: "User", name: "tenant" }] };
      await plane.create(`${rbac}/rolebindings`, { metadata: { name: "all" }, ...binding });
    }
    const bundle = transparent([settings("a")]);
    done(await installBundle(bundle, { ...at, context, stateNamespace }));
    const { findings } = await installBundle(bundle, { ...at, context });
    expect(findings).toMatchObject([
      { check: "cnab/installation-exists", remedy: expect.stringContaining("--state-namespace") },
    ]);
    expect(names("secrets")).toEqual([]);
  });

  test("of two installs at once, one changes nothing", async () => {
    const { at, names } = await site();
    const bundles = ["a", "b"].map((name) => transparent([settings(name)]));
    const reports = await Promise.all(bundles.map((bundle) => installBundle(bundle, at)));
    const winner = reports.findIndex(({ verdict }) => verdict === "go");
    expect(errors(reports[1 - winner])).toEqual(["cnab/installation-busy"]);
    expect([names(), names("secrets")]).toEqual([["ab"[winner]], ["holdshort.app.v1"]]);
  });

  test("an action must fit what is on record", async () => {
    const { at, namespace, get } = await site();
    const bundle = transparent([deployment(undefined, { replicas: 1 })]);
    expect(errors(await upgradeBundle(bundle, at))).toEqual(["cnab/installation-missing"]);
    done(await installBundle(bundle, at));
    expect(errors(await installBundle(bundle, at))).toEqual(["cnab/installation-exists"]);
    expect(errors(await upgradeBundle(transparent([settings("a")], { name: "other" }), at))).toEqual([
      "cnab/installation-changed",
    ]);

    kubectl("scale", "deployment/web", "--replicas=3", "-n", namespace);
    expect(errors(await upgradeBundle(bundle, at))).toEqual(["cnab/apply-rejected"]);
    done(await upgradeBundle(bundle, { ...at, forceConflicts: true }));
    expect(get("deployment", "web").spec.replicas).toBe(1);
  });

  test("a policy of the cluster that quotes the record does not get it into the report", async () => {
    const { at, namespace } = await site();
    const api = "/apis/admissionregistration.k8s.io/v1";
    const resourceRules = [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["secrets"] }];
    const namespaceSelector = { matchLabels: { "kubernetes.io/metadata.name": namespace } };
    const validations = [{ expression: "false", messageExpression: "'no ' + string(object.data.claim)" }];
    const metadata = { name: "quoting" };
    await plane.create(`${api}/validatingadmissionpolicies`, {
      metadata,
      spec: { matchConstraints: { resourceRules, namespaceSelector }, validations },
    });
    await plane.create(`${api}/validatingadmissionpolicybindings`, {
      metadata,
      spec: { policyName: "quoting", validationActions: ["Deny"] },
    });
    const bundle = transparent([settings("a")]);
    const said = async (showValues) =>
      JSON.stringify((await installBundle(bundle, { ...at, dryRun: true, showValues })).skipped);
    // H4sI starts any gzip in base64.
    await until(
      async () => (await said(true)).includes("H4sI"),
      () => "the policy did not take effect",
    );
    expect(await said(false)).toMatch(/^(?!.*H4sI).*is forbidden/);
  });

  test("a user without rights gets no verdict", async () => {
    const report = await installBundle(transparent([settings("a")]), { ...(await site()).at, context: "nobody" });
    expect(report).toMatchObject({ verdict: "incomplete", skipped: [{ check: "cnab/not-judged" }] });
  });

  test("an install that is killed after its apply forgets no object", async () => {
    const { at, flags, names } = await site();
    const dying = '#!/bin/sh\nPATH=${PATH#*:}\nkubectl "$@"\nif [ "$1" = apply ]; then kill -KILL $PPID; fi\n';
    const bin = scratch({ kubectl: dying });
    spawnSync("chmod", ["+x", `${bin}/kubectl`]);
    const env = { PATH: bin + delimiter + process.env.PATH };
    expect(holdshort(["cnab", "install", transparent([settings("first")]), ...flags], { env }).status).toBeNull();
    expect(names()).toEqual(["first"]);

    const next = transparent([settings("second")]);
    expect(errors(await upgradeBundle(next, at))).toEqual(["cnab/installation-busy"]);
    done(await upgradeBundle(next, { ...at, forceUnlock: true }));
    expect(names()).toEqual(["second"]);
  });

  test("kapp is given the judged manifest and the installation's name", async () => {
    const { flags, namespace } = await site();
    const bin = scratch({ kapp: '#!/bin/sh\n{ echo "$@"; cat; } >> "$0.calls"\n' });
    spawnSync("chmod", ["+x", `${bin}/kapp`]);
    const env = { PATH: bin + delimiter + process.env.PATH };
    const bundle = transparent([settings("a")]);
    const manifest = holdshort(["cnab", "render", bundle, ...flags.slice(0, 4), "--deployer", "kapp"]).stdout;
    expect(holdshort(["cnab", "install", bundle, ...flags, "--deployer", "kapp"], { env }).status).toBe(0);
    expect(holdshort(["cnab", "uninstall", ...flags], { env }).status).toBe(0);
    const access = `-y --kubeconfig=${plane.kubeconfig} --kubeconfig-context=admin`;
    expect(readFileSync(`${bin}/kapp.calls`, "utf8")).toBe(
      `version\ndeploy -a app -n ${namespace} -f - ${access}\n${manifest}version\ndelete -a app -n ${namespace} ${access}\n`,
    );
  });

  test("what is to stay has left kapp's app by the time that kapp runs", async () => {
    const { at, flags, namespace } = await site();
    const inSite = (...args) => kubectl(...args, "-n", namespace);
    const ours = ["marked", "taken", "gone", "staying"];
    done(await installBundle(transparent(ours.map((name) => settings(name))), at));
    inSite("create", "configmap", "foreign");
    const app = { labelKey: "kapp.k14s.io/app", labelValue: "1" };
    inSite("create", "configmap", "app", `--from-literal=spec=${JSON.stringify(app)}`);
    for (const name of [...ours, "foreign"]) {
      inSite("label", "configmap", name, "kapp.k14s.io/app=1");
      inSite("annotate", "configmap", name, `kapp.k14s.io/identity=v1;${namespace}//ConfigMap/${name};v1`);
    }
    inSite("annotate", "configmap", "marked", "staying", "holdshort/keep=true");
    inSite("annotate", "configmap", "taken", "--overwrite", "holdshort/installation=other/app");

    const members = `kubectl get configmaps -l kapp.k14s.io/app -o name -n ${namespace} --kubeconfig ${plane.kubeconfig}`;
    const bin = scratch({ kapp: `#!/bin/sh\n{ ${members}; cat; } > "$0.saw"\n` }, 0o755);
    const args = ["cnab", "upgrade", transparent([settings("staying")]), ...flags, "--deployer=kapp", "--allow-change"];
    expect(holdshort(args, { env: { PATH: bin + delimiter + process.env.PATH } }).status).toBe(0);
    expect(readFileSync(`${bin}/kapp.saw`, "utf8")).toMatch(
      /^configmap\/gone\nconfigmap\/staying\n---[^]*rebaseRules:[^]*holdshort\/keep[^]*name: staying/,
    );
  });

  // No package repository that CI uses has kapp.
  test.skipIf(spawnSync("kapp", ["version"]).error)("the real kapp deletes only what the report lists", async () => {
    const { at: place, names, namespace } = await site();
    const at = { ...place, deployer: "kapp", timeoutSeconds: 60 };
    const inSite = (...args) => kubectl(...args, "-n", namespace);
    const left = () => names().filter((name) => !name.startsWith("app"));
    const annotated = (name, annotations) => ({ ...settings(name), metadata: { name, annotations } });
    const byHand = `${scratch({ "a.yaml": stream([settings("foreign")]) })}/a.yaml`;
    spawnSync("kapp", ["deploy", "-y", "-a", "app", "-n", namespace, "-f", byHand, "--kubeconfig", plane.kubeconfig]);

    const plain = ["gone", "marked", "updated", "last"].map((name) => settings(name));
    const orphan = annotated("orphan", { "kapp.k14s.io/delete-strategy": "orphan" });
    done(await installBundle(transparent([...plain, orphan, annotated("freed", { "holdshort/keep": "true" })]), at));
    inSite("annotate", "configmap", "marked", "last", "holdshort/keep=true");
    inSite("annotate", "configmap", "updated", "helm.sh/resource-policy=keep");
    done(
      await upgradeBundle(transparent([settings("updated", { a: "new" }), settings("last"), settings("freed")]), at),
    );
    expect(left()).toEqual(["foreign", "freed", "last", "marked", "orphan", "updated"]);

    // As controllers would make them: a claim of a workload that goes, and a dependant of an object that stays.
    const labelsOf = (name) => JSON.parse(inSite("get", "configmap", name, "-o", "json")).metadata.labels;
    const made = (kind, value, name, like) =>
      plane.create(`/api/v1/namespaces/${namespace}/${kind}`, { ...value, metadata: { name, labels: labelsOf(like) } });
    await made("persistentvolumeclaims", claim(), "data", "freed");
    await made("configmaps", {}, "dependant", "last");
    done(await uninstallBundle(undefined, at));
    expect(left()).toEqual(["dependant", "foreign", "last", "marked", "orphan", "updated", "data"]);

    done(await installBundle(transparent([settings("again")]), { ...at, name: "second" }));
    done(await uninstallBundle(undefined, { ...at, name: "second" }));
    expect(left()).toEqual(["dependant", "foreign", "last", "marked", "orphan", "updated", "data"]);
  });

  test("what a deployer prints of a Secret is hidden", async () => {
    const { flags } = await site();
    const echoing = '#!/bin/sh\nif [ "$1" = apply ]; then grep password | base64 >&2; exit 1; fi\n';
    const bin = scratch({ kubectl: echoing });
    spawnSync("chmod", ["+x", `${bin}/kubectl`]);
    const bundle = transparent([object("v1", "Secret", "a", { stringData: { password: "swordfish" } })]);
    const env = { PATH: bin + delimiter + process.env.PATH };
    const { stdout, stderr } = holdshort(["cnab", "install", bundle, ...flags, "-o", "json"], { env });
    expect(JSON.parse(stdout).findings).toMatchObject([{ message: "kubectl exited with status 1: ***" }]);
    expect(stderr).not.toContain(btoa("  password: swordfish").slice(0, 20));
  });

  test("a trusted image can deploy", async () => {
    const { at, names } = await site();
    done(
      await installBundle(transparent([settings("a")]), { ...at, deployer: `${shell.image}@${shell.contentDigest}` }),
    );
    done(await upgradeBundle(transparent([settings("b")]), at));
    expect(names()).toEqual(["b"]);
  });
});

describe("a rendered bundle", () => {
  const OUT = "/cnab/app/outputs/manifest";
  const writes = (data) => `echo "{apiVersion: v1, kind: ConfigMap, metadata: {name: made}, data: {${data}}}" > ${OUT}`;

  test("renders with no network and no credential, and remembers the user's parameters", async () => {
    const { at, get, log } = await site();
    const bundle = (usual) =>
      scripted(
        `test ! -e $KUBECONFIG; echo "word $WORD"; ${writes("word: $WORD, fixed: $FIXED, links: $(ls /sys/class/net | grep -c eth || true)x")}`,
        {
          ...rendering(),
          credentials: KUBECONFIG,
          definitions: {
            word: { type: "string", writeOnly: true },
            fixed: { type: "string", readOnly: true, default: usual },
          },
          parameters: {
            word: { definition: "word", required: true, destination: { env: "WORD" } },
            fixed: { definition: "fixed", destination: { env: "FIXED" } },
          },
        },
      );
    expect(errors(await installBundle(bundle("one"), at))).toEqual(["cnab/parameter-missing"]);
    done(await installBundle(bundle("one"), { ...at, parameters: { word: "swordfish" } }));
    const upgrade = await upgradeBundle(bundle("two"), at);
    done(upgrade);
    expect(ids(upgrade)).toContain("cnab/parameter-read-only");
    expect(get("configmap", "made").data).toEqual({ word: "swordfish", fixed: "one", links: "0x" });
    expect(log.join()).not.toContain("swordfish");
    expect(containers()).toBe("");
  });

  const withSecret = (script) =>
    scripted(script, {
      ...rendering(),
      definitions: { word: { type: "string", writeOnly: true } },
      parameters: { word: { definition: "word", destination: { env: "WORD" } } },
    });

  test("its log shows a secret in no spelling, unless values are asked for", async () => {
    const bundle = withSecret(
      'echo "user:$WORD" | base64; echo "$WORD" | tr a-z A-Z; echo "open x: permission denied"',
    );
    const logOf = async (showValues) => {
      const log: string[] = [];
      await renderBundle(bundle, { parameters: { word: "swordfish" }, showValues, onLog: (line) => log.push(line) });
      return log;
    };
    expect(await logOf(false)).toEqual([
      "***",
      expect.stringContaining("--show-values"),
      "open ***: permission denied",
    ]);
    expect(await logOf(true)).toEqual([btoa("user:swordfish\n"), "SWORDFISH", "open x: permission denied"]);
  });

  test("neither the rules, nor the server, nor a policy repeat a secret that went into the manifest", async () => {
    const { at, state } = await site();
    const service = "{apiVersion: v1, kind: Service, metadata: {name: made}, spec: {ports: [{port: ${WORD}e0}]}}";
    const labelled = "{apiVersion: v1, kind: ConfigMap, metadata: {name: made, labels: {a: $(echo $WORD | base64)}}}";
    const secret = "{apiVersion: v1, kind: Secret, metadata: {name: made}, data: {a: $(echo $WORD | base64)}}";
    const bundle = withSecret(`printf '%s\\n---\\n' "${service}" "${labelled}" "${secret}" > ${OUT}`);
    const policy = [scratch({ "p.rego": 'package main\nwarn contains json.marshal(input) if input.kind == "Secret"' })];
    const report = await installBundle(bundle, { ...at, policy, parameters: { word: "918273645" } });
    const refused = report.findings.filter(({ severity }) => severity === "error").map((one) => one.object.kind);
    expect([[...new Set(refused)].toSorted(), state()]).toEqual([["ConfigMap", "Service"], []]);
    expect(ids(report)).toContain("policy/warn");
    expect(JSON.stringify(report)).not.toMatch(/18273645|OTE4Mjcz/);
  });

  test("a policy judges the real values, and repeats a secret in no spelling", async () => {
    const data = '{url: "https://$WORD.example.com", copy: $(echo $WORD | base64), loud: $(echo $WORD | tr a-z A-Z)}';
    const bundle = withSecret(
      `cat > ${OUT} <<END\n{apiVersion: v1, kind: ConfigMap, metadata: {name: made}, data: ${data}}\nEND`,
    );
    const rules = `package main
      deny contains {"msg": $"{input.metadata.name} points at {text}", "remedy": text, "seen": input.data} if {
        some text in input.data
        print(text)
        not startswith(input.data.url, "https://good.")
        endswith(input.data.url, ".example.com")
      }`;
    const run = async (showValues) => {
      const printed: string[] = [];
      const options = { policy: [scratch({ "p.rego": rules })], parameters: { word: "swordfish" }, showValues };
      const { report } = await renderBundle(bundle, { ...options, onPrint: (line) => printed.push(line) });
      return { report, printed };
    };
    const hidden = await run(false);
    expect([hidden.report.verdict, hidden.printed.length]).toEqual(["no-go", 3]);
    expect(hidden.report.findings[0]).toMatchObject({
      message: "made points at ***",
      location: { file: "<manifest>" },
    });
    expect(JSON.stringify(hidden)).not.toMatch(/swordfish|c3dvcmRm/i);
    expect(JSON.stringify((await run(true)).report)).toContain("SWORDFISH");
  });

  test("kustomize's error does not repeat the manifest or a patch", async () => {
    const patch = "patches: [{patch: 'password: swordfish: ['}]";
    const { report } = await renderBundle(transparent([settings("a")]), {
      kustomize: scratch({ "kustomization.yaml": patch }),
    });
    expect(report.findings).toMatchObject([
      { check: "cnab/kustomize-failed", message: expect.stringContaining("unable to parse") },
    ]);
    expect(JSON.stringify(report)).not.toContain("swordfish");
  });

  test.for([
    ["cnab/render-failed", "exit 3"],
    ["cnab/render-failed", "sleep 600", { timeoutSeconds: 3 }],
    ["cnab/output-missing", "true"],
    ["cnab/output-invalid", `ln -s /cnab/claim.json ${OUT}`],
  ])("%s after %s", async ([id, script, options]: any) => {
    const { report, manifest } = await renderBundle(scripted(script, rendering()), options);
    expect([errors(report), manifest, containers()]).toEqual([[id], undefined, ""]);
  });

  test("runs from a thick archive", async () => {
    const bundle = JSON.parse(readFileSync(scripted(writes("a: b"), rendering()), "utf8"));
    bundle.invocationImages = [{ ...shell, image: "example.invalid/shell:1" }];
    const root = scratch({ "in/bundle.json": JSON.stringify(bundle) });
    registry.oras("cp", "--from-plain-http", "--to-oci-layout", shell.image, `${root}/in/artifacts/layout:shell`);
    spawnSync("tar", ["-C", `${root}/in`, "-czf", `${root}/b.tgz`, "."]);
    const { report, manifest } = await renderBundle(`${root}/b.tgz`);
    expect([report.skipped, manifest]).toEqual([[], expect.stringContaining("name: made")]);
  });

  test.for([
    ["cnab/kustomize-failed", "patches: [{path: absent.yaml}]"],
    ["cnab/kustomize-failed", `resources: [http://${REFUSING}/a.yaml]`],
    ["cnab/kustomize-failed", "namePrefix: [1]"],
    ["cnab/kustomize-no-effect", "images: [{name: other, newTag: '2'}]"],
  ])("%s for %s", async ([id, text]) => {
    const { report } = await renderBundle(transparent([settings("a")]), {
      kustomize: scratch({ "kustomization.yaml": text }),
    });
    expect(ids(report)).toEqual([id]);
  });
});

describe("an opaque bundle", () => {
  test("runs only on request, with what it declared and no more, and leaves no credential", async () => {
    const { at, names, state } = await site();
    const outputs = { secrets: { definition: "text", path: "/cnab/app/outputs/secrets" } };
    const verb = "$([ $CNAB_ACTION = install ] && echo create || echo delete)";
    const bundle = opaque(
      `kubectl ${verb} configmap own; kubectl auth can-i list secrets > /cnab/app/outputs/secrets || true`,
      { outputs },
    );
    expect([(await installBundle(bundle, at)).verdict, state()]).toEqual(["incomplete", []]);

    const report = await installBundle(bundle, { ...at, allowOpaque: true });
    done(report);
    expect([report.installation.outputs, names()]).toEqual([{ secrets: "no\n" }, ["own"]]);
    done(await uninstallBundle(undefined, { ...at, allowOpaque: true }));
    expect(state()).toEqual([]);
  });

  test.for([
    ["cnab/rbac-not-grantable", { custom: permissions(rule(["nodes"])) }],
    ["cnab/rbac-undeclared", { custom: {} }],
    ["cnab/credential-missing", { credentials: { key: { env: "KEY", required: true } } }],
    ["cnab/kustomization-unsupported", {}, { "kustomization.yaml": "namePrefix: a-" }],
  ])("%s changes nothing", async ([id, fields, files]: any) => {
    const { at, state } = await site();
    const report = await installBundle(opaque("true", fields), {
      ...at,
      allowOpaque: true,
      kustomize: files && scratch(files),
    });
    expect([errors(report), state()]).toEqual([[id], []]);
  });

  test("a failure is no go, is on record, and shows no credential", async () => {
    const { flags, at, names } = await site();
    const bundle = opaque('echo "$KEY"; cat $KUBECONFIG; exit 1', {
      credentials: { ...KUBECONFIG, key: { env: "KEY" } },
    });
    const { status, stdout, stderr } = holdshort(
      ["cnab", "install", bundle, ...flags, "--allow-opaque", "--cred", "key=env:THE_KEY", "-o", "json"],
      {
        env: { THE_KEY: "swordfish" },
      },
    );
    expect([status, errors(JSON.parse(stdout)), names()]).toEqual([1, ["cnab/action-failed"], []]);
    expect(stderr).toContain("| ***");
    expect(stdout + stderr).not.toMatch(/swordfish|eyJ/);
    expect(await listInstallations(at)).toMatchObject([{ status: "failed" }]);
  });

  test.for(["SIGKILL", "SIGINT"])("after %s midway, no credential and no container stays", async (signal: any) => {
    const { at, flags, names, state } = await site();
    const bundle = opaque(
      "if [ $CNAB_ACTION = install ]; then kubectl create configmap own; sleep 600; fi; kubectl delete configmap own",
    );
    const child = spawn(process.execPath, [CLI, "cnab", "install", bundle, ...flags, "--allow-opaque"], {
      stdio: "ignore",
    });
    const ended = once(child, "exit");
    await until(
      async () => names("configmaps").length > 0,
      () => "the image did not run",
    );
    child.kill(signal);
    const isKilled = signal === "SIGKILL";
    expect([(await ended)[0], names().length]).toEqual(isKilled ? [null, 4] : [130, 1]);

    done(await uninstallBundle(undefined, { ...at, allowOpaque: true, forceUnlock: isKilled }));
    expect([state(), containers()]).toEqual([[], ""]);
  });
});

const PATTERNS = `${ROOT}../shared/data/cnab/patterns`;

describe.runIf(existsSync(PATTERNS))("the reference bundles", () => {
  const read = (path) => readFileSync(`${PATTERNS}/${path}`, "utf8");
  function published(name, repository, options = {}) {
    const app = Object.fromEntries(
      readdirSync(`${PATTERNS}/${name}/app`).map((file) => [file, read(`${name}/app/${file}`)]),
    );
    const { contentDigest } = pushInstaller(
      folder,
      `${registry.host}/demo/${repository}-installer:0.1.0`,
      app,
      options,
    );
    return (artifact?) => {
      const manifest =
        artifact &&
        registry.pushManifest(`demo/${repository}-manifest:0.1.0`, read(`${name}/${artifact}/manifest.yaml`));
      const fields = {
        REGISTRY: registry.host,
        INSTALLER_DIGEST: contentDigest,
        MANIFEST_DIGEST: manifest?.contentDigest,
        MANIFEST_SIZE: manifest?.size,
      };
      return saved(JSON.parse(read(`${name}/bundle.json.tmpl`).replaceAll(/@(\w+)@/g, (_, key) => fields[key])));
    };
  }
  const kustomize = `${PATTERNS}/last-mile`;
  const TEAM = { metadata: { labels: { "example.com/team": "payments" } } };

  test("pattern 1", async () => {
    const [{ at, names, get, log, state }, bundle] = [await site(), published("1-transparent", "transparent")];
    const report = await installBundle(bundle("artifact"), { ...at, kustomize });
    done(report);
    expect([ids(report), names().length]).toEqual([["cnab/image-undeclared"], 3]);
    done(await upgradeBundle(bundle("artifact-next"), at));
    expect(names()).toHaveLength(2);
    expect(names()).not.toContain("transparent-legacy");
    const workload = get("deployment", names("deployments")[0]);
    expect(workload).toMatchObject(TEAM);
    expect(workload.spec.template.spec.containers[0].image).toMatch(/^mirror\.example\.com/);
    done(await uninstallBundle(undefined, at));
    expect(state()).toEqual([]);
    expect(log.join()).not.toContain("invocation image ran");
  });

  test("pattern 2", async () => {
    const [{ at, names, get, state }, bundle] = [await site(), published("2-render", "rendered")()];
    done(await installBundle(bundle, { ...at, kustomize, parameters: { replicas: "4" } }));
    expect(names()).toHaveLength(3);
    done(await upgradeBundle(bundle, { ...at, parameters: { "with-extra": "false" } }));
    expect(names()).toHaveLength(2);
    expect(names()).not.toContain("rendered-extra");
    expect(get("deployment", names("deployments")[0])).toMatchObject({ ...TEAM, spec: { replicas: 4 } });
    done(await uninstallBundle(undefined, at));
    expect(state()).toEqual([]);
  });

  test("pattern 3", async () => {
    const { at: place, names, get, state } = await site("demo");
    const [at, bundle] = [{ ...place, allowOpaque: true }, published("3-opaque", "opaque", { hasKubectl: true })()];
    done(await installBundle(bundle, at));
    const upgrade = await upgradeBundle(bundle, { ...at, kustomize });
    done(upgrade);
    expect([names(), upgrade.installation.outputs]).toEqual([["opaque-settings"], { "can-list-secrets": "no\n" }]);
    expect(get("configmap", "opaque-settings")).toMatchObject(TEAM);
    done(await uninstallBundle(undefined, at));
    expect(state()).toEqual([]);
  });
});
