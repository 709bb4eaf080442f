import type { ObjectRef } from "../../../core/finding.js";
import type { Value } from "../../../core/value.js";
import { annotationOf, groupKindOf } from "../../../k8s/resource.js";
import { CRD_KIND } from "../../../k8s/structural/definition.js";

/** On an object it is an annotation, `NAMESPACE/NAME`. On records and credentials it is a label, `NAME`. */
export const OWNER = "holdshort/installation";

export function holdsData(ref: Pick<ObjectRef, "apiVersion" | "kind">): boolean {
  return ["Namespace", CRD_KIND, "PersistentVolume", "PersistentVolumeClaim"].includes(groupKindOf(ref));
}

export function isKeptByRequest(object: Value): boolean {
  return annotationOf(object, "holdshort/keep") === "true";
}
