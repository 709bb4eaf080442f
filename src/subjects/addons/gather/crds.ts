import type { Cluster } from "../../../cluster/cluster.js";
import type { Server } from "../../../cluster/discovery.js";
import { MissingFact } from "../../../core/check.js";
import { groupBy } from "../../../core/collections.js";
import { stringAt } from "../../../core/value.js";
import type { Value } from "../../../core/value.js";
import { groupKindOf } from "../../../k8s/resource.js";
import type { Resource } from "../../../k8s/resource.js";
import { CRD_KIND, gistOf, prunesObjects, versionsOf } from "../../../k8s/structural/definition.js";
import type { DefinedVersion } from "../../../k8s/structural/definition.js";
import { isKept } from "../checks/deletions.js";
import type { Change, CrdChange, Live, Target, VersionInUse } from "../plan.js";
import { liveCrd } from "./change.js";

const isCrd = ({ resource }: { resource: Resource }): boolean => groupKindOf(resource.ref) === CRD_KIND;

export async function gatherCrds(
  cluster: Cluster,
  server: Server,
  { active }: Target,
  { incoming, leaving }: Change,
): Promise<CrdChange[]> {
  const templated = incoming.filter(isCrd);
  const files = active
    .flatMap(({ chart }) => chart.crds.map((resource) => ({ resource })))
    .filter((one) => isCrd(one) && !templated.some(({ resource }) => resource.ref.name === one.resource.ref.name));

  async function toChange(origin: CrdChange["origin"], resource: Resource, live: Live): Promise<CrdChange> {
    if (live === null || live instanceof MissingFact) return { resource, origin, live, versions: [] };
    const touched = origin === "leaving" ? doomedVersions(live) : touchedVersions(live, resource.value);
    const versions = await Promise.all(
      touched.map(async (pair) => ({ ...pair, objects: await objectsOf(cluster, live, pair.now) })),
    );
    return { resource, origin, live, versions };
  }
  return Promise.all([
    ...templated.map(({ resource, live }) => toChange("template", resource, live)),
    ...[...groupBy(files, ({ resource }) => resource.ref.name)].map(async ([name, [{ resource }]]) =>
      toChange("crds", resource, await liveCrd(cluster, server, name)),
    ),
    ...leaving.filter(isCrd).map(({ resource, live }) => toChange("leaving", resource, live)),
  ]);
}

type Pair = Omit<VersionInUse, "objects">;

/** The stored version can be listed without a conversion. */
function mainVersion(live: Value): DefinedVersion | undefined {
  const served = versionsOf(live).filter(({ isServed }) => isServed);
  return served.find(({ isStorage }) => isStorage) ?? served[0];
}

function doomedVersions(live: Value): Pair[] {
  const now = isKept(live) ? undefined : mainVersion(live);
  return now ? [{ now, next: undefined }] : [];
}

/** Objects are listed only where a version goes, or its schema changes. */
function touchedVersions(live: Value, wanted: Value): Pair[] {
  const later = versionsOf(wanted);
  const pairs = versionsOf(live)
    .filter(({ isServed }) => isServed)
    .map((now) => ({
      now,
      next: later.find(({ name, isServed, isStorage }) => name === now.name && (isServed || isStorage)),
    }));

  // Without a webhook, an object moves to another storage version as it is.
  const [main, storage] = [mainVersion(live), later.find(({ isStorage }) => isStorage)];
  const isRelabelled =
    main &&
    storage &&
    !pairs.some(({ next }) => next === storage) &&
    stringAt(wanted, "spec", "conversion", "strategy") !== "Webhook";
  const startsPruning = prunesObjects(wanted) && !prunesObjects(live);
  return [...pairs, ...(isRelabelled ? [{ now: main, next: storage }] : [])].filter(
    ({ now, next }) => !next?.isServed || startsPruning || gistOf(now.schema) !== gistOf(next.schema),
  );
}

function objectsOf(cluster: Cluster, crd: Value, { name }: DefinedVersion): Promise<Value[] | MissingFact> {
  const field = (...path: string[]): string => stringAt(crd, "spec", ...path);
  const resource = {
    apiVersion: `${field("group")}/${name}`,
    kind: field("names", "kind"),
    plural: field("names", "plural"),
    isNamespaced: field("scope") === "Namespaced",
    canList: true,
  };
  // A CRD rules over every namespace, whichever the release is in.
  return cluster.list(resource, undefined);
}
