import { RightMissing } from "../../../cluster/client.js";
import { readOf } from "../../../cluster/cluster.js";
import { findKind } from "../../../cluster/discovery.js";
import { groupBy, unique } from "../../../core/collections.js";
import { listAt, stringAt, valueAt } from "../../../core/value.js";
import type { Value } from "../../../core/value.js";
import { tryParseJson } from "../../../input/json.js";
import { writeYaml } from "../../../input/yaml/write.js";
import { annotationOf } from "../../../k8s/resource.js";
import { keyOf } from "./history.js";
import type { LiveCluster } from "./live-cluster.js";
import { holdsData, isKeptByRequest, KEEP_ANNOTATIONS, OWNER } from "./marks.js";
import type { InstallationState, InventoryEntry } from "./record.js";

// kapp deletes whatever has its app's label and is not in the manifest, and it wipes annotations that were added in the
// cluster. This makes it delete only what the report has listed.

export interface KappIntent extends Pick<InstallationState, "inventory" | "retained" | "pruning"> {
  name: string;
  namespace: string;
  owner: string;
  prunesData: boolean;
  isUninstall: boolean;
}

interface Member {
  entry: InventoryEntry;
  live: Value;
  path: string;
  holdsData: boolean;
}

const CONFIG_MAPS = { apiVersion: "v1", plural: "configmaps", isNamespaced: true };
const ASSOCIATION = "kapp.k14s.io/association";
const CLAIM = { group: "", kind: "PersistentVolumeClaim" };

/** What kapp must be given so that it spares the rest. */
export interface KappExtras {
  args: string[];
  /** To follow the manifest. */
  config: string;
}

/** Takes what is to stay out of kapp's app, as kapp itself does with an orphan. Throws a `LookupError`. */
export async function shieldFromKapp(cluster: LiveCluster, intent: KappIntent): Promise<KappExtras> {
  const app = await findApp(cluster, intent);
  const label = stringAt(app, "labelKey");
  if (!app || label === "") return { args: [], config: "" };
  const members = await membersOf(cluster, app, intent);
  const staying = new Set(intent.inventory.map(keyOf));
  const mustStay = keptBy(intent);
  const released = members.filter((one) => !staying.has(keyOf(one.entry)) && mustStay(one));
  const body = { metadata: { labels: { [label]: null, "kapp.k14s.io/orphaned": "" } } };
  for (const { path } of released) await cluster.api.demand({ method: "PATCH", isMergePatch: true, path, body }, 404);
  if (!intent.isUninstall)
    return { args: [], config: configThatKeepsMarks(members.filter(({ entry }) => staying.has(keyOf(entry)))) };

  const retained = await Promise.all(intent.retained.map((entry) => liveObjectOf(cluster, entry)));
  return { args: filterWithout([...retained, ...released.filter(isDeployed).map(({ live }) => live)]), config: "" };
}

async function liveObjectOf(cluster: LiveCluster, entry: InventoryEntry): Promise<Value | undefined> {
  const resource = findKind(await cluster.server(), entry.group, entry.kind);
  return resource && cluster.api.get(readOf(resource, entry.namespace, entry.name));
}

/** The Pods of a workload that stays need the app's label to be selected, and kapp would wait for them to go. */
function filterWithout(kept: readonly (Value | undefined)[]): string[] {
  const associations = unique(kept.map((live) => stringAt(live, "metadata", "labels", ASSOCIATION))).filter(Boolean);
  if (associations.length === 0) return [];
  return [`--filter=${JSON.stringify({ resource: { labels: [`${ASSOCIATION} notin (${associations.join()})`] } })}`];
}

/** kapp's record of the app, which has one of two names. */
async function findApp({ api }: LiveCluster, { name, namespace }: KappIntent): Promise<Value | undefined> {
  const record =
    (await api.get(readOf(CONFIG_MAPS, namespace, `${name}.apps.k14s.io`))) ??
    (await api.get(readOf(CONFIG_MAPS, namespace, name)));
  return tryParseJson(stringAt(record, "data", "spec"));
}

