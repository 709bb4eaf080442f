// Rego's values. JSON as JavaScript holds it is a value already, so input is never copied.
// Nothing changes a value once it is made.

export type Value = null | boolean | RegoNumber | string | readonly Value[] | RegoObject | RegoSet;

/** A `number` stands for the decimal that it prints as. A `bigint` is an integer that no `number` holds exactly. */
export type RegoNumber = number | bigint | Decimal;

export type RegoObject = PlainObject | KeyedObject;

export interface PlainObject {
  readonly [key: string]: Value;
}

export type Collection = readonly Value[] | RegoObject | RegoSet;

/** The values that JSON lacks. They share a base so that one test tells them from a plain object. */
abstract class Special {
  abstract readonly kind: Kind;
}

/** A number whose digits or spelling a `number` would lose: 0.33333333333333333334, 1.50, 1e3. */
export class Decimal extends Special {
  readonly kind = NUMBER;

  constructor(readonly text: string) {
    super();
  }
}

export class RegoSet extends Special {
  readonly kind = SET;

  /** `members` must be in order and distinct: use `setOf`. */
  constructor(readonly members: readonly Value[]) {
    super();
  }
}

/** An object of which at least one key is not a string. */
export class KeyedObject extends Special {
  readonly kind = OBJECT;

  /** `keys` must be in order and distinct: use `objectOf`. */
  constructor(
    readonly keys: readonly Value[],
    readonly values: readonly Value[],
  ) {
    super();
  }
}

/** One bit for each type, in the order in which types sort. A union of bits is a set of types. */
export type Kind = number;

export const NULL = 1;
export const BOOLEAN = 2;
export const NUMBER = 4;
export const STRING = 8;
export const ARRAY = 16;
export const OBJECT = 32;
export const SET = 64;
export const COLLECTION = ARRAY | OBJECT | SET;
export const ANY = 127;

export function kindOf(value: Value): Kind {
  if (typeof value === "string") return STRING;
  if (typeof value === "boolean") return BOOLEAN;
  if (typeof value !== "object") return NUMBER;
  if (value === null) return NULL;
  if (isArray(value)) return ARRAY;
  return value instanceof Special ? value.kind : OBJECT;
}

const KIND_NAMES = ["null", "boolean", "number", "string", "array", "object", "set"];

/** `array`, or for a union `array or set`. */
export function nameKinds(kinds: Kind): string {
  return KIND_NAMES.filter((_, bit) => kinds & (1 << bit)).join(" or ");
}

export function isArray(value: Value | undefined): value is readonly Value[] {
  return Array.isArray(value);
}

export function isNumber(value: Value | undefined): value is RegoNumber {
  return typeof value === "number" || typeof value === "bigint" || value instanceof Decimal;
}

export function isPlainObject(value: Value | undefined): value is PlainObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Special);
}

export function isObject(value: Value | undefined): value is RegoObject {
  return isPlainObject(value) || value instanceof KeyedObject;
}

export function isCollection(value: Value | undefined): value is Collection {
  return typeof value === "object" && value !== null && !(value instanceof Decimal);
}
