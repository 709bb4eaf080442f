import { isMap } from "../../core/value.js";
import type { Value } from "../../core/value.js";
import { listOf } from "../../core/words.js";
import { isUnknownValue } from "../unknown-values.js";
import type { Field } from "./schema.js";

interface Ambiguity {
  index: number;
  problem: string;
  fix: string;
}

const FEW_ITEMS = 32;

/** The usual case, told without spelling out any identity: each item has a first key that no other has. */
export function arePlainlyDistinct(items: readonly Value[], { row: { keys, listType } }: Field): boolean {
  const key = listType === "set" ? undefined : keys?.[0];
  if (key === undefined || items.length > FEW_ITEMS) return false;
  const seen: Value[] = [];
  for (const item of items) {
    const value = isMap(item) ? item[key] : undefined;
    if ((typeof value !== "string" && typeof value !== "number") || seen.includes(value)) return false;
    seen.push(value);
  }
  return true;
}

/** Server-side apply merges a list by its keys, so it wants each item to have keys of its own. */
export function ambiguousItems(items: readonly Value[], field: Field): Ambiguity[] {
  const { identify, row } = field;
  const seen = items.length > 1 ? new Set<string>() : undefined;
  const found: Ambiguity[] = [];
  for (const [index, item] of items.entries()) {
    if (item === null) {
      found.push({ index, problem: "must not be null", fix: "Remove the empty item." });
    } else if (lacksKey(item, field)) {
      found.push({ index, problem: `must have a ${row.keys?.[0]}`, fix: `Set ${row.keys?.[0]}, or remove the item.` });
    } else if (seen && identify) {
      const identity = identify(item);
      if (seen.has(identity) && !isUnknownValue(identity, false)) {
        const problem = `must not have the same ${listOf(row.keys ?? ["value"])} as an earlier item`;
        found.push({ index, problem, fix: "Remove one of the two, or make them differ." });
      }
      seen.add(identity);
    }
  }
  return found;
}

/** A key that has a default, as each field does that Go always writes, may be left out. */
function lacksKey(item: Value, { row: { keys = [] }, schema }: Field): boolean {
  const [key] = keys;
  if (key === undefined || keys.length > 1 || !isMap(item) || item[key] !== undefined) return false;
  const struct = schema.sort === "list" && schema.item.sort === "struct" ? schema.item : undefined;
  if (struct?.name === "core.v1.LocalObjectReference") return struct.minor < 30;
  return struct?.fields.get(key)?.row.zero !== "written";
}
