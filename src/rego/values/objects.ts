import { setKey } from "../../core/value.js";
import { tick } from "../meter.js";
import { lookup } from "./collections.js";
import { compare, sortedKeys } from "./order.js";
import { ValueMap } from "./value-map.js";
import { isObject, KeyedObject } from "./value.js";
import type { RegoObject, Value } from "./value.js";

export type Entry = readonly [key: Value, value: Value];

/** Of entries with equal keys the last counts. */
export function objectOf(entries: readonly Entry[]): RegoObject {
  tick(entries.length);
  const plain: Record<string, Value> = {};
  for (const [key, value] of entries) {
    if (typeof key !== "string") return keyedObjectOf(entries);
    setKey(plain, key, value);
  }
  return plain;
}

function keyedObjectOf(entries: readonly Entry[]): KeyedObject {
  const map = new ValueMap<Value>();
  for (const [key, value] of entries) map.set(key, value);
  const ordered = map.entries().toSorted(([a], [b]) => compare(a, b));
  return new KeyedObject(
    ordered.map(([key]) => key),
    ordered.map(([, value]) => value),
  );
}

/** In key order. */
export function entriesOf(object: RegoObject): Entry[] {
  const entries: Entry[] =
    object instanceof KeyedObject
      ? object.keys.map((key, index) => [key, object.values[index] ?? null])
      : sortedKeys(object).map((key) => [key, object[key] ?? null]);
  tick(entries.length);
  return entries;
}

export function withEntry(object: RegoObject, key: Value, value: Value): RegoObject {
  return objectOf([...entriesOf(object), [key, value]]);
}

/** Objects merge at every depth. Anything else in `over` replaces what is under it. */
export function merge(under: Value | undefined, over: Value): Value {
  if (!isObject(under) || !isObject(over)) return over;
  const merged = entriesOf(over).map(([key, value]): Entry => [key, merge(lookup(under, key), value)]);
  return objectOf([...entriesOf(under), ...merged]);
}

/** A copy with `value` at `path`. Whatever is in the way and is no object gives way to one. */
export function withPath(root: Value | undefined, path: readonly Value[], value: Value): Value {
  const [key, ...rest] = path;
  if (key === undefined) return value;
  const object = isObject(root) ? root : {};
  return withEntry(object, key, withPath(lookup(object, key), rest, value));
}
