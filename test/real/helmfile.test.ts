import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { render } from "../../src/commands/render.js";
import { check } from "../../src/index.js";
import { readDocuments } from "../../src/input/documents.js";
import { ECHO_CHART, echoes } from "../support/gitops.js";
import { chart, results } from "../support/renders.js";
import { scratch, within } from "../support/scratch.js";

const LAYERED = {
  ...ECHO_CHART,
  "helmfile.yaml.gotmpl": `bases: [environments.yaml]
---
helmfiles:
  - path: more/*.yaml.gotmpl
    values: [{given: {{ .Values.size }}}]
templates:
  first: {namespace: first, values: [{order: first}]}
  second: {namespace: second, values: [{order: second}]}
  nested: {namespace: nested, inherit: [{template: first}]}
  usual:
    namespace: overruled
    chart: ./chart
    missingFileHandler: Warn
    values: ["values/{{\`{{ .Release.Name }}\`}}.yaml.gotmpl", {order: template}]
releases:
{{- range $name := .Values.names }}
  - name: {{ $name }}
    namespace: {{ $.Environment.Name }}
    inherit: [{template: usual}]
    values: [{order: release, nested: {a: 1}}, values/plain.yaml]
    set: [{name: nested.b, value: "x,y"}, {name: list, values: [1, two]}, {name: text, file: values/text.txt}]
    setString: [{name: number, value: 3}]
{{- end }}
  - {name: off-in-prod, namespace: a, chart: ./chart, condition: extra.enabled}
  - {name: of-two, chart: ./chart, inherit: [{template: first}, {template: second}]}
  - {name: of-nested, chart: ./chart, inherit: [{template: nested}]}
  - {name: never, namespace: a, chart: ./chart, installed: false}
`,
  "environments.yaml": `environments:
  default: {values: [{size: 1, names: [a], extra: {enabled: true}}]}
  prod: {values: [values/prod.yaml, {size: 3}]}
`,
  "more/one.yaml.gotmpl": `environments: {default: {}, prod: {}}
---
releases: [{name: inner, namespace: a, chart: ../chart, values: [{given: {{ .Values.given }}}]}]
`,
  "values/prod.yaml": "{size: 2, names: [a, b], extra: {enabled: false}}",
  "values/a.yaml.gotmpl":
    'size: {{ .Values | get "size" 0 | mul 2 }}\nof: {{ .Release.Namespace }}\nread: {{ readFile "text.txt" | quote }}',
  "values/plain.yaml": "nested: {c: '{{ kept }}'}",
  "values/text.txt": "one, {two}",
};

test("each environment gives what helmfile template gives", { timeout: 120_000 }, async () => {
  const root = scratch(LAYERED);
  const { objects, report } = await render([root]);
  expect(report.findings).toEqual([]);
  for (const [environment, suffix, count] of [
    ["default", "", 5],
    ["prod", "/prod", 5],
  ] as const) {
    const printed = execFileSync("helmfile", ["template", "--skip-deps", "--quiet", "-e", environment], { cwd: root });
    const theirs = echoes([...readDocuments(printed)].map(({ value }) => value).filter(Boolean));
    const ours = objects.filter(({ subject }) => subject === `${root}/helmfile.yaml.gotmpl${suffix}`);
    expect(echoes(ours.map(({ value }) => value))).toEqual(theirs);
    expect(Object.keys(theirs)).toHaveLength(count);
  }
});

test("a finding points at the value, and a missing file is an error", async () => {
  const state = (values) => ({
    ...within("chart", chart()),
    "helmfile.yaml": `---\nreleases:\n  - name: a\n    chart: ./chart\n    values:\n      - ${values}\n`,
  });
  expect(await results(scratch(state("api: batch/v1beta1")))).toEqual(["k8s/api-removed helmfile.yaml:6"]);
  expect((await results(scratch(state("absent.yaml"))))[0]).toMatch(/path-missing helmfile.yaml:6/);
});

test("no hook and no program of a helmfile is run, and the environment is not read", async () => {
  const root = scratch({
    ...ECHO_CHART,
    "helmfile.yaml": `helmBinary: ./absent
hooks: [{events: [prepare], command: touch, args: [ran]}]
releases:
  - {name: a, chart: ./chart, values: [exec.yaml.gotmpl]}
  - {name: b, chart: ./chart, values: [env.yaml.gotmpl, {stored: "ref+echo://x"}]}
`,
    "exec.yaml.gotmpl": 'a: {{ exec "touch" (list "ran") }}',
    "env.yaml.gotmpl":
      'a: {{ requiredEnv "USER_TOKEN" }}\nb: {{ env "USER_TOKEN" | default "usual" }}\nc: {{ env "TAG" | default "usual" }}',
  });
  const { verdict, skipped } = await check([root]);
  expect(verdict).toBe("go");
  expect(skipped.map(({ reason }) => reason)).toContain("a template of helmfile calls exec, which is never run");
  expect(existsSync(`${root}/ran`)).toBe(false);
  expect(echoes((await render([root])).objects.map(({ value }) => value))).toMatchObject({
    "default/b": { a: "holdshort-unknown-value", c: "usual", stored: "holdshort-unknown-value" },
  });
});

test("a template that reads the environment is counted, even if it leaves no trace", async () => {
  const root = scratch({
    ...ECHO_CHART,
    "helmfile.yaml.gotmpl": `releases:
  - {name: a, chart: ./chart}
{{ if eq (env "STAGE") "prod" }}
  - {name: b, chart: ./chart}
{{ end }}`,
  });
  expect((await check([root])).skipped).toMatchObject([
    { unchecked: "value", reason: expect.stringContaining("environment variables") },
  ]);
});

test("what a release that is not rendered uses gives no false alarm", async () => {
  const root = scratch({
    ...within("chart", chart(['{{ required "a host" .Values.host }}'])),
    "patch.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}",
    "helmfile.yaml": `releases:
  - {name: a, chart: ./chart, values: [{host: a}], strategicMergePatches: [patch.yaml]}
  - {name: b, chart: ./made, hooks: [{events: [prepare], command: make}]}
`,
  });
  const { verdict, skipped } = await check([root]);
  expect([verdict, skipped.length]).toEqual(["go", 3]);
});
