import { admit } from "../meter.js";
import { EMPTY_SET, intersection, setOf } from "../values/sets.js";
import { ARRAY, isArray, SET } from "../values/value.js";
import type { Value } from "../values/value.js";
import { array, int, listOf, pure, set } from "./builtin.js";
import type { Builtins } from "./builtin.js";

const sets = listOf(set, "a set of sets", SET);

function joined(lists: readonly (readonly Value[])[]): Value[] {
  admit(lists.reduce((size, { length }) => size + length, 0));
  const all: Value[] = [];
  for (const items of lists) for (const item of items) all.push(item);
  return all;
}

export const COLLECTIONS: Builtins = {
  "array.concat": pure([array, array], ARRAY, (a, b) => joined([a, b])),
  "array.flatten": pure([array], ARRAY, (items) => joined(items.map((item) => (isArray(item) ? item : [item])))),
  "array.reverse": pure([array], ARRAY, (items) => items.toReversed()),
  "array.slice": pure([array, int, int], ARRAY, (items, start, stop) =>
    items.slice(Math.max(0, start), Math.max(0, stop)),
  ),
  intersection: pure([sets], SET, (all) => (all.length === 0 ? EMPTY_SET : all.reduce(intersection))),
  union: pure([sets], SET, (all) => setOf(joined(all.map(({ members }) => members)))),
};
