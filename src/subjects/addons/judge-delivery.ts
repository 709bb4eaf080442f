import { findServed } from "../../cluster/discovery.js";
import { MissingFact } from "../../core/check.js";
import type { Recorder } from "../../core/recorder.js";
import type { ValueMap } from "../../core/value.js";
import { covers } from "../../k8s/compare.js";
import { changedSpecKeys } from "../../k8s/crd/compare.js";
import { readCrd } from "../../k8s/crd/model.js";
import { indexObjects } from "../../k8s/object-index.js";
import { objectOf } from "../../k8s/object.js";
import type { KubeObject } from "../../k8s/object.js";
import { asStored } from "../../k8s/resource.js";
import { notRun } from "../../objects/admission/checks.js";
import type { Incoming } from "../../objects/change/change.js";
import { judgeChange, writeOf, writesOf } from "../../objects/change/judge-change.js";
import type { ChangeRequest } from "../../objects/change/webhooks.js";
import { judgeObjects } from "../../objects/judge-objects.js";
import { leftToServer } from "../../objects/left-to-server.js";
import type { Target } from "../../objects/target.js";
import { CRD_CHECKS } from "./checks/crds.js";
import { DATA_CHECKS } from "./checks/data.js";
import { MANIFEST_CHECKS } from "./checks/manifest.js";
import { definedTooLate, homeMissing, isReplacedHook, OBJECT_CHECKS } from "./checks/objects.js";
import { OWN_IDS, OWN_IDS_CLIENT_SIDE } from "./checks/own-ids.js";
import { notRendered } from "./checks/rendering.js";
import { allSent } from "./gather/delivery.js";
import { gatherTarget } from "./gather/target.js";
import type { AddonContext, UpgradeDelivery } from "./plan.js";
import { askServer } from "./server-dry-run.js";

/** For an older server, Helm looks for unknown fields itself, and refuses them. */
const SERVER_VALIDATES_SINCE = 25;

export const DELIVERY_CHECKS = [...OBJECT_CHECKS, ...MANIFEST_CHECKS, ...DATA_CHECKS, ...CRD_CHECKS];

/** The objects that an upgrade sends, by Helm's rules and then on the one path that all objects take. */
export async function judgeDelivery(delivery: UpgradeDelivery, context: AddonContext, out: Recorder): Promise<void> {
  const { cluster, namespace } = context;
  for (const check of [...DELIVERY_CHECKS, definedTooLate]) out.run(check, delivery);
  const target = await gatherTarget(delivery, context);
  if (target instanceof MissingFact) return out.skip(notRendered, target);

  if (newNamespace(delivery, target).length > 0) out.run(homeMissing, delivery);
  await judgeSent(delivery, target, context, out);
  await judgeLeftCrds(delivery, target, out);
  const { change, crds } = delivery;
  const otherCrds = [...crds.applied, ...crds.left];
  const [writes, isConfined] = [requestsOf(delivery), namespace !== undefined];
  await judgeChange(change, { cluster, target, ids: OWN_IDS, otherCrds, writes, isConfined }, out);
  if (context.asksServer) await askServer(delivery, context, out);
}

function judgeSent(
  delivery: UpgradeDelivery,
  target: Target,
  { asksServer }: AddonContext,
  out: Recorder,
): Promise<void> {
  const { name, namespace, installed, chart, server, isServerSide } = delivery;
  const objects = allSent(delivery).map(({ object }) => object);
  // A policy sees no values, since they hold credentials.
  const details = {
    name,
    namespace,
    chart: chart.name,
    installedVersion: installed?.release.chart.version ?? "",
    targetVersion: chart.version,
    kubeVersion: server.gitVersion,
  };
  const among = indexObjects([...objects, ...newNamespace(delivery, target)]);
  const method = isServerSide ? "server-side" : "create";
  const isStrict = isServerSide || delivery.flags.forcesReplace || server.version.minor < SERVER_VALIDATES_SINCE;
  const ids = {
    ...(isStrict ? OWN_IDS : OWN_IDS_CLIENT_SIDE),
    // The server's dry run calls the webhooks, and says which objects it left out.
    ...(asksServer && { [notRun.id]: null, [leftToServer.id]: null }),
  };
  return judgeObjects({ objects, among, namespace, method, installer: "helm", details, ids }, target, out);
}

/** Without server-side apply, Helm sends nothing for an object that stays as it is. */
function requestsOf(delivery: UpgradeDelivery): ChangeRequest[] {
  const { change, crds, hooks, isServerSide, flags } = delivery;
  const isUnchanged = ({ object, before, live }: Incoming): boolean =>
    before !== undefined &&
    !(live instanceof MissingFact) &&
    covers(live, asStored(object)) &&
    covers(object.value, before);
  const unsent = new Set(
    isServerSide || flags.forcesReplace ? [] : change.incoming.filter(isUnchanged).map(({ object }) => object),
  );
  const ofHooks = [...hooks.before, ...hooks.after].map((hook) =>
    isReplacedHook(hook) ? { ...hook, live: null } : hook,
  );
  return [
    ...[...crds.applied, ...ofHooks].map(writeOf),
    ...writesOf(change).filter(({ object }) => !unsent.has(object)),
    { operation: "CREATE", object: recordOf(delivery) },
  ];
}

/** The object in which Helm stores the new revision. */
function recordOf({ name, namespace, installed }: UpgradeDelivery): KubeObject {
  const latest = installed?.head.latest;
  const metadata = {
    name: `sh.helm.release.v1.${name}.v${(latest?.number ?? 0) + 1}`,
    namespace: latest?.namespace ?? namespace,
    labels: { owner: "helm", name },
  };
  const type: ValueMap =
    latest?.driver === "configmap" ? { kind: "ConfigMap" } : { kind: "Secret", type: "helm.sh/release.v1" };
  return objectOf({ apiVersion: "v1", ...type, metadata });
}

/** For a first install into a namespace that does not exist: the one that --create-namespace would make. */
function newNamespace({ installed, namespace: name }: UpgradeDelivery, { held, cluster }: Target): KubeObject[] {
  const isUnread = cluster?.unread.some(({ groupKind }) => groupKind === "Namespace");
  if (installed || isUnread || held.ofKind("Namespace").some(({ ref }) => ref.name === name)) return [];
  return [objectOf({ apiVersion: "v1", kind: "Namespace", metadata: { name, labels: { name } } })];
}

/** The fix for a stale CRD is to apply it, so that must be possible. Until then it decides about no other object. */
function judgeLeftCrds({ crds, server }: UpgradeDelivery, target: Target, out: Recorder): Promise<void> {
  const stale = crds.left.filter(({ object, live }) => {
    if (live === null || live instanceof MissingFact || !findServed(server, object.ref)) return false;
    return changedSpecKeys(readCrd(live), readCrd(object.value)).length > 0;
  });
  const objects = stale.map(({ object }) => object);
  const ids = { ...OWN_IDS, "k8s/cluster-unread": null, "k8s/field-conflict": null };
  return judgeObjects({ objects, method: "server-side", details: null, ids }, target, out);
}
