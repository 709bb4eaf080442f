import { rememberRecent } from "../../core/collections.js";
import { quoteMeta } from "../../schema/re2.js";
import { fail, wrongType } from "../error.js";
import { ARRAY, BOOLEAN, NULL, STRING } from "../values/value.js";
import { either, listOf, parameter, pure, string } from "./builtin.js";
import type { Builtins } from "./builtin.js";
import { testPattern } from "./regex.js";

const nothing = parameter(NULL, "null", (value) => (value === null ? value : undefined));

const TOKEN = /\*\*|\\.?|\[!?(?:.-.|(?:[^\]\\]|\\.)*)\]|./gsu;

const inClass = (characters: string): string =>
  Array.from(characters, (one) => `\\x{${one.codePointAt(0)?.toString(16)}}`).join("");

/** The syntax of gobwas/glob, as an RE2 pattern. `*` and `?` stop at a delimiter. */
export function globToPattern(glob: string, delimiters: string): string {
  const one = delimiters === "" ? "." : `[^${inClass(delimiters)}]`;
  let depth = 0;
  const pattern = glob.replaceAll(TOKEN, (token) => {
    if (token === "**") return ".*";
    if (token === "*") return `${one}*`;
    if (token === "?") return one;
    if (token.startsWith("[")) return characterClass(token);
    if (token === "{") {
      depth++;
      return "(?:";
    }
    if (token === "}" && depth > 0) {
      depth--;
      return ")";
    }
    return token === "," && depth > 0 ? "|" : quoteMeta(token.replace(/^\\/, ""));
  });
  return `(?s)^${pattern}${")".repeat(depth)}$`;
}

/** One range, or a list of characters; never both. */
function characterClass(token: string): string {
  const [, not, members = ""] =
    /^\[(!?)(.+)\]$/su.exec(token) ?? fail("a [ in the glob is not closed, or holds nothing");
  const [, low = "", high = "", more] = /^([^\\])-(.)(.*)$/su.exec(members) ?? [];
  if (more || (low.codePointAt(0) ?? 0) > (high.codePointAt(0) ?? 0))
    fail("a [ in the glob holds no single, rising range");
  return `[${not ? "^" : ""}${low ? `${inClass(low)}-${inClass(high)}` : inClass(members.replaceAll(/\\(.)/gsu, "$1"))}]`;
}

const translations = rememberRecent((delimiters) => rememberRecent((glob) => globToPattern(glob, delimiters)));

export const GLOB: Builtins = {
  "glob.match": pure(
    [string, either(listOf(string, "an array of strings", ARRAY), nothing), string],
    BOOLEAN,
    (glob, delimiters, text) => {
      if (delimiters?.some((delimiter) => Array.from(delimiter).length !== 1))
        wrongType("each delimiter must be one character");
      return testPattern(translations(delimiters === null ? "" : delimiters.join("") || ".")(glob), text);
    },
  ),
  "glob.quote_meta": pure([string], STRING, (text) => text.replaceAll(/[*?\\[\]{}]/g, "\\$&")),
};
