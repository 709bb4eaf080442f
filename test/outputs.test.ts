import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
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
