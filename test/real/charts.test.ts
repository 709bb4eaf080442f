import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { Readable } from "node:stream";
import { describe, expect, test, vi } from "vitest";
import { filesOfChart } from "../../src/helm/chart-files.js";
import { check } from "../../src/index.js";
import { holdshort, ROOT } from "../support/cli.js";
import { stream } from "../support/cnab.js";
import { deployment, widgetCrd } from "../support/objects.js";
import { tgz } from "../support/oci.js";
import { REFUSING } from "../support/refusing.js";
import {
  about,
  chart,
  configMap,
  cronJob,
  JOB_TEMPLATE as JOB,
  OLD_JOB,
  oldChart,
  results,
} from "../support/renders.js";
import { scratch, within } from "../support/scratch.js";
import { serve } from "../support/serve.js";

const FAILED = (place) => [`chart/render-failed ${place}`, "chart/not-rendered"];
const REMOVED = ["k8s/api-removed templates/0.yaml:2"];

describe("a chart", () => {
  test("is rendered with the values, and its findings point at the template, packed or not", async () => {
    const root = scratch({
      ...within("c", chart()),
      "c.tgz": tgz(within("sample", chart())),
      "old.yaml": "api: batch/v1beta1",
    });
    expect(await results(root, {}, "/c")).toEqual([]);
    expect(await results(root, { valuesFiles: [`${root}/old.yaml`] })).toEqual([
      "k8s/api-removed c/templates/0.yaml:2",
      "k8s/api-removed c.tgz/templates/0.yaml:2",
    ]);
    const stdin = Readable.from([readFileSync(`${root}/c.tgz`)]);
    expect((await check(["-"], { stdin, set: ["api=batch/v1beta1"] })).verdict).toBe("no-go");
  });

  test("validates values against the schema, points where they were written, and shows none", async () => {
    const schema = { properties: { count: { type: "integer" } } };
    const root = scratch({
      ...within("c", chart([JOB], { "values.schema.json": JSON.stringify(schema) })),
      "v.yaml": "\ncount: swordfish",
    });
    const options = { valuesFiles: [`${root}/v.yaml`] };
    expect(await results(root, options)).toEqual(["chart/values-invalid v.yaml:2"]);
    expect(JSON.stringify(await check([root], options))).not.toContain("swordfish");
    expect(await results(root, { ...options, set: ["count=2"] })).toEqual([]);
  });

  const WIDGET = "apiVersion: example.com/v1\nkind: Widget\nspec:\n  size: {{ .Values.api }}\nmetadata: {name: a}";
  const hook = (events) => cronJob("batch/v1beta1", "job", `  annotations: {helm.sh/hook: "${events}"}\n`);
  const onUpgrade = (text) => `{{- if .Release.IsUpgrade }}${text}{{ end }}`;

  test.for<[string, any, string[]]>([
    ["a required value", chart(['\n{{ required "set it" .Values.absent }}']), FAILED("templates/0.yaml:2")],
    ["a failure that speaks of library charts", chart(['{{ fail "library charts" }}']), FAILED("templates/0.yaml:1")],
    [
      "a value that breaks the YAML",
      chart([`{{/*\n\n*/ -}}\n${cronJob("batch/v1", "{{ .Values.n }}")}`], { "values.yaml": "'n': '*a'" }),
      FAILED("templates/0.yaml:8"),
    ],
    ["a library", chart([], about({ type: "library" })), ["input/nothing-to-check"]],
    [
      "kubeVersion",
      chart([JOB], about({ kubeVersion: "<1.20" })),
      ["chart/kube-version-unmet Chart.yaml:1", "chart/not-rendered"],
    ],
    [
      "a remote $ref",
      chart([JOB], { "values.schema.json": `{"$ref": "http://${REFUSING}/a"}` }),
      ["chart/values-invalid"],
    ],
    [
      "its own CRD",
      chart([WIDGET], { "crds/w.yaml": stream([widgetCrd()]) }),
      ["k8s/custom-object-invalid templates/0.yaml:4"],
    ],
    ["no object", chart(["{{/* nothing */}}"]), ["input/nothing-to-check"]],
    ["a test", chart([hook("test"), JOB]), []],
    ["a hook that is also a test", chart([hook("test, pre-install")]), REMOVED],
    ["an object for upgrades", chart([onUpgrade(OLD_JOB), JOB]), REMOVED],
    [
      "a fault in both an install and an upgrade",
      chart([cronJob("batch/v1beta1", "job", "  labels: {a: '{{ .Release.IsUpgrade }}'}\n")]),
      REMOVED,
    ],
    [
      "a field for upgrades",
      chart([cronJob("batch/v1", "job", `  labels: {a: '${onUpgrade("a b")}'}\n`)]),
      [expect.stringMatching(/^k8s\/.* templates\/0.yaml:6/)],
    ],
    ["a failure in an upgrade", chart([onUpgrade('{{ fail "no" }}'), JOB]), ["chart/render-failed templates/0.yaml:1"]],
    [
      "an upgrade that needs the cluster",
      chart([onUpgrade('{{ required "no" (lookup "v1" "Secret" "a" "a").data }}'), JOB]),
      [],
    ],
    ["an ignored file", chart([JOB], { "crds/draft.yaml": "a: {{ x }}", ".helmignore": "draft.*\r\n" }), []],
    [
      "a manifest beside it",
      chart([JOB], { "deploy/job.yaml": `${OLD_JOB}# {{ $labels }}` }),
      ["k8s/api-removed deploy/job.yaml:2"],
    ],
    ["values beside it", chart([JOB], { "values-live.yaml": "kind: DaemonSet\nextra:\n  apiVersion: v1" }), []],
    ["a file that it reads", chart(['{{ tpl (.Files.Get "files/job.yaml") . }}'], { "files/job.yaml": JOB }), []],
    ["values for CI", chart([JOB], { "ci/old-values.yaml": "api: batch/v1beta1", "ci/notes.yaml": "api: 1" }), REMOVED],
    [
      "a required value that CI gives",
      chart([cronJob('{{ required "set it" .Values.b }}')], { "ci/a-values.yaml": "b: batch/v1" }),
      [],
    ],
    ["damaged values for CI", chart([JOB], { "ci/a-values.yaml": "a: [" }), ["input/unreadable"]],
  ])("with %s", async ([, files, expected]) => expect(await results(scratch(files))).toEqual(expected));

  test("takes values and a namespace from the settings, and flags win", async () => {
    const root = scratch({
      ...within("c", chart([`${JOB}{{ if ne .Release.Namespace "shop" }}{{ fail "wrong" }}{{ end }}`])),
      "v.yaml": "api: batch/v1beta1",
    });
    const config = {
      file: "holdshort.yaml",
      charts: { [`${root}/c`]: { values: [`${root}/v.yaml`], namespace: "shop" } },
    };
    expect(await results(root, { config }, "/c")).toEqual(["k8s/api-removed c/templates/0.yaml:2"]);
    expect(await results(root, { config, set: ["api=batch/v1"] }, "/c")).toEqual([]);
  });

  test("gets --set as it was given", async () => {
    const root = scratch(chart([configMap("a", '{a: "{{ gt .Values.n 1 }}"}')]));
    expect(await results(root, { set: ["n=3"] })).toEqual([]);
    expect(await results(root, { set: ["n=3", "n.a=1"] })).toEqual(FAILED("<--set>:undefined"));
    await expect(check([root], { set: ["hosts[x]=a"] })).rejects.toThrow("malformed");
  });

  test("says where and why a template fails, and shows values only on request", async () => {
    const root = scratch(chart(['{{ fail (printf "the key %s is too short" (b64enc .Values.key)) }}']));
    const messageWith = async (showValues) =>
      (await check([root], { set: ["key=swordfish"], showValues })).findings[0]?.message;
    expect(await messageWith(false)).toBe("execution error at (sample/templates/0.yaml:1:3): the key *** is too short");
    expect(await messageWith(true)).toContain(btoa("swordfish"));
  });

  test.for([
    "a.txt",
    "/a.txt",
    "*.txt\n#b",
    "files/",
    "b/",
    "files/*",
    "files/?.t[x-z]t",
    "!*.*",
    "{a,b}.txt",
    "a+(1).txt",
  ])("has the files that helm finds under the .helmignore %j", (rules) => {
    const others = Object.fromEntries(
      ["a.txt", "b", "a+(1).txt", "files/a.txt", "files/b/c.txt"].map((name) => [name, ""]),
    );
    const root = scratch({ ...about({}), ...others, ".helmignore": rules });
    const out = scratch();
    execFileSync("helm", ["package", root, "-d", out]);
    const namesIn = (path) => [...filesOfChart(path).keys()].toSorted();
    expect(namesIn(root)).toEqual(namesIn(`${out}/sample-1.0.0.tgz`));
  });

  const REPOSITORY = `${ROOT}../shared/data/addons/repo`;

  test.runIf(existsSync(REPOSITORY))(
    "from a real repository gives one result as an archive and as a folder",
    { timeout: 240_000 },
    async () => {
      const root = scratch();
      for (const name of readdirSync(REPOSITORY).filter((one) => one.endsWith(".tgz"))) {
        mkdirSync(`${root}/${name}`);
        const flags = ["--strip-components=1", "--exclude=ci"];
        execFileSync("tar", ["-xzf", `${REPOSITORY}/${name}`, "-C", `${root}/${name}`, ...flags]);
      }
      const options = { set: ["clusterName=test"], k8sVersion: "1.29" };
      const [packed, unpacked] = [await results(REPOSITORY, options), await results(root, options)];
      expect(packed).toContainEqual(expect.stringMatching(/^k8s\/api-removed .*templates.*:\d/));
      expect(unpacked).toEqual(packed);
    },
  );
});

