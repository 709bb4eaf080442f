import type { Site } from "../error.js";
import type { PlainObject, RegoNumber } from "../values/value.js";

// A file as it is written. No name has a meaning yet.

export type RegoVersion = "v0" | "v1";

export type Term = { site: Site } & (
  | { type: "scalar"; value: null | boolean | RegoNumber | string }
  | { type: "name"; name: string }
  /** `a.b` is written here as `a["b"]`. */
  | { type: "ref"; head: Term; keys: Term[] }
  | { type: "array" | "set"; items: Term[] }
  | { type: "object"; entries: [key: Term, value: Term][] }
  | { type: "call"; callee: [string, ...string[]]; args: Term[] }
  /** `a + b`, `a in b` and the like, as calls of the built-in that no policy can shadow. */
  | { type: "operator"; builtin: string; args: Term[] }
  /** The heads are the item, or for an object its key and value. */
  | { type: "comprehension"; of: "array" | "set" | "object"; heads: Term[]; body: Body }
  | { type: "template"; parts: (string | { term: Term; modifiers: Modifier[] })[] }
);

export type Name = Term & { type: "name" };

export type Condition =
  | { type: "term"; term: Term }
  | { type: "unify" | "assign"; left: Term; right: Term }
  | { type: "declare"; names: Name[] }
  | { type: "some-in"; key?: Term; value: Term; collection: Term }
  | { type: "every"; key?: Name; value: Name; collection: Term; body: Body }
  /** Plain `not`, whose arguments are evaluated before the negation. */
  | { type: "not"; condition: Condition }
  /** `not` after `import future.keywords.not`, which negates a whole body. */
  | { type: "not-body"; body: Body };

/** `with TARGET as VALUE`. */
export interface Modifier {
  target: Term;
  value: Term;
}

export interface Expression {
  site: Site;
  /** The last line that it covers, without the body of an `every`. */
  lastLine: number;
  /** Offsets in the text. */
  span: [start: number, end: number];
  condition: Condition;
  modifiers: Modifier[];
}

export type Body = Expression[];

/** A rule's own value and body, or those of one `else`. */
export interface Clause {
  site: Site;
  value: Term;
  body: Body;
}

export interface Rule {
  site: Site;
  name: string;
  /** What follows the name: `p.a[x]` has "a" and x. */
  keys: Term[];
  /** Empty for anything but a function. */
  parameters: Term[];
  isDefault: boolean;
  /** Whether it adds its value to a set. */
  isMultiValue: boolean;
  clauses: [Clause, ...Clause[]];
  metadata: Metadata[];
}

export interface Import {
  site: Site;
  root: "data" | "input";
  path: string[];
  alias: string;
}

export interface Metadata {
  site: Site;
  scope: string;
  /** As `rego.metadata.rule()` gives it. */
  annotations: PlainObject;
}

export interface Module {
  /** Of the `package` line. */
  site: Site;
  version: RegoVersion;
  packagePath: string[];
  imports: Import[];
  rules: Rule[];
  metadata: Metadata[];
}

/** The names in `a.b["c"]`, or undefined for any other term. */
export function dottedPath(term: Term): [string, ...string[]] | undefined {
  if (term.type === "name") return [term.name];
  if (term.type !== "ref" || term.head.type !== "name") return undefined;
  const names = term.keys.flatMap((key) => (key.type === "scalar" && typeof key.value === "string" ? [key.value] : []));
  return names.length === term.keys.length ? [term.head.name, ...names] : undefined;
}
