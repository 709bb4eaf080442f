import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { check } from "../../src/index.js";
import { holdshort, ROOT } from "../support/cli.js";
import { stream } from "../support/cnab.js";
import { chartFiles, widgetCrd } from "../support/objects.js";
import { tgz } from "../support/oci.js";
import { scratch, within } from "../support/scratch.js";

/** "id file:line" for each finding, and "id" for what was not judged. */
async function results(root, options = {}, path = "") {
  const { findings, skipped } = await check([root + path], options);
  return [
    ...findings.map(({ check: id, location: { file, line } }: any) => `${id} ${file.replace(`${root}/`, "")}:${line}`),
    ...skipped.filter(({ cause }) => cause === "failed").map(({ check: id }) => id),
  ];
}

const JOB = "# a job\napiVersion: {{ .Values.api }}\nkind: CronJob\nmetadata:\n  name: {{ .Release.Name }}\n";
const chart = (templates = [JOB], files = {}) =>
  chartFiles("1.0.0", templates, { "values.yaml": "api: batch/v1\ncount: 1\n", ...files });
const about = (fields) => ({
  "Chart.yaml": JSON.stringify({ apiVersion: "v2", name: "sample", version: "1.0.0", ...fields }),
});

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

  test("holds values to the schema, where they were written, and shows none", async () => {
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

  const ASKS =
    '{{- if .Capabilities.APIVersions.Has "batch/v1/CronJob" }}\napiVersion: batch/v1\n{{- else }}\napiVersion: batch/v1beta1\n{{- end }}\nkind: CronJob\n';
  const WIDGET = "apiVersion: example.com/v1\nkind: Widget\nspec:\n  size: {{ .Values.api }}\n";

  test.for([
    [chart([ASKS]), []],
    [
      chart(['\n{{ required "set it" .Values.absent }}']),
      ["chart/render-failed templates/0.yaml:2", "chart/not-rendered"],
    ],
    [chart([JOB], about({ kubeVersion: "<1.20" })), ["chart/kube-version-unmet Chart.yaml:1", "chart/not-rendered"]],
    [chart([JOB], about({ dependencies: [{ name: "absent", version: "1" }] })), ["chart/not-rendered"]],
    [chart([JOB], { "values.schema.json": '{"$ref": "http://127.0.0.1:1/a"}' }), ["chart/values-invalid"]],
    [chart([WIDGET], { "crds/w.yaml": stream([widgetCrd()]) }), ["k8s/custom-object-invalid templates/0.yaml:4"]],
    [chart(["{{/* nothing */}}"]), ["input/nothing-to-check"]],
    [chart([], about({ type: "library" })), ["input/nothing-to-check"]],
    [
      chart([], {
        ...about({ dependencies: [{ name: "sample", version: "1.0.0", alias: "other" }] }),
        ...within("charts/sample", chart([JOB], { "values.yaml": "api: batch/v1beta1" })),
      }),
      ["k8s/api-removed charts/sample/templates/0.yaml:2"],
    ],
  ])("case %#", async ([files, expected]) => expect(await results(scratch(files))).toEqual(expected));

  test("does not show a value that a template quotes", async () => {
    const report = await check([scratch(chart(["{{ fail .Values.key }}"]))], { set: ["key=swordfish"] });
    expect([report.verdict, JSON.stringify(report).includes("swordfish")]).toEqual(["no-go", false]);
  });

  const REPOSITORY = `${ROOT}../shared/data/addons/repo`;

  test.runIf(existsSync(REPOSITORY))(
    "from a real repository gives one result as an archive and as a folder",
    async () => {
      const root = scratch();
      for (const name of readdirSync(REPOSITORY).filter((one) => one.endsWith(".tgz"))) {
        mkdirSync(`${root}/${name}`);
        execFileSync("tar", ["-xzf", `${REPOSITORY}/${name}`, "-C", `${root}/${name}`, "--strip-components=1"]);
      }
      const options = { set: ["clusterName=test"], k8sVersion: "1.29" };
      const [packed, unpacked] = [await results(REPOSITORY, options), await results(root, options)];
      expect(packed).toContainEqual(expect.stringMatching(/^k8s\/api-removed .*templates.*:\d/));
      expect(unpacked).toEqual(packed);
    },
  );
});

const OLD = "\napiVersion: batch/v1beta1\nkind: CronJob\nmetadata:\n  name: job\n";
const LAYERS = {
  "base/kustomization.yaml": "resources: [job.yaml]",
  "base/job.yaml": OLD,
  "live/kustomization.yaml": "resources: [../base]\nnamePrefix: live-",
};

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

  test.for([
    ["resources: [absent.yaml]", ["kustomize/build-failed kustomization.yaml:undefined", "kustomize/not-built"]],
    ["resources: [http://127.0.0.1:1/a.yaml]", ["kustomize/not-built"]],
    ["helmCharts: [{name: a}]", ["kustomize/not-built"]],
    ["resources: []", ["input/nothing-to-check"]],
  ])("%s", async ([text, expected]) =>
    expect(await results(scratch({ "kustomization.yaml": text }))).toEqual(expected),
  );

  test("is judged when only its base has changed", async () => {
    const root = scratch({ ...LAYERS, "other/kustomization.yaml": "resources: [job.yaml]", "other/job.yaml": OLD });
    const git = (...args) =>
      execFileSync("git", ["-C", root, "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args]);
    git("init", "--quiet");
    git("add", ".");
    git("commit", "--quiet", "-m", "start");
    writeFileSync(`${root}/base/job.yaml`, `\n${OLD}`);
    expect(await results(root, { changedSince: "HEAD" })).toEqual(["k8s/api-removed base/job.yaml:3"]);
  });
});

test("without helm and kustomize, neither is a go", () => {
  const { stdout, status } = holdshort(["check", scratch({ ...LAYERS, ...within("c", chart()) })], {
    env: { PATH: scratch() },
  });
  expect([status, stdout]).toEqual([2, expect.stringMatching(/install Helm[^]*needs kustomize or kubectl/)]);
});