describe("a chart's capabilities", () => {
  const NAMES = [
    "v1",
    "v1/Pod",
    "policy/v1beta1",
    "policy/v1/PodDisruptionBudget",
    "example.com/v1",
    "example.com/v1/Widget",
    "other.example/v2",
  ];
  const asks = NAMES.map((name) => `{{ if .Capabilities.APIVersions.Has "${name}" }}${name} {{ end }}`).join("");

  async function seen(options, files = {}) {
    const root = scratch(chart([configMap("a", `{seen: "${asks}{{ .Capabilities.KubeVersion.Minor }}"}`)], files));
    const policy = [scratch({ "p.rego": "package main\nwarn contains input.data.seen" })];
    return (await check([root], { ...options, policy })).findings.find(({ rule }) => rule)?.message;
  }

  test("are those of the target's release", async () => {
    expect(await seen({ k8sVersion: "1.34" })).toBe("v1 v1/Pod policy/v1/PodDisruptionBudget 34");
    expect(await seen({ k8sVersion: "1.24" })).toBe("v1 v1/Pod policy/v1beta1 policy/v1/PodDisruptionBudget 24");
    expect(await seen({ k8sVersion: "1.20" })).toBe("v1 v1/Pod policy/v1beta1 20");
  });

  test("include given CRDs, its own, and --api-versions", async () => {
    const crds = { "crds/w.yaml": stream([widgetCrd()]) };
    expect(await seen({}, crds)).toContain("example.com/v1 example.com/v1/Widget");
    expect(await seen({ crds: [scratch(crds)], apiVersions: ["other.example/v2"] })).toContain(
      "Widget other.example/v2",
    );
  });

  const SECRET = '{{ $old := lookup "v1" "Secret" "a" "a" }}\n';
  const NO_API = '{{ if not (.Capabilities.APIVersions.Has "a.example/v1") }}\n{{ fail "install the CRDs" }}{{ end }}';

  test.for([
    ["a lookup", `${SECRET}{{ if $old }}{{ end }}`, "go value"],
    ["a lookup that is never reached", `{{ if false }}${SECRET}{{ end }}`, "go"],
    ["a field of what is looked up", `${SECRET}{{ $old.data.key }}`, "go chart"],
    ["a failure without it", `${SECRET}{{ if not $old }}\n{{ fail "none" }}{{ end }}`, "go chart"],
    ["another failure", `${SECRET}{{ required "name a host" .Values.host }}`, "no-go chart"],
    ["a failure without a CRD", NO_API, "go chart"],
    ["a failure without a built-in API", NO_API.replace("a.example/v1", "policy/v1beta1"), "no-go chart"],
  ])("count what only a cluster can answer: %s", async ([, template, expected]) => {
    const { verdict, skipped } = await check([scratch(chart([configMap("a"), template]))]);
    expect([verdict, ...skipped.map(({ unchecked }) => unchecked)].join(" ")).toBe(expected);
  });

  test("leave lookup empty, objects of other kinds judged, and the user's cluster alone", async () => {
    const requests: string[] = [];
    const server = await serve((url) => (requests.push(url.pathname), [500]));
    const kubeconfig = {
      "current-context": "a",
      clusters: [{ name: "a", cluster: { server } }],
      contexts: [{ name: "a", context: { cluster: "a" } }],
    };
    vi.stubEnv("KUBECONFIG", `${scratch({ config: JSON.stringify(kubeconfig) })}/config`);
    vi.stubEnv("HELM_KUBEAPISERVER", server);
    const lookups =
      '{{ if or (lookup "v1" "Secret" "a" "a") (lookup "other.example/v1" "A" "" "") }}{{ fail "found" }}{{ end }}';
    expect(await results(scratch(chart([OLD_JOB, `{{/* ${asks} */}}${lookups}`])))).toEqual(REMOVED);
    expect(await results(scratch(chart([`a: b: c{{/* ${asks} */}}`])))).toEqual(FAILED("templates/0.yaml:1"));
    vi.unstubAllEnvs();
    expect(requests).toEqual([]);
  });
});

