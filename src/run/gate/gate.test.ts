import { renameSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bundleFiles, CSV } from "../../../test/support/bundle.js";
import { catalogText } from "../../../test/support/catalog.js";
import { holdshort } from "../../../test/support/cli.js";
import { descriptor, stream } from "../../../test/support/cnab.js";
import { object } from "../../../test/support/objects.js";
import { scratch, within } from "../../../test/support/scratch.js";
import { check } from "../../commands/check.js";
import { renderBundle } from "../../commands/cnab.js";
import { loadConfig } from "../../commands/config/load.js";
import { parseConfig } from "../../commands/config/read.js";
import { planCluster } from "../../commands/plan.js";
import { checkPolicy } from "../../commands/policy/check.js";
import { UsageError } from "../../core/errors.js";
import { readBaseline } from "./baseline.js";

const POD = { restartPolicy: "Never", containers: [{ name: "main", image: "busybox" }] };
const SPEC = { schedule: "@daily", jobTemplate: { spec: { template: { spec: POD } } } };
const job = (name) => object("batch/v1beta1", "CronJob", name, { metadata: { namespace: "prod" }, spec: SPEC });
const FILES = {
  "deploy/a/jobs.yaml": stream([job("nightly"), job("weekly")]),
  "deploy/b.yaml": stream([job("hourly")]),
};
const REMOVED = "k8s/api-removed";

async function site(config, files = {}) {
  const root = scratch({
    ...FILES,
    ...files,
    "holdshort.yaml": typeof config === "string" ? config : JSON.stringify(config),
  });
  return { root, config: await loadConfig(`${root}/holdshort.yaml`) };
}

async function judge(settings, files = {}, path = "deploy") {
  const { root, config } = await site(settings, files);
  return check([`${root}/${path}`], { config });
}

const left = ({ findings }) => findings.map((finding) => finding.object?.name ?? finding.check);
const waiving = (fields = {}) => ({ waivers: [{ check: REMOVED, reason: "soon", ...fields }] });

describe("a waiver", () => {
  test.for([
    [{}, []],
    [{ subject: "./deploy/" }, []],
    [{ subject: "deploy/a" }, ["hourly"]],
    [{ subject: "**/b.*" }, ["nightly", "weekly"]],
    [{ object: "CronJob/*ly", subject: "deploy/*/jobs.yaml" }, ["hourly"]],
    [{ object: "weekly" }, ["nightly", "hourly"]],
    [{ object: "CronJob/prod/weekly", expires: "2999-01-01" }, ["nightly", "hourly"]],
    [{ subject: "deploy/b" }, ["nightly", "weekly", "hourly", "config/waiver-unused"]],
    [{ object: "week" }, ["nightly", "weekly", "hourly", "config/waiver-unused"]],
    [{ subject: "elsewhere" }, ["nightly", "weekly", "hourly"]],
    [{ expires: "2020-01-01" }, ["nightly", "weekly", "hourly", "config/waiver-expired"]],
  ])("with %j leaves %j", async ([fields, expected]) => expect(left(await judge(waiving(fields)))).toEqual(expected));

  test("holds through its last day, and moves the finding to skipped with its reason", async () => {
    const { verdict, skipped } = await judge(
      waiving({ expires: new Date(Date.now() + 60_000).toISOString().slice(0, 10) }),
    );
    expect([verdict, skipped[0]]).toMatchObject([
      "go",
      { check: REMOVED, cause: "waived", reason: "soon", object: { name: "nightly" }, location: { line: 2 } },
    ]);
  });

  test("shows in conftest's results as an exception", async () => {
    const settings = {
      policy: "rules",
      waivers: [{ check: "acme/no-jobs", object: "*ly", subject: "deploy/a", reason: "soon" }],
    };
    const { root, config } = await site(settings, {
      "rules/p.rego": 'package main\ndeny contains {"msg": input.metadata.name, "check": "acme/no-jobs"}',
    });
    const { results } = await checkPolicy([`${root}/deploy`], { config });
    expect(results).toMatchObject([{ exceptions: [{}, {}] }, { failures: [{ msg: "hourly" }] }]);
    expect(results[0].failures).toBeUndefined();
  });
});

