import { reserve } from "../../core/memory.js";
import { isMap, setKey } from "../../core/value.js";
import type { Path, Value, ValueMap } from "../../core/value.js";
import { itemsOf, RESOURCE_FIELDS, schemaOfKey } from "./schema.js";
import type { CrdSchema } from "./schema.js";

// What the API server does to a custom object before it validates it: it drops unknown fields and fills in defaults.

const NO_FIELDS: CrdSchema = {};

export interface Pruned {
  value: Value;
  unknownFields: Path[];
}

/** A copy without the fields that the schema lacks. `isResource` is false for a part of an object. */
export function prune(root: CrdSchema, object: Value, isResource = true): Pruned {
  const dropped: Path[] = [];
  const path: (string | number)[] = [];

  function below(step: string | number, schema: CrdSchema, value: Value, keepsUnknown: boolean): Value {
    if (typeof value !== "object") return value;
    path.push(step);
    const result = visit(schema, value, keepsUnknown);
    path.pop();
    return result;
  }

  function visit(schema: CrdSchema, value: Value, listKeepsUnknown: boolean): Value {
    reserve();
    const keepsUnknown = listKeepsUnknown || schema["x-kubernetes-preserve-unknown-fields"] === true;
    if (Array.isArray(value))
      return value.map((item, index) => below(index, itemsOf(schema) ?? NO_FIELDS, item, keepsUnknown));
    if (!isMap(value)) return value;
    const hasResourceFields = (isResource && path.length === 0) || schema["x-kubernetes-embedded-resource"];
    const kept: ValueMap = {};
    for (const [key, item] of Object.entries(value)) {
      // `additionalProperties: true` keeps a key, but no field below it.
      const inner = schemaOfKey(schema, key) ?? (schema.additionalProperties === undefined ? undefined : NO_FIELDS);
      if (hasResourceFields && RESOURCE_FIELDS.has(key)) setKey(kept, key, item);
      else if (inner) setKey(kept, key, below(key, inner, item, false));
      else if (keepsUnknown) setKey(kept, key, item);
      else dropped.push([...path, key]);
    }
    return kept;
  }

  return { value: visit(root, object, false), unknownFields: dropped };
}

/** The fields of an object that the server would prune. */
export function unknownFields(schema: CrdSchema | undefined, object: Value): Path[] {
  return schema ? prune(schema, object).unknownFields : [];
}

/** A copy with defaults. A null that the schema does not allow gives way to the default, or else is dropped from a map. */
export function withDefaults(schema: CrdSchema | undefined, given: Value, keepsNulls = false): Value {
  if (!schema) return given;
  // Each item of a list gets its own copy of the defaults.
  reserve();
  const value = given === null && !schema.nullable ? (schema.default ?? null) : given;
  if (Array.isArray(value)) return value.map((item) => withDefaults(itemsOf(schema), item, keepsNulls));
  if (!isMap(value)) return value;
  const filled: ValueMap = {};
  for (const [key, item] of Object.entries(value)) {
    const inner = schemaOfKey(schema, key);
    const result = withDefaults(inner, item, keepsNulls);
    if (result !== null || keepsNulls || !inner || inner.nullable) setKey(filled, key, result);
  }
  for (const [key, inner] of defaultedProperties(schema))
    if (!Object.hasOwn(filled, key)) setKey(filled, key, withDefaults(inner, inner.default ?? null, true));
  return filled;
}

const defaulted = new WeakMap<CrdSchema, [string, CrdSchema][]>();

function defaultedProperties(schema: CrdSchema): [string, CrdSchema][] {
  let found = defaulted.get(schema);
  if (!found) {
    found = Object.entries(schema.properties ?? {}).filter(([, inner]) => inner.default !== undefined);
    defaulted.set(schema, found);
  }
  return found;
}
