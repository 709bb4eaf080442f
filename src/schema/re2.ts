import { createRequire } from "node:module";
import type { RE2JS } from "re2js";
import { once, rememberRecent } from "../core/collections.js";

// Patterns that users write have Go's syntax and must run in linear time, so none is ever given to `RegExp`.

/** Most runs use no pattern, and loading takes as long as judging a small file. */
// oxlint-disable-next-line typescript/no-unsafe-type-assertion -- it is the module whose types are imported above
const library = once(() => createRequire(import.meta.url)("re2js") as { RE2JS: typeof RE2JS });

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
