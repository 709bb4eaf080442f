import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bundleFiles } from "../support/bundle.js";
import { CLI, ROOT } from "../support/cli.js";
import { descriptor, stream } from "../support/cnab.js";
import { chartFiles, widget, widgetCrd } from "../support/objects.js";
import { REFUSING } from "../support/refusing.js";
import { scratch } from "../support/scratch.js";
import { serve } from "../support/serve.js";

// A secret is planted wherever one can live, each time beside a fault that draws attention to it.

const IT = "hunter2x";
const FORMATS = ["json", "sarif", "junit", "markdown", "github", "html"];
const SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  a: ";
const CLUSTER = readFileSync(`${ROOT}examples/cluster-plan/cluster.yaml`, "utf8");

const rule = (body) => ({ "policy/a.rego": `package main\n${body}`, "a.yaml": SECRET + IT });
const chart = (template, files = {}) =>
  chartFiles("1.0.0", [template], { "values.yaml": `password: ${IT}\n`, ...files });
const kubeconfig = (user, cluster = {}) => ({
  config: JSON.stringify({
    "current-context": "a",
    clusters: [{ name: "a", cluster: { server: `https://${REFUSING}`, ...cluster } }],
    users: [{ name: "a", user }],
    contexts: [{ name: "a", context: { cluster: "a", user: "a" } }],
  }),
});
const plugin = (script) =>
  kubeconfig({
    exec: {
      apiVersion: "client.authentication.k8s.io/v1",
      command: "sh",
      args: ["-c", script],
      interactiveMode: "Never",
    },
  });
const withSsh = (ssh) => ({ "c.yaml": CLUSTER.replace("- host: 192.0.2.11", `- host: 192.0.2.11\n      ssh: ${ssh}`) });
const withParameter = (definition) => ({
  "bundle.json": JSON.stringify(
    descriptor({
      definitions: { p: { writeOnly: true, ...definition } },
      parameters: { p: { definition: "p", destination: { env: "P" } } },
      credentials: { c: { env: "C" } },
    }),
  ),
});

const UPGRADE = "upgrade --k8s-version 1.35 --kubeconfig config";
const PLAN = "plan -f c.yaml --validate-only";
const INSTALL = "cnab install bundle.json --name a -n a --kubeconfig config";
const BROKEN_VALUES = [
  `"${IT}`,
  `*${IT}`,
  `!!int ${IT}`,
  `!!binary ${IT}!`,
  `${IT}: b: c`,
  `{${IT}`,
  `@${IT}`,
  `%${IT}`,
  `|${IT}`,
  `"\\${IT}"`,
  `!${IT}!a b`,
  `${IT}\u0001`,
  `x\n  a: ${IT}`,
  `x\n\tb: ${IT}`,
  `x\n  ${IT}`,
];

