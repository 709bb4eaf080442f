import { reserve } from "../../../core/memory.js";
import type { Path } from "../../../core/value.js";
import { nearest } from "../../../core/words.js";
import { hasProperties, itemsOf, propertyOf, RESOURCE_FIELDS, valuesOf } from "../../../k8s/crd/schema.js";
import type { CrdSchema } from "../../../k8s/crd/schema.js";
import { structOf } from "../../decode/schema.js";
import { invalidValue, unknownField } from "../../fault.js";
import type { Fault } from "../../fault.js";
import { checkDefault } from "./defaults.js";
import { checkKeywords, checkMerging, formsOf, isSet, setKeywords, UNSUPPORTED } from "./keywords.js";
import type { Refuse } from "./keywords.js";
import { checkRoot } from "./root.js";
import type { SchemaNode, SchemaSetting, Surroundings } from "./schema-node.js";

// A CRD's schema must be structural: each field has one type, which is given outside allOf, anyOf, oneOf and not.

export interface Inspection {
  faults: Fault[];
  /** How many of them are more than an unknown keyword. */
  refusals: number;
  withRules: SchemaNode[];
}

const NOT_IN_COMBINATORS = /^(?:type|default|title|description|nullable|additionalProperties|x-kubernetes-.*)$/;
const EMBEDDED = "x-kubernetes-embedded-resource";
const INT_OR_STRING = "x-kubernetes-int-or-string";
const KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields";

/** Parts with no fault and no rule, each with the setting that this holds for. Repeated parts are often one object. */
const foundSound = new WeakMap<CrdSchema, number>();

/** For one that has a fault or a rule. */
const BYTES_PER_NODE = 1500;

export function inspectSchema(root: CrdSchema, setting: SchemaSetting): Inspection {
  const inspector = new Inspector(setting.release);
  inspector.visitRoot(root, setting.hasStatus);
  reserve(BYTES_PER_NODE * inspector.faults.length);
  return inspector;
}

class Inspector implements Inspection {
  readonly faults: Fault[] = [];
  refusals = 0;
  readonly withRules: SchemaNode[] = [];
  readonly #path: (string | number)[] = [];
  readonly #keywords: ReadonlyMap<string, unknown>;

  constructor(readonly release: number) {
    this.#keywords = structOf("apiextensions.v1.JSONSchemaProps", release).fields;
  }

  readonly #refuse: Refuse = (steps, problem, fix) => {
    this.refusals++;
    this.faults.push({ check: invalidValue, path: [...this.#path, ...steps], problem, fix });
  };

  #below(steps: Path, look: () => void): void {
    this.#path.push(...steps);
    look();
    this.#path.length -= steps.length;
  }

  visitRoot(root: CrdSchema, hasStatus: boolean): void {
    checkRoot(root, hasStatus, this.#keywords, this.#refuse);
    this.#inspect(root, { dropsUnknown: false, isMatchable: true, occurrences: 1 });
  }

  #visit(schema: CrdSchema, around: Surroundings): void {
    if (isPlainScalar(schema)) return;
    if (!schema.properties || around.meta) return this.#inspect(schema, around);
    const setting = this.release * 4 + (around.dropsUnknown ? 2 : 0) + (around.defaults ? 1 : 0);
    if (foundSound.get(schema) === setting) return;
    const known = this.faults.length + this.withRules.length;
    this.#inspect(schema, around);
    if (this.faults.length + this.withRules.length === known) foundSound.set(schema, setting);
  }

  #inspect(schema: CrdSchema, around: Surroundings): void {
    reserve(BYTES_PER_NODE);
    const path = this.#path;
    const known = this.refusals;
    const slip = this.#checkOwnKeywords(schema, around.dropsUnknown);
    // An unsupported keyword, such as $ref, may well stand for the type.
    if (this.refusals === known) this.#checkType(schema, slip);
    checkMerging(schema, this.#refuse);
    const isResource = path.length === 0 || schema[EMBEDDED] === true;
    if (isResource) this.#checkResource(schema, around);

    if (schema["x-kubernetes-validations"]?.length) this.withRules.push({ ...around, schema, path: [...path] });
    if (schema.anyOf ?? schema.allOf ?? schema.oneOf ?? schema.not) this.#visitForms(schema, around.dropsUnknown, true);
    this.#visitChildren(schema, around, isResource);

    if (schema.default === undefined) return;
    if (around.defaults === "refused")
      this.#refuse(["default"], "is not allowed in an object's own apiVersion, kind or metadata", "Remove it.");
    else if (!around.defaults && this.refusals === known)
      checkDefault({ ...around, schema, path }, this.release, this.#refuse);
  }

  #visitChildren(schema: CrdSchema, around: Surroundings, isResource: boolean): void {
    const { properties, additionalProperties } = schema;
    if (!properties && !additionalProperties && !schema.items) return;
    const path = this.#path;
    const ofMeta: Partial<Surroundings> = path.length === 0 ? META_OF_ROOT : EMBEDDED_META;
    // With additionalProperties the server counts the object as a map, even for the fields that it names.
    const ofField =
      additionalProperties === undefined
        ? around
        : { ...around, occurrences: times(around.occurrences, schema.maxProperties) };
    for (const key in properties) {
      path.push("properties", key);
      this.#visit(properties[key] ?? {}, isResource && RESOURCE_FIELDS.has(key) ? { ...ofField, ...ofMeta } : ofField);
      path.length -= 2;
    }

    const [values, items] = [valuesOf(schema), itemsOf(schema)];
    if (values) {
      const occurrences = times(around.occurrences, schema.maxProperties);
      const defaults = around.meta ? "refused" : "unchecked";
      this.#below(["additionalProperties"], () =>
        this.#visit(values, { ...around, dropsUnknown: true, occurrences, defaults }),
      );
    }
    if (items) {
      const occurrences = times(around.occurrences, schema.maxItems);
      const isMatchable = around.isMatchable && schema["x-kubernetes-list-type"] === "map";
      this.#below(["items"], () => this.#visit(items, { ...around, dropsUnknown: true, occurrences, isMatchable }));
    }
  }

