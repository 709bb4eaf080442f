import * as fc from "fast-check";
import { expect, test } from "vitest";
import { boolean, decode, embedded, int32, list, string, stringMap, struct } from "./shape.js";

const shape = struct({
  name: string,
  on: boolean,
  labels: stringMap,
  ports: list(struct({ port: int32 })),
  ...embedded({ kind: string }),
});

test("a value that fits is not copied", () => {
  const value = { name: "a", ports: [{ port: 1 }], unknown: null };
  expect(decode(shape, value).value).toBe(value);
});

test("converts, renames and drops nulls, and leaves the input as it was", () => {
  const value = { NAME: 1.5, on: null, labels: { a: false, b: null }, ports: [null] };
  const before = structuredClone(value);
  expect(decode(shape, value).value).toEqual({ name: "1.5", labels: { a: "false", b: "" }, ports: [{}] });
  expect(value).toEqual(before);
});

test("of two spellings, the one that sorts last wins", () => {
  expect(decode(shape, { name: "lower", Name: "upper" }).value).toEqual({ name: "lower" });
});

test("reports every mismatch once, with its path", () => {
  expect(decode(shape, { on: "true", kind: 1, Ports: [{ port: 1 }, { port: 1.5 }] }).mismatches).toEqual([
    { path: ["ports", 1, "port"], problem: "must be a whole number" },
    { path: ["kind"], problem: "must be a string, not a number" },
    { path: ["on"], problem: "must be true or false without quotes, not a string" },
  ]);
});

test("what has been decoded decodes to itself", () => {
  const keys = fc.constantFrom("name", "Name", "on", "labels", "ports", "kind", "__proto__", "constructor");
  fc.assert(
    fc.property(fc.dictionary(keys, fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 }), (input: any) => {
      const { value, mismatches } = decode(shape, input);
      if (mismatches) expect(mismatches[0].path.length).toBeGreaterThan(0);
      else expect(decode(shape, value).value).toBe(value);
    }),
  );
});