describe("a dependency", () => {
  const needing = (...dependencies) => chart([configMap("a")], about({ name: "top", dependencies }));
  const local = (repository, rest = {}) => ({ name: "sample", version: "1.x", repository, ...rest });

  test.for<[string, any, string[]]>([
    [
      "is in charts/ under an alias",
      { ...within("top", needing(local("", { alias: "other" }))), ...within("top/charts/sample", oldChart()) },
      ["k8s/api-removed top/charts/sample/templates/0.yaml:2"],
    ],
    ["is absent and has no repository", within("top", needing(local(""))), ["chart/not-rendered"]],
    [
      "is in the tree",
      { ...within("top", needing(local("file://../web"))), ...within("web", oldChart()) },
      ["k8s/api-removed web/templates/0.yaml:2"],
    ],
    [
      "has one of its own in the tree",
      {
        ...within("top", needing(local("file://../middle", { name: "middle" }))),
        ...within("middle", about({ name: "middle", dependencies: [local("file://../web")] })),
        ...within("web", oldChart()),
      },
      ["k8s/api-removed web/templates/0.yaml:2"],
    ],
    ["is not in the tree", within("top", needing(local("file://../web"))), FAILED("top/Chart.yaml:1")],
    [
      "has another version",
      { ...within("top", needing(local("file://../web"))), ...within("web", oldChart({ version: "2.0.0" })) },
      FAILED("top/Chart.yaml:1"),
    ],
    ["is the chart itself", within("top", needing(local("file://.", { name: "top" }))), FAILED("top/Chart.yaml:1")],
  ])("that %s", async ([, files, expected]) => {
    const root = scratch(files);
    expect(await results(root, {}, "/top")).toEqual(expected);
    expect(readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())).toHaveLength(
      Object.keys(files).length,
    );
  });
});