  /** Returns the unknown keyword that is a slip for a `type` that is missing. That is left to `#checkType`. */
  #checkOwnKeywords(schema: CrdSchema, dropsUnknown: boolean): string | undefined {
    let slip: string | undefined;
    for (const keyword in schema) {
      if (keyword === "type" || keyword === "description") continue;
      const fix = UNSUPPORTED.get(keyword);
      if (fix && isSet(keyword, Reflect.get(schema, keyword)))
        this.#refuse([keyword], "is not supported in a CRD", fix);
      if (this.#keywords.has(keyword)) continue;
      if (lacksType(schema) && nearest(keyword, ["type"])) slip = keyword;
      else if (!dropsUnknown) this.#reportUnknown([], keyword, this.#keywords);
    }
    checkKeywords(schema, this.#refuse);

    const rules = dropsUnknown ? undefined : schema["x-kubernetes-validations"];
    for (const [index, rule] of rules?.entries() ?? []) {
      const { fields } = structOf("apiextensions.v1.ValidationRule", this.release);
      for (const key in rule)
        if (!fields.has(key)) this.#reportUnknown(["x-kubernetes-validations", index], key, fields);
    }
    return slip;
  }

  #reportUnknown(steps: Path, key: string, keywords: ReadonlyMap<string, unknown>): void {
    const meant = nearest(key, keywords.keys());
    const fix = meant ? `Did you mean ${meant}?` : "Remove it, or move it under properties if it is a field.";
    const problem = `is not a keyword that a CRD can have on Kubernetes 1.${this.release}`;
    this.faults.push({ check: unknownField, path: [...this.#path, ...steps, key], problem, fix });
  }

  #checkType(schema: CrdSchema, slip: string | undefined): void {
    const { type } = schema;
    if (slip) this.#refuse([slip], "is not a keyword, and the field has no type", "Did you mean type?");
    else if (schema[EMBEDDED] && type !== "object")
      this.#refuse(["type"], `must be object beside ${EMBEDDED}`, "Set it to object.");
    else if (lacksType(schema)) this.#refuse(["type"], "is required", `Give it a type, or set ${KEEPS_UNKNOWN}: true.`);
    if (type === "array" && !itemsOf(schema))
      this.#refuse(["items"], "is required for an array", "Give the schema of its items.");
    if (!schema[INT_OR_STRING]) return;
    for (const keyword of [KEEPS_UNKNOWN, EMBEDDED] as const)
      if (schema[keyword]) this.#refuse([keyword], `cannot be true beside ${INT_OR_STRING}`, "Keep one of the two.");
  }

  #checkResource(schema: CrdSchema, { meta }: Surroundings): void {
    for (const key of RESOURCE_FIELDS) {
      const [field, type] = [propertyOf(schema, key), key === "metadata" ? "object" : "string"];
      if (field && !lacksType(field) && field.type !== type)
        this.#refuse(["properties", key, "type"], `must be ${type}`, `Set it to ${type}.`);
    }
    if (!schema[EMBEDDED]) return;
    if (meta) this.#refuse([EMBEDDED], "cannot be used inside an object's metadata", "Remove it.");
    if (schema.additionalProperties !== undefined)
      this.#refuse(["additionalProperties"], `cannot stand beside ${EMBEDDED}`, `Use ${KEEPS_UNKNOWN}: true.`);
    else if (!schema[KEEPS_UNKNOWN] && !hasProperties(schema))
      this.#refuse([EMBEDDED], `needs properties or ${KEEPS_UNKNOWN} beside it`, `Add ${KEEPS_UNKNOWN}: true.`);
  }

  /** `mayNameTypes` is for the places where `anyOf: [{type: integer}, {type: string}]` is allowed. */
  #visitForms(schema: CrdSchema, dropsUnknown: boolean, mayNameTypes: boolean, isNested = false): void {
    const isExempt = mayNameTypes && isIntOrString(schema.anyOf);
    for (const [steps, form] of formsOf(schema)) {
      if (isExempt && steps[0] === "anyOf") continue;
      const isFirstOfAll = !isNested && steps[0] === "allOf" && steps[1] === 0;
      this.#below(steps, () => this.#visitForm(form, dropsUnknown, isFirstOfAll));
    }
  }

