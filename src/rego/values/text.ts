import { isUtf8 } from "node:buffer";

// Go's strings are bytes that are read as code points; JavaScript's are UTF-16. A byte that is no UTF-8 is kept
// as a lone surrogate from U+DC80 to U+DCFF, so that it can be written back.

const SURROGATE = /[\ud800-\udfff]/;
const STRAY_BYTE = /([\udc80-\udcff])/u;
const LONE_SURROGATES = /[\ud800-\udfff]/gu;

/** By code point. JavaScript's `<` puts U+FF5E after an emoji. */
export function compareStrings(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) {
    const left = a.charCodeAt(index);
    const right = b.charCodeAt(index);
    if (left !== right) return left < 0xd800 || right < 0xd800 ? left - right : rank(left) - rank(right);
  }
  return a.length - b.length;
}

function rank(unit: number): number {
  return unit < 0xe000 ? unit + 0x2000 : unit - 0x800;
}

/** Indexes and lengths count code points. Most strings can stand for their own list of them. */
export function codePoints(text: string): string | string[] {
  return SURROGATE.test(text) ? Array.from(text) : text;
}

export function toBytes(text: string): Buffer {
  if (!SURROGATE.test(text)) return Buffer.from(text);
  const pieces = text.split(STRAY_BYTE);
  return Buffer.concat(pieces.map((piece, index) => Buffer.from(index % 2 ? [piece.charCodeAt(0) & 0xff] : piece)));
}

export function fromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let text = "";
  for (let index = 0; index < bytes.length;) {
    const first = bytes.readUInt8(index);
    const sequence = bytes.subarray(index, index + Math.max(1, Math.clz32(~first << 24)));
    const isCharacter = first < 0x80 || isUtf8(sequence);
    text += isCharacter ? sequence.toString() : String.fromCharCode(0xdc00 + first);
    index += isCharacter ? sequence.length : 1;
  }
  return text;
}

/** With U+FFFD for whatever is no character. */
export function wellFormed(text: string): string {
  return SURROGATE.test(text) ? text.replaceAll(LONE_SURROGATES, "\ufffd") : text;
}

const SHORT_ESCAPES = new Map(
  Array.from("\x07\b\f\n\r\t\v\\\"'", (from, index) => [from, "abfnrtv\\\"'".charAt(index)]),
);
const NEEDS_ESCAPE = /[^\p{L}\p{M}\p{N}\p{P}\p{S} ]|["'\\]/gu;
const NEEDS_ESCAPE_IN_ASCII = /[^ -~]|["'\\]/gu;

/** `strconv.Quote`, which is how Rego writes a string. */
export function goQuote(text: string, { mark = '"', asciiOnly = false } = {}): string {
  const escaped = text.replaceAll(asciiOnly ? NEEDS_ESCAPE_IN_ASCII : NEEDS_ESCAPE, (character) => {
    if ((character === '"' || character === "'") && character !== mark) return character;
    const short = SHORT_ESCAPES.get(character);
    if (short) return `\\${short}`;
    const code = character.codePointAt(0) ?? 0;
    if (code < 0x80 || STRAY_BYTE.test(character)) return `\\x${hex(code & 0xff, 2)}`;
    return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
  });
  return mark + escaped + mark;
}

export function hex(code: number, width: number): string {
  return code.toString(16).padStart(width, "0");
}

const NOT_ASCII = /[^ -~\s]/;

// Go maps each code point to one other, whatever stands around it. JavaScript makes SS of ß.

export function toLowerCase(text: string): string {
  return NOT_ASCII.test(text)
    ? Array.from(text, (one) => Array.from(one.toLowerCase())[0]).join("")
    : text.toLowerCase();
}

export function toUpperCase(text: string): string {
  return NOT_ASCII.test(text) ? Array.from(text, upperCaseOf).join("") : text.toUpperCase();
}

function upperCaseOf(character: string): string {
  const upper = character.toUpperCase();
  if (upper.length === character.length) return upper;
  // A Greek letter with an iota under it has a capital of its own.
  const capital = upper.replace(/\u0399$/, "\u0345").normalize();
  return capital.length === 1 && capital.toLowerCase() === character ? capital : character;
}
