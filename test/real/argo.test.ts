import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { render } from "../../src/commands/render.js";
import { check } from "../../src/index.js";
import {
  argoApplication,
  argoSpec,
  deployment,
  ECHO_CHART,
  echoes,
  settings,
  URL_OF_TREE,
  yaml,
} from "../support/gitops.js";
import { chart, configMap, OLD_JOB } from "../support/renders.js";
import { scratch, within } from "../support/scratch.js";

const withRoots = (files, ...objects) => scratch({ ...files, "roots/all.yaml": yaml(...objects) });
const installedBy = async (root) =>
  (await render([root])).objects.filter(({ subject }) => subject !== root).map(({ value }): any => value);
const map = (name) => yaml(settings(name, {}));

describe("an Application", () => {
  test("takes the files of a directory that its patterns name", async () => {
    const files = {
      "web/a.yaml": map("a"),
      "web/in/b.yml": map("b"),
      "web/in/c.yaml": map("c"),
      "web/values.yaml": "size: 1",
    };
    const names = async (directory) =>
      (await installedBy(withRoots(files, argoApplication("web", { directory })))).map(({ metadata }) => metadata.name);
    expect(await names({})).toEqual(["a"]);
    expect(await names({ recurse: true })).toEqual(["a", "b", "c"]);
    expect(await names({ recurse: true, include: "{*.yml,a.yaml}", exclude: "a.*" })).toEqual(["b"]);
  });

  test("gives a chart its files, its values and its parameters, also from another source", async () => {
    const helm = {
      releaseName: "shop",
      valueFiles: ["prod.yaml", "$tree/env/more.yaml", "absent.yaml"],
      ignoreMissingValueFiles: true,
      values: "ignored: 1",
      valuesObject: { c: 3, d: 3 },
      parameters: [
        { name: "d", value: "4,$ARGOCD_APP_NAME" },
        { name: "e", value: "5", forceString: true },
      ],
    };
    const sources = [
      { repoURL: URL_OF_TREE, path: "chart", helm },
      { repoURL: URL_OF_TREE, ref: "tree" },
    ];
    const files = { ...ECHO_CHART, "chart/prod.yaml": "{a: 1, b: 1}", "env/more.yaml": "{b: 2, c: 2}" };
    expect(echoes(await installedBy(withRoots(files, argoApplication("web", {}, { sources }))))).toEqual({
      "default/shop": { usual: 1, a: 1, b: 2, c: 3, d: "4,web", e: "5" },
    });
  });

  const valuesOf = async (helm, files = {}) =>
    echoes(await installedBy(withRoots({ ...ECHO_CHART, ...files }, argoApplication("chart", { helm }))))[
      "default/chart"
    ];

  test("uses values only if there is no valuesObject, not even an empty one", async () => {
    expect(await valuesOf({ values: "a: 1", valuesObject: null })).toEqual({ usual: 1, a: 1 });
    expect(await valuesOf({ values: "a: 1", valuesObject: {} })).toEqual({ usual: 1 });
  });

  test("takes the value files that a pattern matches, and one that is named keeps its place", async () => {
    const files = { "env/a.yaml": "{a: 1, b: 1}", "env/z.yaml": "{a: 2, b: 2, c: 2}", "env/in/c.yaml": "c: 3" };
    const valueFiles = ["../env/**/*.yaml", "/env/a.yaml"];
    expect(await valuesOf({ valueFiles }, files)).toEqual({ usual: 1, a: 1, b: 1, c: 3 });
    expect(await valuesOf({ valueFiles: ["none/*.yaml"] })).toBeUndefined();
  });

  test("shows a chart the APIs that helm template does, or those that it names", async () => {
    const names = ["policy/v1beta1", "policy/v1/PodDisruptionBudget", "a.example/v1"];
    const asks = names.map((name) => `{{ .Capabilities.APIVersions.Has "${name}" }} `).join("");
    const seen = async (helm) => {
      const template = configMap("a", `{seen: '${asks}{{ .Capabilities.KubeVersion.Minor }}'}`);
      const root = withRoots(within("chart", chart([template])), argoApplication("chart", { helm }));
      return (await installedBy(root))[0].data.seen;
    };
    expect(await seen({})).toMatch(/^true true false /);
    expect(await seen({ apiVersions: ["a.example/v1"], kubeVersion: "1.27.0" })).toBe("true false true 27");
  });

  test("takes a tag of any name for another revision, and misses no file of that", async () => {
    const source = { targetRevision: "stable", helm: { valueFiles: ["old.yaml"] } };
    const root = withRoots(ECHO_CHART, argoApplication("chart", source));
    const git = (...args) =>
      execFileSync("git", ["-C", root, "-c", "user.name=a", "-c", "user.email=a@example.invalid", ...args]);
    git("init", "--quiet");
    git("commit", "--quiet", "--allow-empty", "-m", "start");
    expect((await check([root])).verdict).toBe("no-go");
    git("tag", "stable");
    const { verdict, skipped } = await check([root]);
    expect([verdict, skipped.map(({ reason }) => reason).join()]).toEqual([
      "go",
      expect.stringContaining("at stable was not fetched"),
    ]);
  });

  test("leaves the placeholders of a plugin unknown", async () => {
    const secret = { ...settings("a", undefined, "Secret"), data: { a: "<path:kv/web#a>", b: "$ARGOCD_ENV_B" } };
    const verdictWith = async (source) =>
      (await check([withRoots({ "web/a.yaml": yaml(secret) }, argoApplication("web", source))])).verdict;
    expect([await verdictWith({}), await verdictWith({ plugin: { name: "vault" } })]).toEqual(["no-go", "go"]);
  });

  test.for([{ components: [{ toString: 1 }] }, { replicas: [{ name: "web", count: { toString: 1 } }] }])(
    "is refused for a map in place of a path or a count, case %#",
    async (kustomize) => {
      const files = { "web/kustomization.yaml": "resources: [a.yaml]", "web/a.yaml": yaml(deployment("web")) };
      expect((await check([withRoots(files, argoApplication("web", { kustomize }))])).verdict).toBe("no-go");
    },
  );

  test("edits a kustomization", async () => {
    const files = {
      "web/kustomization.yaml": "{resources: [a.yaml], namePrefix: own-}",
      "web/a.yaml": yaml(deployment("web")),
    };
    const kustomize = {
      namePrefix: "a-",
      images: ["example.invalid/app=example.invalid:5000/new:2"],
      replicas: [{ name: "web", count: "3" }],
      commonLabels: { team: "a" },
    };
    expect(await installedBy(withRoots(files, argoApplication("web", { kustomize })))).toMatchObject([
      {
        metadata: { name: "a-web" },
        spec: {
          replicas: 3,
          selector: { matchLabels: { team: "a" } },
          template: { spec: { containers: [{ image: "example.invalid:5000/new:2" }] } },
        },
      },
    ]);
  });

  test("is followed out of a chart of applications, and names the way", async () => {
    const root = withRoots(
      {
        "apps/Chart.yaml": ECHO_CHART["chart/Chart.yaml"],
        "apps/templates/a.yaml": yaml(argoApplication("web", { path: "{{ .Values.path }}" })),
        "jobs/a.yaml": OLD_JOB,
      },
      argoApplication("apps", { helm: { values: "path: jobs" } }),
    );
    expect((await check([root])).findings).toMatchObject([
      {
        check: "k8s/api-removed",
        location: { file: `${root}/jobs/a.yaml`, line: 2 },
        via: ["Application argocd/apps", "Application argocd/web"],
      },
    ]);
  });

  test("names a plugin, Jsonnet and a remote chart as not rendered", async () => {
    const root = withRoots(
      { "a/a.txt": "", "b/b.jsonnet": "{}" },
      argoApplication("a", { plugin: { name: "p" } }),
      argoApplication("b"),
      argoApplication("c", {
        path: undefined,
        repoURL: "charts.example.invalid/all",
        chart: "c",
        targetRevision: "1.0.0",
      }),
    );
    const { verdict, skipped } = await check([root]);
    expect(verdict).toBe("go");
    expect(skipped.filter(({ unchecked }) => unchecked !== "schema").map(({ reason }) => reason)).toEqual([
      "a plugin of Argo CD is never run",
      "Jsonnet is not evaluated",
      "the chart c 1.0.0 from oci://charts.example.invalid/all was not fetched",
    ]);
  });

  test("may have a hook without a name, but no path that is missing", async () => {
    const hook = {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { generateName: "a-", annotations: { "argocd.argoproj.io/hook": "PreSync" } },
    };
    const { findings } = await check([
      withRoots({ "web/a.yaml": yaml(hook) }, argoApplication("web"), argoApplication("wbe")),
    ]);
    expect(findings.map(({ message }) => message)).toEqual(['the path "wbe" does not exist in the source']);
  });
});

