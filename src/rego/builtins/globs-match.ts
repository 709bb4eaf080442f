import { fail } from "../error.js";
import { tick } from "../meter.js";
import { BOOLEAN } from "../values/value.js";
import { pure, string } from "./builtin.js";
import type { Builtins } from "./builtin.js";

// These patterns have characters, `.` and `[sets]`, each with an optional `*` or `+`, and nothing else.

interface Atom {
  ranges: [low: number, high: number][];
  repeats: boolean;
}

const ATOM = /(\[(?:[^\]\\]|\\.)*\]|\\.|[^[\]*+\\])([*+]?)|./gsu;
const RANGE = /(\\.|[^-\\])(?:-(\\.|[^-\\]))?|./gsu;

function parse(pattern: string): Atom[] {
  return [...pattern.matchAll(ATOM)].flatMap(([, atom, mark]): Atom[] => {
    const ranges = rangesOf(atom ?? fail("a pattern is malformed"));
    return [...(mark === "*" ? [] : [{ ranges, repeats: false }]), ...(mark ? [{ ranges, repeats: true }] : [])];
  });
}

function rangesOf(atom: string): Atom["ranges"] {
  const code = (written: string): number => written.codePointAt(written.startsWith("\\") ? 1 : 0) ?? 0;
  if (atom === ".") return [[0, Infinity]];
  if (!atom.startsWith("[")) return [[code(atom), code(atom)]];
  return [...atom.slice(1, -1).matchAll(RANGE)].map(([, low, high = low]) =>
    low && high && code(low) <= code(high) ? [code(low), code(high)] : fail("a range in a pattern is malformed"),
  );
}

/** Whether some text that is not empty matches both. It steps through the two at once. */
function intersect(left: readonly Atom[], right: readonly Atom[]): boolean {
  const seen = new Set<string>();
  const queue: [inLeft: number, inRight: number, hasText: boolean][] = [[0, 0, false]];
  for (const state of queue) {
    tick();
    if (seen.has(state.join())) continue;
    seen.add(state.join());
    const [inLeft, inRight, hasText] = state;
    const [a, b] = [left[inLeft], right[inRight]];
    if (!a && !b && hasText) return true;
    if (a?.repeats) queue.push([inLeft + 1, inRight, hasText]);
    if (b?.repeats) queue.push([inLeft, inRight + 1, hasText]);
    if (a && b && a.ranges.some(([low, high]) => b.ranges.some((other) => low <= other[1] && other[0] <= high)))
      queue.push([inLeft + (a.repeats ? 0 : 1), inRight + (b.repeats ? 0 : 1), true]);
  }
  return false;
}

export const GLOBS_MATCH: Builtins = {
  "regex.globs_match": pure(
    [string, string],
    BOOLEAN,
    (left, right) => (left === "" && right === "") || intersect(parse(left), parse(right)),
  ),
};
