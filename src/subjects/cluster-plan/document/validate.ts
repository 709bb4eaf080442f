import type { Check } from "../../../core/check.js";
import { runCheck } from "../../../core/run-check.js";
import type { Outcome } from "../../../core/run-check.js";
import { isAtOrBelow } from "../../../core/value.js";
import { duplicateKey } from "../../../input/checks.js";
import { fieldMissing, fieldType, fieldUnknown, profileUnknown } from "./checks/fields.js";
import {
  airgapSourceMissing,
  fallbackUseless,
  poolMissing,
  replicasExceedNodes,
  swapFlagMissing,
} from "./checks/settings.js";
import { duplicate, exposureConflict, nodeIpRequired, registrationIsNode } from "./checks/topology.js";
import { literalSecret, valueInvalid } from "./checks/values.js";
import type { Cluster } from "./cluster.js";
import { PROFILES, SUPPLIED_BY_EVERY_PROFILE } from "./profiles.js";

export const DOCUMENT_CHECKS: readonly Check<Cluster>[] = [
  fieldUnknown,
  fieldType,
  profileUnknown,
  fieldMissing,
  valueInvalid,
  literalSecret,
  duplicate,
  nodeIpRequired,
  registrationIsNode,
  exposureConflict,
  swapFlagMissing,
  poolMissing,
  fallbackUseless,
  airgapSourceMissing,
  replicasExceedNodes,
];

/** Every violation, but none that only follows from a wrong type or an unknown profile. */
export function validateCluster(cluster: Cluster, subject: string, allowsLiteralSecrets: boolean): Outcome {
  const outcome = runCheck(duplicateKey, { documents: [cluster.source] }, { subject });
  // Malmok refuses a repeated key, and a second `agents:` would drop nodes.
  for (const finding of outcome.findings) finding.severity = "error";
  for (const check of DOCUMENT_CHECKS) runCheck(check, cluster, { subject, facts: { allowsLiteralSecrets }, outcome });

  const mistyped = cluster.mismatches.filter(({ isUnknownKey }) => !isUnknownKey).map(({ path }) => path);
  const unfilled = PROFILES.has(cluster.spec.metadata?.profile ?? "custom") ? [] : SUPPLIED_BY_EVERY_PROFILE;
  outcome.findings = outcome.findings.filter(({ check, location: { path = [] } = {} }) => {
    if (check === fieldMissing.id && unfilled.includes(path.join("."))) return false;
    return check === fieldType.id || !mistyped.some((parent) => isAtOrBelow(path, parent));
  });
  return outcome;
}
