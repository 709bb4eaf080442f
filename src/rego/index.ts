import { rememberRecent } from "../core/collections.js";
import { jsonFaultLine } from "../input/json.js";
import { compilePolicy } from "./compile.js";
import type { CompileOptions } from "./compile.js";
import { RegoError } from "./error.js";
import type { Bindings, SessionOptions } from "./policy.js";
import type { Term } from "./syntax/ast.js";
import { parseSingleTerm } from "./syntax/parse.js";
import { readJson } from "./values/json.js";
import { objectOf } from "./values/objects.js";
import { setOf } from "./values/sets.js";
import type { Value } from "./values/value.js";

export type { CompileOptions } from "./compile.js";
export { RegoError } from "./error.js";
export type { RegoErrorCode, Site } from "./error.js";
export type { Bindings } from "./policy.js";
export { toJson } from "./values/format.js";
export type { Value } from "./values/value.js";

export interface QueryOptions extends Omit<SessionOptions, "onTestCase"> {
  /** It is read where it is, so it must not change during the call. */
  input?: Value;
}

export interface CompiledPolicy {
  /** The named variables of each solution, and none when the query is undefined. Throws a `RegoError`. */
  query(text: string, options?: QueryOptions): Bindings[];
}

/** Compiles Rego files, given as a map from name to text. Throws a `RegoError`. */
export function compile(sources: Readonly<Record<string, string>>, options?: CompileOptions): CompiledPolicy {
  const policy = compilePolicy(sources, options);
  const prepare = rememberRecent((text) => policy.prepare(text));
  return {
    query(text, { input, ...settings } = {}) {
      const query = prepare(text);
      return policy.session(settings)(input).solve(query);
    },
  };
}

/** Unlike `JSON.parse`, it keeps every number exact. */
export function parseJson(text: string): Value {
  const value = readJson(text);
  if (value !== undefined) return value;
  throw new RegoError("rego_parse_error", "the text is not JSON", {
    file: "json",
    line: jsonFaultLine(text) ?? 1,
    column: 1,
  });
}

/** A value in Rego's notation, which also has sets, and keys that are not strings. */
export function parseTerm(text: string): Value {
  return valueOfLiteral(parseSingleTerm(text));
}

function valueOfLiteral(term: Term): Value {
  if (term.type === "scalar") return term.value;
  if (term.type === "array") return term.items.map(valueOfLiteral);
  if (term.type === "set") return setOf(term.items.map(valueOfLiteral));
  if (term.type === "object")
    return objectOf(term.entries.map(([key, value]) => [valueOfLiteral(key), valueOfLiteral(value)]));
  throw new RegoError("rego_parse_error", "a value cannot hold a variable, a reference or a call", term.site);
}
