import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../core/collections.js";
import { isMap, listAt, setKey, valueAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";

/** How one way of applying merges one part of an object. */
export interface MergeRules {
  /** For a map: it is replaced whole. */
  isAtomic?: boolean;
  /** For a map: keys that the manifest lacks are dropped, even those that the server added. */
  retainsKeys?: boolean;
  /** For a list: what tells its items apart. Without it the list is replaced whole. */
  identify?: (item: Value) => string;
  /** For a list that a patch merges: the field that each item must have. */
  mergeKey?: string;
  /** For such a list: the server stores items that share that field. Otherwise only an invalid file has them. */
  storesRepeats?: boolean;
  /** The rules for a field, for a value of a map, or (without a key) for an item of a list. */
  inner(key?: string): MergeRules;
}

export interface Sides {
  /** What the server holds, with its defaults. */
  live: Value | undefined;
  /** What the same tool applied last. What it had and `applied` lacks is removed. */
  previous?: Value;
  applied: Value | undefined;
  /** What other managers own too, and so stays. */
  shared?: Value;
  /** For client-side apply, where null removes a field. To server-side apply it says nothing about what a map holds. */
  isPatch?: boolean;
}

/** The object that the server validates when `applied` is applied over `live`. No argument is changed. */
export function merge(sides: Sides, rules: MergeRules): Value | undefined {
  const { live, applied } = sides;
  const { identify, isAtomic } = rules;
  const saysNothing = applied === undefined || (applied === null && !sides.isPatch);
  if (isMap(live) && !isAtomic && (isMap(applied) || saysNothing)) {
    const merged = mergeMaps(live, sides, rules);
    // Server-side apply leaves null where it has emptied a map.
    const isEmptied = Object.keys(merged).length === 0 && (applied === null || Object.keys(live).length > 0);
    return isEmptied && !sides.isPatch ? null : merged;
  }
  if (Array.isArray(live) && identify && (Array.isArray(applied) || saysNothing))
    return mergeLists(live, sides, identify, rules);
  if (live === undefined && identify && rules.storesRepeats && sides.isPatch && dropsFromList(sides, identify))
    return mergeLists([], sides, identify, rules);
  return applied === undefined ? live : applied;
}

/** A list that the stored object lacks is sent whole, unless the patch has something to remove from it. */
function dropsFromList({ previous, applied }: Sides, identify: (item: Value) => string): boolean {
  if (!Array.isArray(previous) || !Array.isArray(applied)) return false;
  const wanted = groupBy(applied, identify);
  return [...groupBy(previous, identify)].some(([id, items]) =>
    items.toReversed().some((old, nth) => {
      const item = wanted.get(id)?.at(-1 - nth);
      return item === undefined || removedFrom(old, item) !== undefined;
    }),
  );
}

function mergeMaps(live: ValueMap, sides: Sides, rules: MergeRules): ValueMap {
  const merged: ValueMap = {};
  for (const key in live) mergeField(merged, key, live[key], sides, rules);
  if (isMap(sides.applied))
    for (const key in sides.applied) if (!Object.hasOwn(live, key)) mergeField(merged, key, undefined, sides, rules);
  return merged;
}

function mergeField(merged: ValueMap, key: string, live: Value | undefined, sides: Sides, rules: MergeRules): void {
  const applied = valueAt(sides.applied, key);
  // Most fields hold a scalar, which replaces whatever is there.
  if (applied !== undefined && typeof applied !== "object") return setKey(merged, key, applied);
  const previous = valueAt(sides.previous, key);
  const shared = valueAt(sides.shared, key);
  if (applied === undefined && shared === undefined && (previous !== undefined || rules.retainsKeys)) return;
  const isUntouched = applied === undefined && previous === undefined;
  const value = isUntouched
    ? live
    : merge({ live, previous, applied, shared, isPatch: sides.isPatch }, rules.inner(key));
  if (value !== undefined) setKey(merged, key, value);
}

function mergeLists(live: Value[], sides: Sides, identify: (item: Value) => string, listRules: MergeRules): Value[] {
  const rules = listRules.inner();
  const byIdentity = (list: Value | undefined): Map<string, Value[]> => groupBy(listAt(list), identify);
  const [stored, applied] = [byIdentity(live), byIdentity(sides.applied)];
  const [previous, shared] = [byIdentity(sides.previous), byIdentity(sides.shared)];
  const mergeItem = (id: string, item: Value | undefined, wanted: Value | undefined): Value =>
    merge(
      {
        live: item,
        previous: previous.get(id)?.[0],
        applied: wanted,
        shared: shared.get(id)?.[0],
        isPatch: sides.isPatch,
      },
      rules,
    ) ?? null;

  const merged: Value[] = [];
  const seen = new Map<string, number>();
  for (const item of listAt(sides.applied)) {
    const id = identify(item);
    const nth = seen.get(id) ?? 0;
    seen.set(id, nth + 1);
    const group = { live: stored.get(id) ?? [], previous: previous.get(id) ?? [], applied: applied.get(id) ?? [] };
    const hasRepeats = Math.max(group.live.length, group.applied.length, group.previous.length) > 1;
    if (!sides.isPatch || !hasRepeats) merged.push(mergeItem(id, group.live[nth], item));
    else if (nth === 0) for (const one of patchRepeats(group, listRules)) merged.push(one);
  }
  // What others have added keeps its place.
  for (const [index, item] of live.entries()) {
    const id = identify(item);
    if (applied.has(id) || (previous.has(id) && !shared.has(id))) continue;
    merged.splice(index, 0, mergeItem(id, item, undefined));
  }
  return merged;
}

/**
 * What a patch makes of the items that share a key. They are paired from the last one back, and the change in each
 * pair goes to the first stored item. To remove one of them, a patch has to remove them all.
 */
function patchRepeats(
  { live, previous, applied }: Record<"live" | "previous" | "applied", Value[]>,
  listRules: MergeRules,
): Value[] {
  const { storesRepeats, mergeKey = "" } = listRules;
  const stored = storesRepeats ? live : live.slice(-1);
  const backwards = applied.toReversed();
  const pairWith = (others: Value[], compare: typeof removedFrom): Value[] =>
    backwards.map((item, nth) => compare(others.at(-1 - nth), item) ?? null).filter((part) => part !== null);
  // The fields that the last item drops go first, and those that the others drop go after all changes.
  const [firstRemoval, ...otherRemovals] = pairWith(previous, removedFrom);
  const isRemoved = storesRepeats && previous.length > applied.length;
  // Without an item to join, the changes join the order to remove the key, and are lost with it.
  if (isRemoved && firstRemoval === undefined) return [];

  const addingOnly = { ...listRules.inner(), retainsKeys: false };
  const kept = isRemoved ? [] : [...stored];
  for (const part of [firstRemoval, ...pairWith(stored, changedFrom), ...otherRemovals]) {
    if (part === undefined) continue;
    const first = kept[0] ?? { [mergeKey]: valueAt(applied[0], mergeKey) ?? null };
    kept[0] = merge({ live: first, applied: part, isPatch: true }, addingOnly) ?? null;
  }
  return kept;
}

/** The fields that only `old` has, as nulls. Undefined if there are none. */
function removedFrom(old: Value | undefined, item: Value | undefined): Value | undefined {
  if (!isMap(old) || !isMap(item)) return undefined;
  return someFields(old, (key) => (Object.hasOwn(item, key) ? removedFrom(old[key], item[key]) : null));
}

/** What `item` adds to `old` or changes in it. Undefined if that is nothing. */
function changedFrom(old: Value | undefined, item: Value | undefined): Value | undefined {
  if (isMap(old) && isMap(item)) return someFields(item, (key) => changedFrom(valueAt(old, key), item[key]));
  return isDeepStrictEqual(old, item) ? undefined : item;
}

function someFields(map: ValueMap, valueOf: (key: string) => Value | undefined): ValueMap | undefined {
  let fields: ValueMap | undefined;
  for (const key in map) {
    const value = valueOf(key);
    if (value !== undefined) setKey((fields ??= {}), key, value);
  }
  return fields;
}

/** Tells the items of a list apart by these fields, or by the whole item if there are none. */
export function identifyBy(
  keys: readonly string[],
  defaultOf: (key: string) => Value | undefined,
): (item: Value) => string {
  const spell = (value: Value | undefined): string =>
    typeof value === "string" ? `"${value}` : String(typeof value === "object" ? null : value);
  const [first] = keys;
  if (first === undefined) return spell;
  if (keys.length === 1) return (item) => spell(valueAt(item, first) ?? defaultOf(first));
  return (item) => keys.map((key) => spell(valueAt(item, key) ?? defaultOf(key))).join("\0");
}

/** Client-side apply takes null for "remove this", also in a new object. Nulls in lists stay. */
export function withoutNulls(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isMap(value)) return value;
  const copy: ValueMap = {};
  for (const key in value) if (value[key] !== null) setKey(copy, key, withoutNulls(value[key] ?? null));
  return copy;
}
