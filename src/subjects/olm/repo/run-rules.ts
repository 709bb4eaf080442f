import type { Check, GatheredFacts } from "../../../core/check.js";
import { unique } from "../../../core/collections.js";
import { runCheck, toSkip } from "../../../core/run-check.js";
import type { Outcome } from "../../../core/run-check.js";
import { formatMinor } from "../../../version/kube-version.js";
import { inOpenShiftRange, kubernetesOf, parseOpenShiftRange } from "../../../version/openshift.js";
import type { OpenShiftVersion } from "../../../version/openshift.js";
import { OPENSHIFT_VERSIONS } from "./listing.js";
import type { Listing } from "./listing.js";
import { unlessStopped } from "./operator.js";
import type { Operator } from "./operator.js";
import type { RuleGroup } from "./pipeline.js";

// What the audit and the pipeline's tests have in common.

/** The user's choices for the repository rules. Plain data. */
export interface RepoSettings {
  strictGraph: boolean;
  catalogVersions: readonly OpenShiftVersion[];
}

export function factsFor(settings: RepoSettings, submitted: readonly Listing[] | "all"): GatheredFacts {
  const channelsOf = (listing: Listing): string[] =>
    unlessStopped(() => [...listing.channels, listing.defaultChannel]) ?? [];
  return { ...settings, judgedChannels: submitted === "all" ? null : unique(submitted.flatMap(channelsOf)) };
}

/** Runs the checks of a group on one plan, unless the operator's catalogs make them moot. */
export function runGroup<Plan>(
  { notForFbc }: RuleGroup,
  checks: readonly Check<Plan>[] = [],
  plan: Plan,
  context: { operator: Operator; subject: string; facts: GatheredFacts; outcome: Outcome },
): void {
  const { operator, subject, outcome } = context;
  const ciError = notForFbc ? operator.ci.error : undefined;
  for (const check of checks) {
    if (ciError) {
      const reason = `${operator.ci.file} cannot be read: ${ciError.message}`;
      outcome.skipped.push(toSkip(check, subject, { cause: "failed", reason, at: ciError.placeIn(operator.ci.file) }));
    } else if (notForFbc && operator.isFbc) {
      outcome.skipped.push(
        toSkip(check, subject, { cause: "not-applicable", reason: "the operator uses file-based catalogs" }),
      );
    } else {
      runCheck(check, plan, context);
    }
  }
}

/** The Kubernetes of the newest catalog that the bundle goes into, or "". The pipeline validates it for that. */
export function pipelineTarget(listing: Listing, { catalogVersions }: RepoSettings): string {
  const range = unlessStopped(() => parseOpenShiftRange(listing.annotation(OPENSHIFT_VERSIONS)));
  const newest = range && catalogVersions.findLast((version) => inOpenShiftRange(version, range));
  const kubernetes = newest && kubernetesOf(newest);
  return kubernetes ? formatMinor(kubernetes) : "";
}
