import { isMap } from "../../core/value.js";
import {
  anything,
  base64,
  boolean,
  each,
  either,
  float,
  int32,
  int64,
  list,
  map,
  strictly,
  string,
  strings,
  struct,
} from "../../schema/shape.js";
import type { Decoded, Shape } from "../../schema/shape.js";
import { objectMeta, time, typeMeta } from "./meta.js";

/** The keywords that checks read. The others are held to their types all the same. */
export interface CrdSchema {
  readonly type?: string;
  readonly properties?: Readonly<Record<string, CrdSchema>>;
  readonly additionalProperties?: CrdSchema | boolean;
}

/** A keyword that takes one of two forms has a decoder of its own in Go, and only v1's minds the case of names. */
function schemaShape(nested: { ignoresCase: boolean }): Shape<CrdSchema> {
  const self = either<CrdSchema>(() => schema);
  const schemas = list(self);
  const schemaOr = (other: Shape<unknown>): Shape<unknown> =>
    strictly(
      either((value) => (isMap(value) ? schema : Array.isArray(value) ? other : anything)),
      nested,
    );
  const schemaOrBoolean = strictly(
    either<CrdSchema | boolean>((value) => (typeof value === "boolean" ? boolean : schema)),
    nested,
  );

  const schema: Shape<CrdSchema> = struct({
    ...each(string, "type", "format", "title", "description", "pattern", "id", "$schema", "$ref"),
    ...each(boolean, "nullable", "uniqueItems", "exclusiveMinimum", "exclusiveMaximum"),
    ...each(float, "minimum", "maximum", "multipleOf"),
    ...each(int64, "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"),
    ...each(anything, "default", "example"),
    ...each(map(self), "properties", "patternProperties", "definitions"),
    ...each(schemas, "allOf", "anyOf", "oneOf"),
    ...each(schemaOrBoolean, "additionalProperties", "additionalItems"),
    not: self,
    items: schemaOr(schemas),
    dependencies: map(schemaOr(strings)),
    required: strings,
    enum: list(anything),
    externalDocs: struct(each(string, "description", "url")),
    ...each(
      boolean,
      "x-kubernetes-preserve-unknown-fields",
      "x-kubernetes-embedded-resource",
      "x-kubernetes-int-or-string",
    ),
    ...each(string, "x-kubernetes-list-type", "x-kubernetes-map-type"),
    "x-kubernetes-list-map-keys": strings,
    "x-kubernetes-validations": list(
      struct({
        ...each(string, "rule", "message", "messageExpression", "reason", "fieldPath"),
        optionalOldSelf: boolean,
      }),
    ),
  });
  return schema;
}

const names = struct({
  ...each(string, "kind", "listKind", "plural", "singular"),
  ...each(strings, "shortNames", "categories"),
});

/** What v1 gives for each version, and v1beta1 there or once for all. */
const servingFields = {
  // v1beta1 spells it JSONPath, which is the same name to Go.
  additionalPrinterColumns: list(
    struct({ ...each(string, "name", "type", "format", "description", "jsonPath"), priority: int32 }),
  ),
  selectableFields: list(struct({ jsonPath: string })),
  subresources: struct({
    status: struct({}),
    scale: struct(each(string, "specReplicasPath", "statusReplicasPath", "labelSelectorPath")),
  }),
};

const versionFields = {
  ...servingFields,
  ...each(string, "name", "deprecationWarning"),
  ...each(boolean, "served", "storage", "deprecated"),
};

const clientConfig = struct({
  url: string,
  caBundle: base64,
  service: struct({ ...each(string, "name", "namespace", "path"), port: int32 }),
});

const specFields = { ...each(string, "group", "scope"), names, preserveUnknownFields: boolean };

const status = struct({
  acceptedNames: names,
  storedVersions: strings,
  observedGeneration: int64,
  conditions: list(
    struct({
      ...each(string, "type", "status", "reason", "message"),
      lastTransitionTime: time,
      observedGeneration: int64,
    }),
  ),
});

const v1Spec = struct({
  ...specFields,
  versions: list(
    struct({ ...versionFields, schema: struct({ openAPIV3Schema: schemaShape({ ignoresCase: false }) }) }),
  ),
  conversion: struct({ strategy: string, webhook: struct({ clientConfig, conversionReviewVersions: strings }) }),
});

const v1beta1Validation = struct({ openAPIV3Schema: schemaShape({ ignoresCase: true }) });

const v1beta1Spec = struct({
  ...specFields,
  ...servingFields,
  version: string,
  validation: v1beta1Validation,
  versions: list(struct({ ...versionFields, schema: v1beta1Validation })),
  conversion: struct({ strategy: string, webhookClientConfig: clientConfig, conversionReviewVersions: strings }),
});

export const crdV1 = struct({ ...typeMeta, metadata: objectMeta, spec: v1Spec, status });
export const crdV1beta1 = struct({ ...typeMeta, metadata: objectMeta, spec: v1beta1Spec, status });

export type CrdV1 = Decoded<typeof crdV1>;
export type CrdV1beta1 = Decoded<typeof crdV1beta1>;
export type CrdServing = Pick<Decoded<typeof v1beta1Spec>, keyof typeof servingFields>;
export type WebhookClientConfig = Decoded<typeof clientConfig>;
