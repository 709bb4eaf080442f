import { wrongType } from "../error.js";
import { add, divide, multiply, remainder, subtract } from "../values/arithmetic.js";
import { includes, lookup } from "../values/collections.js";
import { compare, equal } from "../values/order.js";
import { difference, intersection, union } from "../values/sets.js";
import { BOOLEAN, NUMBER, RegoSet, SET } from "../values/value.js";
import { anything, either, number, pure, set } from "./builtin.js";
import type { Builtin, Builtins } from "./builtin.js";

const comparison = (holds: (order: number) => boolean): Builtin =>
  pure([anything, anything], BOOLEAN, (a, b) => holds(compare(a, b)));
const equality = pure([anything, anything], BOOLEAN, equal);

export const OPERATORS: Builtins = {
  // Where `eq` or `assign` stands alone, the compiler reads it as `=` or `:=`.
  eq: { ...equality },
  assign: { ...equality },
  equal: equality,
  neq: pure([anything, anything], BOOLEAN, (a, b) => !equal(a, b)),
  lt: comparison((order) => order < 0),
  lte: comparison((order) => order <= 0),
  gt: comparison((order) => order > 0),
  gte: comparison((order) => order >= 0),

  plus: pure([number, number], NUMBER, add),
  minus: pure([either(number, set), either(number, set)], NUMBER | SET, (a, b) => {
    if (a instanceof RegoSet && b instanceof RegoSet) return difference(a, b);
    return a instanceof RegoSet || b instanceof RegoSet ? wrongType("takes two numbers or two sets") : subtract(a, b);
  }),
  mul: pure([number, number], NUMBER, multiply),
  div: pure([number, number], NUMBER, divide),
  rem: pure([number, number], NUMBER, remainder),
  and: pure([set, set], SET, intersection),
  or: pure([set, set], SET, union),

  "internal.member_2": pure([anything, anything], BOOLEAN, (item, collection) => includes(collection, item)),
  "internal.member_3": pure([anything, anything, anything], BOOLEAN, (key, item, collection) => {
    const found = lookup(collection, key);
    return found !== undefined && equal(found, item);
  }),
};
