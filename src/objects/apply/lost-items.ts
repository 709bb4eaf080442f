import type { Reported } from "../../core/check.js";
import { groupBy } from "../../core/collections.js";
import { isMap, listAt, valueAt } from "../../core/value.js";
import type { Path, Value } from "../../core/value.js";
import { covers, isSame } from "../../k8s/compare.js";
import type { Fault } from "../fault.js";
import type { MergeRules } from "./merge.js";
import { LONGEST_PREDICTABLE } from "./patch-faults.js";

export const itemLost: Reported = {
  id: "k8s/item-lost-in-patch",
  severity: "warning",
  summary: "An update is accepted, but loses a variable or a port whose name or number is repeated in its list.",
  why: "Client-side apply and Helm 3 send a patch, which cannot tell such items apart. It removes them all, or changes the wrong one.",
  remedy:
    "Send the object once with `kubectl replace` or `helm upgrade --force`. Keep one variable of each name, and use server-side apply for ports that share a number.",
};

export interface Patching {
  live: Value | undefined;
  previous: Value | undefined;
  applied: Value;
  /** What the patch is expected to leave. */
  merged: Value | undefined;
}

export interface Losses {
  faults: Fault[];
  /** The items of the manifest of which it cannot be told what the patch makes. */
  unpredictable: Path[];
}

/** The items of the manifest that a patch does not get into the stored object. */
export function lostItems(sides: Patching, rules: MergeRules): Losses {
  const losses: Losses = { faults: [], unpredictable: [] };
  visit(sides, rules, [], losses);
  return losses;
}

function visit(sides: Patching, rules: MergeRules, path: Path, losses: Losses): void {
  const { live, previous, applied, merged } = sides;
  if (isMap(live) && isMap(applied) && !rules.isAtomic) {
    for (const key in applied) {
      if (typeof applied[key] !== "object") continue;
      const inner = {
        live: valueAt(live, key),
        previous: valueAt(previous, key),
        applied: applied[key] ?? null,
        merged: valueAt(merged, key),
      };
      visit(inner, rules.inner(key), [...path, key], losses);
    }
  }
  const { identify, mergeKey } = rules;
  if (!Array.isArray(applied) || mergeKey === undefined || !identify) return;

  const [storedItems, earlierItems] = [listAt(live), listAt(previous)];
  const earlier = groupBy(earlierItems, identify);
  const [stored, left] = [groupBy(storedItems, identify), groupBy(listAt(merged), identify)];
  const isLong = Math.max(storedItems.length, earlierItems.length, applied.length) > LONGEST_PREDICTABLE;
  const keepsKeys = (items: Value[]): boolean => isSame(items.map(identify), applied.map(identify));
  const hasSameKeys = keepsKeys(storedItems) && (previous === undefined || keepsKeys(earlierItems));
  for (const [id, indexes] of groupBy([...applied.keys()], (index) => identify(applied[index] ?? null))) {
    const [before, after] = [stored.get(id) ?? [], left.get(id) ?? []];
    const wanted = indexes.map((index) => applied[index] ?? null);
    const last = indexes.at(-1) ?? 0;
    const lose = (index: number, problem: string): void => {
      losses.faults.push({ check: itemLost, path: [...path, index], problem, fix: itemLost.remedy, isWarning: true });
    };
    if (!rules.storesRepeats) {
      const item = { live: before[0], previous: earlier.get(id)?.[0], applied: wanted[0] ?? null, merged: after[0] };
      visit(item, rules.inner(), [...path, indexes[0]], losses);
      continue;
    }
    const hasRepeats = before.length > 1 || wanted.length > 1;
    const isUnchanged = hasSameKeys && covers(before, wanted);
    const areAlike = [...before, ...wanted].every((item) => covers(item, wanted[0]));
    if (isLong && hasRepeats && live !== undefined && !isUnchanged && !areAlike) {
      losses.unpredictable.push(...indexes.map((index) => [...path, index]));
      lose(last, `may be lost or refused, since a patch can mix it up with another item of that ${mergeKey}`);
    } else if (after.length === 0) {
      lose(
        last,
        `is removed if the update is sent as a patch, since the manifest drops another item of that ${mergeKey}`,
      );
    } else if (hasRepeats) {
      // Of several variables with one name, a container gets the last.
      const [needed, found] = path.at(-1) === "env" ? [[last], after.slice(-1)] : [indexes, after];
      const missing = needed.find((index) => !found.some((item) => covers(item, applied[index])));
      if (missing !== undefined)
        lose(
          missing,
          `does not take effect if the update is sent as a patch, which mixes it up with another item of that ${mergeKey}`,
        );
    }
  }
}
