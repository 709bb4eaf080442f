import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { checkPolicy } from "./check.js";

const POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: prod}\n";

async function judged(rules, { files = {}, paths = ["in.yaml"], data = [], ...options }: any = {}) {
  const root = scratch({ "policy/main.rego": `package main\n${rules}\n`, "in.yaml": POD, ...files });
  const inRoot = (path) => (path === "-" ? path : `${root}/${path}`);
  const report = await checkPolicy(paths.map(inRoot), {
    policy: [inRoot("policy")],
    data: data.map(inRoot),
    ...options,
  });
  const short = (text) => text.replaceAll(`${root}/`, "");
  const at = (location) => (location ? ` @${short(location.file)}:${location.line}` : "");
  return {
    ...report,
    lines: [
      ...report.findings.map(({ check, message, location }) => `${check} ${short(message)}${at(location)}`),
      ...report.skipped.map(
        ({ check, cause, reason, location }) => `${check} ${cause}: ${short(reason)}${at(location)}`,
      ),
    ],
  };
}

test("each member is a finding at its document", async () => {
  const rules = `deny contains input.kind
    violation_a_B contains {"msg": "v", "check": "site/own-id", "remedy": "Do so.", "big": 9007199254740993, "_loc": {"line": {"toString": 1}}} if input.kind == "B"
    warn := [{"msg": "w", "_loc": {"line": 2}}] if input.kind == "B"`;
  const { lines, findings, verdict } = await judged(rules, { files: { "in.yaml": `${POD}--- # next\n\nkind: B\n` } });
  expect(lines).toEqual([
    "policy/deny Pod @in.yaml:1",
    "policy/warn w @in.yaml:2",
    "policy/deny B @in.yaml:6",
    "site/own-id v @in.yaml:6",
  ]);
  expect(findings[0]).toMatchObject({
    rule: "data.main.deny",
    object: { kind: "Pod", name: "web", namespace: "prod" },
  });
  expect(findings[3]).toMatchObject({ severity: "error", remedy: "Do so.", metadata: { big: 9007199254740993n } });
  expect(verdict).toBe("no-go");
});

test.each([
  [
    "a List",
    "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: A}\n- {apiVersion: v1, kind: B}\n",
    ["A", "B"],
  ],
  ["a typed list", "apiVersion: v1\nkind: PodList\nitems:\n- metadata: {}\n", ["Pod"]],
  ["a JSON array", '[{"kind": "A\\/"}, null, {"kind": "\\ud83d\\ude00"}]', ["A/", "😀"]],
  ["what only sounds like a list", "apiVersion: a/v1\nkind: AllowList\nitems: [a]\n", ["AllowList"]],
  ["empty documents", "---\n# none\n---\nkind: A\n--- \nkind: B\n", ["A", "B"]],
])("opens %s", async (_, text, kinds) => {
  const { findings } = await judged("deny contains input.kind", { files: { "in.yaml": text } });
  expect(findings.map(({ message }) => message)).toEqual(kinds);
});

test.each([
  ["allow := true", "policy/no-rules failed: there is no deny, violation or warn rule in the package main"],
  [
    "deny if true",
    "policy/invalid-result failed: data.main.deny is true, not a set of messages, for in.yaml:1 @policy/main.rego:2",
  ],
  ['deny := "text"', "policy/invalid-result failed: data.main.deny is a string"],
  ['deny := {"a": "b"}', "policy/invalid-result failed: data.main.deny is an object"],
  ["deny contains 1", "policy/invalid-result failed: data.main.deny holds a number"],
  ['deny contains ""', "policy/invalid-result failed: data.main.deny holds an empty string"],
  [
    'warn contains {"message": "a"}',
    "policy/invalid-result failed: data.main.warn holds an object with no text under msg",
  ],
  [
    "deny[msg] if { msg := input.never }",
    'policy/invalid-result failed: data.main.deny makes an object, not a set of messages; write "deny contains msg if"',
  ],
  ["deny contains", "policy/parse-error failed"],
  ["deny contains msg if true", "policy/compile-error failed: msg is unsafe"],
  ["deny contains x if x\nx := 1\nx := 2", "policy/eval-error failed: data.main.x gives two different values"],
  ['deny contains "a" if io.jwt.decode(input.kind)', "policy/unsupported-builtin failed: io.jwt.decode"],
  ['deny contains "a" if parse_config("toml", "")', "policy/unsupported-builtin failed: parse_config"],
  ['deny contains "a" if numbers.range(1, 1e9)', "policy/timeout failed: data.main.deny built a collection"],
  ['deny := []\nexception := [["a"]]\nexception := [["b"]]', "policy/eval-error failed: data.main.exception"],
])("%j gives no verdict", async (rules, start) => {
  const { lines, verdict } = await judged(rules);
  expect(lines.map((line) => line.slice(0, start.length))).toEqual([start]);
  expect(verdict).toBe("incomplete");
});

