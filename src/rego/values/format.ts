import { tick } from "../meter.js";
import { numberText } from "./decimal.js";
import { entriesOf } from "./objects.js";
import { compareStrings, goQuote, wellFormed } from "./text.js";
import { isArray, isNumber, KeyedObject, RegoSet } from "./value.js";
import type { RegoObject, Value } from "./value.js";

/** As it would be written in Rego: `{"a": [1, null]}`, `{1, 2}`, `set()`. */
export function toRego(value: Value): string {
  tick();
  if (typeof value === "string") return goQuote(value);
  if (isNumber(value)) return numberText(value);
  if (value === null || typeof value === "boolean") return String(value);
  if (isArray(value)) return `[${value.map(toRego).join(", ")}]`;
  if (value instanceof RegoSet)
    return value.members.length === 0 ? "set()" : `{${value.members.map(toRego).join(", ")}}`;
  return `{${entriesOf(value)
    .map(([key, item]) => `${toRego(key)}: ${toRego(item)}`)
    .join(", ")}}`;
}

/** For `print`, templates and `%v`: a string goes in bare. */
export function toDisplay(value: Value): string {
  return typeof value === "string" ? value : toRego(value);
}

export interface JsonLayout {
  /** Puts each item on a line of its own, after this once for each level. */
  indent?: string;
  /** Opens each line but the first. */
  prefix?: string;
}

/** JSON text with exact numbers and keys in order. A set becomes a sorted array, and any key a string. */
export function toJson(value: Value, { indent, prefix = "" }: JsonLayout = {}): string {
  const write = (item: Value, margin: string): string => {
    tick();
    if (typeof item === "string") return JSON.stringify(wellFormed(item));
    if (isNumber(item)) return numberText(item);
    if (item === null || typeof item === "boolean") return String(item);

    const inner = margin + (indent ?? "");
    const wrap = (open: string, parts: string[], close: string): string =>
      parts.length === 0 ? open + close : `${open}${inner}${parts.join(`,${inner}`)}${margin}${close}`;
    if (isArray(item) || item instanceof RegoSet) {
      const parts = (isArray(item) ? item : item.members).map((one) => write(one, inner));
      return wrap("[", parts, "]");
    }
    const colon = indent === undefined ? ":" : ": ";
    const parts = stringEntries(item).map(([key, one]) => write(key, inner) + colon + write(one, inner));
    return wrap("{", parts, "}");
  };
  return write(value, indent === undefined ? "" : `\n${prefix}`);
}

function stringEntries(object: RegoObject): (readonly [Value, Value])[] {
  if (!(object instanceof KeyedObject)) return entriesOf(object);
  const byText = new Map(entriesOf(object).map(([key, item]) => [typeof key === "string" ? key : toJson(key), item]));
  return [...byText].toSorted(([a], [b]) => compareStrings(a, b));
}
