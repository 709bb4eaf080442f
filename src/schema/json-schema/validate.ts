import { isMap, listAt, valueAt } from "../../core/value.js";
import type { Path, Value, ValueMap } from "../../core/value.js";
import { compareText } from "../../core/words.js";
import { compilePattern } from "../re2.js";
import { limitAt, numberFaults, stringFaults } from "./scalars.js";
import type { Fault } from "./scalars.js";
import { entriesAt, typesOf } from "./schema.js";
import type { JsonSchema } from "./schema.js";

export interface Violation {
  path: Path;
  type: string;
  description: string;
}

/** `onStep` is called for each subschema that is tried, so that a caller can end a validation that takes too long. */
export function validate(schema: JsonSchema, value: Value, onStep: () => void): Violation[] {
  return new Validation(schema, onStep).of(schema.root, value, []);
}

/** A fault of the value itself, or one found further in. */
type Found = Fault | Violation;

class Validation {
  constructor(
    private readonly document: JsonSchema,
    private readonly onStep: () => void,
  ) {}

  of(schema: Value | undefined, value: Value, path: Path): Violation[] {
    this.onStep();
    if (!isMap(schema))
      return schema === false ? [{ path, type: "false", description: "False always fails validation" }] : [];
    const target = this.document.targets.get(schema);
    if (target !== undefined) return this.of(target, value, path);
    return [...this.#keywords(schema, value, path)].map((found) =>
      Array.isArray(found) ? { path, type: found[0], description: found[1] } : found,
    );
  }

