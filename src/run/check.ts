import { unique } from "../core/collections.js";
import { UsageError } from "../core/errors.js";
import { buildReport, PATH_KINDS } from "../core/report.js";
import type { Judgement, PathKind, Report } from "../core/report.js";
import { toSkip } from "../core/run-check.js";
import { listOf, quote } from "../core/words.js";
import { inputEmpty } from "../input/checks.js";
import { NEWEST_RELEASE } from "../k8s/removals.js";
import { GATE_VALIDATORS, gatherSettings } from "../subjects/olm/settings.js";
import { compareMinors, formatMinor, parseKubeVersion } from "../version/kube-version.js";
import type { KubeVersion } from "../version/kube-version.js";
import { discover } from "./discover.js";
import type { Found } from "./discover.js";
import { unjudged } from "./job.js";
import type { Job } from "./job.js";
import { preparePolicy, toRepoSettings, validateRequest } from "./options.js";
import type { RepositoryOptions, RunOptions } from "./options.js";
import { runJobs } from "./pool.js";

export interface CheckOptions extends RunOptions, RepositoryOptions {
  /** The Kubernetes release to judge for, such as "1.31". For manifests the default is the newest known. */
  k8sVersion?: string;
  /** Take every path for this kind of subject. */
  as?: PathKind;
  /** Judge only what has changed, by git, since the branch left this revision. */
  changedSince?: string;
  /** What the path `-` reads. By default, standard input. */
  stdin?: AsyncIterable<Uint8Array | string>;
}

/**
 * Finds out what each path is and runs all that applies to it.
 * Bad input is part of the report. Only a bad request throws, with a `UsageError`.
 */
export async function check(paths: readonly string[], options: CheckOptions = {}): Promise<Report> {
  validateRequest(paths, options);
  const { as, changedSince, k8sVersion, failOnWarn } = options;
  if (as !== undefined && !PATH_KINDS.includes(as)) {
    throw new UsageError(`${quote(as)} is not a kind of subject; use ${listOf(PATH_KINDS, "or")}`);
  }
  const target = k8sVersion === undefined ? undefined : parseTarget(k8sVersion);
  const values: Record<string, string> = target ? { "k8s-version": `${formatMinor(target)}.${target.patch}` } : {};
  const policy = await preparePolicy(options);
  const settings = {
    policy: policy.source,
    bundles: gatherSettings(GATE_VALIDATORS, values, options.categoriesFile),
    repository: toRepoSettings(options),
  };

  const found = await Promise.all(unique(paths).map((path) => discover(path, options)));
  const planned = await planJobs(found, target ?? NEWEST_RELEASE);
  const jobs =
    changedSince === undefined
      ? planned.jobs
      : await (await import("./changes.js")).keepChanged(planned.jobs, paths, changedSince);

  // Files that are no manifests (a ci.yaml beside bundles, or the only one that changed) are not a subject of their own.
  const mayBeEmpty = new Set(
    found
      .filter((content) => holdsSubjects(content) || (changedSince !== undefined && content.files.length > 1))
      .map(({ path }) => path),
  );
  const judgements = [...planned.failures, ...(await runJobs(jobs, settings, options))].flatMap((judgement) => {
    if (!isEmpty(judgement)) return [judgement];
    return mayBeEmpty.has(judgement.id) ? [] : [nothingToCheck(judgement)];
  });
  if (changedSince !== undefined && judgements.length === 0)
    judgements.push(...unique(paths).map((path) => unchanged(path, changedSince)));

  const scope = changedSince === undefined ? [] : [`Only what changed since ${changedSince} was judged.`];
  return buildReport(policy.conclude(judgements), {
    failOnWarn,
    notes: [...scope, ...notesOnTarget(target, judgements)],
  });
}

function parseTarget(text: string): KubeVersion {
  const version = parseKubeVersion(text);
  if (!version) throw new UsageError(`${quote(text)} is not a Kubernetes version; write it like 1.31 or v1.31.2`);
  return version;
}

function holdsSubjects({ bundles, operators, catalogs, plans }: Found): boolean {
  return bundles.length + operators.length + catalogs.length + plans.length > 0;
}

async function planJobs(
  found: readonly Found[],
  kubeVersion: KubeVersion,
): Promise<{ jobs: Job[]; failures: Judgement[] }> {
  const hasRepository = found.some(({ operators, catalogs }) => operators.length + catalogs.length > 0);
  const repository = hasRepository
    ? (await import("./repository-jobs.js")).repositoryJobs(found)
    : { jobs: [], failures: [] };
  const others = found.flatMap((content): Job[] => [
    ...content.bundles.map((id) => ({ kind: "bundle" as const, id })),
    ...content.plans.map(({ kind, input }) => ({ kind, id: input.file, input })),
    ...(content.files.length > 0 || !holdsSubjects(content)
      ? [{ kind: "manifests" as const, id: content.path, files: content.files, kubeVersion }]
      : []),
  ]);
  const byId = new Map([...repository.jobs, ...others].map((job) => [job.id, job]));
  return { jobs: [...byId.values()], failures: repository.failures };
}

function isEmpty({ kind, objects, skipped }: Judgement): boolean {
  return kind === "manifests" && objects === 0 && !skipped.some(({ cause }) => cause === "failed");
}

function nothingToCheck(judgement: Judgement): Judgement {
  const { id } = judgement;
  const reason = `${id === "-" ? "standard input" : id} holds no Kubernetes object, operator bundle, catalog or plan`;
  return { ...judgement, skipped: [toSkip(inputEmpty, id, { cause: "failed", reason })] };
}

function unchanged(id: string, ref: string): Judgement {
  return unjudged({ id, kind: "repository" }, inputEmpty, {
    cause: "not-applicable",
    reason: `nothing to judge has changed since ${ref}`,
  });
}

function notesOnTarget(target: KubeVersion | undefined, judgements: readonly Judgement[]): string[] {
  const newest = formatMinor(NEWEST_RELEASE);
  if (target) {
    const isPastTable = compareMinors(target, NEWEST_RELEASE) > 0;
    return isPastTable
      ? [
          `The table of removed APIs ends at Kubernetes ${newest}. For ${formatMinor(target)} it holds only what was planned then.`,
        ]
      : [];
  }
  return [
    judgements.some(({ kind }) => kind === "operator") &&
      "Bundles in a repository were judged for the newest OpenShift that each is offered on.",
    judgements.some(({ kind, objects }) => kind === "manifests" && objects > 0) &&
      `Manifests were judged for Kubernetes ${newest}, the newest known. Choose another with --k8s-version.`,
  ].filter((note) => note !== false);
}
