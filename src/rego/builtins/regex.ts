import type { Matcher, RE2JS } from "re2js";
import { rememberRecent } from "../../core/collections.js";
import { compilePattern, quoteMeta } from "../../schema/re2.js";
import { fail } from "../error.js";
import { tick } from "../meter.js";
import { toBytes } from "../values/text.js";
import { ARRAY, BOOLEAN, STRING } from "../values/value.js";
import { anything, int, pure, string } from "./builtin.js";
import type { Builtins } from "./builtin.js";

function compiled(pattern: string): RE2JS {
  return compilePattern(pattern) ?? fail("the pattern is not valid RE2 syntax");
}

const LONGEST_REMEMBERED = 200;

/** Names, labels and images repeat from one object to the next. */
function remembering<Result>(match: (pattern: string, text: string) => Result): typeof match {
  const byPattern = rememberRecent((pattern) => rememberRecent((text) => match(pattern, text)));
  return (pattern, text) => (text.length > LONGEST_REMEMBERED ? match(pattern, text) : byPattern(pattern)(text));
}

export const testPattern = remembering((pattern, text) => {
  tick(text.length);
  return compiled(pattern).test(text);
});

const firstSubmatch = remembering((pattern, text) => findAll(pattern, text, 1, groupsOf));

/** Reads each match in turn, as Go finds them: an empty match right after another does not count. */
function findAll<Found>(pattern: string, text: string, most: number, read: (match: Matcher) => Found): Found[] {
  const matcher = compiled(pattern).matcher(text);
  const found: Found[] = [];
  let previousEnd = -1;
  for (let at = 0; at <= text.length && found.length !== most && matcher.find(at);) {
    const end = matcher.end();
    tick(end - at + 16);
    if (end > previousEnd) found.push(read(matcher));
    at = end > at ? end : at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);
    previousEnd = end;
  }
  return found;
}

function groupsOf(match: Matcher): string[] {
  const groups: string[] = [];
  for (let index = 0; index <= match.groupCount(); index++) groups.push(match.group(index) ?? "");
  return groups;
}

const REFERENCE = /\$(?:\$|\{([\p{L}\p{Nd}_]+)\}|([\p{L}\p{Nd}_]+))/gu;

function replace(text: string, pattern: string, template: string): string {
  const names = new Map(Object.entries(compiled(pattern).namedGroups()));
  let copied = 0;
  const pieces = findAll(pattern, text, -1, (match) => {
    const before = text.slice(copied, match.start());
    copied = match.end();
    const groups = template.includes("$") ? groupsOf(match) : [];
    return (
      before +
      template.replaceAll(REFERENCE, (_, braced?: string, bare?: string) => {
        const name = braced ?? bare;
        if (name === undefined) return "$";
        return groups[/^(?:0|[1-9]\d*)$/.test(name) ? Number(name) : (names.get(name) ?? -1)] ?? "";
      })
    );
  });
  return pieces.join("") + text.slice(copied);
}

function split(pattern: string, text: string): string[] {
  const spans = findAll(pattern, text, -1, (match) => ({ start: match.start(), end: match.end() }));
  if (text === "") return pattern === "" ? [] : [""];
  const pieces = spans.flatMap(({ start, end }, index) =>
    end === 0 ? [] : [text.slice(spans[index - 1]?.end, start)],
  );
  const last = spans.at(-1);
  return last?.start === text.length ? pieces : [...pieces, text.slice(last?.end)];
}

/** Only what stands between the delimiters is a pattern. */
function templateToPattern(template: string, opening: string, closing: string): string {
  if (toBytes(opening).length !== 1 || toBytes(closing).length !== 1) fail("each delimiter must be one character");
  let pattern = "";
  let depth = 0;
  for (const character of template) {
    if (character === opening) pattern += depth++ === 0 ? "(" : character;
    else if (character === closing) pattern += --depth === 0 ? ")" : character;
    else pattern += depth === 0 ? quoteMeta(character) : character;
    if (depth < 0) break;
  }
  return depth === 0 ? `^${pattern}$` : fail("the delimiters do not pair up");
}

export const matches = pure([string, string], BOOLEAN, testPattern);

export const REGEX: Builtins = {
  "regex.match": matches,
  "regex.is_valid": pure(
    [anything],
    BOOLEAN,
    (pattern) => typeof pattern === "string" && compilePattern(pattern) !== undefined,
  ),
  "regex.find_n": pure([string, string, int], ARRAY, (pattern, text, most) =>
    findAll(pattern, text, most, (match) => text.slice(match.start(), match.end())),
  ),
  "regex.find_all_string_submatch_n": pure([string, string, int], ARRAY, (pattern, text, most) =>
    most === 1 ? firstSubmatch(pattern, text) : findAll(pattern, text, most, groupsOf),
  ),
  "regex.replace": pure([string, string, string], STRING, replace),
  "regex.split": pure([string, string], ARRAY, split),
  "regex.template_match": pure([string, string, string, string], BOOLEAN, (template, text, opening, closing) =>
    testPattern(templateToPattern(template, opening, closing), text),
  ),
};
