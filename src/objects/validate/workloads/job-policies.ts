import type {
  JobSpec,
  PodFailurePolicy,
  PodFailurePolicyOnExitCodesRequirement,
  SuccessPolicy,
} from "../../../k8s/api/batch-v1.js";
import { containersOf } from "../pod/containers-of.js";
import { validateReference } from "../pod/pod-context.js";
import { atMostBytes, QUALIFIED_NAME } from "../text-rules.js";
import type { Validation } from "../validation.js";

const MOST_RULES = 20;

export function validateFailurePolicy({ rules }: PodFailurePolicy, spec: JobSpec, v: Validation): void {
  const pod = spec.template.spec;
  if (pod.restartPolicy === "OnFailure")
    v.conflict(pod, "restartPolicy", "must be Never with a podFailurePolicy", "Set it to Never.");
  if (spec.podReplacementPolicy === "TerminatingOrFailed")
    v.conflict(spec, "podReplacementPolicy", "must be Failed with a podFailurePolicy", "Set it to Failed.");

  v.atMostItems(rules, MOST_RULES);
  for (const rule of rules ?? []) {
    // In 1.28 its feature gate is off, so a Job loses such a rule. A CronJob keeps it.
    if (rule.action === "FailIndex" && v.minor === 28 && v.root.kind === "Job") continue;
    v.oneOf(rule, "action", ["FailJob", "Ignore", "Count", ...(v.since(28) ? ["FailIndex"] : [])]);
    if (rule.action === "FailIndex" && v.since(28) && spec.backoffLimitPerIndex === undefined)
      v.conflict(rule, "action", "needs backoffLimitPerIndex", "Set backoffLimitPerIndex, or use FailJob.");
    v.exactlyOne(rule, ["onExitCodes", "onPodConditions"]);
    if (rule.onExitCodes) validateExitCodes(rule.onExitCodes, spec, v);
    v.atMostItems(rule.onPodConditions, MOST_RULES);
    for (const pattern of rule.onPodConditions ?? []) {
      v.text(pattern, "type", QUALIFIED_NAME);
      v.oneOf(pattern, "status", ["True", "False", "Unknown"]);
    }
  }
}

function validateExitCodes(codes: PodFailurePolicyOnExitCodesRequirement, spec: JobSpec, v: Validation): void {
  v.oneOf(codes, "operator", ["In", "NotIn"]);
  if (codes.containerName !== undefined) {
    const names = containersOf(spec.template.spec).map(({ name }) => name);
    validateReference(
      codes,
      "containerName",
      { names, what: "a container of the Pod", lists: ["containers", "initContainers"] },
      v,
    );
  }
  v.required(codes, "values", "", "List at least one exit code.");
  const { values = [] } = codes;
  v.atMostItems(values, 255);
  v.unique(values);
  if (codes.operator === "In" && values.includes(0))
    v.conflict(values, values.indexOf(0), "must not be 0 when the operator is In", "Remove it, since 0 is no failure.");
  if (values.some((code, index) => code < (values[index - 1] ?? code)))
    v.whole(values, "must be in rising order", "Sort the exit codes.");
}

export function validateSuccessPolicy(policy: SuccessPolicy, completions: number, v: Validation): void {
  v.required(policy, "rules", "", "List at least one rule.");
  v.atMostItems(policy.rules, MOST_RULES);
  for (const rule of policy.rules ?? []) {
    const { succeededIndexes, succeededCount } = rule;
    if (succeededIndexes === undefined && succeededCount === undefined)
      v.whole(rule, "needs succeededIndexes or succeededCount", "Set at least one of the two.");
    v.text(rule, "succeededIndexes", atMostBytes(64 * 1024));
    const listed = succeededIndexes === undefined ? completions : countIndexes(succeededIndexes, completions);
    if (listed === undefined)
      v.conflict(
        rule,
        "succeededIndexes",
        `must list indexes below ${completions} in rising order`,
        'Write it like "0,2-4".',
      );
    else if (v.notNegative(rule, "succeededCount") && (succeededCount ?? 0) > listed)
      v.conflict(
        rule,
        "succeededCount",
        `must not be more than the number of indexes, which is ${listed}`,
        `Set it to ${listed} or less.`,
      );
  }
}

/** Undefined unless `text` is such as `0,2-4`. */
function countIndexes(text: string, completions: number): number | undefined {
  let count = 0;
  let previous = -1;
  for (const interval of text === "" ? [] : text.split(",")) {
    const [, from, to] = /^\+?(\d+)(?:-\+?(\d+))?$/.exec(interval) ?? [];
    const [first, last] = [Number(from), Number(to ?? from)];
    if (from === undefined || first <= previous || last >= completions || (to !== undefined && last <= first))
      return undefined;
    count += last - first + 1;
    previous = last;
  }
  return count;
}
