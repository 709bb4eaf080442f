import type { RE2JS } from "re2js";
import { compilePattern } from "../../schema/re2.js";
import { fail } from "../errors.js";
import { allocate, meteredRelease, step } from "../limits.js";
import { CelList } from "../values.js";
import type { Functions } from "./functions.js";
import { interpolate, quote } from "./interpolate.js";

// Positions count code points, where JavaScript counts UTF-16 units.

function charactersOf(text: string): string[] {
  step(text.length);
  return Array.from(text);
}

function slice(text: string, start: bigint, end?: bigint): string {
  const characters = charactersOf(text);
  const last = end ?? BigInt(characters.length);
  if (start < 0n || start > last || last > characters.length) fail("an index is out of range");
  return characters.slice(Number(start), Number(last)).join("");
}

function charAt(text: string, index: bigint): string {
  return charactersOf(slice(text, index))[0] ?? "";
}

/** Before this minor release, a search that starts at or past the end is an error, even in an empty string. */
const MISS_PAST_END_SINCE = 32;
/** Before this one, `lastIndexOf` still fails in an empty string. */
const MISS_IN_EMPTY_SINCE = 34;
/** Before this one, an empty string is found at any offset. */
const OFFSET_CLAMPED_SINCE = 37;

function search(direction: "indexOf" | "lastIndexOf"): (text: string, part: string, from?: bigint) => bigint {
  return (text, part, from) => {
    const [length, release] = [BigInt(from === undefined ? text.length : charactersOf(text).length), meteredRelease()];
    if (from !== undefined && part === "" && release < OFFSET_CLAMPED_SINCE) return from;
    if (from !== undefined && part === "" && from >= length) return length;
    if (part !== "" && (from ?? 0n) >= length) {
      const since = direction === "lastIndexOf" && from === undefined ? MISS_IN_EMPTY_SINCE : MISS_PAST_END_SINCE;
      return release < since ? fail("an index is out of range") : -1n;
    }
    const index = text[direction](part, from === undefined ? undefined : slice(text, 0n, from).length);
    return BigInt(index < 0 ? index : charactersOf(text.slice(0, index)).length);
  };
}

/** A negative `most` is no limit. The last part holds what is left. */
function split(text: string, separator: string, most = -1n): string[] {
  const parts = separator === "" ? charactersOf(text) : text.split(separator);
  allocate(parts.length);
  if (most < 0n || most >= parts.length) return parts;
  const last = Number(most) - 1;
  return last < 0 ? [] : [...parts.slice(0, last), parts.slice(last).join(separator)];
}

function replace(text: string, old: string, replacement: string, most = -1n): string {
  const parts = old === "" ? ["", ...charactersOf(text), ""] : text.split(old);
  allocate((parts.length * replacement.length) >> 4);
  if (most < 0n || most >= parts.length - 1) return parts.join(replacement);
  const kept = Number(most) + 1;
  return [parts.slice(0, kept).join(replacement), ...parts.slice(kept)].join(old);
}

function join({ items }: CelList, separator = ""): string {
  const parts = items.map((item) => (typeof item === "string" ? item : fail("join needs a list of strings")));
  allocate(parts.reduce((length, part) => length + part.length + separator.length, 0) >> 4);
  return parts.join(separator);
}

function trim(text: string): string {
  return text.replace(/^\p{White_Space}+/u, "").replace(/(?<!\p{White_Space})\p{White_Space}+$/u, "");
}

export const stringFunctions = (): Functions => ({
  "(string).contains(string): bool": (text: string, part: string) => text.includes(part),
  "(string).startsWith(string): bool": (text: string, part: string) => text.startsWith(part),
  "(string).endsWith(string): bool": (text: string, part: string) => text.endsWith(part),
  "(string).charAt(int): string": charAt,
  "(string).indexOf(string): int": search("indexOf"),
  "(string).indexOf(string, int): int": search("indexOf"),
  "(string).lastIndexOf(string): int": search("lastIndexOf"),
  "(string).lastIndexOf(string, int): int": search("lastIndexOf"),
  "(string).lowerAscii(): string": (text: string) => text.replaceAll(/[A-Z]+/g, (part) => part.toLowerCase()),
  "(string).upperAscii(): string": (text: string) => text.replaceAll(/[a-z]+/g, (part) => part.toUpperCase()),
  "(string).replace(string, string): string": replace,
  "(string).replace(string, string, int): string": replace,
  "(string).split(string): list<string>": (text: string, separator: string) => new CelList(split(text, separator)),
  "(string).split(string, int): list<string>": (text: string, separator: string, most: bigint) =>
    new CelList(split(text, separator, most)),
  "(string).substring(int): string": slice,
  "(string).substring(int, int): string": slice,
  "(string).trim(): string": trim,
  "(list<string>).join(): string": join,
  "(list<string>).join(string): string": join,
});

export const laterStringFunctions = (): Functions => ({
  "(string).format(list<dyn>): string": interpolate,
  "strings.quote(string): string": quote,
});

function matcherFor(text: string, pattern: string): ReturnType<RE2JS["matcher"]> {
  step(text.length);
  return (compilePattern(pattern) ?? fail("a regular expression is not valid")).matcher(text);
}

function findAll(text: string, pattern: string, most = -1n): string[] {
  const matcher = matcherFor(text, pattern);
  const found: string[] = [];
  let previousEnd = -1;
  while (BigInt(found.length) !== most && matcher.find()) {
    // Go leaves out an empty match that touches the one before it.
    if (matcher.end() > previousEnd) found.push(matcher.group() ?? "");
    previousEnd = matcher.end();
    allocate(1);
  }
  return found;
}

const matches = (text: string, pattern: string): boolean => matcherFor(text, pattern).find();

export const globalMatches = (): Functions => ({ "matches(string, string): bool": matches });

export const patternFunctions = (): Functions => ({
  "(string).matches(string): bool": matches,
  "(string).find(string): string": (text: string, pattern: string) => findAll(text, pattern, 1n)[0] ?? "",
  "(string).findAll(string): list<string>": (text: string, pattern: string) => new CelList(findAll(text, pattern)),
  "(string).findAll(string, int): list<string>": (text: string, pattern: string, most: bigint) =>
    new CelList(findAll(text, pattern, most)),
});
