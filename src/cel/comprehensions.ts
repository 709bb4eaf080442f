import { sortingCost } from "./call-prices.js";
import { compare } from "./compare.js";
import { EXPRESSION_COST_LIMIT } from "./cost.js";
import type { Cost } from "./cost.js";
import { CelError, CelUnknown, fail } from "./errors.js";
import { asBool, asOptional, decide } from "./frame.js";
import type { Evaluator, Frame } from "./frame.js";
import { allocate, avoidably, charge, costSoFar, step } from "./limits.js";
import { LIST_COST } from "./prices.js";
import type { Macro } from "./syntax.js";
import { BuiltMap, CelList, CelMap, kindOf, Optional } from "./values.js";
import type { CelValue, Trail } from "./values.js";

export interface Loop {
  macro: Macro;
  /** Where its names stand among the frame's locals. */
  firstLocal: number;
  hasTwoNames: boolean;
  range: Evaluator;
  filter: Evaluator | undefined;
  body: Evaluator;
  isBodyConstant: boolean;
  isBodyLoose: boolean;
}

/** Binds the loop's names to each item in turn, and yields the value of the first name. */
function* turns(range: CelValue, { firstLocal, hasTwoNames }: Loop, frame: Frame): Generator<CelValue> {
  const { locals, trace } = frame;
  if (range instanceof CelList) {
    for (const [index, item] of range.items.entries()) {
      step();
      if (item instanceof CelMap && item.trail) trace.field = item.trail;
      if (hasTwoNames) locals[firstLocal + 1] = item;
      yield (locals[firstLocal] = hasTwoNames ? BigInt(index) : item);
    }
  } else if (range instanceof CelMap) {
    for (const key of range.keys()) {
      step();
      if (range.trail && typeof key === "string") trace.field = { parent: range.trail, step: key };
      if (hasTwoNames) locals[firstLocal + 1] = range.get(key) ?? null;
      yield (locals[firstLocal] = key);
    }
  } else {
    fail(`expected a list or a map, but got ${kindOf(range)}`);
  }
}

/** Bounds the work that is done only to learn a cost. */
const MOST_SPENT_ON_OTHER_ORDERS = 5 * EXPRESSION_COST_LIMIT;

// A macro stands for a loop with an accumulator, and the server charges for the steps of that too.

export function runComprehension(loop: Loop, frame: Frame): CelValue {
  const { macro } = loop;
  if (macro === "optMap" || macro === "optFlatMap") return mapOptional(loop, frame);
  const range = loop.range(frame);
  if (macro === "all" || macro === "exists") return quantify(range, loop, frame);
  charge(macro === "existsOne" ? 2 : 1);
  const kept = results(range, loop, frame);
  if (macro === "sortBy") charge(2 + (loop.isBodyLoose ? 1 : sortingCost(new CelList(kept.map(([, key]) => key)))));
  return collect(macro, kept);
}

function costOfKeeping({ macro, isBodyConstant }: Loop): number {
  if (macro === "filter") return LIST_COST + 3;
  if (macro === "map" || macro === "sortBy") return isBodyConstant ? 2 : LIST_COST + 2;
  return macro === "transformMap" ? 3 : 2;
}

function mapOptional(loop: Loop, frame: Frame): CelValue {
  const before = costSoFar();
  const range = loop.range(frame);
  const { value } = asOptional(range);
  charge(2);
  if (value === undefined) return range;
  // The server works the optional out a second time.
  const after = costSoFar();
  charge(after.least - before.least - 2, after.most - before.most - 2);
  frame.locals[loop.firstLocal] = value;
  if (loop.macro === "optFlatMap") return loop.body(frame);
  charge(1);
  return new Optional(loop.body(frame));
}

function quantify(range: CelValue, loop: Loop, frame: Frame): boolean {
  const isExists = loop.macro === "exists";
  const { trace } = frame;
  const rangeField = trace.field;
  charge(1);
  let taken = 0;
  function test(): CelValue {
    taken++;
    charge(costOfGoingOn(loop) + 1);
    return loop.body(frame);
  }
  const result =
    range instanceof CelMap && range.keys().length > 1
      ? avoidably(() => decideInAnyOrder(range, test, loop, frame))
      : decide(isExists, turns(range, loop, frame), test, trace);
  // If no single item decided, the whole range did.
  if (result !== isExists) trace.field = rangeField;
  else if (range instanceof CelList && taken < range.items.length) charge(costOfGoingOn(loop));
  return result;
}

