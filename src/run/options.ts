import { UsageError } from "../core/errors.js";
import { hideCredentials } from "../core/redact.js";
import { quote } from "../core/words.js";
import { entryType } from "../input/files.js";
import { attempt } from "../input/input-error.js";
import { validatePolicyOptions } from "../policy/options.js";
import type { PolicyOptions } from "../policy/options.js";
import type { SitePolicy } from "../policy/site-policy.js";
import type { RepoSettings } from "../subjects/olm/repo/run-rules.js";
import { notAKubeVersion, formatMinor, parseKubeVersion } from "../version/kube-version.js";
import type { KubeVersion } from "../version/kube-version.js";
import { CATALOG_VERSIONS, parseOpenShiftVersions } from "../version/openshift.js";
import type { GateOptions } from "./gate/conclude.js";
import { withDefaults } from "./gate/config.js";
import type { PoolOptions } from "./pool.js";
import type { PreparedPolicy } from "./site-policy.js";

/** What every judging function takes. */
export interface RunOptions extends PoolOptions, PolicyOptions, GateOptions {
  /** A JSON file `{"categories": [...]}` that replaces OperatorHub's standard categories. */
  categoriesFile?: string;
}

/** For operators in a repository. */
export interface RepositoryOptions {
  /** Count a bundle as dangling when only a skipRange leads out of it. */
  strictGraph?: boolean;
  /** The OpenShift versions that have a catalog, such as "4.12-4.22,5.0". By default 4.6 to 4.22. */
  catalogVersions?: string;
}

export function toRepoSettings({ strictGraph = false, catalogVersions: text }: RepositoryOptions): RepoSettings {
  const catalogVersions = text === undefined ? CATALOG_VERSIONS : parseOpenShiftVersions(text);
  if (!catalogVersions)
    throw new UsageError(`${quote(text ?? "")} is not a list of OpenShift versions; write it like 4.12-4.22,5.0`);
  return { strictGraph, catalogVersions };
}

export function validateRequest(paths: readonly string[], { jobs }: RunOptions): void {
  if (paths.length === 0) throw new UsageError("no path was given");
  if (paths.includes("")) throw new UsageError("a path is empty; is a variable in the command not set?");
  // A path is a subject's id, which every format shows.
  const withPassword = paths.find(
    (path) => hideCredentials(path) !== path && attempt(() => entryType(path)) === "missing",
  );
  if (withPassword !== undefined)
    throw new UsageError(`${hideCredentials(withPassword)} holds a password; log in with docker or podman instead`);
  if (jobs !== undefined && !(Number.isInteger(jobs) && jobs >= 1))
    throw new UsageError("jobs must be a whole number, 1 or more");
}

/** The Rego compiler is loaded only when there is a policy. */
export async function preparePolicy(given: PolicyOptions & GateOptions): Promise<PreparedPolicy> {
  const options = withDefaults(given);
  validatePolicyOptions(options);
  if (options.policy?.length) return (await import("./site-policy.js")).openSitePolicy(options.policy, options);
  if (options.data?.length) throw new UsageError("data is for a policy to read, but no policy was given");
  return { withRemarks: (judgements) => judgements };
}

export function parseTarget(text: string): KubeVersion {
  const version = parseKubeVersion(text);
  if (!version) throw new UsageError(notAKubeVersion(text));
  return version;
}

export async function sitePolicyOf(
  { source }: PreparedPolicy,
  onPrint?: (line: string) => void,
): Promise<SitePolicy | undefined> {
  return source && new (await import("../policy/site-policy.js")).SitePolicy(source, onPrint);
}

/** Without a vendor's suffix, which the bundle rules would take for a prerelease. */
export function toOptionalValues(target: KubeVersion): Record<string, string> {
  return { "k8s-version": `${formatMinor(target)}.${target.patch}` };
}
