import { equals } from "../compare.js";
import { fail } from "../errors.js";
import { asOptional } from "../frame.js";
import { CelList, CelMap, Duration, Optional } from "../values.js";
import type { CelValue } from "../values.js";
import type { Functions } from "./functions.js";

function isZero(value: CelValue): boolean {
  if (value instanceof CelList) return value.items.length === 0;
  if (value instanceof CelMap) return value.keys().length === 0;
  return [null, false, "", 0n, new Uint8Array(), new Duration(0n)].some((zero) => equals(zero, value));
}

function unwrap({ items }: CelList): CelList {
  return new CelList(items.map((item) => asOptional(item).value).filter((value) => value !== undefined));
}

/** The evaluator does these itself, so that their argument is only worked out when it is needed. */
const lazy = (): never => fail("this function needs an optional");

export const optionalFunctions = (): Functions => ({
  "optional.of(A): optional<A>": (value: CelValue) => new Optional(value),
  "optional.ofNonZeroValue(A): optional<A>": (value: CelValue) => new Optional(isZero(value) ? undefined : value),
  "optional.none(): optional<A>": () => new Optional(),
  "(optional<A>).hasValue(): bool": ({ value }: Optional) => value !== undefined,
  "(optional<A>).value(): A": ({ value }: Optional) => (value === undefined ? fail("an optional has no value") : value),
  "(optional<A>).or(optional<A>): optional<A>": lazy,
  "(optional<A>).orValue(A): A": lazy,
});

export const optionalListFunctions = (): Functions => ({
  "optional.unwrap(list<optional<A>>): list<A>": unwrap,
  "(list<optional<A>>).unwrapOpt(): list<A>": unwrap,
  "(list<A>).first(): optional<A>": ({ items }: CelList) => new Optional(items[0]),
  "(list<A>).last(): optional<A>": ({ items }: CelList) => new Optional(items.at(-1)),
});