test.for([
  ["checks: {k8s/api-removed: warning}", "go", 3],
  ["checks: {k8s/api-removed: off}", "go", 0],
  ["k8sVersion: 1.20", "go", 0],
  ["k8sVersion: 1.24\nchecks: {k8s/api-deprecated: error}", "no-go", 3],
  ["exclude: [/deploy/a]", "no-go", 1],
  ["# nothing yet", "no-go", 3],
])("%j gives %s", async ([text, verdict, count]) => {
  const report = await judge(text);
  expect([report.verdict, report.findings.length]).toEqual([verdict, count]);
});

describe("what ended the judging cannot be waived into a go", () => {
  const CLUSTER = "apiVersion: malmok.dev/v1alpha1\nkind: ClusterSpec\n";
  test.for([
    ["a bundle that does not load", within("x", { ...bundleFiles(), [CSV]: "a: [" }), check],
    ["a catalog that does not parse", { "x/beacon/catalog.yaml": catalogText(), "x/beacon/more.yaml": "a: [" }, check],
    ["a cluster document", { x: CLUSTER }, ([path], options) => planCluster(path, options)],
    [
      "a CNAB bundle",
      { x: JSON.stringify(descriptor({ name: "" })) },
      async ([path], options) => (await renderBundle(path, options)).report,
    ],
  ])("%s", async ([, files, run]: any) => {
    const paths = [`${scratch(files)}/x`];
    const baseline = await run(paths, {});
    const checks = Object.fromEntries(baseline.findings.map(({ check: id }) => [id, "off"]));
    expect(baseline.verdict).toBe("no-go");
    expect((await run(paths, { baseline })).verdict).not.toBe("go");
    expect((await run(paths, { config: { file: "holdshort.yaml", checks } })).verdict).not.toBe("go");
  });
});

describe("a baseline", () => {
  test("knows a finding when lines move, and none in another file", async () => {
    const root = scratch(FILES);
    const baseline = await check([`${root}/deploy`]);
    writeFileSync(`${root}/deploy/a/jobs.yaml`, `# moved\n${stream([job("hourly"), job("new"), job("nightly")])}`);
    const report = await check([`${root}/deploy/`], { baseline });
    expect(
      report.findings.map(({ object: { name }, location }: any) => [name, location.file.endsWith("jobs.yaml")]),
    ).toEqual([
      ["hourly", true],
      ["new", true],
    ]);
    expect(report.notes).toContain("1 finding of the baseline did not come up.");

    writeFileSync(`${root}/next.json`, JSON.stringify(report));
    expect((await check([`${root}/deploy`], { baseline: await readBaseline(`${root}/next.json`) })).verdict).toBe("go");
  });

  test("does not let the entry of a deleted file cover the same mistake in that object's twin", async () => {
    const sound = { ...job("a"), apiVersion: "batch/v1" };
    const root = scratch({ "staging/a.yaml": stream([job("a")]), "prod/a.yaml": stream([sound]) });
    const baseline = await check([root]);
    renameSync(`${root}/staging/a.yaml`, `${root}/prod/a.yaml`);
    const report = await check([root], { baseline });
    expect(left(report)).toEqual(["a"]);
    expect(report.notes).toContainEqual(expect.stringMatching(/staging\/a.yaml was renamed to .+prod\/a.yaml, change/));

    const edited = JSON.parse(JSON.stringify(baseline).replaceAll("staging/a.yaml", "prod/a.yaml"));
    expect(left(await check([root], { baseline: edited }))).toEqual([]);
  });

  test("does not cover a policy's other result, or a finding that has become an error", async () => {
    const paths = [scratch({ "a.yaml": stream([job("a")]) })];
    const saying = (rule, text) => ({
      policy: [scratch({ "p.rego": `package main\n${rule} contains {"msg": "${text}", "check": "a/b"}` })],
    });
    const baseline = await checkPolicy(paths, saying("warn", "one"));
    const count = async (rule, text) => (await checkPolicy(paths, { ...saying(rule, text), baseline })).findings.length;
    expect([await count("warn", "one"), await count("warn", "two"), await count("deny", "one")]).toEqual([0, 1, 1]);
  });

  test.for([
    ["", "no report"],
    ['{"schemaVersion": 1, "findings": [{}]}', "no report"],
    ['{"schemaVersion": 2}', "a newer holdshort"],
  ])("refuses %j", async ([text, cause]) => {
    await expect(readBaseline(`${scratch({ b: text })}/b`)).rejects.toThrow(cause);
  });
});

