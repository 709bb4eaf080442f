import { setKey } from "../../core/value.js";
import type { Value as Data } from "../../core/value.js";
import { tryParseJson } from "../../input/json.js";
import { numberFromText, toDouble } from "./decimal.js";
import { toJson } from "./format.js";
import { Decimal, isArray, isPlainObject } from "./value.js";
import type { Value } from "./value.js";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const MAY_LOSE_DIGITS = /\d[.eE]|\d{16}/;

/** The value of a JSON text with its numbers exact, or undefined if it is no JSON. */
export function readJson(text: string): Value | undefined {
  const value = tryParseJson(text);
  if (value === undefined || !MAY_LOSE_DIGITS.test(text)) return value;
  // `JSON.parse` does not show how a number was written, so it is given each one's place in a list instead.
  const spellings: string[] = [];
  const numbered = text.replaceAll(STRING_OR_NUMBER, (token) =>
    token.startsWith('"') ? token : String(spellings.push(token) - 1),
  );
  return mapLeaves(tryParseJson(numbered) ?? null, (leaf) =>
    typeof leaf === "number" ? numberFromText(spellings[leaf] ?? "") : leaf,
  );
}

function mapLeaves(value: Value, change: (leaf: Value) => Value): Value {
  if (isArray(value)) return value.map((item) => mapLeaves(item, change));
  if (!isPlainObject(value)) return change(value);
  const changed: Record<string, Value> = {};
  for (const [key, item] of Object.entries(value)) setKey(changed, key, mapLeaves(item, change));
  return changed;
}

/** As plain data, the way it would come back from JSON: sets are arrays, keys strings and fractions doubles. */
export function toData(value: Value): Data {
  const plain = mapLeaves(readJson(toJson(value)) ?? null, (leaf) => (leaf instanceof Decimal ? toDouble(leaf) : leaf));
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- nothing but JSON's types and bigint is left
  return plain as Data;
}
