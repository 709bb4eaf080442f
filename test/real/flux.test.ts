import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { render } from "../../src/commands/render.js";
import { check } from "../../src/index.js";
import {
  deployment,
  ECHO_CHART,
  echoes,
  fluxKustomization,
  fluxSource,
  helmRelease,
  settings,
  URL_OF_TREE,
  yaml,
} from "../support/gitops.js";
import { chart, cronJob, results } from "../support/renders.js";
import { scratch, within } from "../support/scratch.js";

const WEB = { "web/web.yaml": yaml(deployment("web")) };
const withCluster = (files, ...objects) => scratch({ ...files, "cluster/all.yaml": yaml(...objects) });
const idsIn = async (root, options = {}) => (await check([root], options)).findings.map((finding) => finding.check);
const valuesIn = async (root, options = {}) => (await render([root], options)).objects.map(({ value }): any => value);
const reasonsIn = async (root) =>
  (await check([root])).skipped.filter(({ unchecked }) => unchecked !== "schema").map(({ reason }) => reason);
const fromSettings = (kind, name, more = {}) => ({ postBuild: { substituteFrom: [{ kind, name }], ...more } });

describe("a Kustomization", () => {
  test("that is sound is a go, and its files are not judged by themselves", async () => {
    const files = {
      "web/web.yaml": yaml(deployment("web", { replicas: "${COUNT}" })),
      "base/a.yaml": yaml(settings("a", {})),
    };
    const web = fluxKustomization("web", { dependsOn: [{ name: "base" }], postBuild: { substitute: { COUNT: "2" } } });
    const report = await check([withCluster(files, web, fluxKustomization("base"))]);
    expect(report).toMatchObject({ verdict: "go", findings: [] });
    expect(report.subjects.map(({ kind, objects }) => `${kind} ${objects}`)).toEqual([
      "flux 1",
      "flux 1",
      "manifests 2",
    ]);
  });

  test.each([
    ["gitops/path-missing", { path: "./wbe" }],
    ["gitops/application-invalid", { components: ["/parts"] }],
    [
      "kustomize/build-failed",
      { patches: [{ patch: yaml([{ op: "remove", path: "/spec/absent" }]), target: { kind: "Deployment" } }] },
    ],
    ["flux/dependency-missing", { dependsOn: [{ name: "absent" }] }],
    ["flux/dependency-cycle", { dependsOn: [{ name: "web" }] }],
    ["flux/substitution-failed", { postBuild: { substitute: { "a-b": "c" } } }],
  ])("gets %s in its own file", async (id, spec) => {
    const root = withCluster(WEB, fluxKustomization("web", spec));
    const { findings } = await check([root]);
    expect(findings).toMatchObject([
      { check: id, severity: "error", location: { file: `${root}/cluster/all.yaml`, line: expect.any(Number) } },
    ]);
  });

  test("a circle is one finding", async () => {
    const circle = ["a", "b", "c"].map((name, index) =>
      fluxKustomization(name, { path: "web", dependsOn: [{ name: "bca"[index] }] }),
    );
    const { findings } = await check([withCluster(WEB, ...circle)]);
    expect(findings.map(({ message }) => message)).toEqual([
      "Kustomization a waits for itself: flux-system/a > flux-system/b > flux-system/c > flux-system/a",
    ]);
  });

  test("cannot depend on what only another cluster has", async () => {
    const web = fluxKustomization("web", { dependsOn: [{ name: "base" }] });
    const root = scratch({
      ...WEB,
      "clusters/a/all.yaml": yaml(web),
      "clusters/b/all.yaml": yaml(web, fluxKustomization("base", { path: "web" })),
    });
    expect((await check([root])).findings).toMatchObject([
      { check: "flux/dependency-missing", subject: `${root}/clusters/a/Kustomization/flux-system/web` },
    ]);
  });

  test("is warned of a variable that nothing sets, and of an object without a namespace", async () => {
    const files = { "web/a.yaml": yaml(settings("a", { script: "echo ${HOME}" }, "ConfigMap", "")) };
    const root = withCluster(files, fluxKustomization("web", { postBuild: { substitute: { A: "b" } } }));
    expect((await idsIn(root)).toSorted()).toEqual(["flux/namespace-missing", "flux/variable-unset"]);
  });

  test("is followed through a root that installs itself and patches its children", async () => {
    const patch = {
      ...fluxKustomization("web", fromSettings("ConfigMap", "sizes")),
      metadata: { name: "web", namespace: "flux-system" },
    };
    const root = scratch({
      "cluster/flux-system/kustomization.yaml": "resources: [sync.yaml]",
      "cluster/flux-system/sync.yaml": yaml(
        fluxSource("GitRepository", "flux-system", { url: URL_OF_TREE }),
        fluxKustomization("flux-system", { path: "./cluster" }),
      ),
      "cluster/apps.yaml": yaml(
        fluxKustomization("apps", { patches: [{ patch: yaml(patch) }] }),
        fluxKustomization("sizes"),
      ),
      "apps/web.yaml": yaml(fluxKustomization("web")),
      "sizes/sizes.yaml": yaml(settings("sizes", { COUNT: "-1" })),
      "web/web.yaml": yaml(deployment("web", { replicas: "${COUNT}" })),
    });
    const { findings, subjects } = await check([root]);
    expect(subjects).toHaveLength(4);
    expect(findings).toMatchObject([
      {
        check: "k8s/invalid-value",
        subject: `${root}/cluster/Kustomization/flux-system/web`,
        location: { file: `${root}/sizes/sizes.yaml`, line: 3 },
        via: ["flux-system", "apps", "web"].map((name) => `Kustomization flux-system/${name}`),
      },
    ]);
  });

  test.each([
    ["is not in the tree", []],
    ["is encrypted", [{ ...settings("hidden", { COUNT: "ENC[AES256_GCM,data:AA]" }, "Secret"), sops: {} }]],
    ["is plain", [settings("hidden", { COUNT: "hunter2" }, "Secret")]],
  ])("leaves a field unchecked whose Secret %s", async (_, secrets) => {
    const files = { "web/web.yaml": yaml(deployment("web", { replicas: "${COUNT}" })) };
    const root = withCluster(files, fluxKustomization("web", fromSettings("Secret", "hidden")), ...secrets);
    const report = await check([root]);
    expect(report).toMatchObject({ verdict: "go", findings: [] });
    expect(report.skipped.some(({ unchecked, subject }) => unchecked === "value" && subject.endsWith("/web"))).toBe(
      true,
    );
    expect(JSON.stringify([report, await valuesIn(root)])).not.toContain("hunter2");
  });

  test("that its kustomization leaves out cannot block", async () => {
    const files = {
      ...WEB,
      "apps/kustomization.yaml": "resources: [web.yaml]",
      "apps/web.yaml": yaml(fluxKustomization("web")),
      "apps/old.yaml": yaml(fluxKustomization("old")),
    };
    expect(await check([withCluster(files, fluxKustomization("apps"))])).toMatchObject({
      verdict: "go",
      findings: [{ severity: "warning" }],
    });
  });

  test("blocks below a kustomization that is about something else", async () => {
    const root = withCluster(
      { ...WEB, "kustomization.yaml": "resources: [web/web.yaml]" },
      fluxKustomization("absent"),
    );
    expect((await check([root])).verdict).toBe("no-go");
  });

  test("is not bent to an object of another one that is built along with it", async () => {
    const names = Array.from({ length: 12 }, (_, index) => `app${index}`);
    const wanted = names.map((_, index) => `made${index + 1}`);
    const files = names.map((name, index) => {
      const user: any = deployment(name);
      user.spec.template.spec.volumes = [{ name: "a", configMap: { name: wanted[index] } }];
      const configMapGenerator = [{ name: `made${index}`, literals: ["a=b"] }];
      return within(name, {
        "a.yaml": yaml(user),
        "kustomization.yaml": yaml({ resources: ["a.yaml"], configMapGenerator }),
      });
    });
    const root = withCluster(
      Object.assign({}, ...files),
      ...names.map((name) => fluxKustomization(name, { targetNamespace: "shop" })),
    );
    const volumes = (await valuesIn(root)).flatMap(({ spec }) => spec?.template?.spec.volumes ?? []);
    expect(volumes.map(({ configMap }) => configMap.name)).toEqual(wanted);
  });

  test("does not get what .sourceignore names", async () => {
    const files = { ...WEB, "web/values.yaml": "size: 1" };
    expect(await idsIn(withCluster(files, fluxKustomization("web")))).toEqual(["kustomize/build-failed"]);
    expect(await idsIn(withCluster({ ...files, ".sourceignore": "values.yaml" }, fluxKustomization("web")))).toEqual(
      [],
    );
  });

  test("finds its path in an artifact, and only what was copied there", async () => {
    const generator = (...folders) => ({
      apiVersion: "source.extensions.fluxcd.io/v1beta1",
      kind: "ArtifactGenerator",
      metadata: { name: "a", namespace: "flux-system" },
      spec: {
        sources: [{ alias: "tree", kind: "GitRepository", name: "flux-system" }],
        artifacts: [
          { name: "apps", copy: folders.map((name) => ({ from: `@tree/apps/${name}/**`, to: `@artifact/${name}/` })) },
        ],
      },
    });
    const files = { ...within("apps", WEB), "apps/prod/kustomization.yaml": "resources: [../web/web.yaml]" };
    const prod = fluxKustomization("prod", { sourceRef: { kind: "ExternalArtifact", name: "apps" } });
    expect((await valuesIn(withCluster(files, prod, generator("prod", "web")))).map(({ kind }) => kind)).toContain(
      "Deployment",
    );
    expect(await idsIn(withCluster(files, prod, generator("prod")))).toEqual(["kustomize/build-failed"]);
  });

  test("of another repository, or of a tag, is counted and is no error", async () => {
    const sources = [{ url: "https://git.example.invalid/other" }, { url: URL_OF_TREE, ref: { tag: "v1" } }];
    const objects = sources.flatMap((spec, index) => [
      fluxSource("GitRepository", `s${index}`, spec),
      fluxKustomization(`k${index}`, {
        path: index ? "web" : "deploy",
        sourceRef: { kind: "GitRepository", name: `s${index}` },
      }),
    ]);
    const root = withCluster(WEB, ...objects);
    expect(await reasonsIn(root)).toEqual([
      "https://git.example.invalid/other at master was not fetched",
      `${URL_OF_TREE} at v1 was not fetched, so the files at hand were judged`,
    ]);
    expect((await check([root], { failOnUnchecked: true })).skipped).toContainEqual(
      expect.objectContaining({ check: "gitops/not-rendered", cause: "failed" }),
    );
  });

  test("that is out of reach leaves the variables of its folders unknown, and all else judged", async () => {
    const web = yaml(deployment("web", { replicas: "${COUNT}" }));
    const files = {
      "plain/web.yaml": web,
      "built/kustomization.yaml": "resources: [../shared.yaml]",
      "shared.yaml": web,
      ...within("chart", chart([cronJob("{{ .Values.hidden.api }}")])),
      "old.yaml": cronJob("batch/v1beta1"),
    };
    expect((await idsIn(scratch(files))).toSorted()).toEqual([
      "chart/render-failed",
      "k8s/api-removed",
      "k8s/wrong-type",
      "kustomize/build-failed",
    ]);
    const fromBucket = fluxKustomization("plain", { sourceRef: { kind: "Bucket", name: "files" } });
    expect(await results(withCluster(files, fromBucket))).toEqual(["k8s/api-removed old.yaml:2"]);
  });

  test("counts another repository that its source includes in its folder", async () => {
    const reasonsWith = (toPath) => {
      const include = [{ repository: { name: "other" }, toPath }];
      const source = fluxSource("GitRepository", "flux-system", { url: URL_OF_TREE, include });
      return reasonsIn(withCluster(WEB, source, fluxKustomization("web")));
    };
    expect(await reasonsWith("web/more")).toEqual([expect.stringContaining("includes other repositories")]);
    expect(await reasonsWith("elsewhere")).toEqual([]);
  });

  test("counts a default that a Secret may replace", async () => {
    const files = { "web/web.yaml": yaml(deployment("web", { replicas: "${COUNT:=unset}" })) };
    const withSecret = (optional) =>
      withCluster(
        files,
        fluxKustomization("web", { postBuild: { substituteFrom: [{ kind: "Secret", name: "a", optional }] } }),
      );
    expect(await idsIn(withSecret(false))).toEqual([]);
    expect(await reasonsIn(withSecret(false))).toEqual([expect.stringContaining("only the cluster can read")]);
    expect(await idsIn(withSecret(true))).toEqual(["k8s/wrong-type"]);
    expect((await reasonsIn(withSecret(true))).join()).toContain("the default of COUNT");
  });

  test("cannot have helmCharts, as in flux build", async () => {
    const files = { "web/kustomization.yaml": "helmCharts: [{name: a}]", ...within("web/charts/a", chart()) };
    const root = withCluster(files, fluxKustomization("web"));
    const args = "build kustomization web --dry-run --path web --kustomization-file cluster/all.yaml".split(" ");
    expect(spawnSync("flux", args, { cwd: root, encoding: "utf8" }).stderr).toContain("--enable-helm");
    expect((await results(root))[0]).toBe("kustomize/build-failed web/kustomization.yaml:1");
  });

  test("is under the Namespace that another one installs", async () => {
    const namespace = {
      apiVersion: "v1",
      kind: "Namespace",
      metadata: { name: "shop", labels: { "pod-security.kubernetes.io/enforce": "restricted" } },
    };
    const root = withCluster(
      { ...WEB, "base/a.yaml": yaml(namespace) },
      fluxKustomization("web"),
      fluxKustomization("base"),
    );
    expect((await idsIn(root)).join()).toContain("pod-security");
  });
});

