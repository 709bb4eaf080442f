import { expect, test } from "vitest";
import { compile } from "../index.js";

const policy = compile({
  "a.rego": `package a
limit := 1
amount(text) := n if { n := to_number(text) } else := 0
scaled(text) := amount(text) * data.a.limit
own(text) := [text, input.b]
plain := [scaled(text) | some text in input.texts]
mocked := [x | some limit in [2, 3]; x := scaled("5") with data.a.limit as limit]
others := [x | some b in [1, 2]; x := own("a") with input.b as b]`,
});

test("a helper's result is not used again under other data or another input", () => {
  expect(
    policy.query("x := [data.a.plain, data.a.mocked, data.a.others]", { input: { texts: ["5", "6", "5"] } }),
  ).toEqual([
    {
      x: [
        [5, 6, 5],
        [10, 15],
        [
          ["a", 1],
          ["a", 2],
        ],
      ],
    },
  ]);
});

test("a built-in that fails in a helper is told of again", () => {
  const reasons: string[] = [];
  const options = { input: { texts: ["bad", "5", "bad"] }, onBuiltinError: (reason) => reasons.push(reason) };
  expect([policy.query("x := data.a.plain", options), reasons.length]).toEqual([[{ x: [0, 5, 0] }], 2]);
});
