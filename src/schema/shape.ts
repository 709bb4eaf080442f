import { reserve } from "../core/memory.js";
import { describeType, isMap, setKey } from "../core/value.js";
import type { Path, Value, ValueMap } from "../core/value.js";
import { nearest } from "../core/words.js";
import { isBase64 } from "./base64.js";
import { formatFloat32 } from "./go-float.js";

// Decodes a value into a typed one the way Go decodes YAML into a struct: names match without regard to case,
// unknown fields pass, null is the same as absent, and a number or boolean becomes a string where one is wanted.

export interface Mismatch {
  path: Path;
  /** Completes "PATH …". It never shows the value. */
  problem: string;
  isUnknownKey?: true;
}

/** With the fault that the caller makes of it. */
const BYTES_PER_MISMATCH = 1500;

interface Decoding {
  mismatches: (Mismatch & { path: (string | number)[] })[];
  convertsToString: boolean;
  ignoresCase: boolean;
}

export interface Shape<T> {
  /** Returns the very value it was given unless something had to change, since most of a CRD needs no copy. */
  decode(value: NonNullable<Value>, decoding: Decoding): Value;
  /** What a null in a list or map stands for. */
  zero: Value;
  /** For a field whose null is not the same as absent. */
  onNull?: "refuse" | "keep";
  /** What a map or list needs at this step. Absent where only `decode` can tell whether the whole fits. */
  child?: (step: string | number) => Shape<unknown> | undefined;
  /** Only carries the type. */
  decoded?: T;
}

export type Decoded<S> = S extends Shape<infer T> ? T : never;

export type DecodeResult<T> =
  | { value: T; mismatches?: undefined }
  | { value?: undefined; mismatches: [Mismatch, ...Mismatch[]] };

export function decode<T>(shape: Shape<T>, value: Value): DecodeResult<T> {
  const decoded = decodeWhatFits(shape, value);
  const [first, ...others] = decoded.mismatches;
  return first ? { mismatches: [first, ...others] } : { value: decoded.value };
}

/** Puts its type's zero in the place of each part that does not fit, so that the rest can still be judged. */
export function decodeWhatFits<T>(shape: Shape<T>, value: Value): { value: T; mismatches: Mismatch[] } {
  const decoding: Decoding = { mismatches: [], convertsToString: true, ignoresCase: true };
  const result = value === null ? null : shape.decode(value, decoding);
  reserve(BYTES_PER_MISMATCH * decoding.mismatches.length);
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- this is the check that the type stands for
  return { value: (result ?? shape.zero) as T, mismatches: decoding.mismatches };
}

const STRICT: Decoding = { mismatches: [], convertsToString: false, ignoresCase: true };

/** Whether the value fits however it is decoded, and with no change. */
export function fitsAsItIs(shape: Shape<unknown>, value: Value): boolean {
  if (value === null) return false;
  if (shape === anything || (shape === string && typeof value === "string")) return true;
  STRICT.mismatches = [];
  return shape.decode(value, STRICT) === value && STRICT.mismatches.length === 0;
}

function mismatch(decoding: Decoding, problem: string): null {
  reserve(BYTES_PER_MISMATCH);
  decoding.mismatches.push({ path: [], problem });
  return null;
}

function wrongType(decoding: Decoding, wanted: string, value: Value): null {
  return mismatch(decoding, `must be ${wanted}, not ${describeType(value)}`);
}

/** Paths are put together on the way out, so a value that fits pays nothing for them. */
function decodeChild(shape: Shape<unknown>, step: string | number, value: Value, decoding: Decoding): Value {
  const { mismatches } = decoding;
  if (value === null && shape.onNull === "refuse") mismatches.push({ path: [step], problem: "has no value" });
  if (value === null) return shape.zero;
  const known = mismatches.length;
  const result = shape.decode(value, decoding);
  for (let index = known; index < mismatches.length; index++) mismatches[index]?.path.unshift(step);
  return result ?? shape.zero;
}

