import { gunzipSync } from "node:zlib";
import { METADATA_ONLY } from "../cluster/client.js";
import { readOf } from "../cluster/cluster.js";
import type { Cluster } from "../cluster/cluster.js";
import { MissingFact } from "../core/check.js";
import { groupBy } from "../core/collections.js";
import { LookupError } from "../core/errors.js";
import { MemoryLimit } from "../core/memory.js";
import { listAt, stringAt, valueAt } from "../core/value.js";
import type { Value } from "../core/value.js";
import { compareText } from "../core/words.js";
import { attempt, InputError } from "../input/input-error.js";
import { tryParseJson } from "../input/json.js";
import { LIMITS } from "../input/limits.js";
import { KubeObject } from "../k8s/object.js";
import { qualifiedName } from "../k8s/resource.js";
import { readManifest } from "./manifest.js";
import type { ChartObject, Manifest } from "./manifest.js";

// Helm keeps each revision of a release in a Secret or a ConfigMap.

const DRIVERS = ["secret", "configmap"] as const;

export interface Revision {
  driver: (typeof DRIVERS)[number];
  namespace: string;
  name: string;
  /** The name of the object that holds it. */
  key: string;
  number: number;
  status: string;
}

export interface ReleaseHead {
  /** The one that an upgrade starts from. */
  current: Revision;
  latest: Revision;
}

export interface ChartIdentity {
  name: string;
  version: string;
  kubeVersion: string;
  /** Snapshots of format 1 lack it. */
  appVersion?: string;
}

/** Small, and with nothing secret in it, so it is kept for every release. */
export interface ReleaseOutline {
  chart: ChartIdentity;
  /** That of its objects. Flux may store the release in another. Snapshots of format 1 lack it. */
  namespace?: string;
  objects: Omit<ChartObject, "value">[];
  hooks: Omit<ChartObject, "value">[];
}

/** Its values are left out, since they hold credentials. */
export interface Release extends Pick<ReleaseOutline, "chart" | "namespace"> {
  isServerSide: boolean;
  objects: ChartObject[];
}

/** Sees a release's objects while they are at hand. It is not called in a replay. */
export type Inspect = (revision: Revision, objects: readonly KubeObject[]) => Promise<void>;

/** A template's lines are not those of what it rendered, so a place in it has no line. */
export function toKubeObject({ ref, value, source }: ChartObject): KubeObject {
  return new KubeObject(value, ref, {
    place: (path) => (source ? { file: source, ...(path.length > 0 && { path }) } : {}),
  });
}

const storageOf = (driver: Revision["driver"]): Parameters<typeof readOf>[0] => ({
  apiVersion: "v1",
  plural: `${driver}s`,
  isNamespaced: true,
});

/** In order of namespace and name. `gaps` says which storage could not be listed. */
export async function listReleases(
  cluster: Cluster,
  namespace: string | undefined,
): Promise<{ heads: ReleaseHead[]; gaps: MissingFact[] }> {
  const lists = await Promise.all(DRIVERS.map((driver) => listRevisions(cluster, driver, namespace)));
  const revisions = lists.flatMap((list) => (list instanceof MissingFact ? [] : list));
  const heads = [...groupBy(revisions, (revision) => `${revision.driver} ${qualifiedName(revision)}`).values()].flatMap(
    (all) => headOf(all) ?? [],
  );
  return {
    heads: heads.toSorted(
      ({ current: a }, { current: b }) => compareText(a.namespace, b.namespace) || compareText(a.name, b.name),
    ),
    gaps: lists.filter((list) => list instanceof MissingFact),
  };
}

function listRevisions(
  cluster: Cluster,
  driver: Revision["driver"],
  namespace: string | undefined,
): Promise<Revision[] | MissingFact> {
  return cluster.facts.get(`revisions in ${driver}s of ${namespace ?? "all namespaces"}`, () => {
    const read = {
      ...readOf(storageOf(driver), namespace),
      accept: METADATA_ONLY,
      query: { labelSelector: "owner=helm" },
    };
    return cluster.connection.client.list(read, (item): Revision => {
      const [metadata, label] = [
        valueAt(item, "metadata"),
        (key: string): string => stringAt(item, "metadata", "labels", key),
      ];
      return {
        driver,
        namespace: stringAt(metadata, "namespace"),
        name: label("name"),
        key: stringAt(metadata, "name"),
        number: Number(label("version")) || 0,
        status: label("status"),
      };
    });
  });
}

