import { appendFileSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { defineCommands } from "../src/cli/program.js";
import * as library from "../src/index.js";
import * as rego from "../src/rego/index.js";
import { fromSecret } from "../src/subjects/cnab/installation/record.js";
import { holdshort, ROOT } from "./support/cli.js";

const cwd = `${ROOT}test/released`;
const read = (name) => readFileSync(`${cwd}/${name}`, "utf8");
const json = (command) => JSON.parse(holdshort([...command.split(" "), "-o", "json"], { cwd }).stdout);
const ids = ({ findings }) => findings.map(({ check }) => check);

const ADDONS = "addons beacon -n lights --chart beacon-2.0.0 --snapshot addons-1.snapshot";
const UPGRADE = "upgrade --k8s-version 1.35 --snapshot upgrade-1.snapshot";
const PLAN = "plan -f cluster.yaml --facts nodes-1.facts";
const CHECK = "check old.yaml --config holdshort-1.yaml";

function exportsOf(name, module, file) {
  const lists = readFileSync(ROOT + file, "utf8").matchAll(/^export (?:type \{([^}]*)\}|interface (\w+))/gm);
  const types = [...lists].flatMap(([, list, one]) => (list ?? one).match(/\w+/g));
  return [...Object.keys(module), ...types.map((type) => `type ${type}`)].map((one) => `export ${name} ${one}`);
}

function usageOf(command, path = "command holdshort") {
  const flags = command.options.flatMap(({ short, long, required, argChoices }) =>
    [short, long]
      .filter(Boolean)
      .flatMap((flag) => (argChoices ?? [required ? "VALUE" : ""]).map((value) => `${flag} ${value}`)),
  );
  return [
    path,
    ...flags.map((flag) => `${path} ${flag}`.trim()),
    ...command.commands.flatMap((sub) => usageOf(sub, `${path} ${sub.name()}`)),
  ];
}

function fieldsOf(value, path) {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, `${path}[]`));
  if (value === null || typeof value !== "object" || /\.(metadata|sub_results)$/.test(path)) return [path];
  return Object.entries(value).flatMap(([key, inner]) => fieldsOf(inner, `${path}.${key}`));
}

const REPORTS = {
  check: CHECK,
  addons: ADDONS,
  upgrade: UPGRADE,
  plan: PLAN,
  graph: "graph ../../examples/repository/operators/beacon",
  "static-tests": "static-tests --repo-path ../../examples/repository beacon 1.4.0",
  "policy-test": "policy test ../../examples/policy",
  explain: "explain k8s/api-removed",
};

test("nothing that was released has gone, and whatever is new is in surface.txt (npm run surface appends it)", async () => {
  const surface = new Set([
    ...exportsOf("holdshort", library, "src/index.ts"),
    ...exportsOf("holdshort/rego", rego, "src/rego/index.ts"),
    ...usageOf(await defineCommands(() => {})),
    ...library.listChecks().map(({ id }) => `check ${id}`),
    ...Object.entries(REPORTS).flatMap(([name, command]) => fieldsOf(json(command), `field ${name} `)),
  ]);
  // `npm run surface` only ever appends, so a name that has gone still fails below.
  const known = new Set(read("surface.txt").split("\n"));
  const added = [...surface].filter((line) => !known.has(line));
  if (process.env.npm_lifecycle_event === "surface")
    appendFileSync(`${cwd}/surface.txt`, added.map((line) => `${line}\n`).join(""));
  const released = new Set(read("surface.txt").trimEnd().split("\n"));
  expect({
    gone: [...released].filter((line) => !surface.has(line)),
    new: [...surface].filter((line) => !released.has(line)),
  }).toEqual({ gone: [], new: [] });
});

test("the exit codes", () => {
  expect(["go", "no-go", "incomplete"].map((verdict) => library.exitCode({ verdict }))).toEqual([0, 1, 2]);
});

describe("what was stored in version 1 opens whole", () => {
  test("settings", async () => {
    expect(await library.loadConfig(`${cwd}/holdshort-1.yaml`)).toMatchObject({
      k8sVersion: "1.25",
      policy: [`${cwd}/policy`],
      data: [`${cwd}/policy/data.yaml`],
      crds: [`${cwd}/crd.yaml`],
      exclude: ["drafts/"],
      checks: { "k8s/api-deprecated": "error", "input/duplicate-key": "off" },
      waivers: [
        { check: "k8s/api-removed", subject: "old.yaml", object: "CronJob/jobs/nightly", expires: "2999-12-31" },
      ],
    });
    expect(json(CHECK)).toMatchObject({ verdict: "go", findings: [{ message: "Say who owns it." }] });
  });

  test("a baseline", () => {
    const command = "check old.yaml --no-config --policy policy --data policy/data.yaml";
    expect(ids(json(command))).toEqual(["k8s/api-removed", "policy/warn"]);
    expect(json(`${command} --baseline baseline-1.json`)).toMatchObject({ verdict: "go", findings: [] });
  });

  test("snapshots", () => {
    const [addons, upgrade] = [json(ADDONS), json(UPGRADE)];
    expect(ids(addons)).toEqual([
      "addon/data-deleted-by-upgrade",
      "addon/immutable-field-changed",
      "addon/values-ignored",
    ]);
    expect(ids(upgrade)).toEqual(["k8s/api-deprecated"]);
    expect([...addons.skipped, ...upgrade.skipped].filter(({ cause }) => cause === "failed")).toEqual([]);
  });

  test("node facts, and the plan that they gave", () => {
    expect(json(PLAN)).toMatchObject(JSON.parse(read("plan-1.json")));
    expect(json("check plan-1.json --no-config").subjects).toMatchObject([{ kind: "plan", verdict: "go" }]);
  });

  test("a CNAB record", () => {
    const secret = JSON.parse(read("cnab-record-1.json"));
    const stored = Object.entries<string>(secret.data).map(([key, packed]) => [
      key,
      JSON.parse(gunzipSync(Buffer.from(packed, "base64")).toString()),
    ]);
    expect(fromSecret(secret)).toMatchObject({ number: 1, ...Object.fromEntries(stored) });
  });
});
