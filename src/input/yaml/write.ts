import { isMap } from "../../core/value.js";
import type { Value } from "../../core/value.js";
import { resolvePlain } from "./scalars.js";

// YAML as Kubernetes' library writes it, byte for byte, since policies compare the text.

const WIDTH = 80;
const LONGEST_SIMPLE_KEY = 128;
const UNPRINTABLE = /[^\n -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
/** Text to our reader, but a time to others. */
const LOOKS_LIKE_TIME =
  /^(?:[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?|\d{4}-\d\d?-\d\d?(?:[Tt ]\d\d?:\d\d?:\d\d?(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)?)?)$/;
const NOT_PLAIN = /^(?:[ #,[\]{}&*!|>'"%@`]|[-?](?: |$)|---|\.\.\.)|:(?: |$)| #| $/;
const ESCAPES = new Map(
  Array.from('\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029', (from, index) => [
    from,
    '0abtnvfre"\\N_LP'.charAt(index),
  ]),
);

export function writeYaml(value: Value): string {
  return `${write(value, 0, 0)}\n`;
}

function isBlock(value: Value): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

/** The text from `column` on. Its further lines start at `indent`. */
function write(value: Value, column: number, indent: number): string {
  if (typeof value === "string") return writeString(value, column, Math.max(indent, 2));
  if (typeof value === "number") return writeNumber(value);
  const margin = `\n${" ".repeat(indent)}`;
  if (Array.isArray(value)) return value.map((item) => `- ${write(item, indent + 2, indent + 2)}`).join(margin) || "[]";
  if (!isMap(value)) return String(value);

  const lines = Object.keys(value)
    .toSorted(compareNaturally)
    .map((key) => {
      const item = value[key] ?? null;
      if (key.includes("\n") || Buffer.byteLength(key) > LONGEST_SIMPLE_KEY)
        return `? ${write(key, indent + 2, indent + 2)}${margin}: ${write(item, indent + 2, indent + 2)}`;
      const label = `${writeString(key, -Infinity, 0)}:`;
      if (!isBlock(item)) return `${label} ${write(item, indent + label.length + 1, indent + 2)}`;
      return Array.isArray(item)
        ? label + margin + write(item, indent, indent)
        : `${label}${margin}  ${write(item, indent + 2, indent + 2)}`;
    });
  return lines.join(margin) || "{}";
}

function writeNumber(number: number): string {
  const size = Math.abs(number);
  const isShort = Number.isInteger(number) ? size < 2 ** 64 : size >= 1e-4 && size < 1e6;
  return isShort ? String(number) : number.toExponential().replace(/(?<=e[-+])\d$/, "0$&");
}

function writeString(text: string, column: number, indent: number): string {
  const isMultiline = text.includes("\n");
  const readsAsOther = text === "" || resolvePlain(text) !== text || LOOKS_LIKE_TIME.test(text);
  if (readsAsOther || UNPRINTABLE.test(text) || (isMultiline && / (?:\n|$)/.test(text)))
    return `"${fold(escape(text), column + 1, indent, true)}"`;
  if (isMultiline) return writeLiteral(text, indent);
  return NOT_PLAIN.test(text)
    ? `'${fold(text.replaceAll("'", "''"), column + 1, indent, false)}'`
    : fold(text, column, indent, false);
}

function escape(text: string): string {
  return text.replaceAll(new RegExp(`${UNPRINTABLE.source}|["\\\\\\n]`, "gu"), (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
    const numeric =
      code.length <= 2
        ? `x${code.padStart(2, "0")}`
        : code.length <= 4
          ? `u${code.padStart(4, "0")}`
          : `U${code.padStart(8, "0")}`;
    return `\\${ESCAPES.get(character) ?? numeric}`;
  });
}

/** Breaks at the first space past the width. Only between double quotes can the next line start with another. */
function fold(text: string, column: number, indent: number, canEscape: boolean): string {
  let lineStart = -column;
  return text.replaceAll(/(?<=[^ ]) (?=.)/g, (space, at: number) => {
    const isRun = text[at + 1] === " ";
    if (at - lineStart <= WIDTH || (isRun && !canEscape)) return space;
    lineStart = at + 1 - indent - (isRun ? 1 : 0);
    return `\n${" ".repeat(indent)}${isRun ? "\\" : ""}`;
  });
}

function writeLiteral(text: string, indent: number): string {
  const ending = /(?:^|\n)\n$/.test(text) ? "+" : text.endsWith("\n") ? "" : "-";
  const lines = text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => line && " ".repeat(indent) + line);
  return [`|${/^[ \n]/.test(text) ? "2" : ""}${ending}`, ...lines].join("\n");
}

/** Runs of digits compare as numbers, and come after signs and before letters. */
function compareNaturally(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length || at === b.length) return a.length - b.length;
  const byCode = a.charCodeAt(at) - b.charCodeAt(at);
  const [isLetterA, isLetterB] = [a, b].map((key) => /\p{L}/u.test(key.charAt(at)));
  if (isLetterA || isLetterB) return Number(isLetterA) - Number(isLetterB) || byCode;
  const shared = /\d*$/.exec(a.slice(0, at))?.[0] ?? "";
  const [digitsA = "", digitsB = ""] = [a, b].map((key) => shared + (/^\d*/.exec(key.slice(at))?.[0] ?? ""));
  return Number(digitsA) - Number(digitsB) || digitsA.length - digitsB.length || byCode;
}
