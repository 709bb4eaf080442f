import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { seededRandom } from "../../test/support/random.js";
import { BROKEN, SOUND } from "../../test/support/rego-faults.js";
import { INPUT, randomProgram } from "../../test/support/rego-programs.js";
import { table, valueOf } from "../../test/support/rego.js";
import { madeOf } from "../../test/support/text.js";
import { orRegoError } from "./error.js";
import { compile, parseJson, parseTerm, RegoError, toJson } from "./index.js";
import { toRego } from "./values/format.js";

const compiled = (rules, options = {}) => orRegoError(() => compile({ "p.rego": `package p\n${rules}\n` }, options));

describe("compiling", () => {
  test.each(BROKEN)("refuses %j", (rules, code, line) => {
    expect(compiled(rules, { regoVersion: "v1" })).toMatchObject({ code, site: { file: "p.rego", line: line + 1 } });
  });

  test.each(SOUND)("accepts %j", (rules) => expect(valueOf("data.p", rules, { input: INPUT })).toMatch(/^\{/));

  test("gives all the faults of one stage", () => {
    expect(compiled("a := x\nb := y")).toMatchObject({ site: { line: 2 }, others: [{ site: { line: 3 } }] });
  });

  test("chooses the syntax for each file", () => {
    const sources = {
      "new.rego": "package p\nq contains 1 if true",
      "old.rego": "package p\nq[2] { true }",
      "mild.rego": "package p\nr := any([true])",
    };
    expect(toJson(compile(sources).query("x := data.p")[0].x)).toBe('{"q":[1,2],"r":true}');
    expect(() => compile(sources, { regoVersion: "v1" })).toThrow("old.rego:2");
    expect(() => compile(sources, { regoVersion: "v0" })).toThrow("new.rego:2");
    expect(compiled("import rego.v1\nr := any([true])")).toMatchObject({ code: "rego_type_error" });
  });

  test("names the fault of the syntax that got further", () => {
    expect(compiled("a { true }\nb { 1 + }")).toMatchObject({ site: { line: 3 } });
    expect(compiled("a if true\nb if { 1 + }")).toMatchObject({ site: { line: 3 } });
  });

  test.each(["import input.a\nr := 1", "r if { x := 1 }", "f(x) := 1"])("strict refuses %j", (rules) => {
    expect(compiled(rules)).not.toBeInstanceOf(RegoError);
    expect(compiled(rules, { strict: true })).toMatchObject({ code: "rego_compile_error" });
  });

  test("capabilities limit the built-ins", () => {
    expect(compiled('r := upper(lower("a"))', { capabilities: ["upper"] })).toMatchObject({
      reason: "the capabilities do not allow lower",
    });
  });

  test("a character that cannot be seen is named", () => {
    expect(compiled("r :=\u00a01")).toMatchObject({
      message: expect.stringContaining("p.rego:2:5: the character U+00A0"),
    });
  });

  test("line ends and a byte order mark change nothing", () => {
    expect(compile({ "p.rego": "\uFEFFpackage p\r\nr := `a\r\nb` # c\r\n" }).query("x := data.p.r")).toEqual([
      { x: "a\nb" },
    ]);
  });

  test.each([`r := ${"[".repeat(5000)}`, `r := ${"1 + ".repeat(50_000)}1`, `r := ${"[x | ".repeat(60)}`])(
    "a text of no sane shape is refused at once",
    (rules) => {
      expect(compiled(rules)).toBeInstanceOf(RegoError);
    },
  );

  test("any text gives a policy or a RegoError with a place", () => {
    const soup = madeOf(
      "p",
      "x",
      " if ",
      " := ",
      "=",
      "{",
      "}",
      "[",
      "]",
      "(",
      ")",
      "|",
      ",",
      ":",
      ";",
      "\n",
      '"',
      "`",
      "$",
      "1",
      ".",
      "_",
      " in ",
      "some ",
      "every ",
      "not ",
      " with ",
      " as ",
      " else ",
      "input",
      "#",
      "-",
    );
    fc.assert(
      fc.property(fc.constantFrom("", "p if {", "p := "), soup, (start, text) => {
        const result = compiled(start + text);
        expect(!(result instanceof RegoError) || result.site.line > 0).toBe(true);
      }),
    );
  });
});

describe("evaluating", () => {
  test.each(
    table(`
    r if not input.a == 1 => true
    r if not input.a != 1 => undefined
    r if not startswith(input.a, "x") => undefined
    import future.keywords.not;r if not startswith(input.a, "x") => true
    r if { x := false } => true
    r := false if true else := 1 => false
    r if every x in input.a { x } => undefined
    r := 1;r := 2 => eval_conflict_error
    r := {1: x | some x in [1, 2]} => eval_conflict_error
    r := s.a;s[k] := v if some [k, v] in [["a", 1], ["b", 1], ["b", 2]] => 1
    r := s.a;s[k].b := 1 if some k in [];s.a[k] := 1 if some k in [] => undefined
    r := [k | some k, _ in {"b": 1, "10": 1, "9": 1}] => ["10", "9", "b"]
    q := input.a;r := [a, b] if { a := q with input.a as 1\tb := [q | true] } => [1, []]
    f(x) := [x, input.a];r := [a, b] if { a := f(0) with input.a as 1\tb := f(0) with input.a as 2 } => [[0, 1], [0, 2]]
    r := $"{input.a} {"b"} {["c"]}" => "<undefined> b [\\"c\\"]"
  `),
  )("%s", (rules, value) => expect(valueOf("data.p.r", rules.replaceAll(/[;\t]/g, "\n"), { input: {} })).toBe(value));

  test("a program's result does not depend on the order of its rules", () => {
    const random = seededRandom(fc.readConfigureGlobal().seed);
    for (const [, ...rules] of random.times(60, 60, () =>
      randomProgram(random)
        .split("\n")
        .filter((line) => !line.startsWith("import")),
    )) {
      const [forwards, backwards] = [rules, rules.toReversed()].map((lines) =>
        valueOf("data.p", lines.join("\n"), { input: INPUT }),
      );
      expect(backwards).toBe(forwards);
    }
  });

  test("the names of JavaScript's prototypes are ordinary keys", () => {
    const input = parseJson('{"__proto__": {"a": 1}, "list": [1]}');
    expect(valueOf("[v | some k in [`constructor`, `toString`, `a`]; v := input[k]]", "", { input })).toBe("[]");
    expect(valueOf("[v | some k in [`length`, `0`, -1]; v := input.list[k]]", "", { input })).toBe("[]");
    expect(
      valueOf('object.union(input, json.patch({}, [{"op": "add", "path": "/__proto__", "value": {"b": 2}}]))', "", {
        input,
      }),
    ).toBe('{"__proto__": {"a": 1, "b": 2}, "list": [1]}');
    expect(Object.keys(compile({}).query("__proto__ := input with input.__proto__.polluted as 1")[0])).toEqual([
      "__proto__",
    ]);
    expect({}).not.toHaveProperty("polluted");
  });

  test("input is read where it is", () => {
    const input = Object.freeze({ a: Object.freeze({ b: 1 }), absent: undefined });
    const [{ x, n }] = compile({}).query("x := input.a; n := count(input)", { input });
    expect(x).toBe(input.a);
    expect(n).toBe(1);
  });

  test.each([
    [
      "r if { some a in xs; some b in xs; some c in xs; a + b + c < 0 }\nxs := numbers.range(1, 9999)",
      "did not finish within the limit of 0.05 s",
    ],
    ["r := numbers.range(1, 1e12)", "built a collection past the limit"],
    ["r := bits.lsh(1, 1e12)", "built a collection past the limit"],
    [`r := count(json.marshal(${"twice(".repeat(40)}1${")".repeat(40)}))\ntwice(x) := [x, x]`, "did not finish"],
    [`r := ${"twice(".repeat(40)}"a"${")".repeat(40)}\ntwice(x) := concat("", [x, x])`, ""],
  ])("a runaway rule ends with its name", (rules, reason) => {
    const error = orRegoError(() =>
      compile({ "p.rego": `package p\n${rules}` }).query("data.p.r", { timeoutSeconds: 0.05 }),
    );
    expect(error).toMatchObject({ code: "eval_cancel_error", message: expect.stringContaining(`data.p.r ${reason}`) });
  });
});

describe("values", () => {
  test("JSON keeps its numbers, and sets become sorted arrays", () => {
    expect(toJson(parseJson('{"b": [1.50, 9007199254740993, 1e400], "a": "1.0"}'))).toBe(
      '{"a":"1.0","b":[1.50,9007199254740993,1e400]}',
    );
    expect(toJson(parseTerm("{{3, 1}: set()}"))).toBe('{"[1,3]":[]}');
    expect(() => parseJson("{\n,}")).toThrow(RegoError);
    expect(() => parseTerm("[input]")).toThrow(RegoError);
  });

  test("any JSON reads back the same through both notations", () => {
    fc.assert(
      fc.property(fc.json(), (text) => {
        const value = parseJson(text);
        expect(toJson(parseTerm(toRego(value)))).toBe(toJson(value));
        expect(JSON.parse(toJson(value))).toEqual(JSON.parse(text));
      }),
    );
  });
});
