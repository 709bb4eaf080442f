import { fail } from "../error.js";
import { Decimal } from "./value.js";
import type { RegoNumber } from "./value.js";

// A Rego number is decimal text. This file reads, writes and compares that text.

/** `digits` times ten to the `exponent`. The digits have no zero at either end, and are empty for zero. */
export interface Scientific {
  negative: boolean;
  digits: string;
  exponent: number;
}

/** As in OPA, whose parser stops at about this size. It keeps a short text from standing for endless digits. */
const LARGEST_EXPONENT = 30_000;

/** `text` must be a number as JSON writes it. */
export function numberFromText(text: string): RegoNumber {
  const double = Number(text);
  if (Number.isSafeInteger(double) && String(double) === text) return double;
  if (/^-?\d+$/.test(text)) return fromInteger(BigInt(text));
  return String(double) === text ? double : new Decimal(text);
}

export function fromInteger(integer: bigint): number | bigint {
  const double = Number(integer);
  return Number.isSafeInteger(double) ? double : integer;
}

export function numberText(number: RegoNumber): string {
  return number instanceof Decimal ? number.text : String(number);
}

export function toDouble(number: RegoNumber): number {
  return Number(number instanceof Decimal ? number.text : number);
}

export function toScientific(text: string): Scientific {
  const [, sign, whole = "", fraction = "", power = "0"] = /^([-+]?)(\d*)\.?(\d*)(?:e([-+]?\d+))?$/i.exec(text) ?? [];
  const all = whole + fraction;
  let start = 0;
  let end = all.length;
  while (all[start] === "0") start++;
  while (end > start && all[end - 1] === "0") end--;
  if (start === end) return { negative: false, digits: "", exponent: 0 };
  return { negative: sign === "-", digits: all.slice(start, end), exponent: Number(power) + whole.length - end };
}

export function isWithinRange({ digits, exponent }: Scientific): boolean {
  return Math.abs(exponent + digits.length) <= LARGEST_EXPONENT;
}

/** The number as an exact fraction. The denominator is a power of ten. */
export function toFraction(number: RegoNumber): [numerator: bigint, denominator: bigint] {
  if (typeof number === "bigint" || (typeof number === "number" && Number.isSafeInteger(number)))
    return [BigInt(number), 1n];
  const scientific = toScientific(numberText(number));
  if (!isWithinRange(scientific)) fail("a number is too large or too small to compute with");
  const { negative, digits, exponent } = scientific;
  const whole = BigInt(digits) * (negative ? -1n : 1n);
  return exponent >= 0 ? [whole * 10n ** BigInt(exponent), 1n] : [whole, 10n ** BigInt(-exponent)];
}

/** The integer that the number equals, however it is spelled. */
export function toInteger(number: RegoNumber): bigint | undefined {
  const [numerator, denominator] = toFraction(number);
  return denominator === 1n ? numerator : undefined;
}

export function compareNumbers(a: RegoNumber, b: RegoNumber): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  const left = toScientific(numberText(a));
  const right = toScientific(numberText(b));
  const sign = signOf(left);
  if (sign !== signOf(right)) return sign - signOf(right);
  const magnitude = left.exponent + left.digits.length - right.exponent - right.digits.length;
  if (magnitude !== 0 || left.digits === right.digits) return sign * magnitude;
  return left.digits < right.digits ? -sign : sign;
}

function signOf({ negative, digits }: Scientific): number {
  if (digits === "") return 0;
  return negative ? -1 : 1;
}

/** Without an exponent. The fraction is padded with zeros to `decimals` places. */
export function formatFixed({ negative, digits, exponent }: Scientific, decimals = 0): string {
  const places = Math.max(0, -exponent);
  const all = (digits + "0".repeat(Math.max(0, exponent))).padStart(places + 1, "0");
  const fraction = all.slice(all.length - places).padEnd(decimals, "0");
  return `${negative ? "-" : ""}${all.slice(0, all.length - places)}${fraction && "."}${fraction}`;
}

/** `1.5e+06`, with at least two digits of exponent, as Go writes it. */
export function formatExponential({ negative, digits, exponent }: Scientific, decimals = 0): string {
  const power = digits === "" ? 0 : exponent + digits.length - 1;
  const fraction = digits.slice(1).padEnd(decimals, "0");
  const suffix = `e${power < 0 ? "-" : "+"}${String(Math.abs(power)).padStart(2, "0")}`;
  return `${negative ? "-" : ""}${digits[0] ?? "0"}${fraction && "."}${fraction}${suffix}`;
}

/** Go's `%g`: an exponent is used below 0.0001, and from ten to the `threshold` on. */
export function formatGeneral(number: Scientific, threshold = 6): string {
  const power = number.exponent + number.digits.length - 1;
  return power < -4 || power >= threshold ? formatExponential(number) : formatFixed(number);
}

/** A decimal as Go reads one, which may also be `+1`, `007`, `.5` or `1.`. Its spelling is kept where JSON allows it. */
export function parseNumber(text: string): RegoNumber | undefined {
  const [, sign, whole = "", fraction = "", power = ""] = /^([-+]?)(\d*)(?:\.(\d*))?(e[-+]?\d+)?$/i.exec(text) ?? [];
  if (whole + fraction === "") return undefined;
  const spelled = `${sign === "-" ? sign : ""}${whole.replace(/^0+/, "") || "0"}${fraction && "."}${fraction}${power}`;
  return isWithinRange(toScientific(spelled)) ? numberFromText(spelled) : undefined;
}