test.each(["deny := false", "deny := set()", "deny := {}", "deny := input.absent"])("%j is a pass", async (rules) => {
  expect(await judged(rules)).toMatchObject({ verdict: "go", lines: [], results: [{ successes: 1 }] });
});

test("a rule that runs away is stopped once, and the others still run", async () => {
  const rules =
    'deny_slow contains "a" if { some a in xs; some b in xs; a + b < count(input) - 9 }\nxs := numbers.range(1, 99999)\nwarn contains "w"';
  const { lines } = await judged(rules, {
    files: { "in.yaml": `${POD}---\n`.repeat(2000) },
    policyTimeoutSeconds: 0.3,
  });
  expect(lines).toHaveLength(2001);
  expect(lines.at(-1)).toMatch(
    /^policy\/timeout failed: data.main.deny_slow did not finish .* for in.yaml:1 and 1,999 more/,
  );
});

test("names that differ in case both run, and near misses are named", async () => {
  const { lines } = await judged(
    'deny_a contains "a"\ndeny_A contains "A"\ndeny__b contains "b"\ndeny.sub contains "c"\ndenied := 1',
  );
  expect(lines.map((line) => line.split(" ", 2).join(" "))).toEqual([
    "policy/ignored-rule data.main.deny__b",
    "policy/ignored-rule data.main.deny.sub",
    "policy/deny a",
    "policy/deny A",
  ]);
});

test("an exception hides the rules with its suffix, and says so", async () => {
  const { lines, verdict } = await judged(
    'deny_x contains "a"\ndeny_x contains "b"\nwarn_x := []\nwarn contains "w"\nexception contains ["x", "y"]',
  );
  expect(lines).toEqual([
    'policy/ignored-rule an exception names "y", but no rule of main has that suffix (1 time) @policy/main.rego:6',
    "policy/excepted an exception switched data.main.deny_x off, and hid 2 results @in.yaml:1",
    "policy/excepted an exception switched data.main.warn_x off, and hid 0 results @in.yaml:1",
    "policy/warn w @in.yaml:1",
  ]);
  expect(verdict).toBe("go");
});

test("a failing built-in is told once for the whole run, or stops it on request", async () => {
  const options = { files: { "b.yaml": `${POD}---\n${POD}` }, paths: ["in.yaml", "b.yaml"] };
  const rules = 'deny contains "a" if to_number(input.kind) > 1';
  expect((await judged(rules, { ...options, allowBuiltinErrors: true })).lines).toEqual([
    "policy/builtin-error to_number: the string is no number, so the call was undefined (3 times) @policy/main.rego:2",
  ]);
  expect((await judged(rules, { ...options, showBuiltinErrors: true })).verdict).toBe("incomplete");
});

test("a v0 file is noted, unless that version was asked for", async () => {
  expect((await judged('deny["a"] { false }')).lines).toEqual([
    "policy/legacy-syntax policy/main.rego was read as Rego v0 @policy/main.rego:1",
  ]);
  expect((await judged('deny["a"] { false }', { regoVersion: "v0" })).lines).toEqual([]);
});

test.each([
  [{}, ["main"], "no-go"],
  [{ namespaces: ["k8s.*"] }, ["k8s.a.b"], "no-go"],
  [{ allNamespaces: true }, ["k8s.a.b", "main"], "no-go"],
  [{ namespaces: ["k8s"] }, [], "incomplete"],
  [{ namespaces: ["lib"] }, [], "incomplete"],
])("%j selects %j", async (options, names, verdict) => {
  const files = {
    "policy/b.rego": 'package k8s.a.b\ndeny contains "k8s.a.b"',
    "policy/lib.rego": "package lib\nx := 1",
  };
  const report = await judged('deny contains "main"', { files, ...options });
  expect([report.findings.map(({ message }) => message), report.verdict]).toEqual([names, verdict]);
});