describe("an ApplicationSet", () => {
  const FILES = {
    "apps/Big_one/a.yaml": map("a"),
    "apps/two/a.yaml": map("b"),
    "apps/old/a.yaml": map("c"),
    "apps/.hidden/a.txt": "",
    "envs/eu/prod/env.json": '{"env": {"name": "prod"}}',
  };
  const folders = {
    git: { repoURL: URL_OF_TREE, directories: [{ path: "apps/*" }, { path: "apps/old", exclude: true }] },
  };
  const set = (generators, name, path, more = {}) => ({
    ...argoApplication("set"),
    kind: "ApplicationSet",
    spec: { generators, template: { metadata: { name }, spec: argoSpec({ path }) }, ...more },
  });
  const made = async (one) =>
    (await installedBy(withRoots(FILES, one)))
      .filter(({ kind }) => kind === "Application")
      .map(({ metadata, spec }) => `${metadata.name} ${spec.source.path}`);

  test("makes an Application for each folder, and for each cell of a matrix", async () => {
    expect(await made(set([folders], "{{path.basenameNormalized}}", "{{ path }}"))).toEqual([
      "big-one apps/Big_one",
      "two apps/two",
    ]);
    const files = { git: { repoURL: URL_OF_TREE, files: [{ path: "envs/*.json" }] } };
    const list = { list: { elements: [{ app: "two" }, { app: "old" }] }, selector: { matchLabels: { app: "two" } } };
    expect(
      await made(set([{ matrix: { generators: [files, list] } }], "{{app}}-{{path[1]}}-{{env.name}}", "apps/{{app}}")),
    ).toEqual(["two-eu-prod apps/two"]);
  });

  test("takes Go templates, and a patch", async () => {
    const templatePatch = '{{ if eq .path.basename "two" }}spec: {source: {path: apps/old}}{{ end }}';
    const one = set(
      [folders],
      '{{ index .path.segments 1 | normalize }}-{{ .absent | default "x" }}',
      "{{ .path.path }}",
      { goTemplate: true, templatePatch },
    );
    expect(await made(one)).toEqual(["big-one-x apps/Big_one", "two-x apps/old"]);
  });

  test.each([
    ["one name twice", set([folders], "same", "{{path}}")],
    ["a broken template", set([folders], "{{ .path.basename | nosuch }}", "apps/two", { goTemplate: true })],
    [
      "a missing key",
      set([folders], "{{ .absent }}", "apps/two", { goTemplate: true, goTemplateOptions: ["missingkey=error"] }),
    ],
  ])("is refused for %s", async (_, one) => {
    expect((await check([withRoots(FILES, one)])).findings.map((finding) => finding.check)).toEqual([
      "gitops/application-invalid",
    ]);
  });

  test("names a generator that it does not run, and runs the others", async () => {
    const one = set([{ clusters: {} }, folders], "{{path.basenameNormalized}}", "{{path}}");
    expect(await made(one)).toHaveLength(2);
    expect((await check([withRoots(FILES, one)])).skipped.map(({ reason }) => reason)).toContain(
      "a generator of the type clusters is not run",
    );
  });
});