/** A scalar with a rule of its own. `problemWith` returns what is wrong, if anything. */
export function scalar<T>(zero: Value, problemWith: (value: Value) => string | undefined): Shape<T> {
  return {
    zero,
    decode(value, decoding) {
      const problem = problemWith(value);
      return problem === undefined ? value : mismatch(decoding, problem);
    },
  };
}

/** A string in some format. Go parses these itself, so a number is not converted for them. */
export function formatted(description: string, isValid: (text: string) => boolean): Shape<string> {
  return scalar("", (value) => {
    if (typeof value !== "string") return `must be a string that holds ${description}, not ${describeType(value)}`;
    return isValid(value) ? undefined : `is not ${description}`;
  });
}

export const string: Shape<string> = {
  zero: "",
  decode(value, decoding) {
    if (typeof value === "string") return value;
    if (typeof value === "object" || !decoding.convertsToString) return wrongType(decoding, "a string", value);
    return typeof value === "number" && !Number.isSafeInteger(value) ? formatFloat32(value) : String(value);
  },
};

export const boolean = scalar<boolean>(false, (value) =>
  typeof value === "boolean" ? undefined : `must be true or false without quotes, not ${describeType(value)}`,
);

export const float = scalar<number | bigint>(0, (value) =>
  typeof value === "number" || typeof value === "bigint" ? undefined : `must be a number, not ${describeType(value)}`,
);

export function integerProblem(value: Value, bits: 32 | 64): string | undefined {
  if (typeof value !== "number" && typeof value !== "bigint") return `must be an integer, not ${describeType(value)}`;
  if (typeof value === "number" && !Number.isInteger(value)) return "must be a whole number";
  const limit = bits === 32 ? 2 ** 31 : 2 ** 63;
  return value >= -limit && value < limit ? undefined : `does not fit in ${bits} bits`;
}

export const int32 = scalar<number>(0, (value) => integerProblem(value, 32));
export const int64 = scalar<number | bigint>(0, (value) => integerProblem(value, 64));
export const anything: Shape<Value> = { zero: null, decode: (value) => value, child: () => anything };
export const base64 = formatted("base64", isBase64);

export function list<T>(item: Shape<T>): Shape<readonly T[]> {
  return {
    zero: [],
    child: (step) => (typeof step === "number" ? item : undefined),
    decode(value, decoding) {
      if (!Array.isArray(value)) return wrongType(decoding, "a list", value);
      let result = value;
      for (const [index, given] of value.entries()) {
        const decoded = decodeChild(item, index, given, decoding);
        if (decoded === given) continue;
        if (result === value) result = [...value];
        result[index] = decoded;
      }
      return result;
    },
  };
}

export function map<T>(entry: Shape<T>): Shape<Readonly<Record<string, T>>> {
  return {
    zero: {},
    child: (step) => (typeof step === "string" ? entry : undefined),
    decode(value, decoding) {
      if (!isMap(value)) return wrongType(decoding, "a map", value);
      let result = value;
      for (const key in value) {
        const given = value[key] ?? null;
        const decoded = decodeChild(entry, key, given, decoding);
        if (decoded === given) continue;
        if (result === value) result = { ...value };
        setKey(result, key, decoded);
      }
      return result;
    },
  };
}

export const strings = list(string);
export const stringMap = map(string);

type Fields = Record<string, Shape<unknown>>;

