import { add, multiply } from "../values/arithmetic.js";
import { sizeOf } from "../values/collections.js";
import { compare } from "../values/order.js";
import { codePoints } from "../values/text.js";
import { ANY, ARRAY, NUMBER } from "../values/value.js";
import type { Value } from "../values/value.js";
import { collection, either, list, listOf, number, pure, string } from "./builtin.js";
import type { Builtins } from "./builtin.js";

const numbers = listOf(number, "an array or a set of numbers");

function extreme(items: readonly Value[], sign: number): Value | undefined {
  return items.length === 0 ? undefined : items.reduce((best, item) => (sign * compare(item, best) > 0 ? item : best));
}

export const AGGREGATES: Builtins = {
  count: pure([either(collection, string)], NUMBER, (value) =>
    typeof value === "string" ? codePoints(value).length : sizeOf(value),
  ),
  sum: pure([numbers], NUMBER, (items) => items.reduce(add, 0)),
  product: pure([numbers], NUMBER, (items) => items.reduce(multiply, 1)),
  max: pure([list], ANY, (items) => extreme(items, 1)),
  min: pure([list], ANY, (items) => extreme(items, -1)),
  sort: pure([list], ARRAY, (items) => items.toSorted(compare)),
};
