import { canonical } from "../../core/json.js";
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
  return new Validation(schema, onStep).of(schema.root, value, []).violations;
}

/** How a value fared against one schema. `likeness` is gojsonschema's guess at whether it was meant for that one. */
interface Attempt {
  violations: Violation[];
  likeness: number;
}

/** A fault of the value itself, or an attempt at a schema further in. */
type Found = Fault | Attempt;

const FAULT_LIKENESS = -2;

class Validation {
  constructor(
    private readonly document: JsonSchema,
    private readonly onStep: () => void,
  ) {}

  of(schema: Value | undefined, value: Value, path: Path): Attempt {
    this.onStep();
    const target = isMap(schema) ? this.document.targets.get(schema) : undefined;
    if (target !== undefined) return this.of(target, value, path);

    const attempt: Attempt = { violations: [], likeness: 0 };
    for (const found of this.#keywords(schema, value, path)) {
      const isOwn = Array.isArray(found);
      if (isOwn) attempt.violations.push({ path, type: found[0], description: found[1] });
      else for (const violation of found.violations) attempt.violations.push(violation);
      attempt.likeness += isOwn ? FAULT_LIKENESS : found.likeness;
    }
    return attempt;
  }

  *#keywords(schema: Value | undefined, value: Value, path: Path): Generator<Found> {
    if (schema === false) yield ["false", "False always fails validation"];
    if (!isMap(schema)) return;
    const [types, type] = [typesOf(schema), typeOf(value)];
    if (types.length > 0 && !types.includes(type) && !(type === "integer" && types.includes("number"))) {
      const expected = types.length > 1 ? `[${types.join(",")}]` : types.join();
      return yield ["invalid_type", `Invalid type. Expected: ${expected}, given: ${type}`];
    }
    yield { violations: [], likeness: value === null || typeof value === "boolean" ? 3 : 4 };
    yield* this.#combinations(schema, value, path);
    if (typeof value === "number" || typeof value === "bigint") yield* numberFaults(schema, value);
    if (Array.isArray(value)) yield* this.#items(schema, value, path);
    if (isMap(value)) yield* this.#keys(schema, value, path);
    yield* constantFaults(schema, value, path);
    if (typeof value === "string") yield* stringFaults(schema, value);
    for (const [key, inner] of entriesAt(schema, "properties")) {
      const item = valueAt(value, key);
      if (item !== undefined) yield this.of(inner, item, [...path, key]);
    }
  }

  *#combinations(schema: ValueMap, value: Value, path: Path): Generator<Found> {
    const each = (keyword: string): Attempt[] => listAt(schema, keyword).map((inner) => this.of(inner, value, path));
    const [anyOf, oneOf, allOf] = [each("anyOf"), each("oneOf"), each("allOf")];
    if (anyOf.length > 0 && !anyOf.some(passes))
      yield* [fault("number_any_of", "Must validate at least one schema (anyOf)"), ...closest(anyOf)];
    if (oneOf.length > 0 && oneOf.filter(passes).length !== 1)
      yield* [fault("number_one_of", "Must validate one and only one schema (oneOf)"), ...closest(oneOf)];
    yield* allOf;
    if (!allOf.every(passes)) yield ["number_all_of", "Must validate all the schemas (allOf)"];
    if (schema.not !== undefined && passes(this.of(schema.not, value, path)))
      yield ["number_not", "Must not validate the schema (not)"];

    for (const [key, needed] of entriesAt(schema, "dependencies")) {
      if (valueAt(value, key) === undefined) continue;
      yield this.of(needed, value, path);
      for (const other of Array.isArray(needed) ? needed : [])
        if (typeof other === "string" && valueAt(value, other) === undefined)
          yield ["missing_dependency", `Has a dependency on ${other}`];
    }
    if (schema.if === undefined) return;
    const [branch, outcome] = passes(this.of(schema.if, value, path)) ? ["then", "valid"] : ["else", "not valid"];
    const attempt = this.of(schema[branch], value, path);
    if (!passes(attempt))
      yield* [fault(`condition_${branch}`, `Must validate "${branch}" as "if" was ${outcome}`), attempt];
  }

  *#items(schema: ValueMap, list: Value[], path: Path): Generator<Found> {
    const { items, additionalItems, contains } = schema;
    const isClosed = Array.isArray(items) && additionalItems === false;
    for (const [index, item] of (isClosed ? list.slice(0, items.length) : list).entries())
      yield this.of(Array.isArray(items) ? (items[index] ?? additionalItems) : items, item, [...path, index]);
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
    if (contains === undefined) return;
    const candidates = list.map((item, index) => this.of(contains, item, [...path, index]));
    if (!candidates.some(passes))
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
      for (const [, inner] of matching) yield this.of(inner, item, [...path, key]);
      if (matching.length > 0 || valueAt(schema, "properties", key) !== undefined) continue;
      if (schema.additionalProperties === false)
        yield ["additional_property_not_allowed", `Additional property ${key} is not allowed`];
      else yield this.of(schema.additionalProperties, item, [...path, key]);
    }
    for (const [key] of entries) {
      const attempt = this.of(schema.propertyNames, key, path);
      if (!passes(attempt))
        yield* [fault("invalid_property_name", `Property name of "${key}" does not match`), attempt];
    }
  }
}

const fault = (...parts: Fault): Fault => parts;

function passes({ violations }: Attempt): boolean {
  return violations.length === 0;
}

/** The attempt whose faults are worth showing, unless one has passed. */
function closest(attempts: readonly Attempt[]): Attempt[] {
  return attempts.some(passes) ? [] : attempts.toSorted((a, b) => b.likeness - a.likeness).slice(0, 1);
}

function* constantFaults(schema: ValueMap, value: Value, path: Path): Generator<Fault> {
  const field = path.length > 0 ? path.join(".") : "(Root)";
  const allowed = listAt(schema, "enum").map(canonical);
  if (schema.const !== undefined && canonical(schema.const) !== canonical(value))
    yield ["const", `${field} does not match: ${canonical(schema.const)}`];
  if (schema.enum !== undefined && !allowed.includes(canonical(value)))
    yield ["enum", `${field} must be one of the following: ${allowed.join(", ")}`];
}

function typeOf(value: Value): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return typeof value === "bigint" || Number.isInteger(value) ? "integer" : typeof value;
}