export function struct<F extends Fields>(fields: F): Shape<{ readonly [Name in keyof F]?: Decoded<F[Name]> }> {
  const shapes = new Map(Object.entries(fields));
  const names = new Map(Object.keys(fields).map((name) => [name.toLowerCase(), name]));

  function withProperNames(value: ValueMap, decoding: Decoding): ValueMap {
    const result: ValueMap = {};
    const spellings = new Map<string, string>();
    // Go sees the keys sorted. Of two spellings the later wins, but both must fit.
    for (const key of Object.keys(value).toSorted()) {
      const given = value[key] ?? null;
      const name = (decoding.ignoresCase && names.get(key.toLowerCase())) || key;
      const shape = shapes.get(name);
      if (given === null && !shape?.onNull) continue;
      const earlier = spellings.get(name);
      if (shape && earlier !== undefined) decodeChild(shape, earlier, value[earlier] ?? null, decoding);
      spellings.set(name, key);
      setKey(result, name, given);
    }
    return result;
  }

  function decodeStruct(value: NonNullable<Value>, decoding: Decoding): Value {
    if (!isMap(value)) return wrongType(decoding, "a map", value);
    const known = decoding.mismatches.length;
    let result = value;
    for (const key in value) {
      const shape = shapes.get(key);
      const given = value[key] ?? null;
      if (given === null && shape?.onNull) {
        if (shape.onNull === "refuse") decoding.mismatches.push({ path: [key], problem: "has no value" });
        continue;
      }
      if (shape ? given === null : decoding.ignoresCase && names.has(key.toLowerCase())) {
        decoding.mismatches.length = known;
        return decodeStruct(withProperNames(value, decoding), decoding);
      }
      const decoded = shape ? decodeChild(shape, key, given, decoding) : given;
      if (decoded === given) continue;
      if (result === value) result = { ...value };
      result[key] = decoded;
    }
    return result;
  }

  const child = (step: string | number): Shape<unknown> | undefined =>
    typeof step === "number" ? undefined : (shapes.get(step) ?? (names.has(step.toLowerCase()) ? undefined : anything));

  return { zero: {}, child, decode: decodeStruct };
}

/** A struct that knows all of its keys, each in one spelling. Any other key is a mismatch, and is left out. */
export function closed<F extends Fields>(fields: F): Shape<{ readonly [Name in keyof F]?: Decoded<F[Name]> }> {
  const shapes = new Map(Object.entries(fields));
  return {
    zero: {},
    decode(value, decoding) {
      if (!isMap(value)) return wrongType(decoding, "a map", value);
      const result: ValueMap = {};
      for (const [key, given] of Object.entries(value)) {
        const shape = shapes.get(key);
        if (shape && given !== null) result[key] = decodeChild(shape, key, given, decoding);
        if (shape) continue;
        const meant = nearest(key, shapes.keys());
        const problem = `is not a known key${meant ? `; did you mean ${meant}?` : ""}`;
        decoding.mismatches.push({ path: [key], problem, isUnknownKey: true });
      }
      return result;
    },
  };
}

/** Fields that are all of one shape: `struct({ ...each(string, "name", "path"), port: int32 })`. */
export function each<S extends Shape<unknown>, Name extends string>(shape: S, ...names: Name[]): Record<Name, S> {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- Object.fromEntries forgets the names
  return Object.fromEntries(names.map((name) => [name, shape])) as Record<Name, S>;
}

/** Go converts nothing to a string at or below a field that a struct takes from an embedded one. */
export function embedded<F extends Fields>(fields: F): F {
  const entries = Object.entries(fields).map(([name, shape]) => [name, strictly(shape, { ignoresCase: true })]);
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the same names with the same types
  return Object.fromEntries(entries) as F;
}

/** For the parts that Go hands to a decoder of their own, which converts nothing to a string. */
export function strictly<T>(shape: Shape<T>, { ignoresCase }: { ignoresCase: boolean }): Shape<T> {
  return {
    zero: shape.zero,
    child: shape.child,
    decode: (value, decoding) =>
      shape.decode(value, {
        mismatches: decoding.mismatches,
        convertsToString: false,
        ignoresCase: ignoresCase && decoding.ignoresCase,
      }),
  };
}

/** A shape that depends on the value's type. It also lets a shape contain itself. */
export function either<T>(choose: (value: Value) => Shape<T>): Shape<T> {
  return {
    zero: {},
    child: (step) => choose(typeof step === "number" ? SOME_LIST : SOME_MAP).child?.(step),
    decode: (value, decoding) => choose(value).decode(value, decoding),
  };
}

const [SOME_LIST, SOME_MAP]: [Value, Value] = [[], {}];

/** Takes on trust what `isVouchedFor` has seen to fit. */
export function unlessVouchedFor<T>(shape: Shape<T>, isVouchedFor: (value: Value) => boolean): Shape<T> {
  return {
    zero: shape.zero,
    decode: (value, decoding) => (isVouchedFor(value) ? value : shape.decode(value, decoding)),
  };
}