/** A command and its files. `HOST` is a server that repeats what it is sent. */
const PLACES: [string, Record<string, any>][] = [
  ...BROKEN_VALUES.map((value): any => ["check a.yaml", { "a.yaml": SECRET + value }]),
  ["check a.yaml", { "a.yaml": `{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, spec: {a: ${IT}}}` }],
  ["check a.yaml", { "a.yaml": `{"kind": "Secret", "data": {"a": "${IT}"}}` }],
  ["check a.yaml", { "a.yaml": stream([widgetCrd(), { ...widget(), spec: IT }]) }],
  ["check a.yaml --policy policy", rule('deny contains "no" if input.kind')],
  ["policy check a.yaml", rule('deny contains "no" if to_number(input.stringData.a)')],
  ["policy check a.yaml --show-builtin-errors", rule('deny contains "no" if json.unmarshal(input.stringData.a)')],
  ["policy check a.yaml --engine opa", rule('deny contains "no" if to_number(input.stringData.a)')],
  ["policy check a.yaml", rule('deny contains "no" if time.parse_rfc3339_ns(input.stringData.a)')],
  ["policy check a.yaml", rule('v := input.stringData.a\nv := "b"\ndeny contains v')],
  ["policy check a.yaml", rule("deny contains input.stringData")],
  ["policy check a.yaml --data d.yaml", { ...rule("deny := []"), "d.yaml": `token: "${IT}` }],
  ["check .", bundleFiles((b) => (b.notes["alm-examples"] = `[{"password": "${IT}"}`))],
  ["check .", bundleFiles((b) => (b.spec.links = [{ name: "a", url: `http://me:${IT}@a b` }]))],
  ["check .", bundleFiles((b) => (b.spec.relatedImages = [{ name: "a", image: `me:${IT}@example.invalid/a` }]))],
  ["check .", bundleFiles((b) => (b.container.env = [{ name: "A", value: [IT] }]))],
  ["check .", chart("{{ fail .Values.password }}")],
  ["check .", chart("{{ fail (b64enc .Values.password) }}")],
  ["check .", chart(`${SECRET}*{{ .Values.password }}`)],
  ["check .", chart(`${SECRET}{{ .Values.password }}: b: c`)],
  [
    "check .",
    chart(`${SECRET}b`, { "values.schema.json": '{"properties": {"password": {"enum": ["a"], "pattern": "^a"}}}' }),
  ],
  ["check . -f v.yaml", { ...chart(`${SECRET}b`), "v.yaml": `password: *${IT}` }],
  [`check . --set token=${IT}`, chart("{{ fail .Values.token }}", { "values.yaml": "" })],
  [`check . --set token=a,${IT}`, chart(`${SECRET}b`)],
  ["check .", { "kustomization.yaml": `secretGenerator:\n- name: a\n  literals: [a=${IT}, a=${IT}]` }],
  ["check .", { "kustomization.yaml": `secretGenerator:\n- name: a\n  literals: [a=${IT}, b]` }],
  ["check .", { "kustomization.yaml": "resources: [a.yaml]", "a.yaml": `${SECRET.replace("{name: a}", "{}")}${IT}` }],
  ["check .", { "kustomization.yaml": "resources: [a.yaml, b.yaml]", "a.yaml": SECRET + IT, "b.yaml": SECRET + IT }],
  ...["*", "{{", "!!int "].map((start): any => [
    "check . -f v.yaml",
    { ...chart(`${SECRET}{{ .Values.password }}`), "v.yaml": `password: "${start}${IT}${start === "{{" ? "}}" : ""}"` },
  ]),
  ["check .", chart("{{ range .Values.dsn }}{{ end }}", { "values.yaml": `dsn: postgres://a/${IT}` })],
  ["check .", chart("{{ fail (.Values.password | upper | lower | quote) }}")],
  ["check .", chart("{{ semverCompare .Values.password .Values.password }}")],
  ["check .", chart("{{ tpl .Values.a . }}", { "values.yaml": `a: "{{ ${IT} }}"` })],
  ["check .", { "kustomization.yaml": `patches:\n- patch: "- {op: add, path: /a, value: ${IT}}"` }],
  ["check .", { "kustomization.yaml": `patches:\n- patch: "{password: ${IT}"` }],
  ["check .", { "kustomization.yaml": `patchesStrategicMerge:\n- "stringData: ${IT}"` }],
  ["check .", { "kustomization.yaml": "secretGenerator: [{name: a, envs: [e]}]", e: `a=${IT}\na=${IT}` }],
  [
    "check .",
    { "kustomization.yaml": "secretGenerator: [{name: a, envs: [e]}]", e: Buffer.from(`a=${IT}\xff`, "latin1") },
  ],
  ["check .", { "kustomization.yaml": `secretGenerator: [{name: a, files: [password=${IT}]}]` }],
  ["check .", { "kustomization.yaml": "resources: [a.yaml]", "a.yaml": `${SECRET}*${IT}` }],
  ["check . --fetch", { "kustomization.yaml": `resources: ["http://me:${IT}@HOST/a/b.git//c?ref=v1&token=${IT}"]` }],
  ["check . --fetch", { "kustomization.yaml": `helmCharts: [{name: a, repo: "http://${IT}@HOST/?token=${IT}"}]` }],
  ["check . --fail-on-unchecked", { "kustomization.yaml": `resources: [http://me:${IT}@HOST/a.yaml]` }],
  ["check . --fetch", { "kustomization.yaml": `resources: [http://me:${IT}@HOST/a.yaml]` }],
  [UPGRADE, kubeconfig({ token: IT })],
  [UPGRADE, kubeconfig({ token: `${IT}\n\u0001` })],
  [UPGRADE, kubeconfig({ token: [IT] })],
  [UPGRADE, kubeconfig({ username: "me", password: IT })],
  [UPGRADE, kubeconfig({ "client-key-data": btoa(IT), "client-certificate-data": btoa(IT) })],
  [UPGRADE, kubeconfig({}, { server: `http://me:${IT}@HOST` })],
  [UPGRADE, kubeconfig({}, { server: `http://me:${IT}@a b` })],
  [UPGRADE, kubeconfig({}, { "proxy-url": `http://me:${IT}@${REFUSING}` })],
  [UPGRADE, kubeconfig({}, { "proxy-url": `me:${IT}@[` })],
  [UPGRADE, plugin(`echo '{"status": {"token": "${IT}"'`)],
  [UPGRADE, plugin(`echo ${IT}; exit 1`)],
  [UPGRADE, { config: `users:\n- user: {token: "${IT}}` }],
  [`addons beacon -n lights --snapshot ${ROOT}examples/addons/cluster.snapshot --chart http://me:${IT}@HOST/a.tgz`, {}],
  [
    `addons beacon -n lights --snapshot ${ROOT}examples/addons/cluster.snapshot --chart http://HOST/a.tgz?token=${IT}`,
    {},
  ],
  ["bundle validate docker://HOST/a:1", { "config.json": `{"auths": {"HOST": {"auth": "${btoa(`me:${IT}`)}"}}}` }],
  ["bundle validate docker://HOST/a:1", { "config.json": `{"auths": {"HOST": {"password": "${IT}"` }],
  [`bundle validate docker://me:${IT}@HOST/a:1`, {}],
  [`cnab render me:${IT}@HOST/a:1`, {}],
  [PLAN, withSsh(`{password: ${IT}}`)],
  [PLAN, withSsh(`{password: "literal://${IT}"}`)],
  [PLAN, withSsh(`{pasword: "literal://${IT}"}`)],
  [PLAN, withSsh(`{password: [${IT}]}`)],
  [PLAN, withSsh(`{password: "${IT}://a"}`)],
  [PLAN, { "c.yaml": `${CLUSTER}network: {mode: proxy, proxy: {http: "me:${IT}@a b"}}` }],
  [`${INSTALL} --param p=${IT}`, { ...withParameter({ type: "integer" }), ...kubeconfig({}) }],
  [`${INSTALL} --param p=${IT}`, { ...withParameter({ type: "string", enum: ["a"] }), ...kubeconfig({}) }],
  [`${INSTALL} --param q=${IT}`, { ...withParameter({ type: "string" }), ...kubeconfig({}) }],
  [`${INSTALL} --param ${IT}`, withParameter({ type: "string" })],
  [`${INSTALL} --cred c=${IT}`, withParameter({ type: "string" })],
  ["check bundle.json", withParameter({ type: "integer", default: IT })],
];