async function membersOf(cluster: LiveCluster, app: Value, intent: KappIntent): Promise<Member[]> {
  const recorded = [...intent.inventory, ...intent.retained, ...intent.pruning];
  const used = listAt(app, "usedGKs").map((one) => ({ group: stringAt(one, "Group"), kind: stringAt(one, "Kind") }));
  // A StatefulSet's claims have the app's label too.
  const all = [...used, ...recorded, ...(intent.isUninstall ? [CLAIM] : [])];
  const kinds = [...groupBy(all, ({ group, kind }) => `${kind}.${group}`).values()].map(([first]) => first);
  const namespaces = unique([
    ...listAt(app, "lastChange", "namespaces").map((one) => stringAt(one)),
    ...recorded.map(({ namespace = "" }) => namespace),
  ]).filter((name) => name !== "" && name !== "(cluster)");
  const query = { labelSelector: `${stringAt(app, "labelKey")}=${stringAt(app, "labelValue")}` };

  const server = await cluster.server();
  const lists = kinds.flatMap(({ group, kind }) => {
    const resource = findKind(server, group, kind);
    if (!resource) return [];
    return (resource.isNamespaced ? namespaces : [undefined]).map((namespace) =>
      cluster.api
        .list({ ...readOf(resource, namespace), query }, (live): Member => {
          const name = stringAt(live, "metadata", "name");
          const entry = { group, kind, ...(namespace && { namespace }), name };
          return { entry, live, path: readOf(resource, namespace, name).path, holdsData: holdsData(resource) };
        })
        .catch((error: unknown) => {
          // kapp has the same rights, and deletes nothing that it cannot list.
          if (error instanceof RightMissing) return [];
          throw error;
        }),
    );
  });
  return (await Promise.all(lists)).flat();
}

/** By kapp, and not by a controller, whose objects only inherit the label. */
function isDeployed({ entry: { namespace = "", group, kind, name }, live }: Member): boolean {
  return annotationOf(live, "kapp.k14s.io/identity").split(";")[1] === [namespace, group, kind, name].join("/");
}

/** Makes a test of whether an object that is not in the manifest must leave the app. */
function keptBy({ owner, retained, prunesData, isUninstall }: KappIntent): (member: Member) => boolean {
  const retainedKeys = new Set(retained.map(keyOf));
  return (member) => {
    const { entry, live } = member;
    const isKept = isKeptByRequest(live) || retainedKeys.has(keyOf(entry)) || (member.holdsData && !prunesData);
    if (isDeployed(member)) return isKept || annotationOf(live, OWNER) !== owner;
    if (!isUninstall) return false;
    // kapp deletes a controller's object only if that is marked. For a claim that is not, it would wait for ever.
    return hasAnnotation(live, "kapp.k14s.io/owned-for-deletion") ? isKept : member.holdsData;
  };
}

/** A mark that came from an earlier manifest goes when the manifest drops it, as it does with kubectl. */
function configThatKeepsMarks(members: readonly Member[]): string {
  const rebaseRules = members.flatMap(({ entry: { kind, namespace = "", name }, live }) => {
    const lastApplied = tryParseJson(annotationOf(live, "kapp.k14s.io/original"));
    const added = KEEP_ANNOTATIONS.filter((key) => hasAnnotation(live, key) && !hasAnnotation(lastApplied, key));
    return added.map((key) => ({
      path: ["metadata", "annotations", key],
      type: "copy",
      sources: ["new", "existing"],
      resourceMatchers: [{ kindNamespaceNameMatcher: { kind, namespace, name } }],
    }));
  });
  if (rebaseRules.length === 0) return "";
  return `---\n${writeYaml({ apiVersion: "kapp.k14s.io/v1alpha1", kind: "Config", rebaseRules })}`;
}

function hasAnnotation(object: Value | undefined, key: string): boolean {
  return valueAt(object, "metadata", "annotations", key) !== undefined;
}
