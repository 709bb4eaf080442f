import type { PersistentVolumeClaim, PersistentVolumeClaimSpec } from "../../../k8s/api/core-v1.js";
import { defaultClaimSpec } from "../../defaults/volumes.js";
import { openGrowth, validateClaimUpdate } from "../../update/claim.js";
import type { KindRules } from "../kind-rules.js";
import { validateClaimSpec } from "../pod/claim.js";

/** From before there was a dataSourceRef, a dataSource of any other kind is ignored. */
function hasUsableSource({ dataSource, dataSourceRef }: PersistentVolumeClaimSpec): boolean {
  const source = `${dataSource?.kind}.${dataSource?.apiGroup ?? ""}`;
  return (
    dataSourceRef !== undefined || ["PersistentVolumeClaim.", "VolumeSnapshot.snapshot.storage.k8s.io"].includes(source)
  );
}

export const CLAIM: KindRules<PersistentVolumeClaim> = {
  defaults: ({ spec }) => defaultClaimSpec(spec),
  prepare({ spec }, stored) {
    // A source in another namespace is behind a feature gate that is off.
    if (spec.dataSourceRef?.namespace && !stored?.spec.dataSourceRef) delete spec.dataSourceRef;
    const hadSource = stored !== undefined && hasUsableSource(stored.spec);
    if (!hadSource && !hasUsableSource(spec)) delete spec.dataSource;
  },
  validate: ({ spec }, v) => validateClaimSpec(spec, v),
  update: validateClaimUpdate,
  open: openGrowth,
};