test("a namespace without rules is no go, even beside one that passes", async () => {
  expect((await judged("deny := []", { namespaces: ["main", "mian"] })).lines).toEqual([
    "policy/no-rules failed: there is no deny, violation or warn rule in the package mian; there are such rules in main",
  ]);
});

test("data takes its keys from folders, and the current file is under conftest", async () => {
  const files = { "d/x/f.yaml": "k: {a: 1}", "d/x/g.json": '{"k": {"b": 2}}', "top.yaml": "t: yes", "b.yaml": POD };
  const rules = 'name := data.conftest.file.name\ndeny contains sprintf("%v %v %s", [data.x, data.t, name])';
  const { findings } = await judged(rules, { files, data: ["d", "top.yaml"], paths: ["in.yaml", "b.yaml"] });
  expect(findings.map(({ message }) => message)).toEqual(
    ["in.yaml", "b.yaml"].map((name) => `{"k": {"a": 1, "b": 2}} true ${name}`),
  );
});

test.each([
  [{ "d/a.yaml": "k: 1", "d/b.yaml": "j: 1\nk: 1" }, "d/b.yaml sets data.k, which has a value already @d/b.yaml:2"],
  [{ "d/a.yaml": "k: [" }, "d/a.yaml cannot be read"],
  [{ "d/a.yaml": "[1]" }, "d/a.yaml must hold a map"],
  [{ "d/main/a.yaml": "deny: []" }, "a data file has a value where the rule data.main.deny is"],
  [{}, "d cannot be read: it does not exist"],
])("the data %j gives no verdict", async (files, reason) => {
  const { lines, skipped } = await judged('deny contains "a"', { files, data: ["d"] });
  expect(skipped).toMatchObject([{ check: "policy/data-error", cause: "failed" }]);
  expect(lines).toEqual([expect.stringContaining(reason)]);
});

test("combine gives one array by path, and nothing if a file is broken", async () => {
  const rules = 'deny contains concat(" ", [one.contents.kind | some one in input])';
  const options = { files: { "a.yaml": "kind: Z\n---\nkind: A\n", "bad.yaml": "[" }, combine: true };
  expect(await judged(rules, { ...options, paths: ["in.yaml", "a.yaml"] })).toMatchObject({
    lines: ["policy/deny Z A Pod"],
    results: [{ filename: "Combined" }],
  });
  expect(await judged(rules, { ...options, paths: ["in.yaml", "bad.yaml"] })).toMatchObject({
    verdict: "incomplete",
    findings: [],
  });
});

test("conftest's built-ins read files beside the rule", async () => {
  const rules =
    'deny contains sprintf("%v", [[parse_config("yaml", "a\\n---\\nb"), parse_config_file("x.yaml"), parse_combined_config_files(["../policy/x.yaml"])[0].contents]])';
  expect((await judged(rules, { files: { "policy/x.yaml": "k: 1" } })).findings[0].message).toBe(
    '[["a", "b"], {"k": 1}, {"k": 1}]',
  );
});

test.each([
  [["empty.yaml"], "incomplete"],
  [["empty.yaml", "in.yaml"], "go"],
  [["-", "in.yaml"], "incomplete"],
  [["absent.yaml", "in.yaml"], "incomplete"],
  [["main.tf", "in.yaml"], "incomplete"],
  [["policy"], "incomplete"],
])("%j is %s", async (paths, verdict) => {
  const files = { "empty.yaml": "# nothing\n", "main.tf": "a = 1" };
  expect((await judged("deny := []", { files, paths, stdin: [] })).verdict).toBe(verdict);
});

test("a folder is searched, and what is passed over is said", async () => {
  const files = {
    "in/a.yml": "kind: A",
    "in/sub/b.json": '{"kind": "B"}',
    "in/skip/c.yaml": "kind: C",
    "in/main.tf": "",
    "in/notes.txt": "",
  };
  expect((await judged("warn contains input.kind", { files, paths: ["in"], ignore: "/skip/" })).lines).toEqual([
    "policy/warn A @in/a.yml:1",
    "policy/warn B @in/sub/b.json:1",
    "input/unreadable off: a file that is neither YAML nor JSON was passed over @in/main.tf:undefined",
  ]);
});

test("a request that cannot be met is refused", async () => {
  await expect(judged("deny := []", { parser: "hcl2" })).rejects.toThrow('there is no parser "hcl2"');
  await expect(judged("deny := []", { ignore: "(" })).rejects.toThrow("not an RE2 regular expression");
});