describe("holdshort.yaml", () => {
  test.for([
    ["\nwavers: []", ':2:1: there is no key "wavers"; did you mean waivers?'],
    ["checks:\n  k8s/api-remove: off", ':2:3: there is no check "k8s/api-remove"; did you mean k8s/api-removed?'],
    ["policy: p\nchecks: {k8/api-removed: off}", "did you mean k8s/api-removed?"],
    ["checks: {icon-missing: off}", "did you mean olm/icon-missing?"],
    ["checks: {acme/no-jobs: off}", "need the key policy"],
    ["checks: {input/unreadable: off}", "cannot be waived"],
    ["checks: {k8s/api-removed: no}", '"no" is no level'],
    [`waivers: [{check: ${REMOVED}}]`, "needs a reason"],
    [`waivers: [{check: ${REMOVED}, reason: r, subject: }]`, "subject is empty"],
    [`waivers: [{check: ${REMOVED}, reason: r, expires: 2030-02-30}]`, "not a date"],
    ["k8sVersion: new", "not a Kubernetes version"],
    ["version: 2\nmore: 1", "reads version 1"],
    ["exclude: a\nexclude: b", "more than once"],
    ["a: [", "cannot be read"],
    ["charts:\n  web:\n    value: a", ':3:5: there is no key "value"; did you mean values?'],
    [`waivers:\n- check: ${REMOVED}\n  reasn: r`, ':3:3: there is no key "reasn"'],
    ["policy: {a: b}", ":1:1: policy must be text, not a map"],
    ["- a", "must be a map"],
  ])("%j is refused", async ([text, cause]) => expect(site(text)).rejects.toThrow(cause));

  test("has paths that lead from its own folder, and versions as they are written", async () => {
    const text =
      "baseline: b.json\ncharts: {web/: {values: v.yaml}}\ntargets: {prod: {k8sVersion: 1.30, against: [live]}}";
    expect(await parseConfig(Buffer.from(text), "site/holdshort.yaml")).toEqual({
      file: "site/holdshort.yaml",
      baseline: "site/b.json",
      charts: { "site/web": { values: ["site/v.yaml"] } },
      targets: { "site/prod": { k8sVersion: "1.30", against: ["site/live"] } },
    });
  });

  test("gives a config or a usage error, whatever it holds", async () => {
    const file = `${scratch()}/holdshort.yaml`;
    const entry = fc.dictionary(
      fc.constantFrom("check", "reason", "subject", "expires", REMOVED),
      fc.oneof(fc.constant(REMOVED), fc.jsonValue({ maxDepth: 1 })),
    );
    const config = fc.dictionary(
      fc.constantFrom("k8sVersion", "exclude", "checks", "waivers"),
      fc.oneof(fc.jsonValue({ maxDepth: 1 }), entry, fc.array(entry)),
    );
    await fc.assert(
      fc.asyncProperty(config, async (value) => {
        writeFileSync(file, JSON.stringify(value));
        const result = await loadConfig(file).catch((error) => error);
        expect(result instanceof UsageError || result.file === file).toBe(true);
      }),
    );
  });

  test("is found from a folder below it, gives way to flags, and can be left unread", async () => {
    const { root } = await site({ k8sVersion: "1.25", ...waiving({ subject: "deploy/a" }) });
    const status = (...flags) => holdshort(["check", ...flags], { cwd: `${root}/deploy/a` }).status;
    expect([
      status("."),
      status(".."),
      status("..", "--k8s-version", "1.20"),
      status(".", "--no-config"),
      status(".", "--config", "absent"),
    ]).toEqual([0, 1, 0, 1, 2]);
  });
});
