import { isMap, setKey, valueAt } from "../../core/value.js";
import type { Path, Value, ValueMap } from "../../core/value.js";

// What the API server does to a custom object before it validates it: it drops unknown fields and fills in defaults.

const OF_EVERY_OBJECT = new Set(["apiVersion", "kind", "metadata"]);

/** The schema of a key's value. `true` takes anything, and undefined means that the key is not known. */
export function schemaOfKey(schema: Value, key: string): Value | undefined {
  const inner = valueAt(schema, "properties", key) ?? valueAt(schema, "additionalProperties");
  return inner || (valueAt(schema, "x-kubernetes-preserve-unknown-fields") === true ? true : undefined);
}

/** The fields that the server would prune. */
export function* unknownFields(schema: Value | undefined, value: Value, path: Path = []): Generator<Path> {
  if (!isMap(schema)) return;
  if (Array.isArray(value)) {
    const { items } = schema;
    const inherited =
      isMap(items) && schema["x-kubernetes-preserve-unknown-fields"] === true
        ? { ...items, "x-kubernetes-preserve-unknown-fields": true }
        : items;
    for (const [index, item] of value.entries()) yield* unknownFields(inherited, item, [...path, index]);
  }
  if (!isMap(value)) return;
  const isResource = path.length === 0 || schema["x-kubernetes-embedded-resource"] === true;
  for (const [key, item] of Object.entries(value)) {
    if (isResource && OF_EVERY_OBJECT.has(key)) continue;
    const inner = schemaOfKey(schema, key);
    if (inner === undefined) yield [...path, key];
    else yield* unknownFields(inner, item, [...path, key]);
  }
}

/** A copy as it would be validated: pruned, with defaults, and without the nulls that the schema does not allow. */
export function asDecoded(schema: Value | undefined, value: Value, isRoot = true): Value {
  if (!isMap(schema)) return value;
  if (Array.isArray(value)) return value.map((item) => asDecoded(schema.items, item, false));
  if (!isMap(value)) return value;
  const isResource = isRoot || schema["x-kubernetes-embedded-resource"] === true;
  const decoded: ValueMap = {};
  for (const [key, item] of Object.entries(value)) {
    const inner = isResource && OF_EVERY_OBJECT.has(key) ? true : schemaOfKey(schema, key);
    if (inner !== undefined && (item !== null || !isMap(inner) || inner.nullable === true))
      setKey(decoded, key, asDecoded(inner, item, false));
  }
  for (const [key, inner] of Object.entries(isMap(schema.properties) ? schema.properties : {})) {
    const usual = valueAt(inner, "default");
    if (usual !== undefined && !Object.hasOwn(decoded, key)) setKey(decoded, key, asDecoded(inner, usual, false));
  }
  return decoded;
}

/** The subschemas of properties, map values and items, each with the step that leads to it. */
export function childSchemas(schema: Value | undefined): [step: string, schema: ValueMap][] {
  const properties = valueAt(schema, "properties");
  const children = [
    ...Object.entries(isMap(properties) ? properties : {}).map(([key, inner]) => [`.${key}`, inner] as const),
    [".*", valueAt(schema, "additionalProperties")] as const,
    ["[]", valueAt(schema, "items")] as const,
  ];
  return children.flatMap(([step, inner]) => (isMap(inner) ? [[step, inner]] : []));
}

/** A field by its place in the schema: `spec.rules[].host`. A map's keys are data, and are not shown. */
export function describeField(schema: Value | undefined, path: Path): string {
  let current = schema;
  const steps = path.map((step) => {
    const isMapKey =
      typeof step === "string" &&
      valueAt(current, "properties", step) === undefined &&
      isMap(valueAt(current, "additionalProperties"));
    current = typeof step === "number" ? valueAt(current, "items") : schemaOfKey(current ?? null, step);
    return typeof step === "number" ? "[]" : isMapKey ? ".*" : `.${step}`;
  });
  return steps.join("").replace(/^\./, "") || "the object";
}
