import { tick } from "../meter.js";
import { equal, field, ownKeys, search, sortedKeys } from "./order.js";
import { isArray, isCollection, isPlainObject, KeyedObject, RegoSet } from "./value.js";
import type { Collection, Value } from "./value.js";

// What arrays, objects and sets have in common. A set is a collection in which each member is its own key.

/** `collection[key]`. An array takes integers only: not `"0"`, `-1`, `1.0` or `length`. */
export function lookup(collection: Value | undefined, key: Value): Value | undefined {
  if (isPlainObject(collection)) return typeof key === "string" ? field(collection, key) : undefined;
  if (isArray(collection)) return typeof key === "number" && key >= 0 ? collection[key] : undefined;
  if (collection instanceof RegoSet) return search(collection.members, key) < 0 ? undefined : key;
  if (!(collection instanceof KeyedObject)) return undefined;
  const index = search(collection.keys, key);
  return index < 0 ? undefined : collection.values[index];
}

export function lookupPath(root: Value | undefined, path: readonly Value[]): Value | undefined {
  let value = root;
  for (let index = 0; index < path.length && value !== undefined; index++) value = lookup(value, path[index] ?? null);
  return value;
}

export function keysOf(collection: Collection): readonly Value[] {
  if (isArray(collection)) return collection.map((_, index) => index);
  if (collection instanceof RegoSet) return collection.members;
  return collection instanceof KeyedObject ? collection.keys : sortedKeys(collection);
}

/** In the order of their keys. */
export function itemsOf(collection: Collection): readonly Value[] {
  if (isArray(collection)) return collection;
  if (collection instanceof RegoSet) return collection.members;
  if (collection instanceof KeyedObject) return collection.values;
  return sortedKeys(collection).map((key) => collection[key] ?? null);
}

export function sizeOf(collection: Collection): number {
  return (isPlainObject(collection) ? ownKeys(collection) : itemsOf(collection)).length;
}

/** Visits each item in order until `visit` returns true, and says whether it did. A scalar has no items. */
export function someEntry(collection: Value | undefined, visit: (item: Value, key: Value) => boolean): boolean {
  if (isPlainObject(collection)) {
    for (const key of sortedKeys(collection)) {
      tick();
      if (visit(collection[key] ?? null, key)) return true;
    }
    return false;
  }
  if (!isCollection(collection)) return false;
  const items = itemsOf(collection);
  const keys = isArray(collection) ? undefined : keysOf(collection);
  for (let index = 0; index < items.length; index++) {
    tick();
    if (visit(items[index] ?? null, keys ? (keys[index] ?? null) : index)) return true;
  }
  return false;
}

/** `item in collection`: it looks at values, not keys. */
export function includes(collection: Value, item: Value): boolean {
  if (collection instanceof RegoSet) return search(collection.members, item) >= 0;
  if (!isCollection(collection)) return false;
  const items = itemsOf(collection);
  tick(items.length);
  return typeof item === "string" ? items.includes(item) : items.some((other) => equal(other, item));
}
