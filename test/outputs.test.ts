import {
  existsSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { describe, expect, test } from "vitest";
import { bundleFiles } from "./support/bundle.js";
import { holdshort, ROOT } from "./support/cli.js";
import { descriptor } from "./support/cnab.js";
import { scratch, within } from "./support/scratch.js";

const EXAMPLES = `${ROOT}examples`;
const FILES = {
  sarif: '"version": "2.1.0"',
  junit: "<testsuites ",
  markdown: "### ",
  html: "<!doctype html>",
  github: "Checked ",
};

test.for([
  ["check", `${EXAMPLES}/tower.yaml`],
  ["bundle", "validate", `${EXAMPLES}/beacon-bundle`],
  ["static-tests", "--repo-path", ".", "beacon", "1.2.0"],
  ["policy", "check", `${EXAMPLES}/tower.yaml`, "-p", `${EXAMPLES}/policy`],
  ["policy", "test", `${EXAMPLES}/policy`],
  ["plan", "-f", `${EXAMPLES}/cluster-plan/cluster.yaml`, "--facts", `${EXAMPLES}/cluster-plan/nodes.facts`],
  ["upgrade", "--k8s-version", "1.35", "--snapshot", `${EXAMPLES}/addons/cluster.snapshot`],
  ["addons", "web", "--chart", "absent", "--snapshot", `${EXAMPLES}/addons/cluster.snapshot`],
  ["cnab", "render", "bundle.json"],
])("%s %s writes each format to a file, and prints what it would without them", (args) => {
  const cwd = scratch({
    "bundle.json": JSON.stringify(descriptor()),
    ...within("operators/beacon/1.2.0", bundleFiles()),
  });
  const flags = Object.keys(FILES).flatMap((format) => ["-o", `${format}=out ${format}`]);
  expect(holdshort([...args, ...flags], { cwd })).toEqual(holdshort(args, { cwd }));
  for (const [format, mark] of Object.entries(FILES))
    expect(readFileSync(`${cwd}/out ${format}`, "utf8")).toContain(mark);
});

test.for([
  [["-o", "json=absent/a"], "its folder does not exist"],
  [["-o", "json=."], "it is a folder"],
  [["-o", "json="], "name is empty"],
  [["-o", "json=a", "-o", "html=./a"], "two formats"],
  [["-o", "xml=a"], "Allowed choices"],
])("%j is refused before any work", ([flags, cause]: any) => {
  expect(holdshort(["check", EXAMPLES, ...flags], { cwd: scratch() })).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(cause),
  });
});

