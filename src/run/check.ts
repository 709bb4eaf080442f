import { unique } from "../core/collections.js";
import { UsageError } from "../core/errors.js";
import { PATH_KINDS } from "../core/report.js";
import type { Judgement, PathKind, Report } from "../core/report.js";
import { listOf, quote } from "../core/words.js";
import type { ValueFlags } from "../helm/value-flags.js";
import { NEWEST_RELEASE } from "../k8s/removals.js";
import type { RegistryOptions } from "../oci/registry.js";
import { GATE_VALIDATORS, gatherSettings } from "../subjects/olm/settings.js";
import type { KubeVersion } from "../version/kube-version.js";
import { failIfNothingJudged, notesOnScope, notesOnTarget, unchanged } from "./check-scope.js";
import { discover } from "./discovery/discover.js";
import { exclusions } from "./discovery/exclusions.js";
import type { Found } from "./discovery/found.js";
import { conclude } from "./gate/conclude.js";
import { withDefaults } from "./gate/config.js";
import { isSolo } from "./job.js";
import type { Job, Settings, SoloJob } from "./job.js";
import {
  parseTarget,
  preparePolicy,
  sitePolicyOf,
  toOptionalValues,
  toRepoSettings,
  validateRequest,
} from "./options.js";
import type { RepositoryOptions, RunOptions } from "./options.js";
import { planJobs } from "./plan-jobs.js";
import { runJobs } from "./pool.js";
import type { PreparedPolicy } from "./site-policy.js";

export interface CheckOptions extends RunOptions, RepositoryOptions, RegistryOptions, ValueFlags {
  /** The Kubernetes release to judge for, such as "1.31". For manifests the default is the newest known. */
  k8sVersion?: string;
  /** Take every path for this kind of subject. */
  as?: PathKind;
  /** Judge only what has changed, by git, since the branch left this revision. */
  changedSince?: string;
  /** Patterns as in a .gitignore in the working folder. */
  exclude?: readonly string[];
  /** `false` also searches what git ignores. */
  gitignore?: boolean;
  /** Files or folders with the CRDs that custom objects are held to. */
  crds?: readonly string[];
  /** For charts: the release's namespace, and more for `.Capabilities.APIVersions`. */
  namespace?: string;
  apiVersions?: readonly string[];
  /** Let kustomizations fetch resources. */
  allowRemoteResources?: boolean;
  /** Also pull and judge every bundle that a catalog names. */
  pullBundles?: boolean;
  /** What the path `-` reads. By default, standard input. */
  stdin?: AsyncIterable<Uint8Array | string>;
}

/**
 * Finds out what each path is and runs all that applies to it.
 * Bad input is part of the report. Only a bad request throws, with a `UsageError`.
 */
export async function check(paths: readonly string[], given: CheckOptions = {}): Promise<Report> {
  const options = withDefaults(given);
  validateRequest(paths, options);
  const { as, changedSince: ref, k8sVersion } = options;
  if (as !== undefined && !PATH_KINDS.includes(as))
    throw new UsageError(`${quote(as)} is not a kind of subject; use ${listOf(PATH_KINDS, "or")}`);
  const target = k8sVersion === undefined ? undefined : parseTarget(k8sVersion);
  const values = target ? toOptionalValues(target) : {};
  const policy = await preparePolicy(options);
  const isExcluded = exclusions(options);

  const everything = await Promise.all(unique(paths).map((path) => discover(path, { ...options, isExcluded })));
  const found = has(everything, "kustomization")
    ? (await import("./discovery/overlays.js")).leaveToOverlays(everything)
    : everything;
  refuseIdleOptions(found, options);
  const planned = await planJobs(found, target ?? NEWEST_RELEASE, isExcluded);
  const { jobs, newRules } =
    ref === undefined
      ? { jobs: planned.jobs, newRules: undefined }
      : await (await import("./changes.js")).keepChanged(planned.jobs, paths, ref, options);
  const changedSince = newRules === undefined ? ref : undefined;
  const hasObjects = options.crds !== undefined || jobs.some((job) => job.kind === "manifests" || isSolo(job));
  const settings: Settings = {
    policy: policy.source,
    bundles: gatherSettings(GATE_VALIDATORS, values, options.categoriesFile),
    repository: toRepoSettings(options),
    crds: hasObjects ? await (await import("./crd-sources.js")).gatherCrds(options.crds ?? [], everything) : undefined,
  };

  const run = { settings, policy, options };
  const judged = [
    ...planned.failures,
    ...(await runJobs(
      jobs.filter((job) => !isSolo(job)),
      settings,
      options,
    )),
    ...(await runSolos(jobs.filter(isSolo), target ?? NEWEST_RELEASE, run)),
    ...(await runImages(found, jobs, run)),
  ];
  const judgements = failIfNothingJudged(judged, found, changedSince !== undefined);
  if (changedSince !== undefined && judgements.length === 0)
    judgements.push(...unique(paths).map((path) => unchanged(path, changedSince)));
  const notes = [...notesOnScope(found, changedSince), ...notesOnTarget(target, judgements)];
  if (newRules !== undefined) notes.push(`Everything was judged, because ${newRules} has changed since ${ref}.`);
  return conclude(policy.withRemarks(judgements), options, { notes, isPartial: changedSince !== undefined });
}

function has(found: readonly Found[], kind: SoloJob["kind"]): boolean {
  return found.some(({ solos }) => solos.some((job) => job.kind === kind));
}

/** The user would believe that they had been applied. */
function refuseIdleOptions(
  found: readonly Found[],
  { valuesFiles = [], set = [], setString = [], pullBundles }: CheckOptions,
): void {
  if (valuesFiles.length + set.length + setString.length > 0 && !has(found, "chart"))
    throw new UsageError("values were given, but no path holds a chart");
  if (pullBundles && found.every(({ catalogs }) => catalogs.length === 0))
    throw new UsageError("--pull-bundles was given, but no path holds a catalog");
}

interface Run {
  settings: Settings;
  policy: PreparedPolicy;
  options: CheckOptions;
}

async function runSolos(
  jobs: readonly SoloJob[],
  kubeVersion: KubeVersion,
  { settings, policy, options }: Run,
): Promise<Judgement[]> {
  if (jobs.length === 0) return [];
  const [{ judgeSolos }, { readValueFlags }] = await Promise.all([
    import("./solo.js"),
    import("../helm/value-flags.js"),
  ]);
  const { namespace, apiVersions, allowRemoteResources: allowsRemote = false } = options;
  return judgeSolos(jobs, {
    kubeVersion,
    allowsRemote,
    crds: settings.crds,
    policy: await sitePolicyOf(policy, options.onPrint),
    chart: { given: await readValueFlags(options), namespace, apiVersions },
  });
}

async function runImages(
  found: readonly Found[],
  jobs: readonly (Job | SoloJob)[],
  { settings, policy, options }: Run,
): Promise<Judgement[]> {
  const named = found.flatMap(({ images }) => images);
  if (named.length === 0 && !options.pullBundles) return [];
  const { bundleImagesOf, judgeOnline } = await import("./bundle-images.js");
  const listed = options.pullBundles ? bundleImagesOf(jobs.filter((job) => job.kind === "catalog")) : [];
  const sitePolicy = await sitePolicyOf(policy, options.onPrint);
  return judgeOnline(unique([...named, ...listed]), settings.bundles, { ...options, sitePolicy });
}
