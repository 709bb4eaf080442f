import { readFileSync } from "node:fs";
import { bundleFiles } from "./bundle.js";
import { ROOT } from "./cli.js";
import { argoApplication, argoSpec, fluxKustomization, helmRelease, settings, yaml } from "./gitops.js";
import { object, version, widget, widgetCrd } from "./objects.js";
import { repoFiles } from "./repo.js";

// Inputs of any size `n`, each of which grows in another way. Each has its files, and `args` unless it is for `check .`.

const times = (n, make) => Array.from({ length: n }, (_, index) => make(index));
const mapOf = (n, make) => Object.fromEntries(times(n, (index) => [`k${index}`, make(index)]));
const stream = (objects) => objects.map((one) => JSON.stringify(one)).join("\n---\n");
const own = (file) => JSON.parse(readFileSync(ROOT + file, "utf8"));
const emptyMaps = (n) => `[${"{},".repeat(n)}{}]`;

const SMALL = object("v1", "ConfigMap", "a", { metadata: { namespace: "default" } });
const crdWith = (fields, rest = {}) => widgetCrd([version("v1", fields)], rest);
const ruled = (rule) => ({ type: "integer", "x-kubernetes-validations": [{ rule }] });
const inOneFile = (...objects) => ({ files: { "a.yaml": stream(objects.flat()) } });
const given = (flag, text) => ({
  files: { "a.yaml": stream([SMALL]), "given.json": text },
  args: ["check", "a.yaml", flag, "given.json"],
});

/** It has `n` times `n` fields. */
function aliasedCrd(n, field) {
  const holding = (anchor, first) =>
    `{type: object, properties: {k: &${anchor} ${first}, ${times(n, (index) => `k${index}: *${anchor}`).join(", ")}}}`;
  return { files: { "a.yaml": yaml(crdWith({ a: "FIELDS" })).replace("FIELDS", holding("b", holding("a", field))) } };
}

const ADMISSION = "admissionregistration.k8s.io/v1";
const policy = (name, expression) => [
  object(ADMISSION, "ValidatingAdmissionPolicy", name, {
    spec: {
      matchConstraints: {
        resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["*"], resources: ["*"] }],
      },
      validations: [{ expression }],
    },
  }),
  object(ADMISSION, "ValidatingAdmissionPolicyBinding", name, {
    spec: { policyName: name, validationActions: ["Deny"] },
  }),
];
const regoRules = (n) =>
  times(n, (index) => `violation[{"msg": "no"}] { input.review.object.data[_] == "${index}" }\n`).join("");
const constraint = (kind, rules) => [
  object("templates.gatekeeper.sh/v1", "ConstraintTemplate", kind.toLowerCase(), {
    spec: {
      crd: { spec: { names: { kind } } },
      targets: [{ target: "admission.k8s.gatekeeper.sh", rego: `package a\n${regoRules(rules)}` }],
    },
  }),
  object("constraints.gatekeeper.sh/v1beta1", kind, "a"),
];

