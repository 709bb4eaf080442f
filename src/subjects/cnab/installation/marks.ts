import type { ObjectRef } from "../../../core/finding.js";
import type { Value } from "../../../core/value.js";
import { CRD_KIND } from "../../../k8s/crd/model.js";
import { annotationOf, groupKindOf } from "../../../k8s/resource.js";
import { isKept } from "../../../objects/change/change.js";

/** On an object it is an annotation, `NAMESPACE/NAME`. On records and credentials it is a label, `NAME`. */
export const OWNER = "holdshort/installation";

export function holdsData(ref: Pick<ObjectRef, "apiVersion" | "kind">): boolean {
  return ["Namespace", CRD_KIND, "PersistentVolume", "PersistentVolumeClaim"].includes(groupKindOf(ref));
}

export const KEEP_ANNOTATIONS = ["holdshort/keep", "helm.sh/resource-policy"];
export const KAPP_DELETE_STRATEGY = "kapp.k14s.io/delete-strategy";

/** A bundle's manifest is often the output of a chart, so Helm's annotation counts too. */
export function isKeptByRequest(object: Value): boolean {
  return annotationOf(object, "holdshort/keep") === "true" || isKept(object);
}
