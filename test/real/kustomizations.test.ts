import { execFileSync } from "node:child_process";
import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { Recorder } from "../../src/core/recorder.js";
import { renderChart } from "../../src/helm/render-chart.js";
import { RenderTools } from "../../src/helm/render-context.js";
import { check } from "../../src/index.js";
import { readDocuments } from "../../src/input/documents.js";
import { writtenIn } from "../../src/k8s/origin.js";
import { buildFolder, postRender } from "../../src/kustomize/build.js";
import { createTarget } from "../../src/objects/target.js";
import { kubeVersion } from "../../src/version/kube-version.js";
import { REFUSING } from "../support/refusing.js";
import { chart, configMap, cronJob, OLD_JOB, oldChart, results } from "../support/renders.js";
import { scratch, within } from "../support/scratch.js";

const LAYERS = {
  "base/kustomization.yaml": "resources: [job.yaml]",
  "base/job.yaml": OLD_JOB,
  "live/kustomization.yaml": "resources: [../base]\nnamePrefix: live-",
};
const WEB = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: main
          image: web:1
`;
const FAILED = (place) => [`kustomize/build-failed ${place}`, "kustomize/not-built"];
const REMOTE = `http://${REFUSING}/a.yaml`;
const REMOVED = ["k8s/api-removed job.yaml:2"];
const top = (text, files = {}) => ({ "kustomization.yaml": text, ...files });
const patchFor = (name) => `patches:\n- patch: '{apiVersion: v1, kind: Service, metadata: {name: ${name}}}'`;

function open() {
  const tools = new RenderTools({ cacheDir: scratch() });
  onTestFinished(() => tools.close());
  return { tools, target: createTarget({ kubeVersion: kubeVersion("1.34") }), out: new Recorder("a", "kustomization") };
}

function written(text, file = "app.yaml"): any {
  const [document]: any = readDocuments(Buffer.from(text));
  return { value: document.value, origin: writtenIn({ file, document }) };
}

const lineOf = ({ file, locate }, root = "") => `${file.replace(`${root}/`, "")}:${locate?.()?.line}`;

