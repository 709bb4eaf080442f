import { compare, contains, equals } from "../compare.js";
import { fail } from "../errors.js";
import { allocate, step } from "../limits.js";
import { CelList, checkedInt, checkedUint, Duration, kindOf, Timestamp, Uint } from "../values.js";
import type { CelValue } from "../values.js";
import { forEachOf, ORDERED } from "./functions.js";
import type { Functions } from "./functions.js";
import { timestampAt } from "./time.js";

function itemsOf({ items }: CelList): readonly CelValue[] {
  step(items.length);
  return items;
}

function listOf(items: readonly CelValue[]): CelList {
  allocate(items.length);
  return new CelList(items);
}

function add(a: CelValue, b: CelValue): CelValue {
  if (typeof a === "bigint" && typeof b === "bigint") return checkedInt(a + b);
  if (typeof a === "number" && typeof b === "number") return a + b;
  if (a instanceof Uint && b instanceof Uint) return checkedUint(a.value + b.value);
  if (a instanceof Duration && b instanceof Duration) return new Duration(checkedInt(a.nanoseconds + b.nanoseconds));
  if ((a instanceof Duration && b instanceof Timestamp) || (a instanceof Timestamp && b instanceof Duration))
    return timestampAt(a.nanoseconds + b.nanoseconds);
  return fail(`${kindOf(b)} cannot be added to ${kindOf(a)}`);
}

const zeros = (): CelValue[] => [0n, new Uint(0n), 0, new Duration(0n)];

function sum(list: CelList, ofNothing: CelValue): CelValue {
  const [first = ofNothing] = list.items;
  return itemsOf(list).reduce(add, zeros().find((zero) => kindOf(zero) === kindOf(first)) ?? ofNothing);
}

/** In a list of mixed types, the server passes over the items that cannot be compared. So it does with NaN. */
function order(a: CelValue, b: CelValue): number {
  if (!ORDERED.includes(kindOf(b))) fail(`a ${kindOf(b)} cannot be put in order`);
  if (Number.isNaN(a) || Number.isNaN(b)) return 0;
  const isNumber = (value: CelValue): boolean => ["int", "uint", "double"].includes(kindOf(value));
  return kindOf(a) === kindOf(b) || (isNumber(a) && isNumber(b)) ? compare(a, b) : 0;
}

function extreme(list: CelList, sign: 1 | -1): CelValue {
  const [first] = list.items;
  if (first === undefined) return fail("an empty list has no smallest or largest item");
  return itemsOf(list).reduce((best, item) => (order(best, item) === -sign ? item : best), first);
}

function isSorted(list: CelList): boolean {
  return itemsOf(list).every((item, index, items) => order(items[index - 1] ?? item, item) <= 0);
}

export const listFunctions = (): Functions => ({
  ...forEachOf(ORDERED, (kind) => ({
    [`(list<${kind}>).isSorted(): bool`]: isSorted,
    [`(list<${kind}>).min(): ${kind}`]: (list: CelList) => extreme(list, -1),
    [`(list<${kind}>).max(): ${kind}`]: (list: CelList) => extreme(list, 1),
  })),
  ...forEachOf(zeros(), (zero) => ({
    [`(list<${kindOf(zero)}>).sum(): ${kindOf(zero)}`]: (list: CelList) => sum(list, zero),
  })),
  "(list<A>).indexOf(A): int": (list: CelList, wanted: CelValue) =>
    BigInt(itemsOf(list).findIndex((item) => equals(item, wanted))),
  "(list<A>).lastIndexOf(A): int": (list: CelList, wanted: CelValue) =>
    BigInt(itemsOf(list).findLastIndex((item) => equals(item, wanted))),
});

const containsAll = (list: CelList, part: CelList): boolean => part.items.every((item) => contains(list, item));

export const setFunctions = (): Functions => ({
  "sets.contains(list<A>, list<A>): bool": containsAll,
  "sets.equivalent(list<A>, list<A>): bool": (a: CelList, b: CelList) => containsAll(a, b) && containsAll(b, a),
  "sets.intersects(list<A>, list<A>): bool": (a: CelList, b: CelList) => a.items.some((item) => contains(b, item)),
});

function flatten({ items }: CelList, depth = 1n): CelList {
  if (depth < 0n) fail("flatten needs a depth of 0 or more");
  return listOf(
    items.flatMap((item) => (item instanceof CelList && depth > 0n ? flatten(item, depth - 1n).items : [item])),
  );
}

function distinct({ items }: CelList): CelList {
  const kept: CelValue[] = [];
  for (const item of items) if (!contains(new CelList(kept), item)) kept.push(item);
  return listOf(kept);
}

function slice({ items }: CelList, start: bigint, end: bigint): CelList {
  if (start < 0n || start > end || end > items.length) fail("an index is out of range");
  return listOf(items.slice(Number(start), Number(end)));
}

function range(count: bigint): CelList {
  const length = Math.max(Number(count), 0);
  allocate(length);
  return new CelList(Array.from({ length }, (_, index) => BigInt(index)));
}

export const listShapingFunctions = (): Functions => ({
  "(list<A>).slice(int, int): list<A>": slice,
  "(list<list<A>>).flatten(): list<A>": flatten,
  "(list<dyn>).flatten(int): list<dyn>": flatten,
  "(list<A>).distinct(): list<A>": distinct,
  "(list<A>).reverse(): list<A>": ({ items }: CelList) => listOf(items.toReversed()),
  "lists.range(int): list<int>": range,
  ...forEachOf(ORDERED, (kind) => ({
    [`(list<${kind}>).sort(): list<${kind}>`]: ({ items }: CelList) => listOf(items.toSorted(compare)),
  })),
});

export const includesFunction = (): Functions => ({
  "(dyn).includes(dyn): bool": (target: CelValue, wanted: CelValue) =>
    target instanceof CelList ? contains(target, wanted) : equals(target, wanted),
});
