import { expect, test } from "vitest";
import { judge } from "../../../../test/support/api-server/judge.js";
import { crdOf } from "../../../../test/support/custom/schemas.js";

// The test against a real server covers one release. These are the CEL rules on which releases differ.

const text = { type: "string", maxLength: 20 };
const list = (items, maxItems) => ({ type: "array", maxItems, items });
const properties = {
  text,
  names: list(text, 20),
  sizes: list({ type: "string", enum: ["small", "large"] }, 1000),
  ports: list({ "x-kubernetes-int-or-string": true, maxLength: 10 }, 1000),
};
const crdWith = (rule) => crdOf(1, { type: "object", properties, "x-kubernetes-validations": [{ rule }] }, false);

async function isTaken(object, minor: number, held?) {
  return (await judge(object, { version: `1.${minor}`, method: "create", held })).length === 0;
}

test.each([
  ["self.sizes.all(x, x.matches('^[a-z]+$'))", 29],
  ["self.?text.hasValue()", 29],
  ["size(self.names) < 2.5", 29],
  ["self.names.filter(x, x != '').all(x, x != 'a')", 30],
  ["self.text.format([]) != ''", 32],
  ["self.names.first().hasValue()", 33],
  ["self.ports.all(x, x.matches('^[a-z]+$'))", 34],
  ["self.names.all(x, self.metadata.name.matches('^[a-z]+(-[a-z]+)*$'))", 37],
  ["self.`text` != ''", 37],
])("%s is refused in the release before 1.%i", async (rule, minor) => {
  expect([await isTaken(crdWith(rule), minor - 1), await isTaken(crdWith(rule), minor)]).toEqual([false, true]);
});

test.each([
  ["self.text.indexOf('a') < 0", 32],
  ["self.text.lastIndexOf('a') < 0", 34],
])("%s fails on an empty string before 1.%i", async (rule, minor) => {
  const thing = { apiVersion: "g1.example.com/v1", kind: "Thing", metadata: { name: "a" }, text: "" };
  const held = [crdWith(rule)];
  expect([await isTaken(thing, minor - 1, held), await isTaken(thing, minor, held)]).toEqual([false, true]);
});
