import { compare, contains, equals } from "../compare.js";
import { fail } from "../errors.js";
import { allocate, step } from "../limits.js";
import { CelList, CelMap, checkedInt, checkedUint } from "../values.js";
import type { CelValue, Uint } from "../values.js";
import { forEachOf, ORDERED } from "./functions.js";
import type { Functions } from "./functions.js";

const NUMBERS = ["int", "uint", "double"];

const nonZero = (divisor: bigint): bigint => (divisor === 0n ? fail("division by zero") : divisor);

const WHOLE_NUMBER_OPERATORS: Record<string, (a: bigint, b: bigint) => bigint> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / nonZero(b),
  "%": (a, b) => a - checkedQuotient(a, b) * b,
};

/** The remainder fails wherever the division would. Only a negative divisor can make that overflow. */
const checkedQuotient = (a: bigint, b: bigint): bigint => (b < 0n ? checkedInt(a / b) : a / nonZero(b));

function isSameItem(a: CelValue, b: CelValue, keys: readonly string[]): boolean {
  if (keys.length === 0 || !(a instanceof CelMap && b instanceof CelMap)) return equals(a, b);
  return keys.every((key) => equals(a.get(key) ?? null, b.get(key) ?? null));
}

/** A list that is a set or a map by its schema is merged with the other, whose items win. */
function addLists({ items, keys }: CelList, other: CelList): CelList {
  allocate(items.length + other.items.length);
  if (!keys) return new CelList(items.concat(other.items));
  const merged = [...items];
  for (const item of other.items) {
    step(merged.length);
    const index = merged.findIndex((earlier) => isSameItem(earlier, item, keys));
    merged[index < 0 ? merged.length : index] = item;
  }
  return new CelList(merged, keys);
}

function addText(a: string, b: string): string {
  step((a.length + b.length) >> 6);
  return a + b;
}

function addBytes(a: Uint8Array, b: Uint8Array): Uint8Array {
  allocate((a.length + b.length) >> 4);
  return Buffer.concat([a, b]);
}

function comparisons(pairs: readonly string[]): Functions {
  return forEachOf(pairs, (pair) => ({
    [`<(${pair}): bool`]: (a: CelValue, b: CelValue) => compare(a, b) < 0,
    [`<=(${pair}): bool`]: (a: CelValue, b: CelValue) => compare(a, b) <= 0,
    [`>(${pair}): bool`]: (a: CelValue, b: CelValue) => compare(a, b) > 0,
    [`>=(${pair}): bool`]: (a: CelValue, b: CelValue) => compare(a, b) >= 0,
  }));
}

export const mixedComparisons = (): Functions =>
  comparisons(NUMBERS.flatMap((a) => NUMBERS.filter((b) => b !== a).map((b) => `${a}, ${b}`)));

export function operators(): Functions {
  return {
    "!(bool): bool": (value: boolean) => !value,
    "-(int): int": (value: bigint) => checkedInt(-value),
    "-(double): double": (value: number) => -value,
    "==(A, A): bool": equals,
    "!=(A, A): bool": (a: CelValue, b: CelValue) => !equals(a, b),
    ...comparisons(ORDERED.map((kind) => `${kind}, ${kind}`)),
    ...forEachOf(Object.entries(WHOLE_NUMBER_OPERATORS), ([sign, apply]) => ({
      [`${sign}(int, int): int`]: (a: bigint, b: bigint) => checkedInt(apply(a, b)),
      [`${sign}(uint, uint): uint`]: (a: Uint, b: Uint) => checkedUint(apply(a.value, b.value)),
    })),
    "+(double, double): double": (a: number, b: number) => a + b,
    "-(double, double): double": (a: number, b: number) => a - b,
    "*(double, double): double": (a: number, b: number) => a * b,
    "/(double, double): double": (a: number, b: number) => a / b,
    "+(string, string): string": addText,
    "+(bytes, bytes): bytes": addBytes,
    "+(list<A>, list<A>): list<A>": addLists,
    "in(A, list<A>): bool": (item: CelValue, list: CelList) => contains(list, item),
    "in(A, map<A, B>): bool": (key: CelValue, map: CelMap) => map.get(key) !== undefined,
    ...sizeOf("string", (text: string) => Array.from(text).length),
    ...sizeOf("bytes", (bytes: Uint8Array) => bytes.length),
    ...sizeOf("list<A>", (list: CelList) => list.items.length),
    ...sizeOf("map<A, B>", (map: CelMap) => map.keys().length),
  };
}

function sizeOf(type: string, measure: (value: never) => number): Functions {
  function size(value: never): bigint {
    const count = measure(value);
    step(count >> 4);
    return BigInt(count);
  }
  return { [`size(${type}): int`]: size, [`(${type}).size(): int`]: size };
}
