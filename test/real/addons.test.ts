import { spawnSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { get } from "node:https";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startControlPlane } from "../../scripts/control-plane.mjs";
import { defineCommands } from "../../src/cli/program.js";
import { checkAddons, checkUpgrade } from "../../src/index.js";
import { holdshort } from "../support/cli.js";
import { chartFiles, claim, deployment, object, version, widget, widgetCrd } from "../support/objects.js";
import { REFUSING } from "../support/refusing.js";
import { scratch } from "../support/scratch.js";
import { serve } from "../support/serve.js";

const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const folder = mkdtempSync(join(tmpdir(), "holdshort-cluster-"));
let plane;
let releases = 0;

const grant = (user, role, namespace?) =>
  plane.create(namespace ? `${RBAC}/namespaces/${namespace}/rolebindings` : `${RBAC}/clusterrolebindings`, {
    metadata: { name: user },
    roleRef: { kind: "ClusterRole", name: role },
    subjects: [{ kind: "User", name: user }],
  });

beforeAll(async () => {
  plane = await startControlPlane(folder);
  // The least rights that docs/addons.md gives.
  const rules = [
    { apiGroups: ["*"], resources: ["*"], verbs: ["get", "list"] },
    { nonResourceURLs: ["/metrics"], verbs: ["get"] },
  ];
  await plane.create(`${RBAC}/clusterroles`, { metadata: { name: "read" }, rules });
  await grant("reader", "read");
});

afterAll(async () => {
  await plane?.stop();
  rmSync(folder, { recursive: true, force: true });
});

const run = (program, ...args) =>
  spawnSync(program, [...args, "--kubeconfig", plane.kubeconfig], { encoding: "utf8", timeout: 120_000 });

/** Installs the first chart in a namespace of its own. `judge` is the upgrade to the second, as a user who can only read. */
function installed(before, after, { values = {}, files = {} } = {}) {
  const namespace = `n${++releases}`;
  const [old, chart] = [scratch(chartFiles("1.0.0", before)), scratch(chartFiles("2.0.0", after, files))];
  const given = `${scratch({ "v.json": JSON.stringify(values) })}/v.json`;
  expect(run("helm", "install", "r", old, "-n", namespace, "--create-namespace", "-f", given)).toMatchObject({
    status: 0,
  });
  const options = { release: "r", namespace, chart, kubeconfig: plane.kubeconfig, context: "reader" };
  return {
    namespace,
    chart,
    options,
    judge: (more = {}) => checkAddons({ ...options, ...more }),
    upgrade: (...more) => run("helm", "upgrade", "r", chart, "-n", namespace, ...more),
  };
}

const ids = ({ findings }) => findings.map(({ check }) => check);
const failures = ({ skipped }) => [
  ...new Set(skipped.filter(({ cause }) => cause === "failed").map(({ reason }) => reason)),
];

const set = (spec) => ({ ...deployment(undefined, spec), kind: "StatefulSet" });
const service = (spec) => object("v1", "Service", "web", { spec: { ports: [{ port: 80 }], ...spec } });
const secret = (rest) => object("v1", "Secret", "s", { stringData: { a: "1" }, ...rest });
const templates = (size, spec = {}) => ({
  volumeClaimTemplates: [{ metadata: { name: "d" }, spec: claim(size, spec).spec }],
});

