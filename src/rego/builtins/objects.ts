import { wrongType } from "../error.js";
import { tick } from "../meter.js";
import { itemsOf, keysOf, lookup, lookupPath } from "../values/collections.js";
import { entriesOf, merge, objectOf } from "../values/objects.js";
import { equal } from "../values/order.js";
import { has, setOf } from "../values/sets.js";
import { ANY, ARRAY, BOOLEAN, isArray, isObject, OBJECT, RegoSet, SET } from "../values/value.js";
import type { Collection, RegoObject, Value } from "../values/value.js";
import { anything, collection, listOf, object, pure } from "./builtin.js";
import type { Builtins } from "./builtin.js";

function pick(from: RegoObject, keys: Collection, isKept: boolean): RegoObject {
  const named = setOf(isObject(keys) ? keysOf(keys) : itemsOf(keys));
  return objectOf(entriesOf(from).filter(([key]) => has(named, key) === isKept));
}

/** Undefined unless the two are collections of one kind. An array must hold the other as an unbroken run. */
function contains(whole: Value, part: Value): boolean | undefined {
  if (whole instanceof RegoSet && part instanceof RegoSet) return part.members.every((member) => has(whole, member));
  if (isArray(whole) && isArray(part)) {
    tick(whole.length);
    const runsFrom = (start: number): boolean =>
      start + part.length <= whole.length && part.every((item, index) => equal(item, whole[start + index] ?? null));
    return part.length === 0 || whole.some((_, start) => runsFrom(start));
  }
  if (!isObject(whole) || !isObject(part)) return undefined;
  return entriesOf(part).every(([key, item]) => {
    const found = lookup(whole, key);
    return found !== undefined && (contains(found, item) ?? equal(found, item));
  });
}

export const OBJECTS: Builtins = {
  "object.get": pure([object, anything, anything], ANY, (from, key, fallback) => {
    const found = isArray(key) ? lookupPath(from, key) : lookup(from, key);
    return found === undefined ? fallback : found;
  }),
  "object.keys": pure([object], SET, (from) => new RegoSet(keysOf(from))),
  "object.filter": pure([object, collection], OBJECT, (from, keys) => pick(from, keys, true)),
  "object.remove": pure([object, collection], OBJECT, (from, keys) => pick(from, keys, false)),
  "object.union": pure([object, object], OBJECT, merge),
  "object.union_n": pure([listOf(object, "an array of objects", ARRAY)], OBJECT, (all) => all.reduce<Value>(merge, {})),
  "object.subset": pure(
    [collection, collection],
    BOOLEAN,
    (whole, part) =>
      contains(isArray(whole) && part instanceof RegoSet ? setOf(whole) : whole, part) ??
      wrongType("takes two collections of one type, or an array and a set"),
  ),
};
