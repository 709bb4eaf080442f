import { remember } from "../../../../core/collections.js";
import { tightenings } from "../../../../k8s/crd/compare.js";
import type { Tightening } from "../../../../k8s/crd/compare.js";
import { childSchemas } from "../../../../k8s/crd/schema.js";
import type { CrdSchema } from "../../../../k8s/crd/schema.js";
import type { CrdOutline } from "./outlines.js";

export interface Refusal {
  field: "scope" | "versions";
  /** Completes "the CRD NAME …". */
  text: string;
}

/** Why the API server would not take `after` over a fresh install of `before`. */
export function refusals(before: CrdOutline, after: CrdOutline): Refusal[] {
  const found: Refusal[] = [];
  if (before.scope && after.scope && before.scope !== after.scope)
    found.push({ field: "scope", text: `changes its scope from ${before.scope} to ${after.scope}` });
  if (before.storage && !hasVersion(after, before.storage))
    found.push({ field: "versions", text: `drops ${before.storage}, the version in which its objects are stored` });
  return found;
}

export function hasVersion({ versions }: CrdOutline, version: string): boolean {
  return versions.some(({ name }) => name === version);
}

export interface UnsafeChange extends Pick<Tightening, "field" | "text"> {
  version: string;
  /** Of that version in the later CRD. */
  index: number;
}

// The same two releases of a CRD meet again under each skipRange that covers the earlier.
const compared = new WeakMap<CrdOutline, (before: CrdOutline) => readonly UnsafeChange[]>();

/** What takes less than it did, in the versions that both have. The CRD upgrade safety of OLM v1 refuses it. */
export function unsafeChanges(before: CrdOutline, after: CrdOutline): readonly UnsafeChange[] {
  const changesSince = compared.get(after) ?? remember((earlier: CrdOutline) => compareVersions(earlier, after));
  compared.set(after, changesSince);
  return changesSince(before);
}

function compareVersions(before: CrdOutline, after: CrdOutline): UnsafeChange[] {
  return after.versions.flatMap(({ name: version, schema }, index) => {
    const earlier = before.versions.find(({ name }) => name === version)?.schema;
    if (!earlier || !schema) return [];
    return [...tightenings(earlier, schema)].map((change) => ({ ...change, version, index }));
  });
}

/** What one version of OLM takes for an unsafe upgrade. */
export interface Comparison {
  changes(before: CrdOutline, after: CrdOutline): readonly UnsafeChange[];
  /** Whether every upgrade that is safe from `later` is also safe from `earlier`. */
  standsFor(later: CrdOutline, earlier: CrdOutline): boolean;
}

export const BY_OLM_V0: Comparison = {
  changes: unsafeChanges,
  standsFor: (later, earlier) =>
    unsafeChanges(earlier, later).length === 0 &&
    earlier.versions.every(({ name, schema }) =>
      keepsFields(schema, later.versions.find((version) => version.name === name)?.schema),
    ),
};

/** A field or a version may go without harm, and come back in a form that its old objects do not fit. */
function keepsFields(before: CrdSchema | undefined, after: CrdSchema | undefined): boolean {
  if (before === after || !before) return true;
  if (!after) return false;
  const later = new Map(childSchemas(after));
  return [...childSchemas(before)].every(([step, inner]) => keepsFields(inner, later.get(step)));
}
