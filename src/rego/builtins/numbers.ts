import { randomBytes } from "node:crypto";
import { fail, wrongType } from "../error.js";
import { admit, tick } from "../meter.js";
import { add, subtract } from "../values/arithmetic.js";
import { compareNumbers, fromInteger, toFraction } from "../values/decimal.js";
import { ARRAY, NUMBER } from "../values/value.js";
import type { Value } from "../values/value.js";
import { contextual, int, integer, number, pure, string } from "./builtin.js";
import type { Builtin, Builtins } from "./builtin.js";

function floorOf(numerator: bigint, denominator: bigint): bigint {
  return numerator / denominator - (numerator % denominator < 0n ? 1n : 0n);
}

function rounding(round: (numerator: bigint, denominator: bigint) => bigint): Builtin {
  return pure([number], NUMBER, (value) => fromInteger(round(...toFraction(value))));
}

function bitwise(operate: (a: bigint, b: bigint) => bigint): Builtin {
  return pure([integer, integer], NUMBER, (a, b) => fromInteger(operate(a, b)));
}

function places(count: bigint): bigint {
  return count < 0n ? wrongType("argument 2 must not be negative") : count;
}

/** With both ends. It counts down if `first` is the greater. */
function range(first: bigint, last: bigint, step: bigint): Value[] {
  if (step <= 0n) fail("the step must be above zero");
  const stride = first <= last ? step : -step;
  const count = (last - first) / stride + 1n;
  admit(count);
  tick(Number(count));
  return Array.from({ length: Number(count) }, (_, index) => fromInteger(first + BigInt(index) * stride));
}

export const NUMBERS: Builtins = {
  abs: pure([number], NUMBER, (value) => (compareNumbers(value, 0) < 0 ? subtract(0, value) : add(0, value))),
  floor: rounding(floorOf),
  ceil: rounding((numerator, denominator) => -floorOf(-numerator, denominator)),
  // A half goes away from zero.
  round: rounding(
    (numerator, denominator) => (2n * numerator + (numerator < 0n ? -denominator : denominator)) / (2n * denominator),
  ),

  "numbers.range": pure([integer, integer], ARRAY, (first, last) => range(first, last, 1n)),
  "numbers.range_step": pure([integer, integer, integer], ARRAY, range),
  "rand.intn": contextual([string, int], NUMBER, ({ once }, key, bound) =>
    bound === 0
      ? 0
      : once(`rand.intn ${bound} ${key}`, () => fromInteger(randomBytes(8).readBigUInt64BE() % BigInt(bound))),
  ),

  "bits.and": bitwise((a, b) => a & b),
  "bits.or": bitwise((a, b) => a | b),
  "bits.xor": bitwise((a, b) => a ^ b),
  "bits.negate": pure([integer], NUMBER, (value) => fromInteger(~value)),
  "bits.rsh": bitwise((value, count) => value >> places(count)),
  "bits.lsh": bitwise((value, count) => {
    admit(count);
    return value << places(count);
  }),
};