test.for(["-", "new.yaml"])("a chart is compared with its earlier form when its values come from %s", (file) => {
  const web = (app) => JSON.stringify(deployment({ app: `${app}-{{ .Values.count }}` }));
  const cwd = scratch(within("c", chart([web("one")])));
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], { cwd });
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "-m", "start");
  writeFileSync(`${cwd}/c/templates/0.yaml`, web("two"));
  writeFileSync(`${cwd}/new.yaml`, "count: 2");
  const { stdout } = holdshort(["check", "c", "-f", file, "--changed-since", "HEAD"], { cwd, input: "count: 2" });
  expect(stdout).toContain("[k8s/immutable-field]");
});

test("without helm and kustomize, neither is a go", () => {
  const files = { "k/kustomization.yaml": "resources: []", ...within("c", chart()) };
  const { stdout, status } = holdshort(["check", scratch(files)], { env: { PATH: scratch() } });
  expect([status, stdout]).toEqual([2, expect.stringMatching(/install Helm[^]*needs kustomize or kubectl/)]);
});

test("a chart that compares its revision is counted as not fully rendered", async () => {
  const leftOut = async (template) =>
    (await check([scratch(chart([configMap("a"), template]))])).skipped.filter(
      ({ unchecked }) => unchecked === "chart",
    );
  expect(await leftOut(`{{ if gt .Release.Revision 1 }}\n${OLD_JOB}{{ end }}`)).toHaveLength(1);
  expect(await leftOut(configMap("b-{{ .Release.Revision }}"))).toEqual([]);
});

test("a template that fails only in an upgrade is an error once the chart is known to be installed", () => {
  const cwd = scratch(within("c", chart([configMap("a")])));
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], { cwd });
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "-m", "start");
  writeFileSync(`${cwd}/c/templates/1.yaml`, '{{ if .Release.IsUpgrade }}{{ fail "no" }}{{ end }}');
  expect(holdshort(["check", "c"], { cwd }).status).toBe(0);
  expect(holdshort(["check", "c", "--changed-since", "HEAD"], { cwd }).status).toBe(1);
});