test.for([
  ["a selector", deployment(), deployment({ app: "web", tier: "x" }), false],
  ["replicas", deployment(), deployment(undefined, { replicas: 3 }), true],
  [
    "defaults that are spelled out",
    set(templates("1Gi")),
    set({ podManagementPolicy: "OrderedReady", ...templates("1024Mi", { volumeMode: "Filesystem" }) }),
    true,
  ],
  ["a claim template", set(templates("1Gi")), set(templates("2Gi")), false],
  ["a Service that becomes headless", service({}), service({ clusterIP: "None" }), false],
  ["an unbound claim's size", claim("1Gi"), claim("2Gi"), false],
  [
    "an immutable Secret's data",
    secret({ immutable: true }),
    secret({ immutable: true, stringData: { a: "2" } }),
    false,
  ],
  [
    "an immutable Secret's spelling",
    secret({ immutable: true }),
    object("v1", "Secret", "s", { immutable: true, type: "Opaque", data: { a: "MQ==" } }),
    true,
  ],
])("changing %s is judged as the real upgrade ends", async ([, before, after, works]) => {
  const { judge, upgrade } = installed([before], [after]);
  const report = await judge();
  expect({
    found: ids(report),
    verdict: report.verdict,
    dryRun: upgrade("--dry-run=server").status,
    real: upgrade().status,
  }).toEqual(
    works
      ? { found: [], verdict: "go", dryRun: 0, real: 0 }
      : { found: ["addon/immutable-field-changed"], verdict: "no-go", dryRun: 0, real: 1 },
  );
});

test("a container that was edited by hand conflicts, as in the real upgrade", async () => {
  const { judge, upgrade, namespace } = installed([deployment()], [deployment()]);
  run("kubectl", "set", "image", "deployment/web", "app=example.invalid/app:2", "-n", namespace);
  expect((await judge()).findings).toMatchObject([
    { check: "addon/field-conflict", location: { path: ["spec", "template", "spec", "containers", 0, "image"] } },
  ]);
  expect(ids(await judge({ forcesConflicts: true }))).toEqual(["addon/live-edit-reverted"]);
  expect([upgrade().status, upgrade("--force-conflicts").status]).toEqual([1, 0]);
});

test("objects are seen past the first page", async () => {
  const group = "paged.example.com";
  const { judge, namespace } = installed(
    [widgetCrd(undefined, { group })],
    [widgetCrd([version("v1", { size: { type: "integer", maximum: 1100 } })], { group })],
  );
  for (let size = 0; size <= 1101; size++)
    await plane.create(
      `/apis/${group}/v1/namespaces/${namespace}/widgets`,
      widget(`w${10_000 + size}`, { size }, group),
    );
  expect((await judge()).findings).toMatchObject([
    {
      check: "crd/existing-resource-invalid",
      message: expect.stringContaining(`1 object of widgets.${group} (${namespace}/w11101)`),
    },
  ]);
});

test("a user with no rights clears nothing, and is told which are missing", async () => {
  const { judge, namespace } = installed([deployment()], [deployment()]);
  const reports = [
    await judge({ context: "nobody" }),
    await checkUpgrade({ k8sVersion: "1.35", kubeconfig: plane.kubeconfig, context: "nobody" }),
  ];
  expect(reports.map(({ verdict }) => verdict)).toEqual(["incomplete", "incomplete"]);
  expect(reports.flatMap(failures)).toEqual(
    expect.arrayContaining([
      `the right to list secrets in the namespace ${namespace} is missing`,
      "the right to get /metrics is missing",
    ]),
  );
});

test("rights to one namespace are enough, for custom objects too", async () => {
  const group = "tenant.example.com";
  installed([widgetCrd(undefined, { group })], []);
  const { judge, namespace } = installed(
    [deployment()],
    [deployment(), widget("w", { size: 1, colour: "red" }, group)],
  );
  await grant("tenant", "read", namespace);
  await expect
    .poll(async () => failures(await judge({ context: "tenant" })), { timeout: 30_000, interval: 1000 })
    .toEqual([]);
  expect(ids(await judge({ context: "tenant" }))).toEqual(["addon/manifest-unknown-field"]);
  expect(
    (await checkUpgrade({ k8sVersion: "1.35", kubeconfig: plane.kubeconfig, context: "tenant", namespace })).verdict,
  ).toBe("go");
});

const SECRET =
  "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nimmutable: true\ndata: {a: '{{ print `salt-` .Values.password | b64enc }}'}\n";

