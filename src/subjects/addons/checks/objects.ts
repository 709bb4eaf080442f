import { defineCheck, MissingFact } from "../../../core/check.js";
import type { Omission, Problem } from "../../../core/check.js";
import { groupBy } from "../../../core/collections.js";
import { formatPath, stringAt, valueAt } from "../../../core/value.js";
import type { Value } from "../../../core/value.js";
import { listSome } from "../../../core/words.js";
import { changedFixedFields, CLAIM_SIZE, resizing } from "../../../k8s/immutable.js";
import { foreignFields } from "../../../k8s/managed-fields.js";
import { annotationOf, asStored, groupKindOf, isBuiltIn, pointAt, titleOf } from "../../../k8s/resource.js";
import type { Incoming, Upgrade } from "../plan.js";
import { withLive } from "./live.js";

// The new manifest against the live objects.

export const notOwned = defineCheck({
  id: "addon/resource-not-owned",
  severity: "error",
  summary: "An object that is new to the release exists already, and is not marked as the release's.",
  why: "Helm refuses to take it over.",
  remedy:
    "Label it app.kubernetes.io/managed-by=Helm and annotate it with meta.helm.sh/release-name and meta.helm.sh/release-namespace, or upgrade with --take-ownership.",
  needs: ["change"],
  run: ({ head: { current }, flags }: Upgrade, { change }) =>
    withLive(
      change.incoming.filter(({ before }) => before === undefined && !flags.takesOwnership),
      function* ({ resource }, live) {
        const [name, namespace] = ["name", "namespace"].map((key) => annotationOf(live, `meta.helm.sh/release-${key}`));
        const isSameRelease = name === current.name && namespace === current.namespace;
        if (isSameRelease && stringAt(live, "metadata", "labels", "app.kubernetes.io/managed-by") === "Helm") return;
        const owner =
          name && !isSameRelease ? `belongs to the release ${namespace}/${name}` : "is not marked as this release's";
        yield { message: `${titleOf(resource.ref)} exists already, and ${owner}`, ...pointAt(resource) };
      },
    ),
});

function versionsOf({ resource: { ref, value }, before }: Incoming): { before: Value | undefined; after: Value } {
  return {
    before: before === undefined ? undefined : asStored({ ref, value: before }),
    after: asStored({ ref, value }),
  };
}

const RESIZING = {
  unbound: "the claim is not bound",
  shrinks: "a volume cannot shrink",
  grows: "its storage class does not allow expansion",
};

function* resizeProblems(incoming: Incoming, live: Value): Generator<Problem | Omission> {
  const { resource, storageClass } = incoming;
  const how = resizing({ ...versionsOf(incoming), live });
  if (storageClass instanceof MissingFact) return yield { cause: "failed", reason: storageClass.reason };
  if (how === "none" || (how === "grows" && valueAt(storageClass, "allowVolumeExpansion") === true)) return;
  yield {
    message: `the size of ${titleOf(resource.ref)} changes, but ${RESIZING[how]}`,
    remedy: "Keep the size that it has, or move the data to a new claim.",
    ...pointAt(resource, ...CLAIM_SIZE),
  };
}

export const immutableChanged = defineCheck({
  id: "addon/immutable-field-changed",
  severity: "error",
  summary: "The upgrade changes a field that the API server does not let change.",
  why: "Helm's dry run passes. The upgrade then fails midway, with other objects changed already.",
  remedy:
    "Set values that keep the field as it is, or delete the object first. For a workload, `kubectl delete --cascade=orphan` leaves its Pods running.",
  needs: ["change"],
  run(_: Upgrade, { change }) {
    const isClaim = ({ resource }: Incoming): boolean => groupKindOf(resource.ref) === "PersistentVolumeClaim";
    const suspects = change.incoming.filter(
      (incoming) =>
        isClaim(incoming) || changedFixedFields(groupKindOf(incoming.resource.ref), versionsOf(incoming)).length > 0,
    );
    return withLive(suspects, function* (incoming, live) {
      const { resource } = incoming;
      for (const path of changedFixedFields(groupKindOf(resource.ref), { ...versionsOf(incoming), live }))
        yield {
          message: `${formatPath(path)} of ${titleOf(resource.ref)} changes, but is immutable`,
          ...pointAt(resource, ...path),
        };
      if (isClaim(incoming)) yield* resizeProblems(incoming, live);
    });
  },
});

function foreignEdits(
  objects: readonly Incoming[],
  onlyEdited: boolean,
  outcome: string,
): Iterable<Problem | Omission> {
  return withLive(objects, (incoming, live) => {
    const { resource } = incoming;
    const fields = foreignFields({ ...versionsOf(incoming), live }, "helm").filter(
      ({ wasEdited }) => wasEdited || !onlyEdited,
    );
    return [...groupBy(fields, ({ path }) => formatPath(path))].map(([name, owners]) => ({
      message: `${name} of ${titleOf(resource.ref)} was set by ${listSome([...new Set(owners.map(({ manager }) => manager))])}, and ${outcome}`,
      ...pointAt(resource, ...owners[0].path),
    }));
  });
}

export const fieldConflict = defineCheck({
  id: "addon/field-conflict",
  severity: "error",
  summary: "The upgrade sets a field that another writer owns, under server-side apply.",
  why: "Helm's dry run passes. The upgrade then fails midway with a conflict.",
  remedy: "Set the live value in the release's values, or overrule the other writer with --force-conflicts.",
  needs: ["change"],
  run: ({ release, flags }: Upgrade, { change }) =>
    release.isServerSide && !flags.forcesConflicts
      ? foreignEdits(change.incoming, false, "the chart sets it otherwise")
      : [],
});

export const liveEditReverted = defineCheck({
  id: "addon/live-edit-reverted",
  severity: "warning",
  summary: "The upgrade overwrites a field that was changed in the cluster.",
  why: "The change is lost without a word.",
  remedy: "If the change is to stay, make it in the release's values.",
  needs: ["change"],
  run({ release, flags }: Upgrade, { change }) {
    if (release.isServerSide && !flags.forcesConflicts) return [];
    // Client-side, Helm patches a custom object without looking at the live one.
    return foreignEdits(
      change.incoming.filter(({ resource }) => release.isServerSide || isBuiltIn(resource.ref)),
      true,
      "the upgrade overwrites it",
    );
  },
});

export const OBJECT_CHECKS = [notOwned, immutableChanged, fieldConflict, liveEditReverted];
