import type { Place } from "../../core/finding.js";
import { isMap, listAt, stringAt, valueAt } from "../../core/value.js";
import type { Path, Value, ValueMap } from "../../core/value.js";
import type { Application, DeliveryContext } from "../../gitops/application.js";
import { isUsualBranch } from "../../gitops/repository.js";
import type { SourceUse } from "../../gitops/repository.js";
import { fetchedTree, otherRevision } from "../../gitops/sources.js";
import type { SourceTree } from "../../gitops/sources.js";
import { OutOfReach } from "../../gitops/stops.js";
import type { GitSource } from "../../host/git-checkout.js";
import { UNKNOWN_VALUE } from "../../objects/unknown-values.js";
import { parseHelmConstraint, parseHelmVersion } from "../../version/helm-constraint.js";

/** One source of an Application. */
export interface WrittenSource {
  source: ValueMap;
  /** Where it stands in the Application. */
  start: Path;
}

export function sourcesOf(spec: Value | undefined): WrittenSource[] {
  const several = listAt(spec, "sources").map((source, index) => ({ source, start: ["spec", "sources", index] }));
  const single = [["source"], ["sourceHydrator", "drySource"]]
    .map((keys) => ({ source: valueAt(spec, ...keys), start: ["spec", ...keys] }))
    .filter(({ source }) => isMap(source));
  return (several.length > 0 ? several : single.slice(0, 1)).flatMap(({ source, start }) =>
    isMap(source) ? { source, start } : [],
  );
}

/** `$values/prod.yaml` names a file of the source whose `ref` is `values`. */
export function splitReference(file: string): { ref: string; path: string } | undefined {
  const [, ref, path = ""] = /^\$(?!ARGOCD_)([\w-]+)\/(.*)/.exec(file) ?? [];
  return ref === undefined ? undefined : { ref, path };
}

export function usesOfSources(sources: readonly ValueMap[]): SourceUse[] {
  const references = sources
    .flatMap((source) => listAt(source, "helm", "valueFiles"))
    .flatMap((file) => (typeof file === "string" ? (splitReference(file) ?? []) : []));
  return sources.flatMap((source) => {
    const paths = references.filter(({ ref }) => ref === source.ref).map(({ path }) => path);
    if (source.path && !source.chart) paths.push(stringAt(source, "path"));
    return paths.map((path) => ({
      address: stringAt(source, "repoURL"),
      branch: stringAt(source, "targetRevision"),
      path,
    }));
  });
}

/** A branch is taken to be the one at hand. A tag, a range or a commit is another state of the tree. */
const PINNED = /^(?:refs\/tags\/|v?\d+\.\d|[\da-f]{7,64}$)/;

/** What Argo CD makes of a revision: a version names a tag, and a range that no tag meets may name a branch. */
function gitSourceOf(source: ValueMap): GitSource {
  const [url, prefix] = [stringAt(source, "repoURL"), stringAt(source, "tagPrefix")];
  const ref = stringAt(source, "targetRevision");
  if (parseHelmVersion(ref)) return { url, ref: prefix + ref };
  if (!parseHelmConstraint(ref)) return { url, ref };
  return { url, ref: /^[\w.-]+$/.test(ref) ? ref : undefined, range: { constraint: ref, prefix } };
}

/** Throws an `OutOfReach` or a `LookupError`. */
export async function openRepository(
  { source, path, at }: { source: ValueMap; path: string; at: Place },
  { site: { repository } }: Application,
  context: DeliveryContext,
): Promise<SourceTree> {
  const git = gitSourceOf(source);
  const { url, ref = "", range } = git;
  if (url.startsWith("oci://")) throw new OutOfReach("the files of an OCI artifact cannot be fetched", at);
  if (url === "") throw new OutOfReach("a source has no repoURL", at);
  const { root } = repository;
  const isPinned =
    range !== undefined ||
    PINNED.test(stringAt(source, "targetRevision")) ||
    (!isUsualBranch(ref) && repository.hasTag(ref));
  const isOwn = repository.isAt({ address: url, branch: isPinned ? "" : ref, path });
  if (isOwn && !isPinned) return { root };
  const fetching = fetchedTree(git, at, context);
  return isOwn ? otherRevision(fetching, { root, path }, context) : fetching;
}

/** Fills in Argo CD's build environment, such as `$ARGOCD_APP_NAME`. Any other variable is empty. */
export function withEnvironment(text: string, source: ValueMap, { declaration }: Application): string {
  const known = new Map([
    ["$", "$"],
    ["ARGOCD_APP_NAME", declaration.ref.name],
    ["ARGOCD_APP_NAMESPACE", stringAt(declaration.value, "spec", "destination", "namespace")],
    ["ARGOCD_APP_PROJECT_NAME", stringAt(declaration.value, "spec", "project")],
    ["ARGOCD_APP_SOURCE_PATH", stringAt(source, "path")],
    ["ARGOCD_APP_SOURCE_REPO_URL", stringAt(source, "repoURL")],
    ["ARGOCD_APP_SOURCE_TARGET_REVISION", stringAt(source, "targetRevision")],
  ]);
  return text.replaceAll(/\$(?:\{([^}]*)\}|(\$|\w+))/g, (_, braced: string | undefined, bare: string) => {
    const name = braced ?? bare;
    return known.get(name) ?? (/^(?:ARGOCD_APP|KUBE)_/.test(name) ? UNKNOWN_VALUE : "");
  });
}
