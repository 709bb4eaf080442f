import type { Judgement } from "../../../core/report.js";
import { emptyOutcome } from "../../../core/run-check.js";
import { once } from "../../../core/collections.js";
import { remembering, subfolder } from "../../../input/folder.js";
import { judgeBundle } from "../judge.js";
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

/** Reads an operator, and returns the function that runs one of the pipeline's tests on it and on its bundle `version`. */
export function prepareSubmission(
  source: OperatorSource,
  version: string,
  { settings, categoriesFile }: SubmissionContext,
): (test: PipelineTest) => Pick<Judgement, "findings" | "skipped" | "checks"> {
  const cache = createManifestCache();
  const operator = readWholeOperator(source, cache);
  const listing = operator.listings.find(({ name }) => name === version);
  const files = remembering(subfolder(source.folder, version));
  const manifests = once(() => summariseManifests(files, cache));
  const facts = factsFor(settings, listing ? [listing] : []);

  return (test) => {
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
  };
}
