import { canonical } from "../../core/json.js";
import { isMap, listAt, stringAt, valueAt } from "../../core/value.js";
import type { Path, Value, ValueMap } from "../../core/value.js";
import { JsonSchema, SchemaError } from "../../schema/json-schema/schema.js";
import { validate } from "../../schema/json-schema/validate.js";
import type { Violation } from "../../schema/json-schema/validate.js";
import { asDecoded, childSchemas, schemaOfKey } from "./fields.js";

export interface SchemaFault {
  path: Path;
  /** It never shows the value. */
  problem: string;
}

/** Those that the API server and our interpreter read alike. */
const SHARED_FORMATS = new Set(["date", "date-time", "email", "ipv4", "ipv6", "uuid"]);

/** Holds custom objects to a structural schema, apart from its CEL rules. */
export function structuralValidator(schema: ValueMap): ((object: Value) => SchemaFault[]) | SchemaError {
  const plain = JsonSchema.read(toJsonSchema(schema));
  if (plain instanceof SchemaError) return plain;
  return (object) => {
    const decoded = asDecoded(schema, object);
    return [...validate(plain, decoded, () => {}).map(toFault), ...repeatedItems(schema, decoded, [])];
  };
}

function toFault({ path, type, description }: Violation): SchemaFault {
  if (type === "required") return { path, problem: description };
  // This one begins with the path, in which a map's keys would show.
  const problem = type === "enum" ? description.slice(description.indexOf("must be one of")) : description;
  return { path, problem: problem.charAt(0).toLowerCase() + problem.slice(1) };
}

function toJsonSchema(schema: Value): Value {
  if (!isMap(schema)) return schema;
  const { properties, format, type, default: _, example: __, ...rest } = schema;
  const plain: ValueMap = { ...rest };
  const types = schema["x-kubernetes-int-or-string"] === true ? ["integer", "string"] : type ? [type] : [];
  if (types.length > 0) plain.type = schema.nullable === true ? [...types, "null"] : types;
  if (typeof format === "string" && SHARED_FORMATS.has(format)) plain.format = format;
  if (isMap(properties))
    plain.properties = Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, toJsonSchema(inner)]));
  for (const keyword of ["items", "additionalProperties", "not", "allOf", "anyOf", "oneOf"]) {
    const inner = schema[keyword];
    if (inner !== undefined) plain[keyword] = Array.isArray(inner) ? inner.map(toJsonSchema) : toJsonSchema(inner);
  }
  return Object.fromEntries(Object.entries(plain).filter(([, value]) => value !== null));
}

function* repeatedItems(schema: Value | undefined, value: Value, path: Path): Generator<SchemaFault> {
  if (!isMap(schema)) return;
  if (isMap(value))
    for (const [key, item] of Object.entries(value))
      yield* repeatedItems(schemaOfKey(schema, key), item, [...path, key]);
  if (!Array.isArray(value)) return;
  const listType = stringAt(schema, "x-kubernetes-list-type");
  const keys = listAt(schema, "x-kubernetes-list-map-keys").filter((key) => typeof key === "string");
  const identify = (item: Value): string =>
    canonical(listType === "set" ? item : keys.map((key) => valueAt(item, key) ?? null));
  if ((listType === "set" || listType === "map") && new Set(value.map(identify)).size < value.length)
    yield { path, problem: "its items must be distinct" };
  for (const [index, item] of value.entries()) yield* repeatedItems(schema.items, item, [...path, index]);
}

/** Each CEL rule, with the field that it is about. */
export function celRules(schema: Value | undefined, field = ""): string[] {
  return [
    ...listAt(schema, "x-kubernetes-validations").map((rule) => `${field} ${stringAt(rule, "rule")}`),
    ...childSchemas(schema).flatMap(([step, inner]) => celRules(inner, field + step)),
  ];
}