test("a snapshot gives the live run's report with neither cluster nor helm, and holds no Secret data", async () => {
  const { namespace, chart } = installed([SECRET, claim()], [SECRET.replace("salt", "pepper")], {
    values: { password: "hunter2", unused: 1 },
  });
  const file = `${scratch({ snapshot: "was here before" })}/snapshot`;
  const live = ["--kubeconfig", plane.kubeconfig, "--context", "reader"];
  const [addons, upgrade] = [
    ["r", "-n", namespace, "--chart", chart],
    ["--k8s-version", "1.35", "-n", namespace],
  ];
  expect(holdshort(["snapshot", ...addons, "--k8s-version", "1.35", ...live, "-o", file])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("without values and the data of Secrets"),
  });

  const report = (args, env?) => {
    const { verdict, findings } = JSON.parse(holdshort([...args, "-o", "json"], { env }).stdout);
    return { verdict, findings };
  };
  for (const args of [
    ["addons", ...addons],
    ["upgrade", ...upgrade],
  ])
    expect(report([...args, "--snapshot", file], { PATH: "" })).toEqual(report([...args, ...live]));
  expect(ids(report(["addons", ...addons, "--snapshot", file])).toSorted()).toEqual([
    "addon/data-deleted-by-upgrade",
    "addon/immutable-field-changed",
    "addon/values-unused",
  ]);
  expect(report(["addons", ...addons, "--set", "a=1", "--snapshot", file]).verdict).toBe("incomplete");

  expect(statSync(file).mode & 0o777).toBe(0o600);
  const data = ["hunter2", "salt-hunter2", "pepper-hunter2"].flatMap((text) => [text, btoa(text)]);
  expect([...data, plane.tokens.reader].filter((text) => readFileSync(file, "utf8").includes(text))).toEqual([]);
});

test("no format shows a value, not even in helm's own message", () => {
  const files = { "values.schema.json": '{"properties": {"password": {"pattern": "^x", "enum": ["a"]}}}' };
  const { namespace, chart } = installed(
    [SECRET],
    ['{{ fail (printf "bad %s %s" .Values.password (b64enc .Values.password)) }}'],
    { values: { password: "hunter2" }, files },
  );
  for (const format of ["text", "json", "gonogo-json"]) {
    const { stdout, stderr, status } = holdshort([
      "addons",
      "r",
      "-n",
      namespace,
      "--chart",
      chart,
      "--kubeconfig",
      plane.kubeconfig,
      "-o",
      format,
    ]);
    expect([
      status,
      stdout.includes("bad ***"),
      stdout.includes("the value password"),
      /hunter2|aHVudGVy/.test(stdout + stderr),
    ]).toEqual([1, true, true, false]);
  }
});

test("values given for the upgrade replace the stored ones, as in helm", async () => {
  const map =
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: m}\ndata: {a: '{{ required `a is needed` .Values.a }}', b: '{{ .Values.b }}'}\n";
  const { judge, upgrade } = installed([map], [map], { values: { a: "kept" } });
  expect(ids(await judge({ set: ["b=1"] }))).toEqual(["addon/render-failed", "addon/values-discarded"]);
  expect((await judge({ set: ["b=1"], valuesMode: "reuse" })).verdict).toBe("go");
  expect([upgrade("--set", "b=1").status, upgrade("--set", "b=1", "--reuse-values").status]).toEqual([1, 0]);
});

