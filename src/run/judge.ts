import type { Judgement } from "../core/report.js";
import { readFile } from "../input/files.js";
import { diskFolder } from "../input/folder.js";
import { InputError } from "../input/input-error.js";
import { judgeManifests } from "../subjects/manifests/judge.js";
import { judgeBundle } from "../subjects/olm/judge.js";
import { createManifestCache } from "../subjects/olm/read/bundle-files.js";
import type { ManifestCache } from "../subjects/olm/read/bundle-files.js";
import { planSteps } from "../subjects/olm/steps.js";
import type { Batch } from "./batches.js";
import { stoppedBy } from "./job.js";
import type { FileInput, Job, Settings } from "./job.js";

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
  const needsPlans = batches.flat().some(({ job }) => "input" in job);
  const plans = needsPlans ? await import("../subjects/cluster-plan/judge.js") : undefined;

  function* judgeJob(job: Job, cache: ManifestCache): Generator<void, Judgement[]> {
    if (job.kind === "bundle")
      return [judgeBundle(diskFolder(job.id), { steps, cache, policy, externalResults: job.externalResults })];
    if (job.kind === "manifests") {
      return [
        judgeManifests(
          job.id,
          job.files.map((input) => ({ file: input.file, read: () => bytesOf(input) })),
          job.kubeVersion,
          policy,
        ),
      ];
    }
    if ("input" in job) {
      if (!plans) throw new Error("the rules for plans were not loaded");
      const bytes = bytesOf(job.input);
      return [job.kind === "plan" ? plans.judgePlanFile(job.id, bytes, policy) : plans.judgeClusterFile(job.id, bytes)];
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

function bytesOf({ file, bytes, problem }: FileInput): Uint8Array {
  if (problem !== undefined) throw new InputError("access", problem);
  return bytes ?? readFile(file);
}
