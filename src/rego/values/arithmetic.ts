import { fail } from "../error.js";
import { admit, tick } from "../meter.js";
import {
  formatFixed,
  formatGeneral,
  fromInteger,
  numberFromText,
  toFraction,
  toInteger,
  toScientific,
} from "./decimal.js";
import type { RegoNumber } from "./value.js";

// Integers are exact at any size. Everything else is computed as OPA does it: in binary floats with a mantissa of
// 64 bits, rounded to nearest even, and written as the shortest decimal that reads back as the same float.

const PRECISION = 64;
/** No float of that precision needs more decimal digits. */
const MOST_DIGITS = 21;

type Fraction = readonly [numerator: bigint, denominator: bigint];

export function add(a: RegoNumber, b: RegoNumber): RegoNumber {
  if (typeof a === "number" && typeof b === "number" && areSafe(a, b, a + b)) return a + b;
  return compute(a, b, ([p, q], [r, s]) => [p * s + r * q, q * s]);
}

export function subtract(a: RegoNumber, b: RegoNumber): RegoNumber {
  if (typeof a === "number" && typeof b === "number" && areSafe(a, b, a - b)) return a - b;
  return compute(a, b, ([p, q], [r, s]) => [p * s - r * q, q * s]);
}

export function multiply(a: RegoNumber, b: RegoNumber): RegoNumber {
  // Adding zero turns -0 into 0.
  if (typeof a === "number" && typeof b === "number" && areSafe(a, b, a * b)) return a * b + 0;
  return compute(a, b, ([p, q], [r, s]) => [p * r, q * s]);
}

export function divide(a: RegoNumber, b: RegoNumber): RegoNumber {
  if (typeof a === "number" && typeof b === "number" && areSafe(a, b, a / b) && a % b === 0) return a / b + 0;
  if (toFraction(b)[0] === 0n) fail("division by zero");
  return compute(a, b, ([p, q], [r, s]) => (r < 0n ? [-p * s, -q * r] : [p * s, q * r]));
}

export function remainder(a: RegoNumber, b: RegoNumber): RegoNumber {
  if (typeof a === "number" && typeof b === "number" && areSafe(a, b, a % b)) return (a % b) + 0;
  const dividend = toInteger(a);
  const divisor = toInteger(b);
  if (dividend === undefined || divisor === undefined) fail("% takes integers only");
  if (divisor === 0n) fail("division by zero");
  return fromInteger(dividend % divisor);
}

function areSafe(a: number, b: number, result: number): boolean {
  return Number.isSafeInteger(a) && Number.isSafeInteger(b) && Number.isSafeInteger(result);
}

function compute(a: RegoNumber, b: RegoNumber, operate: (x: Fraction, y: Fraction) => Fraction): RegoNumber {
  const x = toFraction(a);
  const y = toFraction(b);
  const bits = bitLength(x[0]) + bitLength(y[0]);
  admit(bits);
  tick(bits);
  if (x[1] === 1n && y[1] === 1n) {
    const [numerator, denominator] = operate(x, y);
    if (numerator % denominator === 0n) return fromInteger(numerator / denominator);
  }
  return shortestDecimal(toFloat(operate(toFloat(x), toFloat(y))));
}

function bitLength(integer: bigint): number {
  const hex = (integer < 0n ? -integer : integer).toString(16);
  return hex.length * 4 - (Math.clz32(Number.parseInt(hex.charAt(0), 16)) - 28);
}

/** To the nearest integer, and from a half to the even one. The denominator is positive. */
export function roundToEven(numerator: bigint, denominator: bigint): bigint {
  if (numerator < 0n) return -roundToEven(-numerator, denominator);
  const quotient = numerator / denominator;
  const twiceRest = 2n * (numerator % denominator);
  return twiceRest > denominator || (twiceRest === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

function scaled([numerator, denominator]: Fraction, base: bigint, power: number): Fraction {
  const factor = base ** BigInt(Math.abs(power));
  return power >= 0 ? [numerator * factor, denominator] : [numerator, denominator * factor];
}

function toFloat(exact: Fraction): Fraction {
  let shift = PRECISION - bitLength(exact[0]) + bitLength(exact[1]);
  const [numerator, denominator] = scaled(exact, 2n, shift);
  if (bitLength(numerator / denominator) > PRECISION) shift--;
  return scaled([roundToEven(...scaled(exact, 2n, shift)), 1n], 2n, -shift);
}

function shortestDecimal(float: Fraction): RegoNumber {
  const [numerator, denominator] = float;
  if (numerator === 0n) return 0;
  const magnitude = Math.floor((bitLength(numerator) - bitLength(denominator)) * Math.log10(2));
  const readsBack = (places: number): boolean => {
    const [p, q] = toFloat(scaled([roundToEven(...scaled(float, 10n, places)), 1n], 10n, -places));
    return p * denominator === numerator * q;
  };

  // The magnitude is an estimate, so the search has room at both ends.
  let tooFew = -magnitude - 3;
  let enough = -magnitude + MOST_DIGITS + 1;
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (readsBack(middle)) enough = middle;
    else tooFew = middle;
  }
  const decimal = toScientific(`${roundToEven(...scaled(float, 10n, enough))}e${-enough}`);
  return numberFromText(numerator % denominator === 0n ? formatFixed(decimal) : formatGeneral(decimal));
}