test("a chart is fetched from a URL, a repository and a registry", async () => {
  const { judge, chart } = installed([claim()], []);
  const packed = scratch();
  spawnSync("helm", ["package", chart, "-d", packed]);
  const archive = readFileSync(`${packed}/sample-2.0.0.tgz`);
  const config = Buffer.from(chartFiles("2.0.0", [])["Chart.yaml"]);
  const describe = (mediaType, bytes) => ({
    mediaType,
    size: bytes.length,
    digest: `sha256:${createHash("sha256").update(bytes).digest("hex")}`,
  });
  const type = "application/vnd.oci.image.manifest.v1+json";
  const manifest = Buffer.from(
    JSON.stringify({
      schemaVersion: 2,
      mediaType: type,
      config: describe("application/vnd.cncf.helm.config.v1+json", config),
      layers: [describe("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive)],
    }),
  );
  const address = await serve(({ pathname }) => {
    const name = pathname.split("/").at(-1);
    const found =
      { "v2.0.0": manifest, "a.tgz": archive }[name] ??
      [manifest, config, archive].find((bytes) => describe("", bytes).digest === name);
    const url = pathname.startsWith("/oci/") ? `${address.replace("http", "oci")}/sample:v2.0.0` : "a.tgz";
    const versions = [
      { version: "2.1.0", urls: ["b.tgz"] },
      { version: "2.0.7", urls: [url] },
    ];
    if (name === "index.yaml") return [200, { entries: { sample: versions } }];
    return found
      ? [
          200,
          found,
          {
            "content-type": found === manifest ? type : "application/octet-stream",
            "docker-content-digest": describe("", found).digest,
          },
        ]
      : [404];
  });
  for (const source of [
    { chart: `${address}/a.tgz` },
    { chart: address, version: "2.0" },
    { chart: "sample", repo: `${address}/oci`, version: "2.0", plainHttp: true },
    { chart: `${address.replace("http", "oci")}/sample`, version: "2.0.0", plainHttp: true },
  ]) {
    const report = await judge(source);
    expect([failures(report), ids(report)]).toEqual([[], ["addon/data-deleted-by-upgrade"]]);
  }
  expect(failures(await judge({ chart: `${address}/b.tgz` }))).toEqual([`${address}/b.tgz answered 404`]);
});

test("a fleet is judged through merged kubeconfigs and a plugin, and a dead cluster stops no other", () => {
  const { namespace, chart } = installed([deployment()], [deployment()]);
  const config = (name, server, user) =>
    JSON.stringify({
      contexts: [{ name, context: { cluster: name, user: name } }],
      clusters: [{ name, cluster: { server, "certificate-authority": plane.authority } }],
      users: [{ name, user }],
    });
  const apiVersion = "client.authentication.k8s.io/v1";
  const root = scratch({
    dead: config("dead", `https://${REFUSING}`, { token: "t" }),
    live: config("live", plane.server, {
      exec: {
        apiVersion,
        interactiveMode: "Never",
        command: "./login.mjs",
        env: [{ name: "TOKEN", value: plane.tokens.reader }],
      },
    }),
    "login.mjs": `#!/usr/bin/env node\nconsole.log(JSON.stringify({ ...JSON.parse(process.env.KUBERNETES_EXEC_INFO), status: { token: process.env.TOKEN } }));`,
  });
  const { stdout, status } = holdshort(
    ["addons", "r", "-n", namespace, "--chart", chart, "--all-contexts", "-o", "json"],
    { env: { KUBECONFIG: `${root}/dead${delimiter}${root}/live` } },
  );
  expect(JSON.parse(stdout).subjects.map(({ id, verdict }) => `${id} ${verdict}`)).toEqual([
    "dead incomplete",
    "live go",
    `live/${namespace}/r go`,
  ]);
  expect(status).toBe(2);
});

test("without helm there is no go", () => {
  const { namespace, chart } = installed([deployment()], [deployment()]);
  expect(
    holdshort(["addons", "r", "-n", namespace, "--chart", chart, "--kubeconfig", plane.kubeconfig], {
      env: { PATH: "" },
    }),
  ).toMatchObject({ status: 2, stdout: expect.stringContaining("install Helm") });
});

const READER = () => ["--kubeconfig", plane.kubeconfig, "--context", "reader"];
const configMap = (name, data) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata:\n  ${data}\n`;

/** A report and a snapshot of the same upgrade, as text, and the replay's verdict. */
function reportAndSnapshot({ namespace, chart }, ...more) {
  const [args, file] = [["r", chart, "-n", namespace, ...more], `${scratch()}/snapshot`];
  const live = holdshort(["addons", ...args, ...READER(), "-o", "json"]);
  const taken = holdshort(["snapshot", ...args, ...READER(), "-o", file]);
  const saved = taken.status === 0 ? readFileSync(file, "utf8") : "";
  return {
    report: JSON.parse(live.stdout),
    taken,
    replay: () => holdshort(["addons", ...args, "--snapshot", file]),
    text: [live.stdout, live.stderr, taken.stdout, taken.stderr, saved].join("\n"),
  };
}

const LOOKED_UP = '{{ $it := (lookup "v1" "Secret" "default" "outside").data.password | default "" | b64dec }}';

test("Secret data that a chart looks up is in no report and no snapshot, in any spelling", async () => {
  await plane.create("/api/v1/namespaces/default/secrets", {
    metadata: { name: "outside" },
    stringData: { password: "look-canary" },
  });
  const LEAK = /look-canary|bG9vay1jYW5hcn|look_canary/i;
  const copying = (how) => `${LOOKED_UP}\n${configMap("m", `copy: "x{{ $it | ${how} }}"`)}`;
  const copied = reportAndSnapshot(installed([copying('replace "-" "_"')], [copying("upper")]));
  expect([copied.report.verdict, copied.taken.status, copied.replay().status]).toEqual(["go", 0, 0]);
  expect(copied.text).not.toMatch(LEAK);

  const failing = reportAndSnapshot(installed([], [`${LOOKED_UP}{{ fail (printf "too weak: %s" $it) }}`]));
  expect(failing.report.findings[0].message).toMatch(/templates\/0\.yaml:1.*too weak: \*\*\*/);
  expect([failing.taken.status, failing.replay().status]).toEqual([0, 1]);
  expect(failing.text).not.toMatch(LEAK);

  // The finding would quote the label, and a replay could not find the fault.
  const label = `${LOOKED_UP}\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: m, labels: {a: "{{ $it }}!"}}\n`;
  const refused = reportAndSnapshot(installed([], [label]));
  expect([ids(refused.report), refused.taken.status]).toEqual([["k8s/invalid-value"], 2]);
  expect(refused.taken.stdout).toContain("Nothing was written");
  expect(refused.text).not.toMatch(LEAK);
});

test("a lookup that the server answers with a 500 is neither a go nor a fault of the chart", async () => {
  const { judge } = installed([], ['{{ $_ := lookup "v1" "ConfigMap" "default" "broken" }}']);
  const tls = { ca: readFileSync(plane.authority), headers: { authorization: `Bearer ${plane.tokens.reader}` } };
  const proxy = createServer((incoming, outgoing) => {
    if (incoming.url.includes("/configmaps/broken")) outgoing.writeHead(500).end();
    else
      get(plane.server + incoming.url, tls, (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  const config = {
    clusters: [{ name: "a", cluster: { server: `http://127.0.0.1:${(proxy.address() as any).port}` } }],
    users: [{ name: "a", user: {} }],
    contexts: [{ name: "reader", context: { cluster: "a", user: "a" } }],
  };

  const report = await judge({ kubeconfig: `${scratch({ config: JSON.stringify(config) })}/config` });
  expect([report.verdict, ids(report)]).toEqual(["incomplete", []]);
  expect(failures(report).join()).toContain("helm could not render against the cluster");
  expect((await judge()).verdict).toBe("go");
});

