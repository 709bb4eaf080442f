import { roundToEven } from "../values/arithmetic.js";
import { formatExponential, formatFixed, formatGeneral, toScientific } from "../values/decimal.js";
import type { Scientific } from "../values/decimal.js";
import { codePoints, goQuote, hex, toBytes } from "../values/text.js";

// What one verb of Go's fmt makes of one operand.

/** A `number` is a float, even when it is whole. */
export type Operand = bigint | number | string;

export interface Directive {
  verb: string;
  flags: string;
  width: number;
  precision: number | undefined;
}

export const PLAIN: Directive = { verb: "v", flags: "", width: 0, precision: undefined };

export function typeOf(operand: Operand): string {
  if (typeof operand === "bigint") return BigInt.asIntN(64, operand) === operand ? "int" : "*big.Int";
  return typeof operand === "number" ? "float64" : "string";
}

export function formatOperand(operand: Operand, directive: Directive): string {
  if (directive.verb === "T") return pad(typeOf(operand), directive);
  const text = format(operand, directive);
  return (
    text ??
    `%!${directive.verb}(${typeOf(operand).replace("*", "")}=${format(operand, { ...directive, verb: "v", flags: directive.flags.replaceAll("#", "") })})`
  );
}

/** Undefined if the verb does not suit the operand. */
function format(operand: Operand, directive: Directive): string | undefined {
  if (typeof operand === "string") return formatString(operand, directive);
  // With %v these two flags ask for field names and Go's notation, and a number has no use for either.
  const meant = directive.verb === "v" ? { ...directive, flags: directive.flags.replaceAll(/[+#]/g, "") } : directive;
  return typeof operand === "bigint" ? formatInteger(operand, meant) : formatFloat(operand, meant);
}

function pad(text: string, { flags, width }: Directive): string {
  const missing = width === 0 ? 0 : Math.max(0, width - codePoints(text).length);
  return flags.includes("-") ? text + " ".repeat(missing) : (flags.includes("0") ? "0" : " ").repeat(missing) + text;
}

function formatString(whole: string, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  const isSharp = flags.includes("#");
  if (verb === "x" || verb === "X") {
    const bytes = Array.from(toBytes(whole).subarray(0, precision), (byte) => hex(byte, 2));
    const prefix = isSharp && bytes.length > 0 ? "0x" : "";
    const text = prefix + bytes.join(flags.includes(" ") ? ` ${prefix}` : "");
    return pad(verb === "X" ? text.toUpperCase() : text, directive);
  }
  const text = precision === undefined ? whole : Array.from(whole).slice(0, precision).join("");
  if (verb === "s" || (verb === "v" && !isSharp)) return pad(text, directive);
  if (verb !== "q" && verb !== "v") return undefined;
  const fitsBackticks = verb === "q" && isSharp && /^[\t -_a-~\x80-\ufefe\uff00-\uffff]*$/.test(text);
  return pad(
    fitsBackticks ? `\`${text}\`` : goQuote(text, { asciiOnly: verb === "q" && flags.includes("+") }),
    directive,
  );
}

const BASES = new Map(Object.entries({ v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 }));
const PREFIXES = new Map(Object.entries({ b: "0b", o: "0", x: "0x", X: "0x" }));

function formatInteger(integer: bigint, directive: Directive): string | undefined {
  const { verb, flags, width, precision } = directive;
  const isBig = typeOf(integer) !== "int";
  const base = BASES.get(isBig && verb === "s" ? "d" : verb);
  if (base === undefined) return isBig ? undefined : formatCharacter(integer, directive);

  const sign = signOf(integer < 0n, flags);
  const padsWithZeros = flags.includes("0") && !flags.includes("-");
  const spaced = { ...directive, flags: flags.replaceAll("0", "") };
  if (precision === 0 && integer === 0n) return pad("", spaced);
  const digits = (integer < 0n ? -integer : integer)
    .toString(base)
    .padStart(precision ?? (padsWithZeros ? width - sign.length : 0), "0");
  const prefix = flags.includes("#") && !(base === 8 && digits.startsWith("0")) ? (PREFIXES.get(verb) ?? "") : "";
  const text = sign + (verb === "O" ? "0o" : prefix) + digits;
  return pad(verb === "X" ? text.toUpperCase() : text, spaced);
}

function formatCharacter(integer: bigint, directive: Directive): string | undefined {
  const { verb, flags, precision = 4 } = directive;
  const isCharacter = integer >= 0 && integer <= 0x10ffff && (integer < 0xd800 || integer > 0xdfff);
  const character = isCharacter ? String.fromCodePoint(Number(integer)) : "\ufffd";
  if (verb === "c") return pad(character, directive);
  if (verb === "q") return pad(goQuote(character, { mark: "'", asciiOnly: flags.includes("+") }), directive);
  if (verb !== "U") return undefined;
  const code = BigInt.asUintN(64, integer).toString(16).toUpperCase();
  return pad(`U+${code.padStart(Math.max(precision, 4), "0")}`, { ...directive, flags: flags.replaceAll("0", "") });
}

function signOf(isNegative: boolean, flags: string): string {
  return isNegative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
}

function formatFloat(float: number, directive: Directive): string | undefined {
  const { verb, flags, width, precision } = directive;
  const digits = writeFloat(Math.abs(float), verb.toLowerCase(), precision);
  if (digits === undefined || verb === "V") return undefined;
  const sign = signOf(float < 0 || Object.is(float, -0), flags);
  const text = verb === "E" || verb === "G" ? digits.toUpperCase() : digits;
  return pad(
    sign + (flags.includes("0") && !flags.includes("-") ? text.padStart(width - sign.length, "0") : text),
    directive,
  );
}

function writeFloat(magnitude: number, verb: string, precision: number | undefined): string | undefined {
  const shortest = toScientific(String(magnitude));
  const power = shortest.exponent + shortest.digits.length - 1;
  if (verb === "f") return formatFixed(rounded(magnitude, precision ?? 6), precision ?? 6);
  if (verb === "e") return formatExponential(rounded(magnitude, (precision ?? 6) - power), precision ?? 6);
  if (verb !== "g" && verb !== "v") return undefined;
  if (precision === undefined) return formatGeneral(shortest);
  const significant = Math.max(precision, 1);
  return formatGeneral(rounded(magnitude, significant - 1 - power), significant);
}

/** Rounds the float's exact binary value, so 2.675 goes down and a true half goes to the even digit. */
function rounded(magnitude: number, decimals: number): Scientific {
  let scaled = magnitude;
  let denominator = 1n;
  for (; !Number.isInteger(scaled); scaled *= 2) denominator *= 2n;
  const factor = 10n ** BigInt(Math.abs(decimals));
  const digits =
    decimals < 0
      ? roundToEven(BigInt(scaled), denominator * factor)
      : roundToEven(BigInt(scaled) * factor, denominator);
  return toScientific(`${digits}e${-decimals}`);
}