test.runIf(existsSync("/dev/full"))("a full disk turns a go into exit 2", () => {
  expect(holdshort(["check", EXAMPLES, "-o", "json=/dev/full"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("the disk is full"),
  });
});

test("an error that quotes an argument cannot command a terminal or a runner", () => {
  for (const args of [["--config", "\u001B[2J\n::error::a"], ["--\u001B[2J\n::error::a"]])
    expect(holdshort(["check", ".", ...args]).stderr).not.toMatch(/[^\P{Cc}\n]|^::/mu);
});

const GOOD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";
const OLD = "apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata: {name: a}\n";
const DENY = 'package main\ndeny contains "no" if input.kind == "Ingress"';

/** A scratch folder, with ways to run in it and to read from it. */
function site(files) {
  const cwd = scratch(files);
  return {
    cwd,
    run: (line, folder = ".") =>
      holdshort(
        line.split(" ").map((word) => word.replace("$PWD", cwd)),
        { cwd: `${cwd}/${folder}` },
      ),
    read: (file) => (existsSync(`${cwd}/${file}`) ? readFileSync(`${cwd}/${file}`, "utf8") : undefined),
  };
}

describe("an output does not replace an input", () => {
  const INPUTS = {
    "deploy/a.yaml": GOOD,
    "holdshort.yaml": "k8sVersion: 1.30",
    "policy/p.rego": DENY,
    "conftest.toml": "quiet = true",
    "spec.yaml": "addons: []",
    "chart/notes.txt": "mine",
    "render.sh": "cat",
    "overlay/kustomization.yaml": "resources: [../deploy/a.yaml]",
    ...within("bundle", bundleFiles()),
  };
  test.for([
    ["check deploy/a.yaml -o json=./deploy/a.yaml", "deploy/a.yaml"],
    ["check deploy -o html=first -o json=deploy/a.yaml", "deploy/a.yaml"],
    ["check deploy -o json=soft", "deploy/a.yaml"],
    ["check deploy -o json=hard", "hard"],
    ["check deploy -o text=holdshort.yaml", "holdshort.yaml"],
    ["check deploy --policy policy -o text=policy/p.rego", "policy/p.rego"],
    ["policy check deploy -o json=conftest.toml", "conftest.toml"],
    ["bundle validate bundle -o json=bundle/metadata/annotations.yaml", "bundle/metadata/annotations.yaml"],
    ["snapshot -b spec.yaml -o spec.yaml", "spec.yaml"],
    ["plan -f spec.yaml --save-facts spec.yaml", "spec.yaml"],
    [
      `addons web --chart chart --snapshot ${EXAMPLES}/addons/cluster.snapshot -o json=chart/notes.txt`,
      "chart/notes.txt",
    ],
    [
      `addons web --chart chart --post-renderer ./render.sh --snapshot ${EXAMPLES}/addons/cluster.snapshot -o json=render.sh`,
      "render.sh",
    ],
    [`cnab render ${EXAMPLES}/cnab/beacon.tgz --kustomize overlay -o json=deploy/a.yaml`, "deploy/a.yaml"],
  ])("%s", ([line, file]: any) => {
    const { cwd, run, read } = site(INPUTS);
    symlinkSync("deploy/a.yaml", `${cwd}/soft`);
    linkSync(`${cwd}/deploy/a.yaml`, `${cwd}/hard`);
    const before = read(file);
    expect(run(line)).toMatchObject({ status: 2, stderr: expect.stringContaining("is an input of this run") });
    expect([read(file), read("first")]).toEqual([before, undefined]);
  });

  test("nor the settings that another program finds by itself", () => {
    const cwd = scratch({ ...INPUTS, "config/helm/repositories.yaml": "repositories: []" });
    const args = ["check", "deploy", "-o", "json=config/helm/repositories.yaml"];
    const { stderr } = holdshort(args, { cwd, env: { XDG_CONFIG_HOME: `${cwd}/config`, HELM_CONFIG_HOME: "" } });
    expect(stderr).toContain("is an input of this run");
  });

  test.for([
    ["chart", "shared/object.txt"],
    ["overlay", "shared/settings.env"],
  ])("nor a file that only helm or kustomize reads for the %s", ([subject, file]: any) => {
    const { cwd, run, read } = site({
      "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0",
      "chart/templates/a.yaml": GOOD,
      "shared/object.txt": GOOD.replace("name: a", "name: b"),
      "shared/settings.env": "A=1",
      "shared/kustomization.yaml": "configMapGenerator: [{name: a, envs: [settings.env]}]",
      "overlay/kustomization.yaml": "resources: [../shared]",
    });
    symlinkSync("../../shared/object.txt", `${cwd}/chart/templates/b.yaml`);
    const before = read(file);
    expect([run(`check ${subject} -o json=${file}`).status, read(file)]).toEqual([2, before]);
  });

  test("but an earlier report in the searched folder, and a file that is not read, are replaced", () => {
    const { run, read } = site({ "a.yaml": GOOD, "policy/p.rego": DENY, "out.txt": "stale" });
    for (const line of [
      "check . -o json=r.json -o sarif=s.json -o text=out.txt",
      "policy check . -o conftest-json=c.json -o json=r.json",
    ])
      expect([run(line).status, run(line).status]).toEqual([0, 0]);
    expect(read("out.txt")).toContain("go: 0 errors");
  });
});

test("a report takes the place of the earlier one whole, through a link and with its mode", () => {
  const { cwd, run, read } = site({ "a.yaml": GOOD });
  writeFileSync(`${cwd}/real`, "earlier", { mode: 0o640 });
  linkSync(`${cwd}/real`, `${cwd}/reader`);
  symlinkSync("real", `${cwd}/link`);
  run("check a.yaml -o json=link");
  expect([JSON.parse(read("real") ?? "").verdict, read("reader")]).toEqual(["go", "earlier"]);
  expect([lstatSync(`${cwd}/link`).isSymbolicLink(), statSync(`${cwd}/real`).mode & 0o777]).toEqual([true, 0o640]);
  expect(readdirSync(cwd)).toHaveLength(4);
});

describe("after a usage error", () => {
  const FORMATS = ["text", "json", "sarif", "junit", "markdown", "github", "html", "conftest-json"];
  const ALL = FORMATS.map((format) => `-o ${format}=out.${format}`).join(" ");

  test.for(["--wrong", "--config absent"])("(%s) no earlier go stays, and a no-go does", (wrong) => {
    const { run, read } = site({ "a.yaml": GOOD, "old.yaml": OLD, "policy/p.rego": DENY });
    const leftAfter = (file) => {
      run(`policy check ${file} ${ALL}`);
      expect(run(`policy check ${file} ${wrong} ${ALL}`).status).toBe(2);
      return FORMATS.filter((format) => read(`out.${format}`));
    };
    expect([leftAfter("a.yaml"), leftAfter("old.yaml")]).toEqual([[], FORMATS]);
  });

  test("a baseline and a file that is no report stay", () => {
    const { cwd, run, read } = site({ "a.yaml": GOOD, "mine.json": '{"verdict": "go"}' });
    run("check a.yaml -o json=known.json");
    run("check a.yaml --wrong --baseline=known.json -o json=known.json -o sarif=mine.json");
    writeFileSync(`${cwd}/holdshort.yaml`, "baseline: known.json\nwrong: 1");
    expect(run("check a.yaml -o json=known.json").status).toBe(2);
    expect([read("known.json"), read("mine.json")]).not.toContain(undefined);
  });
});

describe("a baseline", () => {
  test("is written over only by a whole run that is a go", () => {
    const { cwd, run, read } = site({ "a/x.yaml": OLD, "b/x.yaml": OLD, "holdshort.yaml": "baseline: known.json" });
    expect(run("check . -o json=known.json").status).toBe(1);
    const first = read("known.json");
    const kept = { stderr: expect.stringContaining("was left as it is") };
    expect(run("check a -o json=known.json")).toMatchObject({ status: 0, ...kept });
    expect(run("check . --exclude b -o json=known.json")).toMatchObject({ status: 0, ...kept });
    expect(run("check . -o sarif=known.json").status).toBe(2);
    writeFileSync(`${cwd}/a/x.yaml`, OLD.replace("name: a", "name: new"));
    expect(run("check . -o json=known.json")).toMatchObject({ status: 1, ...kept });
    expect(read("known.json")).toBe(first);

    writeFileSync(`${cwd}/a/x.yaml`, GOOD);
    expect(run("check . -o json=known.json")).toMatchObject({ status: 0, stderr: "" });
    expect(JSON.parse(read("known.json") ?? "").skipped.filter(({ isInBaseline }) => isInBaseline)).toHaveLength(1);
  });

  test("holds for its tree by any path, and for no other", () => {
    const { cwd, run, read } = site({ "dev/x.yaml": OLD, "prod/x.yaml": OLD });
    symlinkSync("dev", `${cwd}/link`);
    run("check . -o json=../known.json", "dev");
    const status = (path, folder = ".") => run(`check ${path} --baseline $PWD/known.json`, folder).status;
    expect([status(".", "dev"), status("dev"), status("link/x.yaml"), status("$PWD/dev")]).toEqual([0, 0, 0, 0]);
    expect([status("prod"), status(".", "prod")]).toEqual([1, 1]);

    // As made in a checkout on another machine.
    run("check $PWD/dev -o json=absolute.json");
    writeFileSync(`${cwd}/known.json`, read("absolute.json")?.replaceAll(cwd, "/absent/checkout") ?? "");
    expect([status("dev"), status("prod")]).toEqual([0, 1]);
  });

  test("holds when it is the copy in another checkout", () => {
    const { run } = site({ "main/deploy/x.yaml": OLD, "branch/deploy/x.yaml": OLD });
    run("check deploy -o json=known.json", "main");
    expect(run("check . --baseline ../main/known.json", "branch").status).toBe(0);
  });
});

test("a switch that is given as false beats the files of settings", () => {
  const { run } = site({
    "old.yaml": OLD,
    "lamp.yaml": "apiVersion: example.com/v1\nkind: Lamp\nmetadata: {name: a}",
    "policy/p.rego": DENY,
    "conftest.toml": "no-fail = true",
    "holdshort.yaml": "failOnUnchecked: true",
  });
  const statuses = (line, ...flags) => flags.map((flag) => run(`${line}${flag}`).status);
  expect(statuses("policy check old.yaml", "", " --no-fail=false", " --no-fail --no-fail=0")).toEqual([0, 1, 1]);
  expect(statuses("check lamp.yaml", "", " --fail-on-unchecked=false")).toEqual([2, 0]);
});
