import { defineCheck, MissingFact } from "../../../core/check.js";
import type { Value } from "../../../core/value.js";
import { countOf } from "../../../core/words.js";
import { annotationOf, groupKindOf, pointAt, titleOf } from "../../../k8s/resource.js";
import { CRD_KIND } from "../../../k8s/structural/definition.js";
import type { Upgrade } from "../plan.js";
import { withLive } from "./live.js";

/** Helm goes by the live object, not by the manifest. */
export function isKept(live: Value): boolean {
  return annotationOf(live, "helm.sh/resource-policy") === "keep";
}

const REMEDY =
  "Annotate the live object with helm.sh/resource-policy=keep before the upgrade, or set values that keep it in the chart.";

export const dataDeleted = defineCheck({
  id: "addon/data-deleted-by-upgrade",
  severity: "error",
  summary: "A PersistentVolumeClaim, PersistentVolume or Namespace leaves the manifest.",
  why: "Helm deletes it without a word, and its data with it.",
  remedy: REMEDY,
  needs: ["change"],
  run: (_: Upgrade, { change }) =>
    withLive(
      change.leaving.filter(({ resource }) => groupKindOf(resource.ref) !== CRD_KIND),
      function* ({ resource }, live) {
        if (!isKept(live))
          yield {
            message: `${titleOf(resource.ref)} is not in the new manifest, so Helm will delete it`,
            ...pointAt(resource),
          };
      },
    ),
});

export const crdDeleted = defineCheck({
  id: "crd/deleted-by-upgrade",
  severity: "error",
  summary: "A CRD leaves the manifest, be it only for the chart's crds/ folder.",
  why: "Helm deletes it without a word, and all its objects go with it.",
  remedy: REMEDY,
  needs: ["crds"],
  run: (_: Upgrade, { crds }) =>
    withLive(
      crds.filter(({ origin }) => origin === "leaving"),
      function* ({ resource, versions: [version] }, live) {
        if (isKept(live)) return;
        const objects = version?.objects;
        const problem = {
          message: `the CRD ${resource.ref.name} is not in the new manifest, so Helm will delete it`,
          ...pointAt(resource),
        };
        if (!Array.isArray(objects))
          return yield {
            ...problem,
            message: `${problem.message} with any objects that it has${objects instanceof MissingFact ? ` (${objects.reason})` : ""}`,
          };
        yield objects.length > 0
          ? { ...problem, message: `${problem.message} with its ${countOf(objects.length, "object")}` }
          : { ...problem, severity: "warning" as const };
      },
    ),
});

export const DELETION_CHECKS = [dataDeleted, crdDeleted];
