import { codePoints, goQuote, hex, toBytes } from "../../values/text.js";
import { writeFloat } from "./floats.js";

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
  const { verb, flags } = directive;
  if (verb === "T") return formatString(typeOf(operand), { ...directive, verb: "s" }) ?? "";
  // With %v these two flags ask for field names and Go's notation, and a number has no use for either.
  const meant = verb === "v" && typeof operand !== "string" ? flags.replaceAll(/[+#]/g, "") : flags;
  const text = format(operand, { ...directive, flags: meant });
  if (text !== undefined) return text;
  const usual = typeof operand === "string" ? "s" : typeof operand === "number" ? "g" : "d";
  return `%!${verb}(${typeOf(operand).replace("*", "")}=${format(operand, { ...directive, verb: usual })})`;
}

/** Undefined if the verb does not suit the operand. */
function format(operand: Operand, directive: Directive): string | undefined {
  if (typeof operand === "string") return formatString(operand, directive);
  return typeof operand === "bigint" ? formatInteger(operand, directive) : formatFloat(operand, directive);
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
  const digits = writeFloat(Math.abs(float), verb, precision, flags.includes("#"));
  if (digits === undefined) return undefined;
  const sign = signOf(float < 0 || Object.is(float, -0), flags);
  const padsWithZeros = flags.includes("0") && !flags.includes("-");
  return pad(sign + (padsWithZeros ? digits.padStart(width - sign.length, "0") : digits), directive);
}
