import { toDisplay } from "../values/format.js";
import { ANY, ARRAY, BOOLEAN, OBJECT, RegoSet, STRING } from "../values/value.js";
import type { Value } from "../values/value.js";
import { array, contextual, pure, string } from "./builtin.js";
import type { Builtins } from "./builtin.js";

// What the compiler calls by itself, and what reaches the program around the policy.

/** The compiler wraps each hole in a set, which is empty where the hole is undefined. */
function fill(part: Value): string {
  const value = part instanceof RegoSet ? part.members[0] : part;
  return value === undefined ? "<undefined>" : toDisplay(value);
}

export const RUNTIME: Builtins = {
  "internal.template_string": pure([array], STRING, (parts) => parts.map(fill).join("")),
  "internal.print": contextual([array], BOOLEAN, ({ host, site }, holes) => {
    host.print?.(holes.map(fill).join(" "), site);
    return true;
  }),
  "internal.test_case": contextual([array], BOOLEAN, ({ host, site }, holes) => {
    host.onTestCase?.(
      holes.flatMap((hole) => (hole instanceof RegoSet ? hole.members : [])),
      site,
    );
    return true;
  }),
  "opa.runtime": contextual([], OBJECT, ({ host }) => host.runtime ?? {}),
  // There is no trace to write to.
  trace: pure([string], BOOLEAN, () => true),

  // The compiler replaces each call of these three. They stand here to have their names.
  print: pure([], ANY, () => true),
  "rego.metadata.rule": pure([], OBJECT, () => ({})),
  "rego.metadata.chain": pure([], ARRAY, () => []),
};
