import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { holdshort } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const FILES = {
  "policy/main.rego": `package main
    deny contains sprintf("%s is over %d in %s", [input.name, data.limits.size, data.conftest.file.name]) if input.size > data.limits.size
    deny contains "second" if input.size > 100
    violation_root contains {"msg": "root", "details": {"uid": [0]}, "_loc": {"file": "x.yaml", "line": 3}} if input.root
    warn_root contains "still root" if input.root
    warn contains sprintf("%d documents", [count(input)]) if is_array(input)
    exception contains ["root"] if input.name == "b"`,
  "policy/other.rego": "package k8s.other\nwarn contains input.name if input.on",
  "policy/main_test.rego": `package main
    test_a if count(deny) == 2 with input as {"name": "a", "size": 101} with data.conftest.file.name as "f"
    test_a if false
    test_cases[n] if { some n in ["x", "y"]; n == "x" }
    todo_test_b if false`,
  "data/limits/a.yaml": "size: 3",
  "in/a.yaml": "name: a\nsize: 500\nroot: yes\n---\nname: b\nroot: true\n---\nname: c\n",
  "in/b.json": '[{"name": "d", "size": 4, "on": true}, {"name": "e"}]',
};

const peer = (program, args, cwd) =>
  JSON.parse(spawnSync(program, args, { cwd, encoding: "utf8", timeout: 60_000 }).stdout);
const ours = (args, cwd) => JSON.parse(holdshort(["policy", ...args], { cwd }).stdout);
const byText = (items) =>
  items
    .map((item) =>
      JSON.stringify(item, (_, value) =>
        value?.constructor === Object
          ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => a.localeCompare(b)))
          : value,
      ),
    )
    .toSorted();

/** conftest gives files, and the results within one, in no fixed order. */
const settled = (results) =>
  byText(
    results.map((result) =>
      Object.fromEntries(
        Object.entries(result).map(([key, value]) => [key, Array.isArray(value) ? byText(value) : value]),
      ),
    ),
  );

test.for([
  ["in"],
  ["in", "--all-namespaces"],
  ["in/a.yaml", "-n", "k8s.other"],
  ["in/a.yaml", "--combine"],
  ["in", "--ignore", "json$"],
])("both engines give what conftest test gives for %j", (args) => {
  const cwd = scratch(FILES);
  const theirs = settled(peer("conftest", ["test", ...args, "-d", "data", "-o", "json"], cwd));
  for (const engine of ["embedded", "opa"])
    expect(settled(ours(["check", ...args, "-d", "data", "-o", "conftest-json", "--engine", engine], cwd))).toEqual(
      theirs,
    );
});

test("both engines give what conftest verify and opa test give", () => {
  const cwd = scratch(FILES);
  const timeless = (tests) => byText(tests.map(({ duration: _, ...result }) => result));
  for (const engine of ["embedded", "opa"]) {
    const args = ["test", "-d", "data", "--engine", engine, "-o"];
    expect(settled(ours([...args, "conftest-json"], cwd))).toEqual(
      settled(peer("conftest", ["verify", "-d", "data", "-o", "json"], cwd)),
    );
    expect(timeless(ours([...args, "opa-json"], cwd))).toEqual(
      timeless(peer("opa", ["test", "policy", "data", "-f", "json"], cwd)),
    );
  }
});

test.for(["1 == 2", "x := [1, 2][i]; x > 1", "[true, false][_]", "count([1], n)", "input"])(
  "both engines give what opa eval gives for %s",
  (query) => {
    const cwd = scratch();
    for (const engine of ["embedded", "opa"])
      expect(ours(["eval", query, "-o", "json", "--engine", engine], cwd)).toEqual(peer("opa", ["eval", query], cwd));
  },
);

test("opa runs what we leave out, in files of both syntaxes, and beside the built-in checks", () => {
  const cwd = scratch({
    "policy/new.rego": 'package main\ndeny contains strings.render_template("{{.kind}}", input)',
    "policy/old.rego": "package subject\nwarn[input.kind] { not to_number(input.objects[0].kind) }",
    "in.yaml": "apiVersion: example.com/v1\nkind: Secretive\nmetadata: {name: a}\n",
  });
  const check = (...flags) => holdshort(["check", "in.yaml", "--policy", "policy", "-o", "json", ...flags], { cwd });
  expect(check().status).toBe(2);
  const { findings } = JSON.parse(check("--engine", "opa").stdout);
  expect(findings.map(({ check: id, message, location }) => `${id} ${location.file}: ${message}`)).toEqual([
    "policy/deny in.yaml: Secretive",
    "policy/warn in.yaml: manifests",
    "policy/legacy-syntax policy/old.rego: policy/old.rego was read as Rego v0",
    "policy/builtin-error policy/old.rego: to_number: it failed, so the call was undefined (1 time)",
  ]);
});

test.for([
  ["deny contains x if true", "policy/compile-error", 2],
  ["deny contains x if x\nx := 1\nx := 2 if input", "policy/eval-error", 4],
])("opa's error for %j has the file and line of the original", ([rules, check, line]) => {
  const cwd = scratch({ "policy/a.rego": `package main\n${rules}\ntest_a if true`, "in.yaml": "a: 1" });
  expect(ours(["check", "in.yaml", "--engine", "opa", "-o", "json"], cwd).skipped).toMatchObject([
    { check, location: { file: "policy/a.rego", line } },
  ]);
});

test("opa's coverage is held to the threshold", () => {
  const cwd = scratch({ "policy/a.rego": "package a\np if input.x\ntest_a if not input.x" });
  expect(ours(["test", "--engine", "opa", "--threshold", "90", "-o", "json"], cwd)).toMatchObject({
    findings: [{ check: "policy/coverage-low" }],
    coverage: { files: { "policy/a.rego": { coverage: 50 } } },
  });
});

const READERS = {
  "policy/main.rego": 'package main\ndeny contains "unread" if { input.ask; not parse_config_file("../data/a.json") }',
  "ask.yaml": "ask: true",
  "sound.json": "{}",
};

test.for([
  "a: 1",
  "{a: 1}",
  '{"a": 1,}',
  '# note\n{"a": 1}',
  '{"a": 1}\n---\n{"b": 2}',
  '---\n{"a": 1}',
  "{\"a\": 'b'}",
  '{"a": "\\/"}\r\n',
])("a .json file that holds %j is passed only if conftest passes it", (text) => {
  const cwd = scratch({ ...READERS, "data/a.json": text });
  const uses = ["data", "data --parser yaml", "- --parser json", "sound.json -d data", "ask.yaml"];
  for (const args of uses.map((line) => line.split(" "))) {
    const theirs = spawnSync("conftest", ["test", ...args], { cwd, input: text }).status === 0;
    // conftest's YAML parser lacks one escape of JSON's.
    if (text.includes("\\/") && args.includes("yaml")) continue;
    expect([args, holdshort(["policy", "check", ...args], { cwd, input: text }).status === 0]).toEqual([args, theirs]);
  }
});
