import { isMap, stringAt, valueAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import { compilePattern } from "../re2.js";

// JSON Schema, drafts 4 to 7 at once, as gojsonschema reads it. A schema is interpreted and never compiled to code,
// and a reference never leaves it.

export class SchemaError extends Error {}

/** The schema may well be sound, but a part of it lies elsewhere. */
export class RemoteReference extends SchemaError {}

export type Subschema = ValueMap | boolean;

const TYPES = ["array", "boolean", "integer", "number", "null", "object", "string"];
const BASE = "schema:/";

const isNumber = (value: Value): value is number | bigint => typeof value === "number" || typeof value === "bigint";
const isSubschema = (value: Value | undefined): value is Subschema => typeof value === "boolean" || isMap(value);
const isStrings = (value: Value): boolean => Array.isArray(value) && value.every((item) => typeof item === "string");
const isCount = (value: Value): boolean => isNumber(value) && Number.isInteger(Number(value)) && value >= 0;

const ONE_SCHEMA = [
  "additionalItems",
  "additionalProperties",
  "contains",
  "else",
  "if",
  "not",
  "propertyNames",
  "then",
];
const SCHEMA_LISTS = ["allOf", "anyOf", "oneOf"];
const SCHEMA_MAPS = ["definitions", "patternProperties", "properties"];

/** Keywords, what their values must be, and a test of that. */
const FORMS: readonly [keywords: readonly string[], wanted: string, fits: (value: Value) => boolean][] = [
  [ONE_SCHEMA, "a schema", isSubschema],
  [[...SCHEMA_LISTS, "enum"], "an array", Array.isArray],
  [[...SCHEMA_MAPS, "dependencies"], "an object", isMap],
  [["$id", "$ref", "$schema", "description", "format", "title"], "a string", (value) => typeof value === "string"],
  [["pattern"], "a valid regex", (value) => typeof value === "string" && compilePattern(value) !== undefined],
  [["required"], "an array of strings", isStrings],
  [["type"], "a string or an array of strings", (value) => typeof value === "string" || isStrings(value)],
  [["maximum", "minimum"], "a number", isNumber],
  [["multipleOf"], "a number above 0", (value) => isNumber(value) && value > 0],
  [
    ["exclusiveMaximum", "exclusiveMinimum"],
    "a number or a boolean",
    (value) => isNumber(value) || typeof value === "boolean",
  ],
  [
    ["maxItems", "maxLength", "maxProperties", "minItems", "minLength", "minProperties"],
    "an integer from 0 up",
    isCount,
  ],
  [["uniqueItems"], "a boolean", (value) => typeof value === "boolean"],
];

export class JsonSchema {
  /** Where each subschema with a `$ref` leads. */
  readonly targets = new Map<ValueMap, Subschema>();
  readonly #byAddress = new Map<string, Subschema>();
  /** The address that a subschema's `$ref` is relative to. */
  readonly #bases = new Map<ValueMap, string>();

  static read(root: Value): JsonSchema | SchemaError {
    try {
      return new JsonSchema(isSubschema(root) ? root : refuse("schema is invalid"));
    } catch (error) {
      if (error instanceof SchemaError) return error;
      throw error;
    }
  }

  private constructor(readonly root: Subschema) {
    this.#byAddress.set(BASE, root);
    this.#noteAddresses(root, BASE);
    // The set grows while it is gone through.
    const reached = new Set<Value>([root]);
    for (const schema of reached) {
      if (!isSubschema(schema)) refuse("Invalid type. Expected: valid schema, given: Invalid JSON");
      if (typeof schema === "boolean") continue;
      checkKeywords(schema);
      if (typeof schema.$ref === "string") {
        const target = this.#resolve(addressOf(schema.$ref, this.#bases.get(schema) ?? BASE));
        this.targets.set(schema, target);
        reached.add(target);
      }
      for (const inner of subschemasOf(schema)) reached.add(inner);
    }
  }

  /** A schema that bundles others may keep them under any key, so the search is not bound to keywords. */
  #noteAddresses(value: Value, outerBase: string): void {
    if (Array.isArray(value)) for (const item of value) this.#noteAddresses(item, outerBase);
    if (!isMap(value)) return;
    const id = stringAt(value, "$id") || stringAt(value, "id");
    const base = id && URL.canParse(id, outerBase) ? addressOf(id, outerBase).href.replace(/#$/, "") : outerBase;
    if (!this.#byAddress.has(base)) this.#byAddress.set(base, value);
    this.#bases.set(value, base);
    for (const inner of Object.values(value)) this.#noteAddresses(inner, base);
  }

  #resolve(address: URL): Subschema {
    const named = this.#byAddress.get(address.href);
    if (named !== undefined) return named;
    const [document = "", pointer = ""] = address.href.split("#");
    const [anchor, ...keys] = pointer.split("/").map(unescapeKey);
    let found: Value | undefined = this.#byAddress.get(document);
    if (found === undefined) throw new RemoteReference("a $ref leads out of the schema, and is not followed");
    for (const key of keys) found = Array.isArray(found) ? found[Number(key)] : valueAt(found, key);
    return anchor === "" && isSubschema(found) ? found : refuse("a $ref leads to no schema");
  }
}

function checkKeywords(schema: ValueMap): void {
  for (const [keywords, wanted, fits] of FORMS) {
    for (const keyword of keywords) {
      const value = valueAt(schema, keyword);
      if (value !== undefined && !fits(value)) refuse(`${keyword} must be ${wanted}`);
    }
  }
  const unknown = typesOf(schema).find((type) => !TYPES.includes(type));
  if (unknown !== undefined)
    refuse(
      `has a primitive type that is NOT VALID -- given: /${unknown}/ Expected valid values are:[${TYPES.join(" ")}]`,
    );
  if (entriesAt(schema, "patternProperties").some(([pattern]) => !compilePattern(pattern)))
    refuse("each key of patternProperties must be a valid regex");
}

function subschemasOf(schema: ValueMap): Value[] {
  return [
    ...[...ONE_SCHEMA, ...SCHEMA_LISTS, "items"].flatMap((keyword) => valueAt(schema, keyword) ?? []),
    ...SCHEMA_MAPS.flatMap((keyword) => entriesAt(schema, keyword).map(([, inner]) => inner)),
    ...entriesAt(schema, "dependencies").flatMap(([, inner]) => (isStrings(inner) ? [] : [inner])),
  ];
}

export function typesOf(schema: ValueMap): string[] {
  const { type } = schema;
  return (Array.isArray(type) ? type : [type]).filter((one) => typeof one === "string");
}

export function entriesAt(schema: ValueMap, keyword: string): [string, Value][] {
  const map = valueAt(schema, keyword);
  return isMap(map) ? Object.entries(map) : [];
}

function addressOf(reference: string, base: string): URL {
  return URL.canParse(reference, base) ? new URL(reference, base) : refuse("a $ref is no URI");
}

function unescapeKey(key: string): string {
  try {
    return decodeURIComponent(key).replaceAll("~1", "/").replaceAll("~0", "~");
  } catch {
    return refuse("a $ref is no URI");
  }
}

function refuse(reason: string): never {
  throw new SchemaError(reason);
}