test("a value that ends up in a Secret, or stands under a secret-looking key, is in no snapshot", () => {
  const both = [
    "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: '{{ .Values.phrase | sha256sum }}', b: '{{ .Values.address }}'}\n",
    configMap("a", "text: 'says {{ .Values.phrase }} at {{ .Values.address }}'"),
    configMap(
      "b",
      "text: '{{ .Values.db.pass | upper }} {{ .Values.dsn | b32enc }}'\n  pin: '{{ .Values.apiToken | int }}'",
    ),
    configMap("c", "text: '{{ .Values.greeting }}'"),
  ];
  const values = { phrase: "one-canary", db: { pass: "two-canary" }, apiToken: 918_273_645, greeting: "harmless" };
  const defaults = { address: "three-canary", dsn: "four-canary" };
  const release = installed(both, both, {
    values: { ...values, ...defaults },
    files: { "values.yaml": JSON.stringify(defaults) },
  });
  const given = `${scratch({ "v.json": JSON.stringify(values) })}/v.json`;
  const { text, replay } = reportAndSnapshot(release, "-f", given, "--set", "unreadPassword=five-canary");
  expect(text).not.toMatch(/canary|918273645|MZXXK4RN/i);
  expect([text.includes("harmless"), replay().status]).toEqual([true, 0]);
});