describe("a kustomization", () => {
  test("is built, and its findings point at the file that an object came from", async () => {
    const root = scratch(LAYERS);
    expect(await results(root)).toEqual(["k8s/api-removed base/job.yaml:2"]);
    expect(await results(root, {}, "/live")).toEqual(["k8s/api-removed base/job.yaml:2"]);
  });

  test("shows a policy exactly what kustomize prints", async () => {
    const policy = [scratch({ "p.rego": "package main\nwarn contains json.marshal(input.metadata)" })];
    const { findings } = await check([scratch(LAYERS)], { policy });
    expect(findings.map(({ message }) => message)).toContain('{"name":"live-job"}');
  });

  const job = { "job.yaml": OLD_JOB };

  test.for<[string, any, string[]]>([
    ["a missing file", top("resources:\n- job.yaml\n- absent.yaml", job), FAILED("kustomization.yaml:3")],
    ["a damaged file", top("resources: [a.yaml]", { "a.yaml": `${configMap("a")}b: c: d` }), FAILED("a.yaml:6")],
    ["a misspelt field", top("resources: [job.yaml]\nnameprefixes: a", job), FAILED("kustomization.yaml:2")],
    ["a patch for nothing", top(`resources: [job.yaml]\n${patchFor("absent")}`, job), FAILED("kustomization.yaml:3")],
    ["a field in another case", top("Resources: [job.yaml]", job), REMOVED],
    ["no resources", top("resources: []"), ["input/nothing-to-check"]],
    [
      "a repeated key",
      top("resources: []\nresources: [a.yaml]", { "a.yaml": configMap("a") }),
      ["input/duplicate-key kustomization.yaml:2"],
    ],
    [
      "a plugin",
      top("generators: [g.yaml]", { "g.yaml": "{apiVersion: example.com/v1, kind: Maker, metadata: {name: a}}" }),
      ["kustomize/not-built"],
    ],
    ["a remote entry", top(`resources: [${REMOTE}, job.yaml]`, job), REMOVED],
    [
      "changes to a remote entry",
      top(
        `resources: [${REMOTE}, job.yaml]\n${patchFor("remote")}\nconfigMapGenerator: [{name: remote, behavior: merge}]`,
        job,
      ),
      REMOVED,
    ],
    [
      "the kind Component",
      top(
        `apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [job.yaml]\n${patchFor("other")}`,
        job,
      ),
      REMOVED,
    ],
    [
      "a local chart",
      top("helmCharts: [{name: web}]", within("charts/web", oldChart())),
      ["k8s/api-removed charts/web/templates/0.yaml:2"],
    ],
    [
      "values for a chart",
      top("helmCharts:\n- name: web\n  valuesInline:\n    api: batch/v1beta1", within("charts/web", chart())),
      ["k8s/api-removed kustomization.yaml:4"],
    ],
    ["a missing chart", top("helmCharts: [{name: web}]"), FAILED("kustomization.yaml:1")],
    [
      "a remote chart",
      top(`resources: [job.yaml]\nhelmCharts: [{name: web, repo: 'http://${REFUSING}'}]`, job),
      REMOVED,
    ],
  ])("with %s", async ([, files, expected]) => {
    const root = scratch(files);
    expect(await results(root, { cacheDir: scratch() })).toEqual(expected);
    expect(readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())).toHaveLength(
      Object.keys(files).length,
    );
  });

  test("says what failed without the values of a patch", async () => {
    const patch =
      "patches:\n- target: {kind: ConfigMap}\n  patch: '- {op: replace, path: /spec/absent, value: swordfish}'";
    const { findings } = await check([scratch(top(`resources: [a.yaml]\n${patch}`, { "a.yaml": configMap("a") }))]);
    expect(findings.map(({ message }) => message)).toEqual([
      "replace operation does not apply: doc is missing path: /spec/absent: missing value",
    ]);
  });

  test("gives the same result when it is saved with CRLF and a byte order mark", async () => {
    const files = top(
      `resources: [job.yaml]\npatches:\n- target: {kind: CronJob}\n  patch: |\n    - op: add\n      path: /spec/suspend\n      value: soon\n`,
      { "job.yaml": cronJob("batch/v1") },
    );
    const saved = Object.entries(files).map(([name, text]) => [name, `\ufeff${text.replaceAll("\n", "\r\n")}`]);
    expect(await results(scratch(files))).toEqual([expect.stringMatching(/ kustomization.yaml:7$/)]);
    expect(await results(scratch(Object.fromEntries(saved)))).toEqual(await results(scratch(files)));
  });

  test("is judged when only its base has changed", async () => {
    const root = scratch({ ...LAYERS, ...within("other", top("resources: [job.yaml]", job)) });
    const git = (...args) =>
      execFileSync("git", ["-C", root, "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args]);
    git("init", "--quiet");
    git("add", ".");
    git("commit", "--quiet", "-m", "start");
    writeFileSync(`${root}/base/job.yaml`, `\n${OLD_JOB}`);
    expect(await results(root, { changedSince: "HEAD" })).toEqual(["k8s/api-removed base/job.yaml:3"]);
  });
});

describe("a build", () => {
  const DATA =
    '{a: "{{ .Values.a }}", b: "{{ .Values.b }}", in: "{{ .Release.Name }} {{ .Release.Namespace }}", on: "yes"}';
  const CHART = within(
    "charts/web",
    chart([configMap("{{ .Release.Name }}", DATA.replace("on:", '"on":'))], { "values.yaml": "a: default" }),
  );
  const withChart = (fields) =>
    top(`helmCharts: [{name: web, releaseName: one, ${fields}}]`, { ...CHART, "v.yaml": "b: file" });

  test.for<[string, any]>([
    [
      "generators",
      top("configMapGenerator: [{name: a, files: [k=d/a.txt], envs: [.env]}]", { "d/a.txt": "a", ".env": "A=1" }),
    ],
    [
      "a built-in transformer",
      top("resources: [web.yaml]\ntransformers: [t]", {
        "web.yaml": WEB,
        ...within(
          "t",
          top("resources: [t.yaml]", {
            "t.yaml": "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: p.yaml}",
          }),
        ),
        "p.yaml": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}",
      }),
    ],
    ["a chart with a namespace", withChart("namespace: shop, valuesInline: {a: inline}, valuesFile: v.yaml")],
    ["a chart whose defaults win", withChart("valuesMerge: merge, valuesInline: {a: inline, b: inline}")],
    [
      "a chart whose file is replaced",
      withChart("valuesMerge: replace, valuesFile: v.yaml, valuesInline: {a: inline}"),
    ],
    [
      "a chart that asks for APIs",
      top("helmCharts: [{name: web, kubeVersion: 1.27.0, apiVersions: [a.example/v1]}]", {
        ...CHART,
        "charts/web/templates/apis.yaml": configMap(
          "apis",
          "{all: '{{ .Capabilities.APIVersions | sortAlpha }} {{ .Capabilities.KubeVersion.Minor }}'}",
        ),
      }),
    ],
    ["a chart with more files", withChart("additionalValuesFiles: [v.yaml], valuesInline: {b: inline}")],
    [
      "a chart under a namespace",
      top("namespace: shop\nnamePrefix: a-\nhelmCharts: [{name: web, releaseName: one}]", CHART),
    ],
  ])("equals kustomize's own, with %s", async ([, files]) => {
    const folder = scratch(files);
    const expected = [...readDocuments(execFileSync("kustomize", ["build", "--enable-helm", folder]))];
    expect((await buildFolder({ folder }, open()))?.map(({ value }) => value)).toEqual(
      expected.map(({ value }) => value),
    );
  });

  test("leads each field to what set it", async () => {
    const root = scratch({
      ...within("base", top("resources: [web.yaml]", { "web.yaml": WEB })),
      "live/side.yaml": `${WEB.replace("name: main", "name: side").replace("web:1", "side:1")}  replicas: 2`,
      "live/kustomization.yaml": `resources: [../base]
namePrefix: live-
images:
  - {name: side, newTag: "2"}
patches:
  - path: side.yaml
  - target: {kind: Deployment}
    patch: |-
      - op: add
        path: /spec/strategy
        value:
          type: Recreate
configMapGenerator:
  - name: settings
`,
    });
    const [settings, web]: any = await buildFolder({ folder: `${root}/live` }, open());
    const containers = ["spec", "template", "spec", "containers"];
    const places = [
      web.at(...containers, 1, "image"),
      web.at(...containers, 1, "ports"),
      web.at(...containers, 0, "ports"),
      web.at(...containers, 0, "image"),
      web.at("spec", "replicas"),
      web.at("spec", "strategy", "type"),
      settings.at("data"),
    ];
    expect(places.map((place) => lineOf(place, root))).toEqual([
      "base/web.yaml:12",
      "base/web.yaml:11",
      "live/side.yaml:11",
      "live/kustomization.yaml:4",
      "live/side.yaml:13",
      "live/kustomization.yaml:12",
      "live/kustomization.yaml:14",
    ]);
  });

  test("takes edits, which replace a prefix and add patches", async () => {
    const folder = scratch(top("resources: [web.yaml]\nnamePrefix: own-", { "web.yaml": WEB }));
    const edits = written(
      "namePrefix: app-\npatches:\n- patch: |\n    kind: Deployment\n    metadata: {name: web}\n    spec: {replicas: 5}\n    apiVersion: apps/v1",
    );
    const [web]: any = await buildFolder({ folder, edits }, { ...open(), via: ["app"] });
    expect([web.ref.name, lineOf(web.at("spec", "replicas")), web.at().via]).toEqual([
      "app-web",
      "app.yaml:6",
      ["app"],
    ]);
  });

  test("reads outside its folder only with a root, and never outside that", async () => {
    const root = scratch({ "repo/web.yaml": WEB, "repo/app/.keep": "", "outside.yaml": WEB });
    symlinkSync("../../outside.yaml", `${root}/repo/app/link.yaml`);
    async function build(resource, options = {}) {
      const context = open();
      const objects = await buildFolder(
        { folder: `${root}/repo/app`, edits: written(`resources: [${resource}]`), ...options },
        context,
      );
      return objects?.length ?? context.out.findings[0]?.message;
    }
    expect(await build("../web.yaml", { root: `${root}/repo` })).toBe(1);
    expect(await build("../web.yaml")).toContain("is not in or below");
    expect(await build("link.yaml")).toContain("is not in or below");
    expect(await build("link.yaml", { root: `${root}/repo` })).toBe('"link.yaml" lies outside the source');
  });

  test("post-renders a release, whose fields lead to its values, its patches or its templates", async () => {
    const [root, context] = [scratch(chart([WEB.replace("web:1", "{{ .Values.picture }}")])), open()];
    const { value: values, origin } = written("\npicture: web:2", "values.yaml");
    const request = { chart: { path: root }, values: [{ values, origin }], at: { file: "release.yaml" } };
    const rendered: any = await renderChart(request, context);
    const [web]: any = await postRender(rendered.objects, [written("replicas:\n- {name: web, count: 3}")], context);
    const places = [
      web.at("spec", "template", "spec", "containers", 0, "image"),
      web.at("spec", "replicas"),
      web.at("spec", "selector"),
    ];
    expect(places.map((place) => lineOf(place, root))).toEqual(["values.yaml:2", "app.yaml:2", "templates/0.yaml:6"]);
  });
});
