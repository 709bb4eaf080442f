import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../core/collections.js";
import { isMap, valueAt } from "../../core/value.js";
import type { Path, Value } from "../../core/value.js";
import type { Fault } from "../fault.js";
import { merge } from "./merge.js";
import type { MergeRules } from "./merge.js";
import { applyRefused } from "./method-faults.js";

/** kubectl sorts both lists to pair their items. In a longer list, its sort leaves repeats in no certain order. */
export const LONGEST_PREDICTABLE = 12;

/**
 * The lists for which client-side apply cannot make a valid patch.
 * A list that only one side has is taken or removed whole, and has no such fault.
 */
export function faultsOfPatch(live: Value | undefined, applied: Value, rules: MergeRules, path: Path = []): Fault[] {
  if (isMap(live) && isMap(applied) && !rules.isAtomic)
    return Object.entries(applied).flatMap(([key, value]) =>
      typeof value === "object" ? faultsOfPatch(valueAt(live, key), value, rules.inner(key), [...path, key]) : [],
    );

  const { mergeKey, identify } = rules;
  if (!Array.isArray(live) || !Array.isArray(applied) || mergeKey === undefined || !identify) return [];
  const isKeyless = (item: Value): boolean => isMap(item) && item[mergeKey] === undefined;
  if (live.some(isKeyless)) {
    const problem = `cannot be patched, since the stored list has an item without ${mergeKey}`;
    const fix = "Remove that item from the manifest, and send the object once with `kubectl replace`.";
    return [{ check: applyRefused, path, problem, fix }];
  }

  const [stored, itemRules] = [new Map(live.map((item) => [identify(item), item])), rules.inner()];
  const faults = applied.flatMap((item, index): Fault[] => {
    if (!isKeyless(item)) return faultsOfPatch(stored.get(identify(item)), item, itemRules, [...path, index]);
    const problem = `needs ${mergeKey}, by which a patch tells the items of this list apart`;
    return [{ check: applyRefused, path: [...path, index], problem, fix: `Set ${mergeKey}, or remove the item.` }];
  });
  if (applied.some(isKeyless)) return faults;

  const index = misplacedRepeat(live, applied, identify, itemRules);
  if (index === undefined) return faults;
  const isStored = stored.has(identify(applied[index] ?? null));
  const repeat: Fault = {
    check: applyRefused,
    path: [...path, index],
    problem: `repeats the ${mergeKey} of an earlier item, so this change of the list cannot be sent as a patch`,
    fix: "Keep only one of the items, and send the object once with `kubectl replace` if the stored list has both.",
    isWarning: isStored && Math.max(live.length, applied.length) > LONGEST_PREDICTABLE,
  };
  return [...faults, repeat];
}

/**
 * A patch holds the new and changed items, with those of one key side by side, and must fit the manifest's order.
 * Gives the place of the repeat that keeps it from fitting.
 */
function misplacedRepeat(
  live: Value[],
  applied: Value[],
  identify: (item: Value) => string,
  rules: MergeRules,
): number | undefined {
  const places = groupBy([...applied.keys()], (index) => identify(applied[index] ?? null));
  if (places.size === applied.length) return undefined;
  const stored = groupBy(live, identify);
  const addingOnly = { ...rules, retainsKeys: false };

  let reached = -1;
  let repeat: number | undefined;
  for (const [id, indexes] of places) {
    // Repeats are paired from the last one back.
    const changed = indexes.filter((index, nth) => {
      const old = stored.get(id)?.at(nth - indexes.length);
      return !isDeepStrictEqual(old, merge({ live: old, applied: applied[index], isPatch: true }, addingOnly));
    });
    if (changed.length === 0) continue;
    const last = indexes.filter((index) => index > reached)[changed.length - 1];
    if (last === undefined) return repeat;
    reached = last;
    if (last !== indexes[0]) repeat = last;
  }
  return undefined;
}
