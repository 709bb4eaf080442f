import { readOf } from "../../../cluster/cluster.js";
import { findKind, outageOf } from "../../../cluster/discovery.js";
import type { Write } from "../../../cluster/writer.js";
import { LookupError } from "../../../core/errors.js";
import type { ObjectRef } from "../../../core/finding.js";
import { namesIn, safeTextFilter } from "../../../core/safe-text.js";
import { stringAt } from "../../../core/value.js";
import type { Value } from "../../../core/value.js";
import { listSome } from "../../../core/words.js";
import { CRD_KIND } from "../../../k8s/crd/model.js";
import { annotationOf, groupKindOf } from "../../../k8s/resource.js";
import type { Departure } from "../checks/changes.js";
import { claimsTakenAlong, deletesClaims } from "./claims.js";
import { keyOf } from "./history.js";
import type { LiveCluster } from "./live-cluster.js";
import { holdsData, isKeptByRequest, KAPP_DELETE_STRATEGY, OWNER } from "./marks.js";
import type { InventoryEntry } from "./record.js";
import { refusalOf } from "./survey.js";

interface Owned {
  entry: InventoryEntry;
  ref: ObjectRef;
  live: Value;
  deletion: Write;
}

/** Undefined if it is gone, or has become someone else's. */
async function findOwned(cluster: LiveCluster, entry: InventoryEntry, owner: string): Promise<Owned | undefined> {
  const { group, kind, namespace, name } = entry;
  const server = await cluster.server();
  const resource = findKind(server, group, kind);
  const outage = resource ? undefined : outageOf(server, group);
  if (outage) throw new LookupError(outage);
  if (!resource) return undefined;
  const read = readOf(resource, namespace, name);
  const live = await cluster.api.get(read);
  if (live === undefined || annotationOf(live, OWNER) !== owner) return undefined;
  const body = { preconditions: { uid: stringAt(live, "metadata", "uid") }, propagationPolicy: "Background" };
  const ref = { apiVersion: resource.apiVersion, kind, name, ...(namespace && { namespace }) };
  return { entry, ref, live, deletion: { method: "DELETE", path: read.path, body } };
}

export interface PruneIntent {
  owner: string;
  prunesData: boolean;
  /** The new inventory, and the record that will hold it. */
  staying: readonly InventoryEntry[];
  showValues?: boolean;
}

/** On what holds data, kapp's mark is one that holdshort has put there, and it must give way to `--prune-data`. */
function isMarkedToStay({ ref, live }: Owned): boolean {
  const isOrphan = annotationOf(live, KAPP_DELETE_STRATEGY) === "orphan";
  return isKeptByRequest(live) || (isOrphan && !holdsData(ref) && !deletesClaims(live, "whenDeleted"));
}

async function ownReasonToKeep(cluster: LiveCluster, owned: Owned, prunesData: boolean): Promise<string | undefined> {
  const { ref, live } = owned;
  if (isMarkedToStay(owned)) return "it is annotated to be kept";
  if (!prunesData && holdsData(ref)) return "it may hold data";
  const claims = await claimsTakenAlong(cluster, groupKindOf(ref), live);
  const needed = claims.filter(({ isKept }) => isKept || !prunesData).map(({ name }) => name);
  return needed.length > 0 ? `it would take the claims ${listSome(needed)} along` : undefined;
}

/** Decides the fate of each object on record that is not staying. Nothing is changed. Throws a `LookupError`. */
export async function surveyDepartures(
  cluster: LiveCluster,
  recorded: readonly InventoryEntry[],
  { owner, prunesData, staying, showValues }: PruneIntent,
): Promise<Departure[]> {
  const stayingKeys = new Set(staying.map(keyOf));
  const found = await Promise.all(
    recorded.filter((entry) => !stayingKeys.has(keyOf(entry))).map((entry) => findOwned(cluster, entry, owner)),
  );
  const leaving = found.filter((one) => one !== undefined);
  const ownReasons = await Promise.all(leaving.map((owned) => ownReasonToKeep(cluster, owned, prunesData)));
  const remaining = [...staying, ...leaving.filter((_, index) => ownReasons[index]).map(({ entry }) => entry)];

  const sheltersOthers = ({ ref, live }: Owned): string | undefined => {
    const holds = ({ group, kind, namespace }: InventoryEntry): boolean =>
      groupKindOf(ref) === CRD_KIND
        ? group === stringAt(live, "spec", "group") && kind === stringAt(live, "spec", "names", "kind")
        : groupKindOf(ref) === "Namespace" && namespace === ref.name;
    return remaining.some(holds) ? "it would take objects along that are to stay" : undefined;
  };
  return Promise.all(
    leaving.map(async (owned, index): Promise<Departure> => {
      const { entry, ref, live, deletion } = owned;
      const keptBecause = ownReasons[index] ?? sheltersOthers(owned);
      if (keptBecause) return { entry, ref, live, keptBecause };
      // With a body, the server takes every option from there and none from the query.
      const answer = await cluster.api.write({ ...deletion, body: { dryRun: ["All"] } });
      const safeText = safeTextFilter({ literals: namesIn(live), showValues });
      const refusal = answer.status === 404 ? undefined : refusalOf(answer, safeText);
      return { entry, ref, live, refusal: refusal && safeText(refusal) };
    }),
  );
}

/** In reverse order, with Namespaces last. Each is looked at again, since time has passed. Throws a `LookupError`. */
export async function prune(
  cluster: LiveCluster,
  entries: readonly InventoryEntry[],
  owner: string,
  signal?: AbortSignal,
): Promise<void> {
  const rank = ({ group, kind }: InventoryEntry): number =>
    ["CustomResourceDefinition.apiextensions.k8s.io", "Namespace."].indexOf(`${kind}.${group}`);
  for (const entry of entries.toReversed().toSorted((a, b) => rank(a) - rank(b))) {
    if (signal?.aborted) throw new LookupError("pruning was cancelled");
    const owned = await findOwned(cluster, entry, owner);
    if (owned && !isMarkedToStay(owned)) await cluster.api.demand(owned.deletion, 404);
  }
}
