import { unescapeField } from "../../../cel/structural.js";
import { itemsOf, propertyOf, valuesOf } from "../../../k8s/crd/schema.js";
import type { CrdSchema } from "../../../k8s/crd/schema.js";
import { ESTIMATE_SINCE } from "./estimator-releases.js";

// How large the API server reckons that a value can be. Where the schema sets no bound, the size of a request does.

const LARGEST_REQUEST = 3 * 1024 * 1024;
const BYTES_PER_CHARACTER = 4;

/** The least and the most bytes in JSON, for the strings that rules see as times. */
const TIME_FORMATS = new Map([
  ["duration", [3, 32]],
  ["date", [12, 12]],
  ["date-time", [21, 32]],
]);

export function isTime({ type, format = "" }: CrdSchema): boolean {
  return type === "string" && TIME_FORMATS.has(format);
}

function leastBytes(schema: CrdSchema): number {
  const { type, format = "", required = [] } = schema;
  if (type === "boolean") return 4;
  if (type === "string") return TIME_FORMATS.get(format)?.[0] ?? 2;
  if (type !== "object") return type === "array" ? 2 : 1;
  let bytes = 2;
  for (const key of new Set(required)) {
    const field = propertyOf(schema, key);
    const hasType = field?.type ?? field?.["x-kubernetes-int-or-string"];
    if (field && hasType && field.default === undefined) bytes += key.length + 4 + leastBytes(field);
  }
  return bytes;
}

/** How many values of this schema fit in one request. */
export function mostOccurrences(schema: CrdSchema): number {
  return Math.floor(LARGEST_REQUEST / (leastBytes(schema) + 1));
}

/** The most items of a list, entries of a map or bytes of a string. Anything else has no size. */
function largestSize(schema: CrdSchema, release: number): number {
  const room = LARGEST_REQUEST - 2;
  const bound = (given: number | bigint | undefined, otherwise: number): number =>
    Math.max(0, Number(given ?? Math.floor(otherwise)));
  const [items, values] = [itemsOf(schema), valuesOf(schema)];
  if (items) return bound(schema.maxItems, room / (leastBytes(items) + 1));
  if (values) return bound(schema.maxProperties, room / (leastBytes(values) + 6));
  if (schema.type !== "string" && !schema["x-kubernetes-int-or-string"]) return 0;

  const { format = "", maxLength, enum: options = [] } = schema;
  if (schema["x-kubernetes-int-or-string"] && (maxLength === undefined || release < ESTIMATE_SINCE.intOrString))
    return room;
  if (isTime(schema)) return TIME_FORMATS.get(format)?.[1] ?? 0;
  if (maxLength !== undefined) return bound(maxLength, 0) * (format === "byte" ? 1 : BYTES_PER_CHARACTER);
  if (options.length === 0 || release < ESTIMATE_SINCE.enums) return room;
  return options.reduce<number>((most, option) => Math.max(most, typeof option === "string" ? option.length : 0), 0);
}

/** Steps of a path, beside the names of fields. No field can have such a name in a rule. */
export const [ITEMS, KEYS, INDEXES] = ["@items", "@keys", "@indexes"];

const ANY_TEXT: CrdSchema = { type: "string" };
const LONGEST_NAME = 253;

/** The fields that every object has. `metadata` is what the schema itself says of that field. */
function resourceFields(metadata: CrdSchema, release: number): CrdSchema {
  const name = (key: string, most: number): CrdSchema =>
    release < ESTIMATE_SINCE.names
      ? ANY_TEXT
      : { ...ANY_TEXT, maxLength: Math.min(Number(propertyOf(metadata, key)?.maxLength ?? most), most) };
  const names = { name: name("name", LONGEST_NAME), generateName: name("generateName", LONGEST_NAME - 1) };
  return { properties: { apiVersion: ANY_TEXT, kind: ANY_TEXT, metadata: { type: "object", properties: names } } };
}

function fieldOf(schema: CrdSchema, name: string, isResource: boolean, release: number): CrdSchema | undefined {
  const declared = propertyOf(schema, name);
  if (!isResource && schema["x-kubernetes-embedded-resource"] !== true) return declared;
  // A schema's own bounds count only if it declares all four of the fields that every object has.
  const metadata = propertyOf(schema, "metadata") ?? {};
  const declaresAll =
    propertyOf(schema, "apiVersion") &&
    propertyOf(schema, "kind") &&
    propertyOf(metadata, "name") &&
    propertyOf(metadata, "generateName");
  return declaresAll ? declared : (propertyOf(resourceFields(metadata, release), name) ?? declared);
}

/** Where a rule stands. */
export interface SizedPlace {
  schema: CrdSchema;
  isResource: boolean;
  release: number;
}

/** The size of what a path leads to. Its first step is taken to be `self`, whatever it is. */
export function sizeAt(path: readonly string[], { schema: root, isResource, release }: SizedPlace): number | undefined {
  let schema = path.length > 0 ? root : undefined;
  for (const [index, step] of path.slice(1).entries()) {
    if (!schema) break;
    if (step === ITEMS) schema = itemsOf(schema) ?? valuesOf(schema);
    // The server takes the keys of a map to be empty.
    else if (step === KEYS) schema = valuesOf(schema) && {};
    else schema = fieldOf(schema, unescapeField(step), isResource && index === 0, release);
  }
  return schema && largestSize(schema, release);
}
