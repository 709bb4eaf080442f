import { once } from "../../../core/collections.js";
import { toJudgement } from "../../../core/report.js";
import type { Judgement } from "../../../core/report.js";
import { emptyOutcome } from "../../../core/run-check.js";
import { remembering, subfolder } from "../../../input/folder.js";
import type { SitePolicy } from "../../../policy/site-policy.js";
import { judgeBundle, judgeBundleByPolicy } from "../judge.js";
import { viewOfOperator } from "../policy-view.js";
import { createManifestCache } from "../read/bundle-files.js";
import { gatherSettings, selectValidators } from "../settings.js";
import { planSteps } from "../steps.js";
import { summariseManifests } from "./listing.js";
import type { PipelineTest } from "./pipeline.js";
import { readWholeOperator } from "./read-operator.js";
import type { OperatorSource } from "./read-operator.js";
import { factsFor, pipelineTarget, runGroup } from "./run-rules.js";
import type { RepoSettings } from "./run-rules.js";

export interface SubmissionContext {
  settings: RepoSettings;
  categoriesFile?: string;
}

type Part = Pick<Judgement, "findings" | "skipped" | "checks" | "stoppedAt">;

export interface PreparedSubmission {
  runTest: (test: PipelineTest) => Part;
  runPolicy: (policy: SitePolicy) => (Part & { id: string })[];
}

/** Reads an operator, to run the pipeline's tests and site policy on it and on its bundle `version`. */
export function prepareSubmission(
  source: OperatorSource,
  version: string,
  { settings, categoriesFile }: SubmissionContext,
): PreparedSubmission {
  const cache = createManifestCache();
  const operator = readWholeOperator(source, cache);
  const listing = operator.listings.find(({ name }) => name === version);
  const files = remembering(subfolder(source.folder, version));
  const manifests = once(() => summariseManifests(files, cache));
  const facts = factsFor(settings, listing ? [listing] : []);

  function runPolicy(policy: SitePolicy): (Part & { id: string })[] {
    const outcome = emptyOutcome();
    policy.judge(viewOfOperator(operator), outcome);
    const own = toJudgement({ id: operator.path, kind: "operator", objects: 0 }, outcome);
    return listing ? [own, judgeBundleByPolicy(files, cache, policy)] : [own];
  }

  function runTest(test: PipelineTest): Part {
    if (listing && test.selector) {
      const values = { "k8s-version": pipelineTarget(listing, settings) };
      return judgeBundle(files, {
        steps: planSteps(gatherSettings(selectValidators(test.selector), values, categoriesFile)),
        cache,
      });
    }
    const outcome = emptyOutcome();
    runGroup(test, test.operator, operator, { operator, subject: operator.path, facts, outcome });
    if (listing && test.bundle) {
      runGroup(
        test,
        test.bundle,
        { operator, listing, manifests: manifests() },
        { operator, subject: listing.path, facts, outcome },
      );
    }
    return { findings: outcome.findings, skipped: outcome.skipped, checks: outcome.ran.size };
  }
  return { runTest, runPolicy };
}