  *#keywords(schema: ValueMap, value: Value, path: Path): Generator<Found> {
    const [types, type] = [typesOf(schema), typeOf(value)];
    if (types.length > 0 && !types.includes(type) && !(type === "integer" && types.includes("number"))) {
      yield [
        "invalid_type",
        `Invalid type. Expected: ${types.length > 1 ? `[${types.join(",")}]` : types.join()}, given: ${type}`,
      ];
      return;
    }
    yield* this.#combinations(schema, value, path);
    if (typeof value === "number" || typeof value === "bigint") yield* numberFaults(schema, value);
    if (Array.isArray(value)) yield* this.#items(schema, value, path);
    if (isMap(value)) yield* this.#keys(schema, value, path);
    yield* constantFaults(schema, value, path);
    if (typeof value === "string") yield* stringFaults(schema, value);
    for (const [key, inner] of entriesAt(schema, "properties")) {
      const item = valueAt(value, key);
      if (item !== undefined) yield* this.of(inner, item, [...path, key]);
    }
  }

  *#combinations(schema: ValueMap, value: Value, path: Path): Generator<Found> {
    const each = (keyword: string): Violation[][] =>
      listAt(schema, keyword).map((inner) => this.of(inner, value, path));
    const [anyOf, oneOf, allOf] = [each("anyOf"), each("oneOf"), each("allOf").flat()];
    if (anyOf.length > 0 && passes(anyOf) === 0)
      yield* [fault("number_any_of", "Must validate at least one schema (anyOf)"), ...closest(anyOf)];
    if (oneOf.length > 0 && passes(oneOf) !== 1)
      yield* [fault("number_one_of", "Must validate one and only one schema (oneOf)"), ...closest(oneOf)];
    if (allOf.length > 0) yield* [...allOf, fault("number_all_of", "Must validate all the schemas (allOf)")];
    if (schema.not !== undefined && this.of(schema.not, value, path).length === 0)
      yield ["number_not", "Must not validate the schema (not)"];

    for (const [key, needed] of entriesAt(schema, "dependencies")) {
      if (valueAt(value, key) === undefined) continue;
      yield* this.of(needed, value, path);
      for (const other of Array.isArray(needed) ? needed : [])
        if (typeof other === "string" && valueAt(value, other) === undefined)
          yield ["missing_dependency", `Has a dependency on ${other}`];
    }
    if (schema.if === undefined) return;
    const [branch, outcome] = this.of(schema.if, value, path).length === 0 ? ["then", "valid"] : ["else", "not valid"];
    const violations = this.of(schema[branch], value, path);
    if (violations.length > 0)
      yield* [fault(`condition_${branch}`, `Must validate "${branch}" as "if" was ${outcome}`), ...violations];
  }

  *#items(schema: ValueMap, list: Value[], path: Path): Generator<Found> {
    const { items, additionalItems, contains } = schema;
    const isClosed = Array.isArray(items) && additionalItems === false;
    for (const [index, item] of (isClosed ? list.slice(0, items.length) : list).entries())
      yield* this.of(Array.isArray(items) ? (items[index] ?? additionalItems) : items, item, [...path, index]);
    if (isClosed && list.length > items.length)
      yield ["array_no_additional_items", "No additional items allowed on array"];

    const [least = 0, most = Infinity] = [limitAt(schema, "minItems"), limitAt(schema, "maxItems")];
    if (list.length < least) yield ["array_min_items", `Array must have at least ${least} items`];
    if (list.length > most) yield ["array_max_items", `Array must have at most ${most} items`];
    const seen = new Map<string, number>();
    for (const [index, text] of (schema.uniqueItems === true ? list.map(canonical) : []).entries()) {
      if (seen.has(text)) yield ["unique", `array items[${seen.get(text)},${index}] must be unique`];
      seen.set(text, index);
    }
    const candidates =
      contains === undefined ? [[]] : list.map((item, index) => this.of(contains, item, [...path, index]));
    if (passes(candidates) === 0)
      yield* [fault("contains", "At least one of the items must match"), ...closest(candidates)];
  }

  *#keys(schema: ValueMap, map: ValueMap, path: Path): Generator<Found> {
    const entries = Object.entries(map).toSorted(([a], [b]) => compareText(a, b));
    const [least = 0, most = Infinity] = [limitAt(schema, "minProperties"), limitAt(schema, "maxProperties")];
    if (entries.length < least) yield ["array_min_properties", `Must have at least ${least} properties`];
    if (entries.length > most) yield ["array_max_properties", `Must have at most ${most} properties`];
    for (const key of listAt(schema, "required"))
      if (typeof key === "string" && !Object.hasOwn(map, key)) yield ["required", `${key} is required`];

    for (const [key, item] of entries) {
      const matching = entriesAt(schema, "patternProperties").filter(([pattern]) => compilePattern(pattern)?.test(key));
      for (const [, inner] of matching) yield* this.of(inner, item, [...path, key]);
      if (matching.length > 0 || valueAt(schema, "properties", key) !== undefined) continue;
      if (schema.additionalProperties === false)
        yield ["additional_property_not_allowed", `Additional property ${key} is not allowed`];
      else yield* this.of(schema.additionalProperties, item, [...path, key]);
    }
    for (const [key] of entries) {
      const violations = this.of(schema.propertyNames, key, path);
      if (violations.length > 0)
        yield* [fault("invalid_property_name", `Property name of "${key}" does not match`), ...violations];
    }
  }
}

const fault = (...parts: Fault): Fault => parts;

function passes(attempts: readonly Violation[][]): number {
  return attempts.filter(({ length }) => length === 0).length;
}

/** Of several schemas that a value might have been meant for, the one that it misses by least. */
function closest(attempts: readonly Violation[][]): Violation[] {
  return attempts.toSorted((a, b) => a.length - b.length)[0] ?? [];
}

function* constantFaults(schema: ValueMap, value: Value, path: Path): Generator<Fault> {
  const field = path.length > 0 ? path.join(".") : "(Root)";
  const allowed = listAt(schema, "enum").map(canonical);
  if (schema.const !== undefined && canonical(schema.const) !== canonical(value))
    yield ["const", `${field} does not match: ${canonical(schema.const)}`];
  if (allowed.length > 0 && !allowed.includes(canonical(value)))
    yield ["enum", `${field} must be one of the following: ${allowed.join(", ")}`];
}

function typeOf(value: Value): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return typeof value === "bigint" || Number.isInteger(value) ? "integer" : typeof value;
}

/** JSON that is the same for equal values. */
function canonical(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isMap(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const keys = Object.keys(value).toSorted(compareText);
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key] ?? null)}`).join()}}`;
}