test("a failed snapshot leaves the earlier one, and no input is written over", () => {
  const { namespace, chart } = installed([deployment()], [deployment()]);
  const root = scratch({ earlier: "earlier", "v.yaml": "a: 1\n" });
  const take = (output, ...more) =>
    holdshort(["snapshot", "r", chart, "-n", namespace, "--kubeconfig", plane.kubeconfig, ...more, "-o", output], {
      cwd: root,
    });
  expect(take("earlier", "--context", "nobody")).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("Nothing was written"),
  });
  for (const flags of [
    ["-f", "v.yaml"],
    ["--set-file", "b=./v.yaml"],
  ])
    expect(take("v.yaml", ...flags)).toMatchObject({ status: 2, stderr: expect.stringContaining("is an input") });
  expect(["earlier", "v.yaml"].map((name) => readFileSync(`${root}/${name}`, "utf8"))).toEqual(["earlier", "a: 1\n"]);
  expect(take("earlier").status).toBe(0);
});

test("a snapshot is not replayed for a chart that has been edited", () => {
  const release = installed([deployment()], [deployment()]);
  const { replay } = reportAndSnapshot(release);
  expect(replay().status).toBe(0);
  writeFileSync(`${release.chart}/templates/0.yaml`, JSON.stringify(deployment({ app: "other" })));
  expect(replay()).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("has changed since the snapshot was taken"),
  });
});

test("value flags reach helm as they are given", () => {
  const wanted =
    '{{ if ne (printf "%T %v %s %s %s" .Values.n .Values.j.a .Values.f .Values.l .Values.s) "int64 [1] text a,b=c in" }}';
  const { namespace, chart } = installed([], [`${wanted}{{ fail "they differ" }}{{ end }}`]);
  const flags = [
    "--set",
    "n=1000000",
    "--set-json",
    'j={"a":[1]}',
    "--set-file",
    "f=file",
    "--set-literal",
    "l=a,b=c",
    "-f",
    "-",
  ];
  const judge = (...more) =>
    holdshort(["addons", "r", chart, "-n", namespace, ...READER(), ...flags, ...more], {
      cwd: scratch({ file: "text" }),
      input: "s: in",
    });
  expect([judge().status, judge("--set-string", "n=1").status]).toEqual([0, 1]);
  expect(judge("--set", "a")).toMatchObject({ status: 2, stdout: expect.stringContaining("failed parsing --set") });
});

