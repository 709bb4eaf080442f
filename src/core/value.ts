/** Data as read from YAML or JSON. An integer that a `number` cannot hold exactly is a `bigint`. */
export type Value = null | boolean | number | bigint | string | Value[] | ValueMap;

export interface ValueMap {
  [key: string]: Value;
}

/** The keys and list indexes that lead from the top of a document to one value. */
export type Path = readonly (string | number)[];

/** Whether `path` is `parent` or leads through it. */
export function isAtOrBelow(path: Path, parent: Path): boolean {
  return parent.every((step, index) => step === path[index]);
}

export function isMap(value: unknown): value is ValueMap {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value under `keys`, or undefined. Never an inherited property such as `constructor`. */
export function valueAt(value: Value | undefined, ...keys: string[]): Value | undefined {
  return follow(value, keys);
}

/** The hottest loop of all. Until the engine has optimised it, an iterator would cost more than the lookups. */
function follow(value: Value | undefined, keys: readonly string[]): Value | undefined {
  let current = value;
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index] ?? "";
    if (!isMap(current) || !Object.hasOwn(current, key)) return undefined;
    current = current[key];
  }
  return current;
}

/** As `valueAt`, through lists too. */
export function valueAtPath(value: Value | undefined, path: Path): Value | undefined {
  return path.reduce((inner, step) => (typeof step === "number" ? listAt(inner)[step] : valueAt(inner, step)), value);
}

/** The string under `keys`. Anything else reads as "", as it does for Kubernetes' untyped objects. */
export function stringAt(value: Value | undefined, ...keys: string[]): string {
  const found = follow(value, keys);
  return typeof found === "string" ? found : "";
}

export function listAt(value: Value | undefined, ...keys: string[]): Value[] {
  const found = follow(value, keys);
  return Array.isArray(found) ? found : [];
}

/** The value itself and all that is in it. */
export function countValues(value: Value | undefined): number {
  if (typeof value !== "object" || value === null) return 1;
  let count = 1;
  if (Array.isArray(value)) for (const item of value) count += countValues(item);
  else for (const key in value) count += countValues(value[key]);
  return count;
}

/** Assigns an own property, also when the key is `__proto__`. */
export function setKey<T>(map: Record<string, T>, key: string, value: T): void {
  if (key === "__proto__") {
    Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    map[key] = value;
  }
}

/** Names the type of a value, for messages that must not show the value itself. */
export function describeType(value: Value): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object") return "a map";
  return typeof value === "bigint" ? "a number" : `a ${typeof value}`;
}

/** Writes a path as people do: `spec.versions[0].name`, `metadata.labels["example.com/tier"]`. */
export function formatPath(path: Path): string {
  const steps = path.map((step) => {
    if (typeof step === "number") return `[${step}]`;
    return /^[\w$-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  });
  return steps.join("").replace(/^\./, "");
}
