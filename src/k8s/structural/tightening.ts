import { canonical } from "../../core/json.js";
import { listAt, stringAt } from "../../core/value.js";
import type { ValueMap } from "../../core/value.js";
import { childSchemas } from "./fields.js";

const LOWER_BOUNDS = ["minimum", "minItems", "minLength", "minProperties"];
const UPPER_BOUNDS = ["maximum", "maxItems", "maxLength", "maxProperties"];
const KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields";

/** Each way in which the later schema takes less than the earlier, or means something else. */
export function* tightenings(before: ValueMap, after: ValueMap, field = ""): Generator<string> {
  const name = field.replace(/^\./, "") || "the object";
  const differs = (key: string): boolean => canonical(before[key] ?? null) !== canonical(after[key] ?? null);
  const isNarrower = (keys: readonly string[], sign: number): boolean =>
    keys.some(
      (key) =>
        after[key] !== undefined &&
        (before[key] === undefined || sign * (Number(after[key]) - Number(before[key])) > 0),
    );
  const allowed = listAt(after, "enum").map(canonical);
  const wasAllowed = listAt(before, "enum").map(canonical);

  if (differs("type") && stringAt(after, "type")) return yield `${name} has another type`;
  if (differs("default")) yield `${name} has another default`;
  if (allowed.length > 0 && (wasAllowed.length === 0 || wasAllowed.some((value) => !allowed.includes(value))))
    yield `${name} allows fewer values`;
  if (isNarrower(LOWER_BOUNDS, 1) || isNarrower(UPPER_BOUNDS, -1)) yield `${name} has narrower bounds`;
  if (differs("pattern") && after.pattern) yield `${name} has another pattern`;
  if (before[KEEPS_UNKNOWN] === true && after[KEEPS_UNKNOWN] !== true) yield `${name} no longer keeps unknown fields`;
  for (const key of listAt(after, "required"))
    if (typeof key === "string" && !listAt(before, "required").includes(key))
      yield `${`${field}.${key}`.slice(1)} is now required`;

  const later = new Map(childSchemas(after));
  for (const [step, inner] of childSchemas(before)) {
    const next = later.get(step) ?? (step.startsWith(".") ? later.get(".*") : undefined);
    if (next) yield* tightenings(inner, next, field + step);
    else if (after[KEEPS_UNKNOWN] !== true) yield `${(field + step).replace(/^\./, "")} is gone`;
  }
}
