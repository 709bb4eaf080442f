import { unique } from "../core/collections.js";
import type { ObjectRef } from "../core/finding.js";
import { listAt, stringAt, valueAt } from "../core/value.js";
import type { Value } from "../core/value.js";
import { allKinds, existsIn, OLDEST_MINOR } from "../k8s/fields.js";
import { allRemovals, findRemoval, servedTypes, statusAt } from "../k8s/removals.js";
import type { KubeVersion } from "../version/kube-version.js";

export type ServedKind = Pick<ObjectRef, "apiVersion" | "kind">;

/** What a cluster of this release serves if no API has been switched on or off. */
export function builtInKinds(version: KubeVersion): ServedKind[] {
  const kinds = allKinds().filter((row) => existsIn(row, version.minor) && isOnByDefault(row.apiVersion, row.since));
  const isPresent = (type: ServedKind): boolean => {
    const removal = findRemoval(type);
    return !removal || statusAt(removal, version) !== "removed";
  };
  if (version.minor >= OLDEST_MINOR) return kinds.filter(isPresent);

  // Before the table of kinds begins, the table of removals says what has gone and what has come since.
  const nameOf = ({ apiVersion, kind }: ServedKind): string => `${apiVersion} ${kind}`;
  const oldest = { ...version, minor: OLDEST_MINOR };
  const [arrived, arrivedByOldest] = [version, oldest].map((one) => new Set(servedTypes(one).map(nameOf)));
  const isStillToCome = (type: ServedKind): boolean =>
    arrivedByOldest?.has(nameOf(type)) === true && !arrived?.has(nameOf(type));
  const gone = allRemovals().filter((row) => !row.apiVersion.includes("alpha") && statusAt(row, oldest) === "removed");
  return [...kinds, ...gone].filter((type) => isPresent(type) && !isStillToCome(type));
}

/** Beta APIs that are new since 1.24 are off, but new versions of one that was on are not. */
function isOnByDefault(apiVersion: string, since: string | undefined): boolean {
  if (/v\d+alpha/.test(apiVersion)) return false;
  return !/v\d+beta/.test(apiVersion) || since === undefined || apiVersion.startsWith("flowcontrol.");
}

export function kindsDefinedBy(crd: Value): ServedKind[] {
  const served = listAt(crd, "spec", "versions").filter((version) => valueAt(version, "served") !== false);
  const names = [stringAt(crd, "spec", "version"), ...served.map((version) => stringAt(version, "name"))];
  return names.filter(Boolean).map((name) => ({
    apiVersion: `${stringAt(crd, "spec", "group")}/${name}`,
    kind: stringAt(crd, "spec", "names", "kind"),
  }));
}

/** An entry of --api-versions: `example.com/v1`, with no kind, or `example.com/v1/Widget`. */
export function parseApiName(name: string): ServedKind {
  const [, apiVersion = name, kind = ""] = /^(.+)\/([A-Z][^/]*)$/.exec(name) ?? [];
  return { apiVersion, kind };
}

/** The flags that tell plain `helm template` of these kinds. */
export function apiFlagsFor(kinds: readonly ServedKind[]): string[] {
  return unique(kinds.map(({ apiVersion, kind }) => `--api-versions=${kind ? `${apiVersion}/${kind}` : apiVersion}`));
}
