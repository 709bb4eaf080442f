import { Redactor } from "../core/redact.js";
import { isMap } from "../core/value.js";
import type { Value } from "../core/value.js";

const LONGEST_REFUSAL = 500;
const SHORTEST_SECRET = 3;
const SECRET_KEY = /passw|secret|token|credential|key$|auth/i;

/** A template's `fail`, and Go's own errors, may quote any value. */
export function withoutValues(message: string, values: Value): string {
  const secrets = new Redactor(SHORTEST_SECRET);
  const add = (value: Value): void => {
    if (Array.isArray(value) || isMap(value)) Object.values(value).forEach(add);
    else if (value !== null && typeof value !== "boolean") secrets.add(String(value));
  };
  add(values);
  const hidden = secrets.hide(message).replaceAll(/\s+/g, " ");
  return hidden.length > LONGEST_REFUSAL ? `${hidden.slice(0, LONGEST_REFUSAL)}…` : hidden;
}

/** What stands under a key that is named like a secret. Hiding all of a chart's defaults would garble a message. */
export function secretsAmong(values: Value): Value[] {
  if (!Array.isArray(values) && !isMap(values)) return [];
  return Object.entries(values).flatMap(([key, value]) => (SECRET_KEY.test(key) ? [value] : secretsAmong(value)));
}
