import { unique } from "../core/collections.js";
import { UsageError } from "../core/errors.js";
import { buildReport, SUBJECT_KINDS } from "../core/report.js";
import type { Judgement, Report, SubjectKind } from "../core/report.js";
import { toSkip } from "../core/run-check.js";
import { listOf, quote } from "../core/words.js";
import { inputEmpty } from "../input/checks.js";
import { NEWEST_RELEASE } from "../k8s/removals.js";
import { GATE_VALIDATORS, gatherSettings } from "../subjects/olm/settings.js";
import { compareMinors, formatMinor, parseKubeVersion } from "../version/kube-version.js";
import type { KubeVersion } from "../version/kube-version.js";
import { discover } from "./discover.js";
import type { Found } from "./discover.js";
import type { Job } from "./job.js";
import { validateRequest } from "./options.js";
import type { RunOptions } from "./options.js";
import { runJobs } from "./pool.js";

export interface CheckOptions extends RunOptions {
  /** The Kubernetes release to judge for, such as "1.31". For manifests the default is the newest known. */
  k8sVersion?: string;
  /** Take every path for this kind of subject. */
  as?: SubjectKind;
  /** What the path `-` reads. By default, standard input. */
  stdin?: AsyncIterable<Uint8Array | string>;
}

/**
 * Finds out what each path is and runs all that applies to it.
 * Bad input is part of the report. Only a bad request throws, with a `UsageError`.
 */
export async function check(paths: readonly string[], options: CheckOptions = {}): Promise<Report> {
  validateRequest(paths, options);
  if (options.as !== undefined && !SUBJECT_KINDS.includes(options.as)) {
    throw new UsageError(`${quote(options.as)} is not a kind of subject; use ${listOf(SUBJECT_KINDS, "or")}`);
  }
  const target = options.k8sVersion === undefined ? undefined : parseTarget(options.k8sVersion);
  const values: Record<string, string> = target ? { "k8s-version": `${formatMinor(target)}.${target.patch}` } : {};
  const bundles = gatherSettings(GATE_VALIDATORS, values, options.categoriesFile);

  const found = await Promise.all(unique(paths).map((path) => discover(path, options)));
  const jobs = new Map(
    found.flatMap((content) => jobsFor(content, target ?? NEWEST_RELEASE)).map((job) => [job.id, job]),
  );
  const holdsBundles = new Set(found.filter((content) => content.bundles.length > 0).map(({ path }) => path));
  const judgements = (await runJobs([...jobs.values()], { bundles }, options)).flatMap((judgement) => {
    if (!isEmpty(judgement)) return [judgement];
    // Beside bundles, files that are no manifests (ci.yaml, say) are not a subject of their own.
    return holdsBundles.has(judgement.id) ? [] : [nothingToCheck(judgement)];
  });
  return buildReport(judgements, { failOnWarn: options.failOnWarn, notes: notesOnTarget(target, judgements) });
}

function parseTarget(text: string): KubeVersion {
  const version = parseKubeVersion(text);
  if (!version) throw new UsageError(`${quote(text)} is not a Kubernetes version; write it like 1.31 or v1.31.2`);
  return version;
}

function jobsFor({ path, bundles, files }: Found, kubeVersion: KubeVersion): Job[] {
  const jobs: Job[] = bundles.map((id) => ({ kind: "bundle", id }));
  return files.length > 0 || jobs.length === 0 ? [...jobs, { kind: "manifests", id: path, files, kubeVersion }] : jobs;
}

function isEmpty({ kind, objects, skipped }: Judgement): boolean {
  return kind === "manifests" && objects === 0 && !skipped.some(({ cause }) => cause === "failed");
}

function nothingToCheck(judgement: Judgement): Judgement {
  const { id } = judgement;
  const reason = `${id === "-" ? "standard input" : id} holds no Kubernetes object and no operator bundle`;
  return { ...judgement, skipped: [toSkip(inputEmpty, id, { cause: "failed", reason })] };
}

function notesOnTarget(target: KubeVersion | undefined, judgements: readonly Judgement[]): string[] {
  const newest = formatMinor(NEWEST_RELEASE);
  if (target && compareMinors(target, NEWEST_RELEASE) > 0) {
    return [
      `The table of removed APIs ends at Kubernetes ${newest}. For ${formatMinor(target)} it holds only what was planned then.`,
    ];
  }
  const hasManifests = judgements.some(({ kind, objects }) => kind === "manifests" && objects > 0);
  return !target && hasManifests
    ? [`Manifests were judged for Kubernetes ${newest}, the newest known. Choose another with --k8s-version.`]
    : [];
}
