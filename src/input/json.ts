import { errorMessage } from "../core/errors.js";
import { reserve } from "../core/memory.js";
import { isMap } from "../core/value.js";
import type { Value } from "../core/value.js";
import { LIMITS } from "./limits.js";

export interface JsonExtent {
  end: number;
  keys: number;
  /** At least as many as it has. */
  values: number;
  /** False when a number is so long that `JSON.parse` may round it. */
  ordinary: boolean;
}

/** By where it opens, the end of each long map and list. Finding a line then need not go through them again. */
export type LongValues = Map<number, number>;

const LONG_VALUE = 500;
const MOST_LONG_VALUES = 200_000;
const LONGEST_EXACT_DIGITS = 15;
const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const ZERO = 0x30;
const NINE = 0x39;
const COLON = 0x3a;
const OPEN_BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

/** Finds where the object or array that opens at `start` closes. Whether it is valid is for `JSON.parse` to say. */
export function measureJsonObject(text: string, start: number, long?: LongValues): JsonExtent | undefined {
  const opened: number[] = [];
  let keys = 0;
  let values = 1;
  let digits = 0;
  let ordinary = true;
  for (let index = start; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === SPACE) continue;
    digits = code >= ZERO && code <= NINE ? digits + 1 : 0;
    if (digits > LONGEST_EXACT_DIGITS) ordinary = false;

    if (code === QUOTE) {
      index = closingQuote(text, index);
    } else if (code === COLON) {
      keys++;
    } else if (code === COMMA) {
      values++;
    } else if (code === OPEN_BRACE || code === OPEN_BRACKET) {
      values++;
      if (opened.push(index) > LIMITS.nesting) return undefined;
    } else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) {
      const opening = opened.pop() ?? start;
      if (long && long.size < MOST_LONG_VALUES && index - opening > LONG_VALUE) long.set(opening, index + 1);
      if (opened.length === 0) return { end: index + 1, keys, values, ordinary };
    }
  }
  return undefined;
}

export function closingQuote(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(quote - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
}

/** What `JSON.parse` may take, which cannot be stopped once it runs. */
const BYTES_PER_VALUE = 64;
/** A shorter text cannot take much, whatever it holds. */
const LONG_TEXT = 50_000;

/** At least as many as it has, since the marks within strings count too. */
function guessValues(text: string): number {
  if (text.length < LONG_TEXT) return text.length / 16;
  let count = 1;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === COMMA || code === OPEN_BRACE || code === OPEN_BRACKET) count++;
  }
  return count;
}

/**
 * The value of a JSON text, or undefined. The engine's message is dropped, since it quotes the text.
 * Throws a `MemoryLimit`. A caller that has counted the values saves a pass through the text.
 */
export function tryParseJson(text: string, values = guessValues(text)): Value | undefined {
  reserve(text.length + values * BYTES_PER_VALUE);
  try {
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- JSON.parse returns nothing else
    return JSON.parse(text) as Value;
  } catch {
    return undefined;
  }
}

/** The line at which a text stops being JSON, where the engine tells. */
export function jsonFaultLine(text: string): number | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    const offset = /JSON at position (\d+)/.exec(errorMessage(error))?.[1];
    return offset === undefined ? undefined : text.slice(0, Number(offset)).split("\n").length;
  }
}

/** Whether `JSON.parse` lost nothing: no repeated key, no rounded integer, no number out of range. */
export function isFaithful(value: Value, extent: JsonExtent): boolean {
  return extent.ordinary && countKeys(value) === extent.keys;
}

function countKeys(value: Value): number {
  let count = 0;
  if (Array.isArray(value)) for (const item of value) count += countKeys(item);
  else if (isMap(value)) for (const key in value) count += 1 + countKeys(value[key] ?? null);
  return value === Infinity || value === -Infinity ? Number.NaN : count;
}
