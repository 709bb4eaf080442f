import { isMap, valueAt } from "../core/value.js";
import type { Value } from "../core/value.js";
import { quantityValue } from "./quantity.js";

// Comparing what a chart says with what the API server has made of it.

/** Under these keys the server respells quantities: 1000m becomes 1. */
const HOLDS_QUANTITIES = new Set([
  "capacity",
  "default",
  "defaultRequest",
  "hard",
  "limits",
  "max",
  "min",
  "overhead",
  "podFixed",
  "requests",
  "sizeLimit",
]);

export function holdsQuantities(key: string): boolean {
  return HOLDS_QUANTITIES.has(key);
}

/** Go leaves zero values out when it writes an object. */
function isZero(value: Value | undefined): boolean {
  if (typeof value === "object" && value !== null)
    return Array.isArray(value) ? value.length === 0 : Object.values(value).every(isZero);
  return value === undefined || value === null || value === "" || value === false || value === 0;
}

function isSameScalar(a: Value, b: Value, areQuantities: boolean): boolean {
  if (typeof a === "object" || typeof b === "object") return false;
  if (a === b || (typeof a !== "string" && typeof b !== "string" && Number(a) === Number(b))) return true;
  return areQuantities && quantityValue(a) !== undefined && quantityValue(a) === quantityValue(b);
}

/** Whether `whole` has all that `part` says. It may have more keys, which is what defaults are. */
export function covers(whole: Value | undefined, part: Value | undefined, areQuantities = false): boolean {
  if (part === undefined || part === null) return true;
  if (whole === undefined || whole === null) return isZero(part);
  if (Array.isArray(part))
    return (
      Array.isArray(whole) &&
      whole.length === part.length &&
      part.every((item, index) => covers(whole[index], item, areQuantities))
    );
  if (!isMap(part)) return isSameScalar(whole, part, areQuantities);
  return (
    isMap(whole) &&
    Object.entries(part).every(([key, item]) =>
      covers(valueAt(whole, key), item, areQuantities || holdsQuantities(key)),
    )
  );
}

export function isSame(a: Value | undefined, b: Value | undefined): boolean {
  return covers(a, b) && covers(b, a);
}
