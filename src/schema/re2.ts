import type { RE2JS } from "re2js";
import { rememberRecent } from "../core/collections.js";
import { whenNeeded } from "../core/libraries.js";
import { reserve } from "../core/memory.js";

// Patterns that users write have Go's syntax and must run in linear time, so none is ever given to `RegExp`.

const library = whenNeeded<{ RE2JS: typeof RE2JS }>("re2js");

/** Undefined if it is not valid. */
export const compilePattern = rememberRecent(tryCompiling);

function tryCompiling(pattern: string): RE2JS | undefined {
  const engine = library().RE2JS;
  reserve(BYTES_PER_INSTRUCTION * instructionsIn(pattern));
  try {
    return engine.compile(pattern);
  } catch {
    return undefined;
  }
}

const BYTES_PER_INSTRUCTION = 800;
/** The engine refuses a larger count, also as the product of nested ones. */
const MOST_REPEATS = 1000;
/** A class such as `\pL` lists hundreds of ranges. */
const UNICODE_CLASS = 5;
const PIECE = /\\[pP]\{\w+\}|\\.|\[\^?\]?(?:\\.|[^\]\\]){0,1000}\]|\{(\d+)(?:,(\d*))?\}|./gs;

/** A guess at the size of its program, in which `a{1000}` is a thousand copies of `a`. */
function instructionsIn(pattern: string): number {
  const beforeGroups: number[] = [];
  let [total, last] = [0, 0];
  for (const [piece, least, most] of pattern.matchAll(PIECE)) {
    if (least !== undefined) {
      const count = Number(most || least);
      // Each copy that may be left out takes an instruction more.
      total += count > MOST_REPEATS ? 0 : count * (last + 1);
    } else if (piece === "(") {
      beforeGroups.push(total++);
    } else if (piece === ")") {
      last = ++total - (beforeGroups.pop() ?? 0);
    } else {
      total += last = /\\p/i.test(piece) ? UNICODE_CLASS : 1;
    }
  }
  return Math.min(total, 2 * MOST_REPEATS * pattern.length);
}

export function quoteMeta(text: string): string {
  return text.replaceAll(/[\\.+*?()|[\]{}^$]/g, "\\$&");
}
