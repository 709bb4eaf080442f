import { fail, wrongType } from "../error.js";
import { tick } from "../meter.js";
import { toFraction } from "../values/decimal.js";
import { entriesOf } from "../values/objects.js";
import { codePoints, toLowerCase, toUpperCase } from "../values/text.js";
import { ARRAY, BOOLEAN, NUMBER, STRING } from "../values/value.js";
import type { RegoObject } from "../values/value.js";
import { array, int, number, object, oneOrMoreStrings, pure, string, strings } from "./builtin.js";
import type { Builtin, Builtins } from "./builtin.js";
import { sprintf } from "./sprintf/sprintf.js";

/** Go's `unicode.IsSpace`, which differs from JavaScript's at U+0085 and U+FEFF. */
const SPACES =
  "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000";

function slice(characters: string | string[], start: number, end?: number): string {
  const part = characters.slice(start, end);
  return typeof part === "string" ? part : part.join("");
}

function trim(text: string, cutSet: string, ends: "left" | "right" | "both"): string {
  const characters = codePoints(text);
  const cut = codePoints(cutSet);
  let start = 0;
  let end = characters.length;
  if (ends !== "right") while (start < end && cut.includes(characters[start] ?? "")) start++;
  if (ends !== "left") while (end > start && cut.includes(characters[end - 1] ?? "")) end--;
  return slice(characters, start, end);
}

function split(text: string, separator: string): string[] {
  return separator === "" ? Array.from(text) : text.split(separator);
}

/** Where `part` starts, in code points. Occurrences may overlap. */
function indexesOf(text: string, part: string, most: number): number[] {
  if (part === "") fail("the text to search for is empty");
  const indexes: number[] = [];
  let counted = 0;
  for (let at = text.indexOf(part); at >= 0 && indexes.length < most; at = text.indexOf(part, at + 1)) {
    indexes.push((indexes.at(-1) ?? 0) + codePoints(text.slice(counted, at)).length);
    counted = at;
  }
  return indexes;
}

/** One pass from the left. Where several keys match, the first in order wins. */
function replaceEach(replacements: RegoObject, text: string): string {
  const pairs = entriesOf(replacements).map(([from, to]) =>
    typeof from === "string" && typeof to === "string"
      ? { from, to }
      : wrongType("argument 1 must map strings to strings"),
  );
  const between = pairs[0]?.from === "" ? pairs.shift()?.to : "";
  let result = "";
  for (let at = 0; at < text.length;) {
    tick(pairs.length);
    const character = String.fromCodePoint(text.codePointAt(at) ?? 0);
    const { from = character, to = character } = pairs.find((pair) => text.startsWith(pair.from, at)) ?? {};
    result += between + to;
    at += from.length;
  }
  return result + between;
}

function anyMatch(matches: (text: string, part: string) => boolean): Builtin {
  return pure([oneOrMoreStrings, oneOrMoreStrings], BOOLEAN, (texts, parts) =>
    texts.some((text) => {
      tick(parts.length);
      return parts.some((part) => matches(text, part));
    }),
  );
}

const startsWith = (text: string, prefix: string): boolean => text.startsWith(prefix);
const endsWith = (text: string, suffix: string): boolean => text.endsWith(suffix);

export const STRINGS: Builtins = {
  contains: pure([string, string], BOOLEAN, (text, part) => text.includes(part)),
  startswith: pure([string, string], BOOLEAN, startsWith),
  endswith: pure([string, string], BOOLEAN, endsWith),
  "strings.any_prefix_match": anyMatch(startsWith),
  "strings.any_suffix_match": anyMatch(endsWith),
  indexof: pure([string, string], NUMBER, (text, part) => indexesOf(text, part, 1)[0] ?? -1),
  indexof_n: pure([string, string], ARRAY, (text, part) => indexesOf(text, part, Infinity)),
  "strings.count": pure([string, string], NUMBER, (text, part) => split(text, part).length + (part === "" ? 1 : -1)),

  concat: pure([string, strings], STRING, (separator, parts) => parts.join(separator)),
  split: pure([string, string], ARRAY, split),
  "strings.split_n": pure([string, string, int], ARRAY, (text, separator, count) =>
    count < 0 ? split(text, separator).slice(count) : split(text, separator).slice(0, count),
  ),
  substring: pure([string, int, int], STRING, (text, offset, length) =>
    offset < 0
      ? fail("the offset is negative")
      : slice(codePoints(text), offset, length < 0 ? undefined : offset + length),
  ),
  replace: pure([string, string, string], STRING, (text, from, to) =>
    (from === "" ? ["", ...split(text, from), ""] : text.split(from)).join(to),
  ),
  "strings.replace_n": pure([object, string], STRING, replaceEach),
  "strings.reverse": pure([string], STRING, (text) => Array.from(text).toReversed().join("")),
  lower: pure([string], STRING, toLowerCase),
  upper: pure([string], STRING, toUpperCase),

  trim: pure([string, string], STRING, (text, cutSet) => trim(text, cutSet, "both")),
  trim_left: pure([string, string], STRING, (text, cutSet) => trim(text, cutSet, "left")),
  trim_right: pure([string, string], STRING, (text, cutSet) => trim(text, cutSet, "right")),
  trim_space: pure([string], STRING, (text) => trim(text, SPACES, "both")),
  trim_prefix: pure([string, string], STRING, (text, prefix) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  trim_suffix: pure([string, string], STRING, (text, suffix) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),

  sprintf: pure([string, array], STRING, sprintf),
  format_int: pure([number, number], STRING, (value, base) => {
    if (base !== 2 && base !== 8 && base !== 10 && base !== 16) wrongType("argument 2 must be 2, 8, 10 or 16");
    const [numerator, denominator] = toFraction(value);
    return (numerator / denominator).toString(base);
  }),
};
