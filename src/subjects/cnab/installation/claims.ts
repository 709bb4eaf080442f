import { readOf } from "../../../cluster/cluster.js";
import { findKind } from "../../../cluster/discovery.js";
import { MissingFact } from "../../../core/check.js";
import { LookupError } from "../../../core/errors.js";
import { listAt, stringAt, valueAt } from "../../../core/value.js";
import type { Value } from "../../../core/value.js";
import { refOf } from "../../../k8s/object.js";
import { groupOf, isBuiltIn } from "../../../k8s/resource.js";
import type { LiveCluster } from "./live-cluster.js";
import { isKeptByRequest } from "./marks.js";

// Kubernetes deletes some PersistentVolumeClaims along with another object, though they stand in no manifest.

export interface VolumeClaim {
  name: string;
  isKept: boolean;
  ownerReferences: Value[];
}

const CLAIMS = { apiVersion: "v1", plural: "persistentvolumeclaims", isNamespaced: true };

function claimsIn({ reader, api }: LiveCluster, namespace: string): Promise<VolumeClaim[] | MissingFact> {
  return reader.facts.get(`owners of claims in ${namespace}`, () =>
    api.list(readOf(CLAIMS, namespace), (claim) => ({
      name: stringAt(claim, "metadata", "name"),
      isKept: isKeptByRequest(claim),
      ownerReferences: listAt(claim, "metadata", "ownerReferences"),
    })),
  );
}

async function requireClaims(cluster: LiveCluster, namespace: string): Promise<VolumeClaim[]> {
  const claims = await claimsIn(cluster, namespace);
  if (claims instanceof MissingFact) throw new LookupError(claims.reason);
  return claims;
}

export function deletesClaims(set: Value, when: "whenDeleted" | "whenScaled"): boolean {
  return stringAt(set, "spec", "persistentVolumeClaimRetentionPolicy", when) === "Delete";
}

/** A StatefulSet names its claims TEMPLATE-SET-ORDINAL. A mark on the template counts for each. */
function claimsOfSet(set: Value, claims: readonly VolumeClaim[]): (VolumeClaim & { ordinal: number })[] {
  const nameOf = (object: Value): string => stringAt(object, "metadata", "name");
  return claims.flatMap((claim) => {
    const [, stem, ordinal] = /^(.*)-(\d+)$/.exec(claim.name) ?? [];
    const template = listAt(set, "spec", "volumeClaimTemplates").find(
      (one) => stem === `${nameOf(one)}-${nameOf(set)}`,
    );
    return template ? [{ ...claim, isKept: claim.isKept || isKeptByRequest(template), ordinal: Number(ordinal) }] : [];
  });
}

/** Those that would be deleted with a live object. Throws a `LookupError`. */
export async function claimsTakenAlong(cluster: LiveCluster, groupKind: string, live: Value): Promise<VolumeClaim[]> {
  const field = (key: string): string => stringAt(live, "metadata", key);
  if (groupKind === "Namespace") return requireClaims(cluster, field("name"));
  if (groupKind === "StatefulSet.apps")
    return deletesClaims(live, "whenDeleted")
      ? claimsOfSet(live, await requireClaims(cluster, field("namespace")))
      : [];
  // A Pod owns only the claims of its ephemeral volumes.
  if (groupKind === "Pod" || field("namespace") === "") return [];
  // An operator may make a custom object the owner of claims. Little else owns one, so only then is the right demanded.
  const namespace = field("namespace");
  const claims = await (isBuiltIn(refOf(live)) ? claimsIn(cluster, namespace) : requireClaims(cluster, namespace));
  if (claims instanceof MissingFact) return [];
  const owners = await Promise.all(claims.map((claim) => ownersAbove(cluster, namespace, claim.ownerReferences)));
  return claims.filter((_, index) => owners[index]?.includes(field("uid")));
}

/** The uids of these owners, and of theirs: an operator's object may own a StatefulSet that owns the claims. */
async function ownersAbove(cluster: LiveCluster, namespace: string, references: readonly Value[]): Promise<string[]> {
  const uids: string[] = [];
  const waiting = [...references];
  for (const reference of waiting) {
    const [uid, kind] = [stringAt(reference, "uid"), stringAt(reference, "kind")];
    if (kind === "Pod" || uids.includes(uid)) continue;
    uids.push(uid);
    const resource = findKind(await cluster.server(), groupOf(stringAt(reference, "apiVersion")), kind);
    const owner = resource && (await cluster.reader.object(resource, namespace, stringAt(reference, "name")));
    if (!(owner instanceof MissingFact)) waiting.push(...listAt(owner, "metadata", "ownerReferences"));
  }
  return uids;
}

/** Those that a StatefulSet deletes when `wanted` leaves it with fewer replicas. Throws a `LookupError`. */
export async function claimsScaledAway(cluster: LiveCluster, wanted: Value, live: Value): Promise<VolumeClaim[]> {
  const countAt = (set: Value, usual: number, ...keys: string[]): number =>
    Number(valueAt(set, "spec", ...keys) ?? usual);
  const hasOrdinal = (set: Value, ordinal: number): boolean => {
    const start = countAt(set, 0, "ordinals", "start");
    return ordinal >= start && ordinal < start + countAt(set, countAt(live, 1, "replicas"), "replicas");
  };
  if (!deletesClaims(wanted, "whenScaled")) return [];
  const claims = claimsOfSet(live, await requireClaims(cluster, stringAt(live, "metadata", "namespace")));
  return claims.filter(({ ordinal }) => hasOrdinal(live, ordinal) && !hasOrdinal(wanted, ordinal));
}