test.for(PLACES.map(([command, files], index) => ({ command, files, index })))(
  "$index: $command",
  async ({ command, files }) => {
    const { host } = new URL(
      await serve((_, { headers }) => [
        headers.authorization ? 500 : 401,
        { message: headers.authorization, errors: [{ message: atob(headers.authorization?.slice(6) ?? "") }] },
        { "www-authenticate": "Basic" },
      ]),
    );
    const cwd = scratch(
      Object.fromEntries(
        Object.entries(files).map(([name, text]) => [
          name,
          typeof text === "string" ? text.replaceAll("HOST", host) : text,
        ]),
      ),
    );
    const out = scratch();
    const args = [
      ...command.replaceAll("HOST", host).split(" "),
      ...FORMATS.flatMap((format) => ["-o", `${format}=${out}/${format}`]),
    ];
    const env = { ...process.env, DOCKER_CONFIG: cwd, HOLDSHORT_CACHE: scratch() };
    const streams: string = await new Promise((resolve) =>
      execFile(process.execPath, [CLI, ...args], { cwd, env }, (_, stdout, stderr) => resolve(stdout + stderr)),
    );
    const everything = [streams, ...readdirSync(out).map((name) => readFileSync(`${out}/${name}`, "utf8"))].join("\n");

    expect(streams).toMatch(
      /^holdshort: (?!unknown option|unexpected|it cannot start)|\[([a-z\d]+\/[a-z-]+|\d+ checks)\]$/m,
    );
    const forms = [IT, btoa(IT).slice(0, 8), btoa(`me:${IT}`).slice(0, 12)];
    expect(everything.split("\n").find((line) => forms.some((form) => line.includes(form)))).toBeUndefined();
  },
);
