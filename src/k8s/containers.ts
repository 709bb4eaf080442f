import { isMap } from "../core/value.js";
import type { Path, Value, ValueMap } from "../core/value.js";

const LISTS = new Set(["containers", "initContainers", "ephemeralContainers"]);

/** The containers of every pod template in an object, wherever its kind keeps them. */
export function* containersOf(
  value: Value,
  path: Path = [],
): Generator<{ container: ValueMap; image: string; path: Path }> {
  if (typeof value !== "object" || value === null) return;
  const isContainerList = Array.isArray(value) && LISTS.has(String(path.at(-1)));
  for (const [step, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (isContainerList && isMap(item) && typeof item.image === "string")
      yield { container: item, image: item.image, path: [...path, step] };
    else if (typeof item === "object") yield* containersOf(item, [...path, step]);
  }
}
