import { wrongType } from "../error.js";
import { someEntry } from "../values/collections.js";
import { objectOf } from "../values/objects.js";
import type { Entry } from "../values/objects.js";
import { equal } from "../values/order.js";
import { setOf } from "../values/sets.js";
import { isArray, isCollection, OBJECT, RegoSet } from "../values/value.js";
import type { Value } from "../values/value.js";
import { list, object, pure } from "./builtin.js";
import type { Builtins } from "./builtin.js";

export type Path = readonly Value[];

/** `"a/b"` as in a JSON pointer, or `["a", "b"]`. Undefined for anything else. */
export function readPath(path: Value | undefined): Path | undefined {
  if (typeof path !== "string") return isArray(path) ? path : undefined;
  return path === ""
    ? []
    : path
        .replace(/^\/+/, "")
        .split("/")
        .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function readPaths(paths: readonly Value[]): Path[] {
  return paths
    .map((path) => readPath(path) ?? wrongType("each path must be a string or an array"))
    .filter(({ length }) => length > 0);
}

/** Keeps what the paths name, or all the rest. An array's items are named by their indexes as strings. */
function select(value: Value, paths: readonly Path[], keepsNamed: boolean): Value {
  if (!isCollection(value)) return value;
  const kept: Entry[] = [];
  someEntry(value, (item, key) => {
    const name = isArray(value) && typeof key === "number" ? String(key) : key;
    const within = paths.filter(([first = null]) => equal(first, name)).map((path) => path.slice(1));
    const isNamed = within.some(({ length }) => length === 0);
    if (within.length > 0 && !isNamed) kept.push([key, select(item, within, keepsNamed)]);
    else if (isNamed === keepsNamed) kept.push([key, item]);
    return false;
  });
  const items = kept.map(([, item]) => item);
  if (isArray(value)) return items;
  return value instanceof RegoSet ? setOf(items) : objectOf(kept);
}

export const JSON_PATHS: Builtins = {
  "json.filter": pure([object, list], OBJECT, (from, paths) => select(from, readPaths(paths), true)),
  "json.remove": pure([object, list], OBJECT, (from, paths) => select(from, readPaths(paths), false)),
};
