import { expect, test } from "vitest";
import { holdshort } from "./support/cli.js";
import { scratch } from "./support/scratch.js";

const FILES = {
  "policy/main.rego":
    'package main\ndeny contains "no" if input.bad\nwarn contains "hm" if { print("saw", input.odd); input.odd }',
  "other/b.rego": 'package b\ndeny contains "from b"',
  "good.yaml": "a: 1",
  "odd.yaml": "odd: yes",
  "bad.yaml": "bad: yes",
  "broken.yaml": "a: [",
};
const run = (command, { files = {}, ...options }: any = {}) =>
  holdshort(["policy", ...(Array.isArray(command) ? command : command.split(" "))], {
    cwd: scratch({ ...FILES, ...files }),
    ...options,
  });

test.each([
  ["good.yaml odd.yaml", 0],
  ["odd.yaml --fail-on-warn", 1],
  ["odd.yaml --fail-on-warn=false", 0],
  ["bad.yaml", 1],
  ["bad.yaml --no-fail", 0],
  ["bad.yaml broken.yaml --no-fail", 2],
  ["good.yaml -p policy,other --all-namespaces=true", 1],
  ["good.yaml -p policy -p absent", 2],
  ["good.yaml --update oci://registry.invalid/policy", 2],
  ["good.yaml --policy-timeout soon", 2],
])("policy check %s exits %i", (flags, status) => expect(run(`check ${flags}`).status).toBe(status));

test("stdout has the result alone, in conftest's shape", () => {
  const { stdout, stderr } = run("check - -o conftest-json", { input: "odd: yes" });
  expect(JSON.parse(stdout)).toEqual([
    { filename: "", namespace: "main", successes: 1, warnings: [{ msg: "hm", metadata: { query: "data.main.warn" } }] },
  ]);
  expect(stderr).toBe("policy/main.rego:3: saw true\n");
});

test("what was not judged is a failure in conftest's JSON", () => {
  expect(JSON.parse(run("check broken.yaml -o conftest-json").stdout)).toMatchObject([
    { failures: [{ metadata: { check: "input/unreadable" } }] },
  ]);
});

test("--quiet is silent only when there is nothing to say", () => {
  expect(run("check good.yaml --quiet").stdout).toBe("");
  expect(run("check odd.yaml --quiet").stdout).toContain("hm");
});

test("a flag wins over the environment, and that over conftest.toml", () => {
  const files = {
    "conftest.toml": '\uFEFFpolicy = ["policy", "other"]\r\nnamespace = "b"\r\noutput = "json"\r\nno-fail = true\r\n',
  };
  const namespaces = (command, env = {}) =>
    JSON.parse(run(command, { files, env }).stdout).map(({ namespace }) => namespace);
  expect(namespaces("check good.yaml")).toEqual(["b"]);
  expect(namespaces("check good.yaml", { CONFTEST_NAMESPACE: "main b" })).toEqual(["b", "main"]);
  expect(namespaces("check good.yaml -n main", { CONFTEST_NAMESPACE: "b" })).toEqual(["main"]);
  expect(run("check good.yaml", { files }).status).toBe(0);
  expect(run("check good.yaml", { files, env: { CONFTEST_NO_FAIL: "0" } }).status).toBe(1);
});

test.each([
  ["\npolicy = [", /conftest.toml:2:\d+: /],
  ['combine = "perhaps"', /combine in conftest.toml must be true or false/],
  ['output = "table"', /output in conftest.toml cannot be "table"/],
])("the settings %j are refused", (text, message) => {
  expect(run("check good.yaml", { files: { "conftest.toml": text } })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});

test.each([
  [["data.main.deny", "-i", "bad.yaml"], '[\n  "no"\n]\n', 0],
  [["1 == 2"], "false\n", 0],
  [["input.a", "--fail"], "undefined\n", 1],
  [["[3, 4][i] > 3", "--fail-defined"], '{\n  "i": 1\n}\n', 1],
  [['upper("a")', "-o", "raw"], "A\n", 0],
  [["x"], "", 2],
])("policy eval %j", (args, stdout, status) => expect(run(["eval", ...args])).toMatchObject({ stdout, status }));

test("the example policy passes its tests, and they cover it", () => {
  expect(holdshort(["policy", "test", "examples/policy", "--threshold", "100"]).status).toBe(0);
});