function headOf(revisions: readonly Revision[]): ReleaseHead | undefined {
  const newestFirst = revisions.toSorted((a, b) => b.number - a.number);
  const [latest] = newestFirst;
  if (!latest || latest.status === "uninstalled") return undefined;
  return { latest, current: newestFirst.find(({ status }) => status === "deployed") ?? latest };
}

const keyOf = ({ driver, namespace, key }: Revision): string => `${driver} ${namespace}/${key}`;

export function outlineOf(
  cluster: Cluster,
  revision: Revision,
  inspect?: Inspect,
): Promise<ReleaseOutline | MissingFact> {
  return cluster.facts.get(`outline of ${keyOf(revision)}`, async () => {
    const payload = await fetchPayload(cluster, revision);
    const bare = ({ ref, source }: ChartObject): Omit<ChartObject, "value"> => ({ ref, source });
    const { objects } = manifestOf(payload, STORED);
    const hooks = listAt(payload, "hooks").flatMap((hook) => manifestOf(hook, STORED).hooks);
    await inspect?.(revision, objects.map(toKubeObject));
    // A copy, because a string cut from the manifest would keep all of it in memory.
    return structuredClone({ ...aboutRelease(payload, revision), objects: objects.map(bare), hooks: hooks.map(bare) });
  });
}

export function releaseOf(cluster: Cluster, revision: Revision): Promise<Release | MissingFact> {
  return cluster.facts.get(`release ${keyOf(revision)}`, async () => {
    const payload = await fetchPayload(cluster, revision);
    return {
      ...aboutRelease(payload, revision),
      isServerSide: stringAt(payload, "apply_method") === "ssa",
      objects: manifestOf(payload, STORED).objects,
    };
  });
}

function aboutRelease(payload: Value, revision: Revision): Pick<Release, "chart" | "namespace"> {
  const field = (key: string): string => stringAt(payload, "chart", "metadata", key);
  const [name, version] = [field("name"), field("version")];
  return {
    chart: { name, version, kubeVersion: field("kubeVersion"), appVersion: field("appVersion") },
    namespace: stringAt(payload, "namespace") || revision.namespace,
  };
}

const STORED = "its stored manifest";

/** Of a release or one of its hooks. Throws a `LookupError`, which calls it `what`. */
export function manifestOf(holder: Value, what: string): Manifest {
  const manifest = attempt(() => readManifest(stringAt(holder, "manifest"), stringAt(holder, "path") || undefined));
  if (manifest instanceof InputError) throw new LookupError(`${what} cannot be read: ${manifest.message}`);
  return manifest;
}

export async function fetchPayload(cluster: Cluster, revision: Revision): Promise<Value> {
  const stored = await cluster.connection.client.get(
    readOf(storageOf(revision.driver), revision.namespace, revision.key),
  );
  if (stored === undefined) throw new LookupError(`the ${keyOf(revision)} was deleted while it was being read`);
  const payload = decodePayload(stringAt(stored, "data", "release"), revision.driver);
  if (payload === undefined) throw new LookupError(`the ${keyOf(revision)} holds no release that can be decoded`);
  return payload;
}

/** The API puts a second layer of base64 around what is in a Secret. */
function decodePayload(text: string, driver: Revision["driver"]): Value | undefined {
  const bytes = Buffer.from(driver === "secret" ? Buffer.from(text, "base64").toString() : text, "base64");
  try {
    const json =
      bytes.subarray(0, 3).toString("hex") === "1f8b08"
        ? gunzipSync(bytes, { maxOutputLength: LIMITS.archiveBytes })
        : bytes;
    const payload = tryParseJson(json.toString());
    return stringAt(payload, "chart", "metadata", "name") === "" ? undefined : payload;
  } catch (error) {
    if (error instanceof MemoryLimit) throw error;
    return undefined;
  }
}
