import { valueAt } from "../../core/value.js";
import type { PersistentVolumeClaim, PersistentVolumeClaimSpec } from "../../k8s/api/core-v1.js";
import type { ObjectIndex } from "../../k8s/object-index.js";
import type { KubeObject } from "../../k8s/object.js";
import type { OpenRule } from "../left-to-server.js";
import { exceeds } from "../validate/quantities.js";
import type { Validation } from "../validate/validation.js";
import { isUnchanged } from "./difference.js";

const CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class";
const NEW_CLAIM = "Keep the stored value, or make a new claim and copy the data to it.";

export function validateClaimUpdate(claim: PersistentVolumeClaim, stored: PersistentVolumeClaim, v: Validation): void {
  const [{ spec }, old] = [claim, stored.spec];
  // A file has no phase. Nearly every claim in a cluster is bound.
  const isBound = (stored.status.phase ?? "Bound") === "Bound";
  v.immutable(spec, old, "accessModes", "selector", "volumeMode");
  if (sourceOf(spec) && !isUnchanged(sourceOf(spec), sourceOf(old)))
    v.immutable(spec, old, spec.dataSourceRef ? "dataSourceRef" : "dataSource");
  if (old.volumeName !== undefined) v.immutable(spec, old, "volumeName");
  validateClassChange(claim, stored, v);
  validateResize(claim, stored, isBound, v);
  if (!isBound) v.immutable(spec, old, "volumeAttributesClassName");
}

/** The server fills each of the two fields from the other, so removing one changes nothing. */
function sourceOf({ dataSource, dataSourceRef }: PersistentVolumeClaimSpec): PersistentVolumeClaimSpec["dataSource"] {
  return dataSourceRef ?? dataSource;
}

/** The class may be set once, and may move from the old annotation to the field. */
function validateClassChange(claim: PersistentVolumeClaim, stored: PersistentVolumeClaim, v: Validation): void {
  const [annotated, wasAnnotated] = [claim, stored].map(({ metadata }) => metadata.annotations?.[CLASS_ANNOTATION]);
  const name = claim.spec.storageClassName;
  const isFirstSet = name !== undefined && stored.spec.storageClassName === undefined;
  const isMoved = isFirstSet && name === wasAnnotated;
  if (!isMoved && !(isFirstSet && wasAnnotated === undefined && v.since(26)))
    v.immutable(claim.spec, stored.spec, "storageClassName");
  if ((annotated ?? "") !== (wasAnnotated ?? "") && !(isMoved && annotated === undefined))
    v.badChange(claim.metadata, "annotations", `cannot change ${CLASS_ANNOTATION}`, NEW_CLAIM);
}

function validateResize(
  { spec: { resources } }: PersistentVolumeClaim,
  stored: PersistentVolumeClaim,
  isBound: boolean,
  v: Validation,
): void {
  const old = stored.spec.resources;
  const { requests } = resources;
  const [size, oldSize] = [requests?.storage, old.requests?.storage];
  v.immutable(resources, { ...old, requests: { ...old.requests, storage: size ?? "" } }, "limits", "requests");
  if (!requests) return;

  if (exceeds(oldSize, size)) {
    // A growth that has not succeeded may be taken back in part.
    const isRetreat = isBound && v.since(32) && exceeds(size, stored.status.capacity?.storage);
    if (!isRetreat) v.badChange(requests, "storage", `cannot shrink from ${oldSize}`, NEW_CLAIM);
  } else if (exceeds(size, oldSize) && !isBound) {
    v.badChange(requests, "storage", "cannot grow until the claim is bound", "Wait until it is bound, or recreate it.");
  } else if (exceeds(size, oldSize)) {
    const obstacle = obstacleToGrowth(stored, v);
    if (obstacle)
      v.badChange(
        requests,
        "storage",
        `cannot grow, because ${obstacle}`,
        "Use a class that has allowVolumeExpansion: true.",
      );
  }
}

function classNameOf({ metadata, spec }: PersistentVolumeClaim): string | undefined {
  return metadata.annotations?.[CLASS_ANNOTATION] ?? spec.storageClassName;
}

function classNamed(name: string | undefined, held: ObjectIndex | undefined): KubeObject | undefined {
  return held?.ofKind("StorageClass.storage.k8s.io").find(({ ref }) => ref.name === name);
}

function obstacleToGrowth(claim: PersistentVolumeClaim, v: Validation): string | undefined {
  const name = classNameOf(claim);
  if (name === "" || (name === undefined && v.isStoredFetched)) return "the claim has no StorageClass";
  const held = classNamed(name, v.held);
  if (!held || valueAt(held.value, "allowVolumeExpansion") === true) return undefined;
  return `the StorageClass ${name} does not allow expansion`;
}

/** Whether a claim may grow depends on its class. */
export function openGrowth(
  claim: PersistentVolumeClaim,
  stored: PersistentVolumeClaim | undefined,
  held: ObjectIndex,
): OpenRule[] {
  const grows = stored && exceeds(claim.spec.resources.requests?.storage, stored.spec.resources.requests?.storage);
  if (!grows || classNamed(classNameOf(stored), held)) return [];
  return [
    {
      path: ["spec", "resources", "requests", "storage"],
      reason: "may grow only if the claim's StorageClass allows it, and that class is not known",
      remedy: "Name the class in the claim, and give the class or a snapshot of the cluster with --against.",
    },
  ];
}