describe("a HelmRelease", () => {
  test("gets valuesFrom in order, then its values, and a target path over all", async () => {
    const valuesFrom = [
      { kind: "ConfigMap", name: "more" },
      { kind: "ConfigMap", name: "more", valuesKey: "one", targetPath: "b.c" },
      { kind: "ConfigMap", name: "more", valuesKey: "absent", optional: true },
    ];
    const release = helmRelease("web", { targetNamespace: "shop", valuesFrom, values: { a: 2, b: { c: 2, d: 2 } } });
    const root = withCluster(ECHO_CHART, release, settings("more", { "values.yaml": "a: 1\ne: 1", one: "3" }));
    expect(echoes(await valuesIn(root))).toEqual({ "shop/shop-web": { usual: 1, a: 2, b: { c: 3, d: 2 }, e: 1 } });
  });

  test("gets its valuesFiles in place of the chart's defaults, and then its post-renderers", async () => {
    const release: any = helmRelease("web", {
      postRenderers: [
        {
          kustomize: {
            patches: [{ patch: yaml([{ op: "add", path: "/immutable", value: true }]), target: { kind: "ConfigMap" } }],
          },
        },
      ],
    });
    release.spec.chart.spec.valuesFiles = ["prod.yaml"];
    const values = await valuesIn(withCluster({ ...ECHO_CHART, "prod.yaml": "a: 1" }, release));
    expect(echoes(values)).toEqual({ "flux-system/web": { a: 1 } });
    expect(values[0]).toMatchObject({
      immutable: true,
      metadata: { labels: { "helm.toolkit.fluxcd.io/name": "web" } },
    });
  });

  test("has its hooks and the forms of an upgrade post-rendered too", async () => {
    const hook = cronJob("batch/v1", "hook", "  annotations: {helm.sh/hook: pre-install}\n").replace(
      '"0 0 * * *"',
      "never",
    );
    const upgraded = `${cronJob("batch/v1")}  suspend: {{ ternary "soon" false .Release.IsUpgrade }}\n`;
    const patch = yaml({
      apiVersion: "batch/v1",
      kind: "CronJob",
      metadata: { name: "hook" },
      spec: { schedule: "@daily" },
    });
    const release = (target?, postRenderStrategy?) =>
      helmRelease("web", { postRenderStrategy, postRenderers: [{ kustomize: { patches: [{ patch, target }] } }] });
    const files = within("chart", chart([hook, upgraded]));
    expect(await idsIn(withCluster(files, release()))).toEqual(["k8s/wrong-type"]);
    expect(await idsIn(withCluster(files, release({ name: "hook" }, "nohooks")))).toContain("k8s/invalid-value");
  });

  test("is no false alarm for a field that is blank without the values in a Secret", async () => {
    const files = within("chart", chart([cronJob("batch/v1", "job-{{ .Values.team }}"), cronJob("batch/v1", "Bad")]));
    expect(await idsIn(withCluster(files, helmRelease("web")))).toHaveLength(2);
    const root = withCluster(files, helmRelease("web", { valuesFrom: [{ kind: "Secret", name: "hidden" }] }));
    expect(await results(root)).toEqual(["k8s/invalid-value chart/templates/1.yaml:5"]);
    expect((await reasonsIn(root)).join()).toContain("metadata.name of CronJob job- may be set by values");
  });

  test("is refused for an entry of valuesFiles that is no path", async () => {
    const release: any = helmRelease("web");
    release.spec.chart.spec.valuesFiles = [{ toString: 1 }];
    expect(await idsIn(withCluster(ECHO_CHART, release))).toEqual(["gitops/application-invalid"]);
  });

  test("has its findings at the value that causes them", async () => {
    const root = withCluster(within("chart", chart()), helmRelease("web", { values: { api: "batch/v1beta1" } }));
    expect(await results(root)).toEqual(["k8s/api-removed cluster/all.yaml:15"]);
  });

  test("is no false alarm when a value that it requires is in a Secret", async () => {
    const files = within("chart", chart([cronJob('{{ required "api" .Values.hidden }}')]));
    expect(await idsIn(withCluster(files, helmRelease("web")))).toEqual(["chart/render-failed"]);
    const root = withCluster(files, helmRelease("web", { valuesFrom: [{ kind: "Secret", name: "hidden" }] }));
    expect(await reasonsIn(root)).toEqual([
      "a chart cannot be rendered without the values that only the cluster knows",
    ]);
  });
});
