import type { Judgement } from "../core/report.js";
import { diskFolder } from "../input/folder.js";
import { judgeBundle } from "../subjects/olm/judge.js";
import { createManifestCache } from "../subjects/olm/read/bundle-files.js";
import type { ManifestCache } from "../subjects/olm/read/bundle-files.js";
import { planSteps } from "../subjects/olm/steps.js";
import type { Batch } from "./batches.js";
import { stoppedBy } from "./job.js";
import type { Job, Settings } from "./job.js";

/** One subject is done. The last step of a job carries all of its results. */
export interface Step {
  index: number;
  judgements?: Judgement[];
  /** What the policy printed meanwhile. */
  printed: string[];
}

/** Returns the function that judges a batch. The jobs of a batch share the files that they have in common. */
export async function createJudge(
  settings: Settings,
  batches: readonly Batch[],
): Promise<(batch: Batch) => Generator<Step>> {
  const steps = planSteps(settings.bundles);
  const printed: string[] = [];
  const policy =
    settings.policy &&
    new (await import("../policy/site-policy.js")).SitePolicy(settings.policy, (line) => printed.push(line));
  // The repository rules bring libraries that a run on one bundle should not wait for.
  const needsRepository = batches.flat().some(({ job }) => job.kind === "operator" || job.kind === "catalog");
  const repository = needsRepository
    ? (await import("./judge-repository.js")).createRepositoryJudge(settings, policy)
    : undefined;
  const needsManifests = batches.flat().some(({ job }) => job.kind === "manifests");
  const manifests = needsManifests
    ? (await import("./judge-manifests.js")).createManifestJudge(settings, policy)
    : undefined;

  function* judgeJob(job: Job, cache: ManifestCache): Generator<void, Judgement[]> {
    if (job.kind === "bundle")
      return [judgeBundle(diskFolder(job.id), { steps, cache, policy, externalResults: job.externalResults })];
    if (job.kind === "manifests") {
      if (!manifests) throw new Error("the rules for manifests were not loaded");
      return [manifests(job)];
    }
    if (!repository) throw new Error("the repository rules were not loaded");
    return yield* repository(job, cache);
  }

  return function* (batch) {
    const cache = createManifestCache();
    for (const { index, job } of batch) {
      const work = judgeJob(job, cache);
      let judgements: Judgement[] | undefined;
      while (!judgements) {
        try {
          const step = work.next();
          if (step.done) judgements = step.value;
        } catch (error) {
          judgements = [stoppedBy(error, job)];
        }
        yield { index, judgements, printed: printed.splice(0) };
      }
    }
  };
}
