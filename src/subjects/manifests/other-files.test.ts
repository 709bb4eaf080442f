import { describe, expect, test } from "vitest";
import { configMap, deployment } from "../../../test/support/manifests.js";
import { scratch } from "../../../test/support/scratch.js";
import { check } from "../../commands/check.js";

/** What a search says of one file beside a sound manifest. */
async function fateOf(text, name = "other.yaml", beside = {}) {
  const root = scratch({ "good.yaml": configMap(), [name]: text, ...beside });
  const { findings, skipped } = await check([root], { as: "manifests" });
  return [...findings, ...skipped].map(({ check: id, unchecked }: any) => (unchecked === "file" ? "passed over" : id));
}

test.for([
  ["JSON with comments", '{\n  // strict\n  "compilerOptions": {"a": 1,},\n}'],
  ["Grafana's provisioning", "apiVersion: 1\ndatasources: []"],
  ["a playbook", "- hosts: all\n  tasks:\n  - k8s: {definition: {apiVersion: v1, kind: Namespace}}"],
  ["a template of another tool", "servers: {{ hosts }}: x"],
  ["a pipeline", "kind: pipeline\nname: default"],
  ["a chart index", "apiVersion: v1\nentries: {}"],
  ["a kubeconfig", "apiVersion: v1\nkind: Config\nclusters: []"],
  ["skaffold", "apiVersion: skaffold/v4beta6\nkind: Config\nmetadata: {name: a}"],
  ["kind", "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nnodes: []"],
  ["a controller's own settings", "apiVersion: example.com/v1\nkind: Settings\nport: 1"],
])("a search passes over %s", async ([, text]) => expect(await fateOf(text)).toEqual(["passed over"]));

describe("what kubectl would refuse is no go", () => {
  test.for([
    ["a stray separator", `${configMap()}---\ndata: {a: b}`],
    ["a stray separator above", `data: {a: b}\n---\n${configMap()}`],
    ["keys in the wrong case", "apiversion: v1\nKind: ConfigMap"],
    ["one key in the wrong case", "apiVersion: v1\nKind: ConfigMap\nmetadata: {name: a}"],
    ["a sequence of objects", "- apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: a}"],
    ["an array of objects", '[{"apiVersion": "v1", "kind": "ConfigMap"}]'],
    ["no kind", "apiVersion: apps/v1\nmetadata: {name: a}"],
    ["no apiVersion", "kind: Service\nspec: {}"],
    ["an encrypted type", "apiVersion: ENC[AES256_GCM,data:AA]\nkind: ENC[AES256_GCM,data:AA]"],
  ])("%s", async ([, text]) => expect(await fateOf(text)).toEqual(["k8s/type-missing"]));

  test("a damaged file that looks like a manifest, or is named", async () => {
    expect(await fateOf(`${configMap()}\tdata: [`)).toEqual(["input/unreadable"]);
    expect((await check([`${scratch({ "a.yaml": "a: [" })}/a.yaml`])).skipped).toMatchObject([
      { check: "input/unreadable" },
    ]);
  });
});

test("helm's lines about a pulled chart are no document", async () => {
  expect(await fateOf(`Pulled: example.com/a:1\nDigest: sha256:0\n---\n${configMap("b")}`)).toEqual([]);
});

describe("beside a kustomization", () => {
  const PARTIAL = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}";
  const beside = { "kustomization.yaml": "resources: []" };

  test.for([
    ["replicas.yaml", PARTIAL],
    ["ops.yaml", "- {op: remove, path: /spec}"],
    ["patches/port.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: web}"],
    ["drop.yaml", `${configMap()}$patch: delete`],
  ])("the unused patch %s is a warning, and no object", async ([name, text]) => {
    expect(await fateOf(text, name, beside)).toEqual(["kustomize/patch-unused", "passed over"]);
  });

  test("a whole object is judged, and so is a partial one elsewhere", async () => {
    expect(await fateOf(deployment(), "dispatcher.yaml", beside)).toEqual(["passed over"]);
    expect(await fateOf(PARTIAL)).toContain("k8s/invalid-value");
  });
});

describe("a file from which another program makes manifests", () => {
  const countedAs = async (files, options = {}) => {
    const report = await check([scratch({ "good.yaml": configMap(), ...files })], options);
    return [report.verdict, ...report.skipped.map(({ unchecked }) => unchecked)].join(" ");
  };

  test.for([
    ["main.jsonnet", "{ apiVersion: 'v1', kind: 'Service' }", "go source"],
    ["web.libsonnet", "local k = import 'k.libsonnet'; {}", "go source"],
    ["web.cue", 'import core "k8s.io/api/core/v1"', "go source"],
    ["web.k", 'apiVersion = "apps/v1"', "go source"],
    ["web.yaml.gotmpl", configMap("{{ .name }}"), "go source"],
    ["web.yml.j2", configMap("{{ name }}"), "go source"],
    ["web.yaml", "apiVersion: v1\nkind: Service\nmetadata:\n  name: #@ data.values.name\n", "go source"],
    ["dashboard.jsonnet", "{ panels: [] }", "go file"],
    ["values.yaml.gotmpl", "size: {{ .size }}", "go file"],
    ["main.tf", 'resource "helm_release" "web" {}', "go file"],
    ["talos.yaml.j2", "apiVersion: v1alpha1\nkind: HostnameConfig", "go"],
    ["cue.mod/gen/types.cue", 'import "k8s.io/api/core/v1"', "go"],
    ["vendor/k.libsonnet", "import 'k8s-libsonnet/main.libsonnet'", "go"],
    ["network.tf", 'resource "aws_vpc" "main" {}', "go"],
    ["nginx.conf.j2", "listen {{ port }};", "go"],
    ["README.md.gotmpl", configMap(), "go"],
  ])("%s is counted for what it is", async ([name, text, expected]) => {
    expect(await countedAs({ [name]: text })).toBe(expected);
  });

  test("blocks on request, unless it is excluded, and is no go by itself", async () => {
    const files = { "main.jsonnet": "{ apiVersion: 'v1', kind: 'Service' }" };
    expect(await countedAs(files, { failOnUnchecked: true })).toBe("incomplete source");
    const root = scratch({ "good.yaml": configMap(), "main.cue": "" });
    expect((await check([root], { exclude: ["*.cue"] })).skipped).toEqual([]);
    expect((await check([scratch(files)])).verdict).toBe("incomplete");
  });
});
