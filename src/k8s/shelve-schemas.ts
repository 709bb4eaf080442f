import { once } from "../core/collections.js";
import { isMap, listAt, valueAt } from "../core/value.js";
import type { Value } from "../core/value.js";

/**
 * Lets go of the fields in a CRD's schemas. They are most of a catalog's bytes, hardly any check looks at them, and
 * what dies young costs the garbage collector nothing. The value stays whole: looking at them calls `readAgain`.
 */
export function shelveSchemas(crd: Value, readAgain: () => Value): void {
  const fresh = once(() => schemasOf(readAgain()));
  for (const [index, schema] of schemasOf(crd).entries()) {
    if (!isMap(schema) || !Object.hasOwn(schema, "properties")) continue;
    const get = (): Value | undefined => valueAt(fresh()[index], "properties");
    Object.defineProperty(schema, "properties", { get, enumerable: true, configurable: true });
  }
}

function schemasOf(crd: Value): (Value | undefined)[] {
  const versioned = listAt(crd, "spec", "versions").map((version) => valueAt(version, "schema"));
  return [valueAt(crd, "spec", "validation"), ...versioned].map((holder) => valueAt(holder, "openAPIV3Schema"));
}
