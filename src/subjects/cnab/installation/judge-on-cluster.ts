import { MissingFact } from "../../../core/check.js";
import { LookupError } from "../../../core/errors.js";
import type { Recorder } from "../../../core/recorder.js";
import { isMap, valueAt } from "../../../core/value.js";
import type { Value } from "../../../core/value.js";
import { listSome } from "../../../core/words.js";
import { indexObjects } from "../../../k8s/object-index.js";
import { KubeObject, objectOf } from "../../../k8s/object.js";
import { groupKindOf, titleOf } from "../../../k8s/resource.js";
import { AppliedObject } from "../../../objects/apply/stored.js";
import { gatherChange, ofKind, STATEFUL_SET } from "../../../objects/change/change.js";
import type { Change } from "../../../objects/change/change.js";
import { judgeChange } from "../../../objects/change/judge-change.js";
import { claimsAbandoned, dataDeleted } from "../../../objects/change/lost-data.js";
import { targetOn } from "../../../objects/cluster-target.js";
import { judgeObjects } from "../../../objects/judge-objects.js";
import type { Target, TargetChoices } from "../../../objects/target.js";
import type { Departure } from "../checks/changes.js";
import { judgeManifest } from "../manifest/judge.js";
import { claimsScaledAway } from "./claims.js";
import type { LiveCluster } from "./live-cluster.js";
import { isKeptByRequest } from "./marks.js";
import { FIELD_MANAGER } from "./survey.js";

export interface Rollout {
  objects: readonly KubeObject[];
  /** What this action takes out of the manifest. */
  departures: readonly Departure[];
  /** Each is created first, or has a finding that says that it is missing. */
  lackingNamespaces: readonly string[];
  prunesData: boolean;
  choices: TargetChoices;
}

const OWN_REMEDIES = {
  [claimsAbandoned.id]: {
    ...claimsAbandoned,
    remedy:
      "Keep the StatefulSet's name, or have the new workload mount those claims. If the data may go, pass --prune-data.",
  },
};

/** The shared rules, with the cluster as their target. Throws a `LookupError`. */
export async function judgeOnCluster(cluster: LiveCluster, rollout: Rollout, out: Recorder): Promise<void> {
  const { objects, lackingNamespaces, prunesData, choices } = rollout;
  const target = await targetOn(cluster.reader, choices);
  if (target instanceof MissingFact) throw new LookupError(target.reason);
  const own = objects.filter(({ ref }) => groupKindOf(ref) === "Namespace").map(({ ref }) => ref.name);
  const namespaces = lackingNamespaces
    .filter((name) => !own.includes(name))
    .map((name) => objectOf({ apiVersion: "v1", kind: "Namespace", metadata: { name } }));
  const among = indexObjects([...objects, ...namespaces]);
  const forInstallation: Target = {
    ...target,
    stored(ref, object) {
      const stored = target.stored(ref, object);
      // Conflicts with other field managers are for the server's dry run to name.
      return stored instanceof KubeObject
        ? new AppliedObject(stored, { manager: FIELD_MANAGER, isForced: true })
        : stored;
    },
    // Rights to the installation's namespaces are enough, since the server's dry run applies what could not be read.
    async fetchStored(refs) {
      await target.fetchStored?.(refs);
      for (const unread of target.cluster?.unread ?? []) unread.cause = "off";
    },
  };
  // Here the server is asked.
  const ids = { "k8s/left-to-server": null };
  await judgeManifest(objects, (install, to) => judgeObjects({ ...install, among, ids }, forInstallation, to), out);

  const change = await changeOf(cluster, rollout);
  await judgeChange(change, { cluster: cluster.reader, target, ids: OWN_REMEDIES, isConfined: true }, out);
  await judgeScaling(cluster, change, prunesData, out);
}

/** A record names its objects and does not hold them, so the live ones stand for the earlier manifest. */
async function changeOf(cluster: LiveCluster, { objects, departures, prunesData }: Rollout): Promise<Change> {
  const { incoming } = await gatherChange(cluster.reader, await cluster.server(), { earlier: [], later: objects });
  const staying = incoming.flatMap(({ live }) =>
    live instanceof MissingFact || live === null ? [] : [objectOf(live)],
  );
  // All else that holds data is kept, or --prune-data says that it may go.
  const leaving = departures
    .filter(({ ref }) => groupKindOf(ref) === STATEFUL_SET && !prunesData)
    .map(({ live }) => ({ object: objectOf(live), live: withHelmMark(live) }));
  return {
    incoming: incoming.map((one) => ({
      ...one,
      before: one.live instanceof MissingFact ? undefined : (one.live ?? undefined),
    })),
    earlier: [...staying, ...leaving.map(({ object }) => object)],
    leaving,
  };
}

/** The shared rules know only Helm's way to ask that an object be kept. */
function withHelmMark(live: Value): Value {
  const metadata = valueAt(live, "metadata");
  if (!isKeptByRequest(live) || !isMap(live) || !isMap(metadata)) return live;
  return { ...live, metadata: { ...metadata, annotations: { "helm.sh/resource-policy": "keep" } } };
}

async function judgeScaling(
  cluster: LiveCluster,
  { incoming }: Change,
  prunesData: boolean,
  out: Recorder,
): Promise<void> {
  for (const { object, before } of ofKind(incoming, STATEFUL_SET)) {
    const claims = before === undefined ? [] : await claimsScaledAway(cluster, object.value, before);
    const lost = claims.filter(({ isKept }) => isKept || !prunesData).map(({ name }) => name);
    if (lost.length > 0)
      out.report(dataDeleted, {
        message: `${titleOf(object.ref)} loses replicas, and its retention policy then deletes the claims ${listSome(lost)}`,
        remedy: "Set whenScaled to Retain. With --prune-data, claims that are not marked to be kept may go.",
        at: object.atKey("spec", "replicas"),
      });
  }
}
