import { spawnSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BUILTINS } from "../../src/rego/builtins/index.js";
import { compile, RegoError, toJson } from "../../src/rego/index.js";
import { seededRandom } from "../support/random.js";
import { COMPARABLE, randomCall } from "../support/rego-calls.js";
import { BROKEN, SOUND } from "../support/rego-faults.js";
import { INPUT, randomProgram } from "../support/rego-programs.js";
import { scratch } from "../support/scratch.js";

const { seed: SEED, numRuns: PROGRAMS } = fc.readConfigureGlobal();
const DATA = { stored: { a: "b" } };

function opa(args, source) {
  const cwd = scratch({ "p.rego": source, "data.json": JSON.stringify(DATA) });
  const { stdout, stderr } = spawnSync("opa", args, {
    cwd,
    input: JSON.stringify(INPUT),
    encoding: "utf8",
    timeout: 60_000,
    maxBuffer: Infinity,
  });
  return stdout || stderr;
}

function byOpa(source) {
  const { errors: [error] = [], result } = JSON.parse(opa(["eval", "-f", "json", "-I", "-d", ".", "data.p"], source));
  return error ? { code: error.code, line: error.location?.row } : { value: result[0].expressions[0].value };
}

function byUs(source) {
  try {
    const [{ value }] = compile({ "p.rego": source }, { regoVersion: "v1" }).query("value := data.p", {
      input: INPUT,
      data: DATA,
    });
    return { value: JSON.parse(toJson(value)) };
  } catch (error) {
    if (error instanceof RegoError) return { code: error.code, line: error.site?.line };
    throw error;
  }
}

test("the built-ins are opa's, each with its number of arguments", () => {
  const { builtins } = JSON.parse(opa(["capabilities", "--current"], ""));
  const theirs = builtins.map(({ name, decl, deprecated = false }) => [name, [decl.args?.length ?? 0, deprecated]]);
  const ours = Object.entries(BUILTINS).map(([name, { parameters, isDeprecated = false }]) => [
    name,
    [parameters.length, isDeprecated],
  ]);
  expect(Object.fromEntries(ours)).toEqual({ ...Object.fromEntries(theirs), "strings.split_n": [3, false] });
});

test.each(BROKEN)("opa gives the same code and line for %j", (rules, code, line) => {
  expect(byOpa(`package p\n${rules}\n`)).toEqual({ code, line: line + 1 });
});

test.each(SOUND)("opa accepts %j, with the same value", (rules) => {
  const theirs = byOpa(`package p\n${rules}\n`);
  expect(theirs).toHaveProperty("value");
  expect(byUs(`package p\n${rules}\n`)).toEqual(theirs);
});

test("generated programs give what opa gives", { timeout: 60_000 + PROGRAMS * 500 }, () => {
  const random = seededRandom(SEED);
  const outcomes = Array.from({ length: PROGRAMS }, () => randomProgram(random))
    .map((source) => ({ source, theirs: byOpa(source), ours: byUs(source) }))
    // opa infers more types than we do.
    .filter(({ theirs }) => theirs.code !== "rego_type_error");
  const gist = ({ code, value }) => code ?? value;
  for (const { source, theirs, ours } of outcomes) expect.soft(gist(ours), source).toEqual(gist(theirs));
  expect(outcomes.filter(({ theirs }) => theirs.value).length).toBeGreaterThan(PROGRAMS / 2);
});

test("generated calls of each built-in give what opa gives", { timeout: 120_000 }, () => {
  const random = seededRandom(SEED);
  const calls = [
    ...new Set(
      COMPARABLE.flatMap((name) =>
        Array.from({ length: name === "sprintf" ? 600 : 30 }, () => randomCall(random, name)),
      ),
    ),
  ];
  // Compared as text, in which a set differs from an array and a number keeps its digits.
  const rules = calls.map((call, index) => `r${index} := sprintf("%v", [[${call}]])`);
  const source = ["package p", 'any_type(x) := object.get({}, "", x)', ...rules].join("\n");
  const [theirs, ours] = [byOpa(source), byUs(source)];
  expect(Object.keys(theirs.value).length).toBeGreaterThan(calls.length / 2);
  const differences = calls
    .map((call, index) => ({
      call: call.replaceAll("any_type", ""),
      theirs: theirs.value[`r${index}`],
      ours: ours.value[`r${index}`],
    }))
    // opa has a negative zero, which no JSON reader tells from zero.
    .filter((outcome) => outcome.theirs?.replace("[-0]", "[0]") !== outcome.ours);
  expect(differences.map((outcome) => `${outcome.call} is ${outcome.ours}, not ${outcome.theirs}`)).toEqual([]);
});
