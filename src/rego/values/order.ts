import { tick } from "../meter.js";
import { compareNumbers } from "./decimal.js";
import { compareStrings } from "./text.js";
import { isArray, isNumber, isObject, isPlainObject, KeyedObject, kindOf, RegoSet } from "./value.js";
import type { PlainObject, RegoObject, Value } from "./value.js";

// One total order: null, false, true, numbers, strings, arrays, objects, sets. Everything iterates and prints in it.

export function compare(a: Value, b: Value): number {
  if (a === b) return 0;
  if (typeof a === "string" && typeof b === "string") return compareStrings(a, b);
  if (isNumber(a) && isNumber(b)) return compareNumbers(a, b);
  if (isArray(a) && isArray(b)) return compareLists(a, b);
  if (a instanceof RegoSet && b instanceof RegoSet) return compareLists(a.members, b.members);
  if (isPlainObject(a) && isPlainObject(b)) return compareObjects(a, b);
  if (isObject(a) && isObject(b)) return compareLists(keysAndValues(a), keysAndValues(b));
  return kindOf(a) - kindOf(b) || (a === true ? 1 : -1);
}

function compareLists(a: readonly Value[], b: readonly Value[]): number {
  const shared = Math.min(a.length, b.length);
  tick(shared);
  for (let index = 0; index < shared; index++) {
    const order = compare(a[index] ?? null, b[index] ?? null);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

/** As lists of key, value, key, value. The first pair mostly decides. */
function compareObjects(a: PlainObject, b: PlainObject): number {
  const left = sortedKeys(a);
  const right = sortedKeys(b);
  tick(left.length + right.length);
  for (let index = 0; index < left.length && index < right.length; index++) {
    const key = left[index] ?? "";
    const order = compareStrings(key, right[index] ?? "") || compare(a[key] ?? null, b[key] ?? null);
    if (order !== 0) return order;
  }
  return left.length - right.length;
}

function keysAndValues(object: RegoObject): Value[] {
  const list: Value[] = [];
  if (object instanceof KeyedObject)
    for (const [index, key] of object.keys.entries()) list.push(key, object.values[index] ?? null);
  else for (const key of sortedKeys(object)) list.push(key, object[key] ?? null);
  return list;
}

export function equal(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (typeof a === "string" || typeof b === "string" || typeof a === "boolean") return false;
  return isPlainObject(a) && isPlainObject(b) ? equalObjects(a, b) : compare(a, b) === 0;
}

/** Needs no order of keys. */
function equalObjects(a: PlainObject, b: PlainObject): boolean {
  const keys = ownKeys(a);
  tick(keys.length);
  if (keys.length !== ownKeys(b).length) return false;
  return keys.every((key) => {
    const other = field(b, key);
    return other !== undefined && equal(a[key] ?? null, other);
  });
}

/** Never an inherited property, such as `constructor`. */
export function field(object: PlainObject, key: string): Value | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** A caller's object may hold `undefined`, which means that the key is absent, as it does in JSON. */
export function ownKeys(object: PlainObject): string[] {
  const keys = Object.keys(object);
  for (const key of keys) if (object[key] === undefined) return keys.filter((one) => object[one] !== undefined);
  return keys;
}

const MOST_FOR_INSERTION = 12;

export function sortedKeys(object: PlainObject): string[] {
  const keys = ownKeys(object);
  if (keys.length > MOST_FOR_INSERTION) return keys.toSorted(compareStrings);
  // Most objects have a few keys, and for those the engine's sort costs more to set up than this does to finish.
  for (let index = 1; index < keys.length; index++) {
    const key = keys[index] ?? "";
    let place = index;
    for (; place > 0 && compareStrings(keys[place - 1] ?? "", key) > 0; place--) keys[place] = keys[place - 1] ?? "";
    keys[place] = key;
  }
  return keys;
}

/** The index of `value` in an ordered list. If it is absent, the complement (`~`) of where it belongs. */
export function search(ordered: readonly Value[], value: Value): number {
  let low = 0;
  let high = ordered.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const order = compare(ordered[middle] ?? null, value);
    if (order === 0) return middle;
    if (order < 0) low = middle + 1;
    else high = middle;
  }
  return ~low;
}
