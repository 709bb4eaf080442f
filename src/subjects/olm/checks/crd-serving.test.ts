import { describeCheck } from "../../../../test/support/bundle.js";

const COLUMN = "spec.versions[0].additionalPrinterColumns[0]";
const column = (b, rest) =>
  (b.version.additionalPrinterColumns = [{ name: "Age", type: "date", jsonPath: ".a", ...rest }]);

describeCheck("olm/crd-printer-column-invalid", {
  fires: [
    [(b) => column(b, { name: "" }), "no name", `${COLUMN}.name`],
    [(b) => column(b, { type: "bool" }), '"bool"', `${COLUMN}.type`],
    [(b) => column(b, { format: "uri" }), "format", `${COLUMN}.format`],
    [(b) => column(b, { jsonPath: "spec.a" }), "with a dot", `${COLUMN}.jsonPath`],
    [
      (b) => b.toBeta({ additionalPrinterColumns: [{ name: "A", type: "date" }] }),
      "with a dot",
      "spec.additionalPrinterColumns[0].JSONPath",
      "removed-api",
    ],
  ],
  silent: [(b) => column(b, { jsonPath: undefined, JSONPath: ".a", format: "date-time" })],
});

const SCALE = "spec.versions[0].subresources.scale";
const scale = (b, rest) =>
  (b.version.subresources = { scale: { specReplicasPath: ".spec.n", statusReplicasPath: ".status.n", ...rest } });

describeCheck("olm/crd-scale-invalid", {
  fires: [
    [(b) => scale(b, { specReplicasPath: "" }), ".spec.", `${SCALE}.specReplicasPath`],
    [(b) => scale(b, { statusReplicasPath: ".spec.n" }), ".status.", `${SCALE}.statusReplicasPath`],
    [(b) => scale(b, { labelSelectorPath: ".selector" }), ".spec. or .status.", `${SCALE}.labelSelectorPath`],
  ],
  silent: [(b) => scale(b, {}), (b) => (b.version.subresources = { status: {} })],
});

const FIELDS = "spec.versions[0].selectableFields";
const select = (b, ...paths) => (b.version.selectableFields = paths.map((jsonPath) => ({ jsonPath })));
const anyKey = (b) =>
  (b.version.schema.openAPIV3Schema.properties.tags = { type: "object", additionalProperties: { type: "string" } });

describeCheck("olm/crd-selectable-field-invalid", {
  fires: [
    [(b) => select(b, ".spec.size"), "not in the schema", `${FIELDS}[0].jsonPath`],
    [(b) => select(b, ".spec.constructor"), "not in the schema", `${FIELDS}[0].jsonPath`],
    [(b) => select(b, ".spec"), "not a string", `${FIELDS}[0].jsonPath`],
    [(b) => select(b, ".spec.colour[0]"), "not a plain path", `${FIELDS}[0].jsonPath`],
    [(b) => select(b, ".metadata.name"), "under metadata", `${FIELDS}[0].jsonPath`],
    [(b) => select(b, ".spec.colour", ".spec.colour"), "twice", `${FIELDS}[1].jsonPath`],
    [(b) => [anyKey(b), select(b, ...Array.from("abcdefghi", (name) => `.tags.${name}`))], "9 selectable", FIELDS],
    [(b) => [select(b, ".a"), delete b.version.schema], "need a schema", FIELDS, "crd-schema-missing"],
  ],
  silent: [(b) => [anyKey(b), select(b, ".spec.colour", ".tags.a")]],
});
