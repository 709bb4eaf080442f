import { defineCheck } from "../../../core/check.js";
import { formatPath } from "../../../core/value.js";
import type { Path } from "../../../core/value.js";
import { quote } from "../../../core/words.js";
import { splitApiVersion } from "../../../k8s/object.js";
import { parseImageReference } from "../../../oci/reference.js";
import type { Bundle } from "../bundle.js";
import type { Csv } from "../csv-shape.js";
import { csvAnnotation, located } from "../csv.js";

declare module "../../../core/check.js" {
  interface Facts {
    /** Whether a CSV must list deployments even when it asks for no permissions. */
    deploymentsRequired: boolean;
  }
}

export const csvFieldMissing = defineCheck({
  id: "olm/csv-field-missing",
  severity: "error",
  summary: "A required field of the CSV is absent or empty.",
  why: "The API server refuses the CSV, or OLM has nothing to run.",
  remedy: "Add the field.",
  needs: ["deploymentsRequired"],
  *run({ csv }: Bundle, { deploymentsRequired }) {
    for (const path of missingFields(csv.value, deploymentsRequired)) {
      yield { message: `${formatPath(path)} is absent or empty`, at: csv.at(...path) };
    }
  },
});

/** Only the outermost of what is missing. */
function* missingFields({ apiVersion = "", metadata, spec }: Csv, deploymentsRequired: boolean): Generator<Path> {
  if (!splitApiVersion(apiVersion)?.version) yield ["apiVersion"];
  if (isBlank(metadata)) yield ["metadata"];
  if (!spec || isBlank(spec)) return yield ["spec"];
  if (!spec.displayName) yield ["spec", "displayName"];

  const { strategy, spec: { deployments, permissions, clusterPermissions } = {} } = spec.install ?? {};
  if (!strategy && !deployments && !permissions && !clusterPermissions) return yield ["spec", "install"];
  if (!strategy) yield ["spec", "install", "strategy"];
  if (!deployments && (deploymentsRequired || permissions || clusterPermissions))
    yield ["spec", "install", "spec", "deployments"];
}

function isBlank(section: object | undefined): boolean {
  return Object.values(section ?? {}).every((value) => value === "");
}

export const relatedImageInvalid = defineCheck({
  id: "olm/related-image-invalid",
  severity: "error",
  summary: "A related image is not a valid image reference.",
  why: "Mirroring for disconnected clusters copies these images, and stops at one that it cannot parse.",
  remedy: "Write it as host/path:tag or host/path@sha256:DIGEST.",
  *run({ csv }: Bundle) {
    for (const {
      value: { image = "" },
      path,
    } of located(csv.value.spec?.relatedImages, "spec", "relatedImages")) {
      const reference = parseImageReference(image);
      if (!("problem" in reference)) continue;
      const message = image
        ? `${quote(image)} is not an image reference: ${reference.problem}`
        : "an entry of relatedImages has no `image`";
      yield { message, at: csv.at(...path, "image") };
    }
  },
});

const CASE_SENSITIVE = [
  "olm.skipRange",
  "olm.operatorGroup",
  "olm.operatorNamespace",
  "olm.targetNamespaces",
  "olm.providedAPIs",
];

export const annotationWrongCase = defineCheck({
  id: "olm/annotation-wrong-case",
  severity: "error",
  summary: "One of OLM's annotations is written in the wrong case.",
  why: "OLM ignores it, so a misspelt olm.skipRange silently changes the upgrade path.",
  remedy: "Spell it as the finding shows.",
  *run({ csv }: Bundle) {
    for (const key of Object.keys(csv.value.metadata?.annotations ?? {})) {
      const proper = CASE_SENSITIVE.find((name) => name !== key && name.toLowerCase() === key.toLowerCase());
      if (proper)
        yield { message: `the annotation ${key} must be spelt ${proper}`, at: csv.at("metadata", "annotations", key) };
    }
  },
});

export const propertiesAnnotation = defineCheck({
  id: "olm/properties-annotation",
  severity: "warning",
  summary: "The CSV has the annotation olm.properties.",
  why: "Catalog tools write that annotation themselves, from metadata/properties.yaml.",
  remedy: "Move the properties to metadata/properties.yaml.",
  *run({ csv }: Bundle) {
    if (csvAnnotation(csv, "olm.properties") === undefined) return;
    yield {
      message: "properties are declared in a CSV annotation",
      at: csv.at("metadata", "annotations", "olm.properties"),
    };
  },
});