/** Stands in for helm and kustomize, and prints the file `bin/printed`. */
const PROGRAM = '#!/bin/sh\nif [ "$1" = version ]; then echo v4.0.0; else cat "${0%/*}/printed"; fi\n';
const printing = (text) => ({ "bin/helm": PROGRAM, "bin/kustomize": PROGRAM, "bin/printed": text });
const configMaps = (n) =>
  times(n, (index) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a${index}\n  namespace: a\n`);
const rendered = (n) =>
  configMaps(n)
    .map((text) => `---\n# Source: a/templates/a.yaml\n${text}`)
    .join("");
const chart = (files, printed = rendered(1)) => ({
  files: {
    "chart/Chart.yaml": "apiVersion: v2\nname: a\nversion: 1.0.0\n",
    "chart/templates/a.yaml": configMaps(1)[0],
    ...printing(printed),
    ...files,
  },
});
const applicationSet = (generator) => ({
  ...argoApplication("set"),
  kind: "ApplicationSet",
  spec: { generators: [generator], template: { metadata: { name: "{{a}}-{{b}}" }, spec: argoSpec({ path: "plain" }) } },
});
const listOf = (key, n) => ({ list: { elements: times(n, (index) => ({ [key]: `${index}` })) } });
const argoTree = (applications, objects = 1) => ({
  files: { "apps/a.yaml": stream(applications), "plain/a.yaml": configMaps(objects).join("---\n") },
});

function catalog(n) {
  const name = (index) => `a.v1.${index}.0`;
  const entries = times(n, (index) => ({ name: name(index), replaces: index > 0 ? name(index - 1) : undefined }));
  const bundles = times(n, (index) => ({
    schema: "olm.bundle",
    package: "a",
    name: name(index),
    image: `example.invalid/a:${index}`,
    properties: [{ type: "olm.package", value: { packageName: "a", version: `1.${index}.0` } }],
  }));
  return stream([
    { schema: "olm.package", name: "a", defaultChannel: "a" },
    { schema: "olm.channel", package: "a", name: "a", entries },
    ...bundles,
  ]);
}

export const LARGE_INPUTS = {
  "a CRD with many fields": (n) => inOneFile(crdWith(mapOf(n, () => ({ type: "string" })))),
  "a CRD with many faults": (n) => inOneFile(crdWith(mapOf(n, () => ({})))),
  "a CRD with many rules": (n) =>
    inOneFile(
      crdWith(mapOf(n, (index) => ruled(`self > ${index} || self in [1, 2, 3]`))),
      widget(
        "a",
        mapOf(n, () => 1),
      ),
    ),
  "a CRD with a long rule": (n) => inOneFile(crdWith({ a: ruled(`self in [${"1,".repeat(n)}1]`) })),
  "a CRD with many patterns": (n) =>
    inOneFile(crdWith(mapOf(n, (index) => ({ type: "string", pattern: `${index}[a-z]{1,1000}` })))),
  "a CRD with a long pattern": (n) => inOneFile(crdWith({ a: { type: "string", pattern: "(a|b)c".repeat(n) } })),
  "a CRD with a pattern that repeats": (n) =>
    inOneFile(crdWith({ a: { type: "string", pattern: "a{1,1000}".repeat(n) } })),
  "a CRD whose defaults multiply": (n) =>
    inOneFile(
      crdWith({
        a: { type: "array", items: { type: "object", properties: mapOf(n, () => ({ type: "object", default: {} })) } },
      }),
      widget("a", { a: times(n, () => ({})) }),
    ),
  "many CRDs with rules": (n) =>
    inOneFile(
      ...times(n, (index) => [
        crdWith(
          mapOf(10, () => ruled("self > 0 || self in [1, 2, 3]")),
          { group: `g${index}.example.com` },
        ),
        widget(
          "a",
          mapOf(10, () => 1),
          `g${index}.example.com`,
        ),
      ]),
    ),
  "a CRD that is given": (n) => ({
    files: { "a.yaml": stream([widget("a", {})]), "crd.json": stream([crdWith(mapOf(n, () => ruled("self > 0")))]) },
    args: ["check", "a.yaml", "--crds", "crd.json"],
  }),
  "a CRD that is updated": (n) => {
    const [before, after] = ["string", "integer"].map((type) => stream([crdWith(mapOf(n, () => ({ type })))]));
    return { files: { "a.yaml": after, "old.yaml": before }, args: ["check", "a.yaml", "--against", "old.yaml"] };
  },
  "a CRD in a bundle": (n) => ({
    files: bundleFiles(
      (b) => (b.crd.spec.versions[0].schema.openAPIV3Schema.properties = mapOf(n, (index) => ruled(`self > ${index}`))),
    ),
  }),
  "examples in a bundle": (n) => ({ files: bundleFiles((b) => (b.notes["alm-examples"] = emptyMaps(n))) }),
  "many admission policies": (n) =>
    given(
      "--against",
      stream(
        times(n, (index) =>
          policy(`p${index}`, times(50, (one) => `object.metadata.name != '${one}'`).join("&&")),
        ).flat(),
      ),
    ),
  "an expression that builds lists": (n) =>
    given("--against", stream(policy("a", `lists.range(${n}).map(a, lists.range(${n}).map(b, [a, b])).size() > 0`))),
  "an expression that builds texts": (n) =>
    given(
      "--against",
      stream(
        policy(
          "a",
          `lists.range(${n}).map(a, '${"a".repeat(300)}'.replace('a', '${"b".repeat(300)}').upperAscii()).size() > 0`,
        ),
      ),
    ),
  "many Gatekeeper templates": (n) =>
    given("--against", stream(times(n, (index) => constraint(`K${index}`, 20)).flat())),
  "a long policy": (n) => ({
    files: { "a.yaml": stream([SMALL]), "policy/a.rego": `package main\n${regoRules(n)}` },
    args: ["policy", "check", "a.yaml"],
  }),
  "a policy's data": (n) => ({
    files: {
      "a.yaml": stream([SMALL]),
      "policy/a.rego": 'package main\ndeny contains "a" if count(data.a) == 0',
      "data.json": `{"a":${emptyMaps(n)}}`,
    },
    args: ["policy", "check", "a.yaml", "--data", "data.json"],
  }),
  "a snapshot of a cluster": (n) =>
    given(
      "--against",
      JSON.stringify({
        ...own("test/released/cluster-1.json"),
        objects: times(n, (index) => object("v1", "Namespace", `n${index}`)),
      }),
    ),
  "a snapshot for an upgrade": (n) => ({
    files: {
      a: JSON.stringify({ ...own("test/released/upgrade-1.snapshot"), contexts: { a: times(n, () => ({ a: {} })) } }),
    },
    args: ["upgrade", "--k8s-version", "1.36", "--snapshot", "a"],
  }),
  "a baseline": (n) => {
    const saved = own("test/released/baseline-1.json");
    return given(
      "--baseline",
      JSON.stringify({
        ...saved,
        findings: times(n, (index) => ({ check: "a/b", severity: "error", subject: "a", message: `${index}` })),
      }),
    );
  },
  "JSON in a Secret": (n) =>
    inOneFile(
      object("v1", "Secret", "a", {
        type: "kubernetes.io/dockerconfigjson",
        stringData: { ".dockerconfigjson": `{"a":${emptyMaps(n)}}` },
      }),
    ),
  "many objects to print": (n) => ({ files: { "a.yaml": configMaps(n).join("---\n") }, args: ["render", "a.yaml"] }),
  "what helm renders": (n) => chart({}, rendered(n)),
  "a long template": (n) =>
    chart({ "chart/templates/a.yaml": configMaps(1)[0] + "a: 1\n".repeat(n) }, `${rendered(1)}data: 1\n`),
  "a chart's values": (n) => chart({ "chart/values.yaml": JSON.stringify(mapOf(n, () => ({ a: {} }))) }),
  "a chart's schema": (n) =>
    chart({
      "chart/values.schema.json": JSON.stringify({ properties: mapOf(n, () => ({ type: "string", minLength: 1 })) }),
    }),
  "values that are set at high indexes": (n) => ({
    ...chart({}),
    args: ["check", "chart", "--set", `a${"[65536]".repeat(n)}=1`],
  }),
  "what kustomize builds": (n) => ({
    files: {
      "a/kustomization.yaml": "resources: [a.yaml]",
      "a/a.yaml": configMaps(n).join("---\n"),
      ...printing(configMaps(n).join("---\n")),
    },
  }),
  "a catalog": (n) => ({ files: { "a/catalog.yaml": catalog(n) } }),
  "a catalog's properties": (n) => ({
    files: {
      "a/catalog.yaml": catalog(1).replace(
        '"properties":[',
        `"properties":[${'{"type":"olm.gvk","value":{}},'.repeat(n)}`,
      ),
    },
  }),
  "a channel with many entries": (n) => ({
    files: { "a/catalog.yaml": catalog(n).split("\n---\n").slice(0, 3).join("\n---\n") },
  }),
  "a catalog template": (n) => ({
    files: repoFiles((r) =>
      r.useBasicTemplate(times(n, (index) => ({ name: `beacon.v2.${index}.0`, skipRange: "<2.0.0" }))),
    ),
  }),
  "a CRD in a repository": (n) => ({
    files: repoFiles(
      (r) =>
        (r.b.version.schema.openAPIV3Schema.properties = mapOf(n, () => ({
          type: "object",
          properties: { a: { type: "string" } },
        }))),
    ),
  }),
  "a CRD whose aliases multiply a wrong type": (n) => aliasedCrd(n, "{type: integer, minimum: x}"),
  "a CRD whose aliases multiply a fault": (n) => aliasedCrd(n, "{minimum: 1}"),
  "a CRD whose aliases multiply a rule": (n) =>
    aliasedCrd(n, "{type: integer, x-kubernetes-validations: [{rule: self > 0}]}"),
  "a CRD with many versions": (n) => inOneFile(widgetCrd(times(n, (index) => ({ name: `v${index}` })))),
  "many constraints": (n) =>
    given(
      "--against",
      stream([
        constraint("K", 1)[0],
        ...times(n, (index) => object("constraints.gatekeeper.sh/v1beta1", "K", `a${index}`)),
      ]),
    ),
  "many objects that are held": (n) => given("--against", configMaps(n).join("---\n")),
  "a list of many objects": (n) =>
    inOneFile(object("v1", "List", "", { items: times(n, (index) => object("v1", "Namespace", `a${index}`)) })),
  "many kinds": (n) => inOneFile(times(n, (index) => object("example.com/v1", `K${index}`, "a"))),
  "many waivers": (n) =>
    given(
      "--config",
      JSON.stringify({
        waivers: times(n, (index) => ({ check: "k8s/api-removed", subject: `a${index}/**`, reason: "a" })),
      }),
    ),
  "a spec with many entries": (n) => ({
    files: {
      "a.json": JSON.stringify({
        addons: times(n, () => ({ name: "a", source: { chart: "a" }, versions: { start: "1.0.0", end: "2.0.0" } })),
      }),
    },
    args: ["addons", "--snapshot", `${ROOT}examples/addons/cluster.snapshot`, "-n", "lights", "-b", "a.json"],
  }),
  "many releases in a helmfile": (n) => ({
    files: {
      "helmfile.yaml": JSON.stringify({
        releases: times(n, (index) => ({ name: `a${index}`, chart: "oci://example.invalid/a", version: "1.0.0" })),
      }),
    },
  }),
  "a kustomization with many patches": (n) => ({
    files: {
      "a/kustomization.yaml": JSON.stringify({ patches: times(n, () => ({ patch: "[]", target: {} })) }),
      ...printing(configMaps(1)[0]),
    },
  }),
  "many applications": (n) =>
    argoTree(
      times(n, (index) => argoApplication(`a${index}`, { path: "plain" })),
      10,
    ),
  "a matrix of applications": (n) =>
    argoTree([applicationSet({ matrix: { generators: [listOf("a", n), listOf("b", n)] } })]),
  "many releases": (n) =>
    chart({ "cluster/a.yaml": stream(times(n, (index) => helmRelease(`a${index}`))) }, rendered(1000)),
  "variables that multiply": (n) => ({
    files: {
      "cluster/a.yaml": stream([fluxKustomization("a", { postBuild: { substitute: { A: "a".repeat(n) } } })]),
      "a/a.yaml": stream([SMALL]),
      ...printing(stream([settings("a", { a: "${A} ".repeat(n) })])),
    },
  }),
};
