import type { Reported } from "../../../core/check.js";
import { dataDeleted as sharedDataDeleted } from "../../../objects/change/lost-data.js";
import { unknownField as sharedUnknownField } from "../../../objects/fault.js";
import type { OwnIds } from "../../../objects/request.js";

// Rules that hold for every subject, and that `addons` reports under ids of its own.

export const apiNotServed: Reported = {
  id: "addon/manifest-api-not-served",
  severity: "error",
  summary: "The new chart renders an API that the cluster does not serve.",
  why: "Helm refuses the upgrade, or for a hook fails midway.",
  remedy:
    "Install its CRD first, switch that part of the chart off, or choose a version of the chart that fits the cluster.",
};

export const immutableChanged: Reported = {
  id: "addon/immutable-field-changed",
  severity: "error",
  summary: "The upgrade changes a field that the API server does not let change.",
  why: "Helm's dry run passes. The upgrade then fails midway, with other objects changed already.",
  remedy:
    "Set values that keep the field as it is, or delete the object first. For a workload, `kubectl delete --cascade=orphan` leaves its Pods running.",
};

export const selectorMismatch: Reported = {
  id: "addon/selector-mismatch",
  severity: "error",
  summary: "A workload's selector does not match the labels of its own Pods.",
  why: "Helm's dry run passes. The API server then refuses the workload, midway through the upgrade.",
  remedy: "Check the values that set labels, or choose another version of the chart.",
};

export const fieldConflict: Reported = {
  id: "addon/field-conflict",
  severity: "error",
  summary: "The upgrade sets a field that another writer owns, under server-side apply.",
  why: "Helm's dry run passes. The upgrade then fails midway with a conflict.",
  remedy: "Set the live value in the release's values, or overrule the other writer with --force-conflicts.",
};

export const unknownField: Reported = {
  id: "addon/manifest-unknown-field",
  severity: "error",
  summary: "A custom object of the new manifest has a field that the CRD in force lacks.",
  why: "Under server-side apply the upgrade fails midway. Otherwise it succeeds, and the field is dropped.",
  remedy: "Upgrade the CRD first, or correct the field.",
};

export const storedVersionRemoved: Reported = {
  id: "crd/stored-version-removed",
  severity: "error",
  summary: "A CRD drops a version that its status still lists as stored.",
  why: "Helm's dry run passes. The API server then refuses the CRD, even if it has no objects.",
  remedy:
    "Rewrite all its objects, so that they are stored in a version that stays. Then remove the version from the CRD's status.storedVersions.",
};

export const scopeChanged: Reported = {
  id: "crd/scope-changed",
  severity: "error",
  summary: "A CRD changes between Namespaced and Cluster.",
  why: "Helm's dry run passes. The API server then refuses the CRD.",
  remedy: "Back up its objects, delete the CRD, upgrade, and create them again.",
};

export const dataDeleted: Reported = {
  id: "addon/data-deleted-by-upgrade",
  severity: "error",
  summary: sharedDataDeleted.summary,
  why: "Helm deletes it without a word, and its data with it.",
  remedy:
    "Annotate the live object with helm.sh/resource-policy=keep before the upgrade, or set values that keep it in the chart.",
};

export const OWN_IDS: OwnIds = {
  "k8s/api-removed": apiNotServed,
  "k8s/type-not-served": apiNotServed,
  "k8s/field-conflict": fieldConflict,
  "k8s/selector-mismatch": selectorMismatch,
  "k8s/immutable-field": immutableChanged,
  "k8s/immutable-field#crd-scope": scopeChanged,
  "k8s/immutable-field#crd-stored-version": storedVersionRemoved,
  "k8s/custom-object-invalid#unknown-field": unknownField,
  [sharedDataDeleted.id]: dataDeleted,
  // The cluster's node ports are looked up.
  "k8s/left-to-server#node-port": null,
};

/** Without server-side apply, Helm does not ask for strict validation, so the server drops a field that it does not know. */
export const OWN_IDS_CLIENT_SIDE: OwnIds = {
  ...OWN_IDS,
  [sharedUnknownField.id]: { ...sharedUnknownField, severity: "warning" },
};

export const RENAMED_CHECKS = [
  apiNotServed,
  immutableChanged,
  selectorMismatch,
  fieldConflict,
  unknownField,
  storedVersionRemoved,
  scopeChanged,
  dataDeleted,
];
