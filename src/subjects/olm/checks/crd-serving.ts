import { defineCheck } from "../../../core/check.js";
import { listOf, quote } from "../../../core/words.js";
import { sectionsOf } from "../../../k8s/crd.js";
import type { CrdSection } from "../../../k8s/crd.js";
import type { CrdSchema } from "../../../k8s/shapes/crd.js";
import { forEachCrd, REFUSED } from "./crd-check.js";
import type { CrdProblem } from "./crd-check.js";

const COLUMN_TYPES = ["integer", "number", "string", "boolean", "date"];
const COLUMN_FORMATS = ["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];

const crdPrinterColumnInvalid = defineCheck({
  id: "olm/crd-printer-column-invalid",
  severity: "error",
  summary: "One of a CRD's additionalPrinterColumns is incomplete or malformed.",
  why: REFUSED,
  remedy: `Give each column a name, a type (${listOf(COLUMN_TYPES, "or")}) and a path that starts with a dot.`,
  run: forEachCrd(function* (crd) {
    for (const section of sectionsOf(crd)) {
      for (const [index, { name = "", type = "", format, jsonPath = "" }] of (
        section.additionalPrinterColumns ?? []
      ).entries()) {
        const path = [...section.path, "additionalPrinterColumns", index];
        const column = `the column ${quote(name)}`;
        if (!name) yield [[...path, "name"], "a column has no name"];
        if (!COLUMN_TYPES.includes(type)) yield [[...path, "type"], `${column} has the unknown type ${quote(type)}`];
        if (format && !COLUMN_FORMATS.includes(format)) {
          yield [[...path, "format"], `${column} has a format other than ${listOf(COLUMN_FORMATS, "or")}`];
        }
        if (!jsonPath.startsWith("."))
          yield [[...path, crd.isBeta ? "JSONPath" : "jsonPath"], `the path of ${column} must start with a dot`];
      }
    }
  }),
});

const SCALE_PATHS = [
  ["specReplicasPath", [".spec."]],
  ["statusReplicasPath", [".status."]],
  ["labelSelectorPath", [".spec.", ".status."]],
] as const;

const crdScaleInvalid = defineCheck({
  id: "olm/crd-scale-invalid",
  severity: "error",
  summary: "A path of a CRD's scale subresource leads to the wrong part of the object.",
  why: REFUSED,
  remedy: "Put specReplicasPath under .spec, statusReplicasPath under .status, and labelSelectorPath under either.",
  run: forEachCrd(function* (crd) {
    for (const { path, subresources: { scale } = {} } of sectionsOf(crd)) {
      for (const [field, prefixes] of SCALE_PATHS) {
        const value = scale?.[field] ?? "";
        if (
          !scale ||
          (field === "labelSelectorPath" && value === "") ||
          prefixes.some((prefix) => value.startsWith(prefix))
        )
          continue;
        yield [[...path, "subresources", "scale", field], `${field} must start with ${listOf(prefixes, "or")}`];
      }
    }
  }),
});

const MOST_SELECTABLE_FIELDS = 8;

const crdSelectableFieldInvalid = defineCheck({
  id: "olm/crd-selectable-field-invalid",
  severity: "error",
  summary: "One of a CRD's selectableFields cannot be selected on.",
  why: REFUSED,
  remedy: "List at most 8 different string, boolean or integer fields of the schema, outside metadata and lists.",
  run: forEachCrd((crd) => sectionsOf(crd).flatMap((section) => [...selectableFieldProblems(section)])),
});

function* selectableFieldProblems({ path, selectableFields = [], validation }: CrdSection): Generator<CrdProblem> {
  if (selectableFields.length === 0) return;
  const schema = validation?.openAPIV3Schema;
  if (!schema) return yield [[...path, "selectableFields"], "selectableFields need a schema beside them"];

  const seen = new Set<string>();
  for (const [index, { jsonPath = "" }] of selectableFields.entries()) {
    const problem = seen.has(jsonPath) ? "is listed twice" : whyNotSelectable(jsonPath, schema);
    if (problem)
      yield [[...path, "selectableFields", index, "jsonPath"], `the selectable field ${quote(jsonPath)} ${problem}`];
    seen.add(jsonPath);
  }
  if (seen.size > MOST_SELECTABLE_FIELDS)
    yield [[...path, "selectableFields"], `there are ${seen.size} selectable fields`];
}

function whyNotSelectable(jsonPath: string, root: CrdSchema): string | undefined {
  if (!/^(?:\.[^.[\]]+)+$/.test(jsonPath)) return "is not a plain path such as .spec.colour";
  const steps = jsonPath.split(".").slice(1);
  if (steps[0] === "metadata") return "lies under metadata";

  let schema = root;
  for (const step of steps) {
    const { properties = {}, additionalProperties } = schema;
    const child = Object.hasOwn(properties, step)
      ? properties[step]
      : Object.keys(properties).length === 0 && additionalProperties;
    if (typeof child !== "object") return "is not in the schema";
    schema = child;
  }
  return ["string", "boolean", "integer"].includes(schema.type ?? "")
    ? undefined
    : "is not a string, boolean or integer";
}

export const CRD_SERVING_CHECKS = [crdPrinterColumnInvalid, crdScaleInvalid, crdSelectableFieldInvalid];