  #visitForm(form: CrdSchema, dropsUnknown: boolean, mayNameTypes = false): void {
    const slip = this.#checkOwnKeywords(form, dropsUnknown);
    if (slip && !dropsUnknown) this.#reportUnknown([], slip, this.#keywords);
    const misplaced: Path[] = setKeywords(form)
      .filter((keyword) => NOT_IN_COMBINATORS.test(keyword) && this.#keywords.has(keyword))
      .map((keyword) => [keyword]);
    if (propertyOf(form, "metadata")) misplaced.push(["properties", "metadata"]);
    for (const steps of misplaced)
      this.#refuse(
        steps,
        "cannot be used inside allOf, anyOf, oneOf or not",
        "Move it out. Those may only constrain values.",
      );

    this.#visitForms(form, dropsUnknown, mayNameTypes, true);
    for (const [key, inner] of Object.entries(form.properties ?? {}))
      this.#below(["properties", key], () => this.#visitForm(inner, dropsUnknown));
    const items = itemsOf(form);
    if (items) this.#below(["items"], () => this.#visitForm(items, true));
  }
}

const META_OF_ROOT = { meta: "of the root", defaults: "refused" } as const;
const EMBEDDED_META = { meta: "embedded" } as const;

/** Most fields are no more than this, and nothing can be wrong with one. */
function isPlainScalar(schema: CrdSchema): boolean {
  for (const keyword in schema)
    if (keyword !== "type" && keyword !== "description" && keyword !== "format") return false;
  return schema.type === "string" || schema.type === "integer" || schema.type === "boolean";
}

function lacksType(schema: CrdSchema): boolean {
  return !schema.type && !schema[INT_OR_STRING] && !schema[KEEPS_UNKNOWN];
}

function times(occurrences: number, most: number | bigint | undefined): number {
  return most === undefined || occurrences === Infinity ? Infinity : occurrences * Math.max(0, Number(most));
}

function isIntOrString(forms: readonly CrdSchema[] = []): boolean {
  // The server reads an `items` that is neither a map nor a list as nothing.
  const isIgnored = (form: CrdSchema, key: string): boolean =>
    key === "items" ? typeof form.items !== "object" : /^(?:type|example|externalDocs)$/.test(key);
  const isBare = (form: CrdSchema): boolean =>
    form[KEEPS_UNKNOWN] !== false && setKeywords(form).every((key) => isIgnored(form, key));
  return forms.map(({ type }) => type).join() === "integer,string" && forms.every(isBare);
}
