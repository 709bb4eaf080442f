import type { RE2JS } from "re2js";
import { rememberRecent } from "../core/collections.js";
import { whenNeeded } from "../core/libraries.js";

// Patterns that users write have Go's syntax and must run in linear time, so none is ever given to `RegExp`.

const library = whenNeeded<{ RE2JS: typeof RE2JS }>("re2js");

/** Undefined if it is not valid. */
export const compilePattern = rememberRecent(tryCompiling);

function tryCompiling(pattern: string): RE2JS | undefined {
  const engine = library().RE2JS;
  try {
    return engine.compile(pattern);
  } catch {
    return undefined;
  }
}

export function quoteMeta(text: string): string {
  return text.replaceAll(/[\\.+*?()|[\]{}^$]/g, "\\$&");
}
