import { wrongType } from "../error.js";
import type { Site } from "../error.js";
import { tick } from "../meter.js";
import { itemsOf } from "../values/collections.js";
import { toInteger } from "../values/decimal.js";
import {
  ANY,
  ARRAY,
  COLLECTION,
  Decimal,
  isArray,
  isCollection,
  isNumber,
  isObject,
  kindOf,
  nameKinds,
  NUMBER,
  OBJECT,
  RegoSet,
  SET,
  STRING,
} from "../values/value.js";
import type { Kind, Value } from "../values/value.js";

/** What a built-in takes in one position. `read` gives undefined for a value of another type. */
export interface Parameter<Taken> {
  kinds: Kind;
  /** Completes "must be …". */
  wanted: string;
  read: (value: Value) => Taken | undefined;
}

/** What the program that runs a policy hears of it, and gives to it. */
export interface Host {
  /** The value of `opa.runtime()`. */
  runtime?: Value;
  print?: (text: string, site: Site) => void;
  /** A built-in failed, and its call became undefined. */
  onBuiltinError?: (reason: string, site: Site) => void;
  /** The keys of a parametrised test are bound, and the rest of its body is about to run. */
  onTestCase?: (keys: readonly Value[], site: Site) => void;
}

export interface CallContext {
  site: Site;
  host: Host;
  /** Gives the same value for the same key throughout one evaluation. */
  once: (key: string, compute: () => Value) => Value;
}

export interface Builtin {
  parameters: readonly Parameter<unknown>[];
  result: Kind;
  /** Gives undefined for no result, and throws a `BuiltinFailure` for an error. */
  run: (...args: never[]) => Value | undefined;
  /** Whether `run` takes a context first. Its result then depends on more than its arguments. */
  isContextual?: boolean;
  /** Not one of OPA's, so no capabilities file names it. */
  isAdded?: boolean;
  /** Gone in Rego v1. */
  isDeprecated?: boolean;
}

export type Builtins = Readonly<Record<string, Builtin>>;

type Parameters<Taken extends unknown[]> = { [Index in keyof Taken]: Parameter<Taken[Index]> };

export function pure<Taken extends unknown[]>(
  parameters: [...Parameters<Taken>],
  result: Kind,
  run: (...args: NoInfer<Taken>) => Value | undefined,
): Builtin {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- `bindBuiltin` passes what the parameters read
  return { parameters, result, run: run as unknown as Builtin["run"] };
}

export function contextual<Taken extends unknown[]>(
  parameters: [...Parameters<Taken>],
  result: Kind,
  run: NoInfer<(context: CallContext, ...args: Taken) => Value | undefined>,
): Builtin {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- as above
  return { parameters, result, run: run as unknown as Builtin["run"], isContextual: true };
}

/** Gives the function that checks the types of a built-in's arguments and then runs it. */
export function bindBuiltin({
  parameters,
  run,
}: Builtin): (args: readonly (Value | undefined)[], context: CallContext | undefined) => Value | undefined {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- `pure` ties `run` to its parameters
  const call = run as (...taken: unknown[]) => Value | undefined;
  return (args, context) => {
    const taken: unknown[] = context ? [context] : [];
    for (let index = 0; index < parameters.length; index++)
      taken.push(take(parameters[index] ?? anything, args[index] ?? null, index));
    return call(...taken);
  };
}

/** As `bindBuiltin` does, for one with no context and one or two parameters. */
export function runShortBuiltin({ parameters, run }: Builtin, a: Value, b: Value): Value | undefined {
  const first = take(parameters[0] ?? anything, a, 0);
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- `pure` ties `run` to its parameters
  const call = run as (...taken: unknown[]) => Value | undefined;
  return parameters.length > 1 ? call(first, take(parameters[1] ?? anything, b, 1)) : call(first);
}

function take(expected: Parameter<unknown>, value: Value, index: number): unknown {
  if (typeof value === "string" || isArray(value)) tick(value.length >> 5);
  if (expected === anything || (expected === string && typeof value === "string")) return value;
  const { read, kinds, wanted } = expected;
  const taken = read(value);
  if (taken !== undefined) return taken;
  const kind = kindOf(value);
  return wrongType(`argument ${index + 1} must be ${wanted}${kind & kinds ? "" : `, not ${nameKinds(kind)}`}`);
}

export function parameter<Taken>(
  kinds: Kind,
  wanted: string,
  read: (value: Value) => Taken | undefined,
): Parameter<Taken> {
  return { kinds, wanted, read };
}

export function either<A, B>(a: Parameter<A>, b: Parameter<B>): Parameter<A | B> {
  return parameter(a.kinds | b.kinds, `${a.wanted} or ${b.wanted}`, (value) => {
    const first = a.read(value);
    return first === undefined ? b.read(value) : first;
  });
}

/** An array or a set, unless `kinds` narrows it, whose items are all of one sort. */
export function listOf<Item>(item: Parameter<Item>, wanted: string, kinds = ARRAY | SET): Parameter<Item[]> {
  return parameter(kinds, wanted, (value) => {
    if (!isCollection(value) || !(kindOf(value) & kinds)) return undefined;
    const items: Item[] = [];
    for (const one of itemsOf(value)) {
      const read = item.read(one);
      if (read === undefined) return undefined;
      items.push(read);
    }
    return items;
  });
}

export const anything = parameter(ANY, "a value", (value) => value);
export const string = parameter(STRING, "a string", (value) => (typeof value === "string" ? value : undefined));
export const number = parameter(NUMBER, "a number", (value) => (isNumber(value) ? value : undefined));
export const array = parameter(ARRAY, "an array", (value) => (isArray(value) ? value : undefined));
export const object = parameter(OBJECT, "an object", (value) => (isObject(value) ? value : undefined));
export const set = parameter(SET, "a set", (value) => (value instanceof RegoSet ? value : undefined));
export const collection = parameter(COLLECTION, "a collection", (value) => (isCollection(value) ? value : undefined));
export const list = parameter(
  ARRAY | SET,
  "an array or a set",
  (value) => set.read(value)?.members ?? array.read(value),
);
export const strings = listOf(string, "an array or a set of strings");

/** Of any size and spelling: `1.0` will do. */
export const integer = parameter(NUMBER, "an integer", (value) => (isNumber(value) ? toInteger(value) : undefined));

/** An offset or a count. As in Go's `int`, `1.0` will not do. */
export const int = parameter(NUMBER, "an integer", (value) => {
  if (!isNumber(value) || value instanceof Decimal) return undefined;
  const double = Number(value);
  return Number.isInteger(double) && Math.abs(double) <= 2 ** 63 ? double : undefined;
});

export const oneOrMoreStrings = parameter(STRING | ARRAY | SET, "a string, or an array or a set of strings", (value) =>
  typeof value === "string" ? [value] : strings.read(value),
);