test("every flag of helm upgrade is taken", async () => {
  const help = run("helm", "upgrade", "--help").stdout.split("\nFlags:")[1];
  const flags = [...help.matchAll(/^ +(?:-\w, )?(--[a-z-]+)/gm)].map(([, flag]) => flag);
  const known = (await defineCommands(() => {})).commands.find((command) => command.name() === "addons").options;
  expect(flags.length).toBeGreaterThan(50);
  expect(flags.filter((flag) => flag !== "--help" && !known.some(({ long }) => long === flag))).toEqual([]);

  const { namespace, chart } = installed([deployment()], [deployment()]);
  const pasted = [
    "--wait",
    "r",
    chart,
    "--dry-run=server",
    "--atomic=true",
    "--timeout",
    "5m",
    "-o",
    "table",
    "-n",
    namespace,
  ];
  expect(holdshort(["addons", ...pasted, ...READER()]).status).toBe(0);
  expect(holdshort(["addons", ...pasted, ...READER()], { env: { HELM_KUBEASUSER: "someone" } })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("HELM_KUBEASUSER"),
  });
});

test("a first install is judged with its crds/ folder and its namespace", async () => {
  const group = "fresh.example.com";
  const files = { "crds/widgets.json": JSON.stringify(widgetCrd(undefined, { group })) };
  const chartWith = (size) => scratch(chartFiles("1.0.0", [widget("w", { size }, group)], files));
  const judge = (chart, more = {}) =>
    checkAddons({
      release: "r",
      namespace: "fresh",
      chart,
      installs: true,
      kubeconfig: plane.kubeconfig,
      context: "reader",
      ...more,
    });
  const install = (chart, ...more) => run("helm", "upgrade", "--install", "r", chart, "-n", "fresh", ...more).status;
  const good = chartWith(1);
  expect(ids(await judge(good))).toEqual(["admission/namespace-missing"]);
  expect(ids(await judge(chartWith("big"), { createsNamespace: true }))).toEqual(["k8s/custom-object-invalid"]);
  expect(await judge(good, { createsNamespace: true })).toMatchObject({ verdict: "go", findings: [] });
  expect([install(good), install(good, "--create-namespace")]).toEqual([1, 0]);
});

test.for([
  ["home-a", [], false],
  ["home-b", ["--create-namespace"], true],
  ["home-c", ["--create-namespace", "--server-side=false"], false],
] as const)("a chart that has its own namespace %s is installed with %j as helm does", ([namespace, flags, works]) => {
  const chart = scratch(chartFiles("1.0.0", [object("v1", "Namespace", namespace), deployment()]));
  const command = ["--install", "r", chart, "-n", namespace, ...flags];
  const ours = holdshort(["addons", ...command, ...READER()]).status;
  expect([ours, run("helm", "upgrade", ...command).status]).toEqual(works ? [0, 0] : [1, 1]);
});

test("a record of more than 1 MiB is refused, as in the real upgrade", async () => {
  for (const [kib, works] of [
    [700, true],
    [800, false],
  ] as const) {
    const { judge, upgrade } = installed([], [], { files: { blob: randomBytes(kib * 1024) } });
    expect([ids(await judge()), upgrade().status]).toEqual(works ? [[], 0] : [["addon/release-too-large"], 1]);
  }
});

test("a value that is drawn anew is a warning, and one that is looked up is not", async () => {
  const drawing = (value) => `apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata: {password: '{{ ${value} }}'}\n`;
  const random = "randAlphaNum 12 | b64enc";
  const kept = `dig "data" "password" (${random}) (lookup "v1" "Secret" .Release.Namespace "db")`;
  expect(ids(await installed([drawing(random)], [drawing(random)]).judge())).toEqual(["addon/secret-regenerated"]);
  expect(ids(await installed([drawing(kept)], [drawing(kept)]).judge())).toEqual([]);
});

