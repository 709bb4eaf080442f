import type { Place } from "../core/finding.js";
import { isMap, stringAt, valueAt } from "../core/value.js";
import type { ValueMap } from "../core/value.js";
import { itemsOf, sizeOf } from "../rego/values/collections.js";
import { toData } from "../rego/values/json.js";
import { wellFormed } from "../rego/values/text.js";
import { isCollection, isObject, kindOf, nameKinds } from "../rego/values/value.js";
import type { Value } from "../rego/values/value.js";
import { invalidResult } from "./checks.js";
import type { EntryRule } from "./entry-rules.js";
import { placeOf, PolicyFault } from "./fault.js";

/** One member of an entry rule. */
export interface RuleResult {
  message: string;
  /** From `_loc`. */
  loc?: { file?: string; line?: number };
  /** The member's other keys. */
  metadata: ValueMap;
}

/** Only undefined, false and an empty collection are a pass. */
export function resultsOf(rule: EntryRule, value: Value | undefined): (RuleResult | PolicyFault)[] {
  if (value === undefined || value === false || (isCollection(value) && sizeOf(value) === 0)) return [];
  if (!isCollection(value) || isObject(value)) return [unusable(rule, `is ${describe(value)}, not a set of messages`)];
  return itemsOf(value).map(
    (member) =>
      toResult(member) ??
      unusable(
        rule,
        `holds ${describe(member)}${isObject(member) ? " with no text under msg" : ", which is no message"}`,
      ),
  );
}

function toResult(member: Value): RuleResult | undefined {
  if (typeof member === "string") return member === "" ? undefined : { message: wellFormed(member), metadata: {} };
  const data = isObject(member) ? toData(member) : undefined;
  if (!isMap(data) || stringAt(data, "msg") === "") return undefined;
  const metadata = Object.fromEntries(Object.entries(data).filter(([key]) => key !== "msg" && key !== "_loc"));
  const [file, written] = [stringAt(data, "_loc", "file"), valueAt(data, "_loc", "line")];
  const line = typeof written === "object" ? 0 : Number(written);
  const loc = { ...(file && { file }), ...(Number.isInteger(line) && line > 0 && { line }) };
  return { message: stringAt(data, "msg"), metadata, ...(Object.keys(loc).length > 0 && { loc }) };
}

function describe(value: Value): string {
  if (value === "") return "an empty string";
  if (value === null || typeof value === "boolean") return String(value);
  const kind = nameKinds(kindOf(value));
  return `${/^[aeiou]/.test(kind) ? "an" : "a"} ${kind}`;
}

function unusable({ query, site }: EntryRule, reason: string): PolicyFault {
  return new PolicyFault(invalidResult, `${query} ${reason}`, placeOf(site));
}

/** `_loc` overrides the document's place. */
export function placeOfResult({ loc }: RuleResult, at: Place | undefined): Place | undefined {
  const file = loc?.file ?? at?.file;
  if (!loc || file === undefined || (loc.line === undefined && file === at?.file)) return at;
  const { line } = loc;
  return { file, object: at?.object, locate: () => (line === undefined ? undefined : { line, column: 1 }) };
}

/** The suffixes in the value of `exception`: a set of arrays of strings. */
export function suffixesIn(exception: Value | undefined): string[] {
  if (exception === undefined) return [];
  const within = (value: Value | undefined): readonly Value[] => (isCollection(value) ? itemsOf(value) : []);
  return within(exception)
    .flatMap(within)
    .filter((suffix) => typeof suffix === "string");
}
