import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isQuantity } from "./quantity.js";

test.for(["", "64MB", "1K", "1 Gi", "1e", "1.2.3", "$(CPU)"])("%j is no quantity", (text) =>
  expect(isQuantity(text)).toBe(false),
);

test("any number with a unit is a quantity", () => {
  fc.assert(
    fc.property(
      fc.integer(),
      fc.nat(),
      fc.constantFrom("", "m", "k", "Ki", "Gi", "E", "e-3"),
      (whole, fraction, unit) => {
        expect([isQuantity(`${whole}${unit}`), isQuantity(` ${whole}.${fraction}${unit} `)]).toEqual([true, true]);
      },
    ),
  );
});