const costOfGoingOn = ({ macro }: Loop): number => (macro === "exists" ? 3 : 2);

/**
 * The server goes through a map in any order, and stops at the first key that decides. So the turns after ours that
 * decided are taken too, to learn their cost. At the least, the server takes only the cheapest turn that decides.
 * At the most, it takes all that do not, and then the costliest that does.
 */
function decideInAnyOrder(range: CelMap, test: () => CelValue, loop: Loop, frame: Frame): boolean {
  const isExists = loop.macro === "exists";
  const start = costSoFar();
  const deciding: Cost = { least: Infinity, most: 0 };
  let others = 0;
  function measuredTest(): CelValue {
    const before = costSoFar();
    let result: CelValue = null;
    try {
      return (result = test());
    } finally {
      const after = costSoFar();
      if (result === isExists) {
        deciding.least = Math.min(deciding.least, after.least - before.least);
        deciding.most = Math.max(deciding.most, after.most - before.most);
      } else others += after.most - before.most;
    }
  }

  const keys = turns(range, loop, frame);
  // Without `return`, the generator stays open when `decide` leaves its loop.
  const open = { [Symbol.iterator]: () => ({ next: () => keys.next() }) };
  if (decide(isExists, open, measuredTest, frame.trace) !== isExists) return !isExists;

  const { field } = frame.trace;
  while (!keys.next().done) {
    if (costSoFar().most > MOST_SPENT_ON_OTHER_ORDERS) {
      // The turns that are left could cost anything.
      [deciding.least, others] = [0, Math.max(others, EXPRESSION_COST_LIMIT)];
      break;
    }
    try {
      measuredTest();
    } catch (error) {
      if (!(error instanceof CelError || error instanceof CelUnknown)) throw error;
    }
  }
  frame.trace.field = field;
  const spent = costSoFar();
  const least = start.least + deciding.least + costOfGoingOn(loop);
  const most = start.most + others + deciding.most + costOfGoingOn(loop);
  charge(least - spent.least, most - spent.most);
  return isExists;
}

type Result = readonly [first: CelValue, result: CelValue];

/** For each turn that passes the filter. The trace is left at the first item that a test picked out. */
function results(range: CelValue, loop: Loop, frame: Frame): Result[] {
  const { trace } = frame;
  const isTest = loop.macro === "filter" || loop.macro === "existsOne";
  const rangeField = trace.field;
  let picked: Trail | undefined;
  const kept: Result[] = [];
  const cost = costOfKeeping(loop);
  let failure: { error: CelError; field: Trail | undefined } | undefined;
  for (const first of turns(range, loop, frame)) {
    try {
      if (loop.filter && !asBool(loop.filter(frame))) continue;
      if (!isTest) charge(cost);
      const result = loop.body(frame);
      if (isTest && !asBool(result)) continue;
      if (isTest) charge(cost);
      if (isTest || loop.filter) picked ??= trace.field;
      allocate(1);
      kept.push([first, result]);
    } catch (error) {
      if (!(error instanceof CelError)) throw error;
      // The server goes on to the end, and pays for that.
      failure ??= { error, field: trace.field };
    }
  }
  if (failure) {
    trace.field = failure.field;
    throw failure.error;
  }
  trace.field = picked ?? rangeField;
  return kept;
}

function collect(macro: Exclude<Macro, "all" | "exists" | "optMap" | "optFlatMap">, kept: Result[]): CelValue {
  switch (macro) {
    case "existsOne":
      return kept.length === 1;
    case "filter":
      return new CelList(kept.map(([item]) => item));
    case "map":
      return new CelList(kept.map(([, result]) => result));
    case "sortBy":
      return new CelList(kept.toSorted(([, a], [, b]) => compare(a, b)).map(([item]) => item));
    case "transformMap":
      return new BuiltMap(kept);
    case "transformMapEntry":
      return mergeMaps(kept.map(([, result]) => result));
  }
}

function mergeMaps(parts: readonly CelValue[]): CelMap {
  const merged = new BuiltMap();
  for (const part of parts) {
    if (!(part instanceof CelMap)) return fail(`expected a map, but got ${kindOf(part)}`);
    for (const [key, value] of part.entries()) {
      if (merged.get(key) !== undefined) fail("two entries have the same key");
      allocate(1);
      merged.set(key, value);
    }
  }
  return merged;
}
