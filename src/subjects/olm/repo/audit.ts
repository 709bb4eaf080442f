import type { GatheredFacts } from "../../../core/check.js";
import { toJudgement, withId } from "../../../core/report.js";
import type { Judgement } from "../../../core/report.js";
import { emptyOutcome, runCheck, toSkip } from "../../../core/run-check.js";
import { inputEmpty } from "../../../input/checks.js";
import type { SitePolicy } from "../../../policy/site-policy.js";
import { judgeBundle } from "../judge.js";
import { viewOfOperator } from "../policy-view.js";
import type { ManifestCache } from "../read/bundle-files.js";
import type { Steps } from "../steps.js";
import { replacesNotFound } from "./checks/edges.js";
import { eachCauseOnce } from "./each-cause-once.js";
import { summariseManifests } from "./listing.js";
import type { Listing, ManifestSummary } from "./listing.js";
import { unlessStopped } from "./operator.js";
import type { Operator } from "./operator.js";
import { AUDIT_RULES } from "./pipeline.js";
import { readOperator } from "./read-operator.js";
import type { OperatorSource } from "./read-operator.js";
import { factsFor, pipelineTarget, runGroup } from "./run-rules.js";
import type { RepoSettings } from "./run-rules.js";
import { applyWaivers, idleWaivers } from "./waivers.js";

/** How much of an operator to judge. Plain data. */
export interface Selection {
  /** The bundles' folders, each with the subject id to report it under. */
  bundles: Readonly<Record<string, string>>;
  /** Judge the graph of every channel, and not only of those bundles'. */
  allChannels: boolean;
  /** A bundle was deleted or changed, so any other may now replace one that is gone. */
  mayHaveOrphans?: boolean;
}

export interface AuditContext {
  settings: RepoSettings;
  /** The bundle rules, for the Kubernetes version that the pipeline would validate for. */
  stepsFor: (pipelineTarget: string) => Steps;
  cache: ManifestCache;
  waived: readonly string[];
  policy?: SitePolicy;
}

/**
 * The bundle rules and the repository rules on one operator. Yields after each bundle, for the sake of progress,
 * and returns the operator's judgement followed by its bundles'.
 */
export function* auditOperator(
  source: OperatorSource,
  selection: Selection,
  context: AuditContext,
): Generator<void, Judgement[]> {
  const { settings, stepsFor, cache, waived, policy } = context;
  const validated = new Map<Listing, { judgement: Judgement; manifests: ManifestSummary }>();
  const reading = readOperator(source, cache);
  let step = reading.next();
  for (; !step.done; step = reading.next()) {
    const { listing, files } = step.value;
    if (!Object.hasOwn(selection.bundles, listing.name)) continue;
    const judgement = judgeBundle(files, { steps: stepsFor(pipelineTarget(listing, settings)), cache, policy });
    // An operator can have hundreds of megabytes. A string cut from a file would keep that file in memory.
    validated.set(listing, { judgement: structuredClone(judgement), manifests: summariseManifests(files, cache) });
    listing.csv.dropTree();
    yield;
  }

  const operator = step.value;
  const facts = factsFor(settings, selection.allChannels ? "all" : [...validated.keys()]);
  const bundles = operator.listings.flatMap((listing) => {
    const { judgement, manifests } = validated.get(listing) ?? {};
    if (!judgement || !manifests) return selection.mayHaveOrphans ? judgeOrphan(operator, listing) : [];
    const outcome = { ...emptyOutcome(), findings: judgement.findings, skipped: judgement.skipped };
    for (const group of AUDIT_RULES)
      runGroup(
        group,
        group.bundle,
        { operator, listing, manifests },
        { operator, subject: listing.path, facts, outcome },
      );
    listing.csv.dropTree();
    return [withId({ ...judgement, checks: judgement.checks + outcome.ran.size }, selection.bundles[listing.name])];
  });

  const own = applyWaivers(judgeOwn(operator, facts, policy), () => waived);
  const others = bundles.map((judgement) => applyWaivers(judgement, () => waived));
  own.skipped.push(...idleWaivers(own.id, waived, [own, ...others]));
  return eachCauseOnce(own, others);
}

function judgeOwn(operator: Operator, facts: GatheredFacts, policy: SitePolicy | undefined): Judgement {
  const outcome = emptyOutcome();
  for (const group of AUDIT_RULES)
    runGroup(group, group.operator, operator, { operator, subject: operator.path, facts, outcome });
  policy?.judge(viewOfOperator(operator), outcome);
  if (operator.listings.length + operator.strays.length === 0 && !operator.ci.error && operator.ci.isEmpty) {
    const reason = `${operator.path} holds neither a bundle nor a ci.yaml with content`;
    outcome.skipped.push(toSkip(inputEmpty, operator.path, { cause: "failed", reason }));
  }
  return toJudgement({ id: operator.path, kind: "operator", objects: operator.listings.length }, outcome);
}

function judgeOrphan(operator: Operator, listing: Listing): Judgement[] {
  if (unlessStopped(() => operator.isFbc)) return [];
  const manifests = { networkPolicies: [], unreadable: [] };
  const outcome = runCheck(replacesNotFound, { operator, listing, manifests }, { subject: listing.path });
  return outcome.findings.length > 0 ? [toJudgement({ id: listing.path, kind: "bundle", objects: 1 }, outcome)] : [];
}