test.for(["true", "false"])(
  "--server-dry-run asks the server, and changes nothing (server-side: %s)",
  async (serverSide) => {
    const { judge, namespace } = installed([deployment()], [deployment(undefined, { replicas: 3 }), service({})]);
    expect(await judge({ serverDryRun: true, serverSide, context: "admin" })).toMatchObject({
      verdict: "go",
      findings: [],
    });
    expect(failures(await judge({ serverDryRun: true, serverSide }))).toContain(
      `--server-dry-run takes the right to write Service ${namespace}/web, which is missing`,
    );
    expect(
      run("kubectl", "get", "deployments,services", "-n", namespace, "-o", "jsonpath={..replicas}{..ports}").stdout,
    ).toBe("1");

    const outOfRange = installed([], [service({ clusterIP: "192.0.2.1" })]);
    expect(ids(await outOfRange.judge({ serverDryRun: true, serverSide, context: "admin" }))).toEqual([
      "addon/server-refused",
    ]);
    expect(outOfRange.upgrade().status).toBe(1);
  },
);

test("an Argo CD application is recognised by the marks on its objects", async () => {
  const annotations = { "argocd.argoproj.io/tracking-id": "shop:/ConfigMap:default/shop" };
  await plane.create("/api/v1/namespaces/default/configmaps", { metadata: { name: "shop", annotations } });
  const { judge } = installed([], []);
  const { skipped } = await judge({ release: "shop", namespace: "default" });
  expect(skipped).toMatchObject([
    { check: "addon/argo-application", remedy: expect.stringContaining("holdshort check") },
  ]);
});

test("a release of Flux is judged with the settings and patches of its HelmRelease", async () => {
  const group = "helm.toolkit.fluxcd.io";
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  await plane.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
    metadata: { name: `helmreleases.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind: "HelmRelease", plural: "helmreleases" },
      versions: [{ name: "v2", served: true, storage: true, schema }],
    },
  });
  // What is installed has been patched, and the new chart has not.
  const { judge, namespace } = installed([deployment({ app: "web", tier: "x" })], [deployment()]);
  run("kubectl", "label", "deployment", "web", "-n", namespace, `${group}/name=r`, `${group}/namespace=${namespace}`);
  expect(ids(await judge())).toEqual(["addon/immutable-field-changed"]);

  const patch = JSON.stringify(deployment({ tier: "x" }));
  const spec = { postRenderers: [{ kustomize: { patches: [{ patch }] } }] };
  await plane.create(
    `/apis/${group}/v2/namespaces/${namespace}/helmreleases`,
    object(`${group}/v2`, "HelmRelease", "r", { spec }),
  );
  expect(await judge()).toMatchObject({ verdict: "go", skipped: [], upgrades: [{ by: "flux" }] });
});

test("a post-renderer is run", () => {
  const { namespace, chart } = installed([deployment()], [deployment()]);
  const plugins = scratch({
    "rename/plugin.yaml": JSON.stringify({
      apiVersion: "v1",
      name: "rename",
      version: "1.0.0",
      type: "postrenderer/v1",
      runtime: "subprocess",
      runtimeConfig: { platformCommand: [{ command: "sed" }] },
    }),
  });
  const args = [
    "addons",
    "r",
    chart,
    "-n",
    namespace,
    ...READER(),
    "--post-renderer",
    "rename",
    "--post-renderer-args",
  ];
  const judge = (script) => holdshort([...args, script], { env: { HELM_PLUGINS: plugins } }).status;
  expect([judge("s/app:1/app:2/"), judge('s/"app": "web"/"app": "other"/')]).toEqual([0, 1]);
});

// Last, since the service stays dead.
test("a dead APIService is a warning, and stops nothing that does not need it", async () => {
  const { judge } = installed([deployment()], [deployment()]);
  const spec = {
    group: "dead.example.com",
    version: "v1",
    groupPriorityMinimum: 100,
    versionPriority: 1,
    insecureSkipTLSVerify: true,
    service: { namespace: "default", name: "absent" },
  };
  await plane.create("/apis/apiregistration.k8s.io/v1/apiservices", {
    metadata: { name: "v1.dead.example.com" },
    spec,
  });
  await expect
    .poll(async () => ids(await judge()), { timeout: 30_000, interval: 1000 })
    .toEqual(["k8s/api-service-unavailable"]);
  expect((await judge()).verdict).toBe("go");
});
