import { isMap } from "./value.js";
import type { Value } from "./value.js";
import { compareText } from "./words.js";

/** As `JSON.stringify`, which refuses an integer past 2^53. */
export function stringify(value: unknown, indent: string): string {
  try {
    return JSON.stringify(value, null, indent);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const mark = crypto.randomUUID();
    const text = JSON.stringify(
      value,
      (_, part: unknown) => (typeof part === "bigint" ? `${mark}${part}` : part),
      indent,
    );
    return text.replaceAll(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
  }
}

/** JSON that is the same for equal values. */
export function canonical(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isMap(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const keys = Object.keys(value).toSorted(compareText);
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key] ?? null)}`).join()}}`;
}
