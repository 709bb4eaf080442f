import type { Lease } from "../../k8s/api/coordination-v1.js";
import type { RuntimeClass } from "../../k8s/api/node-v1.js";
import type { PodDisruptionBudget } from "../../k8s/api/policy-v1.js";
import type { PriorityClass } from "../../k8s/api/scheduling-v1.js";
import type { KindRules } from "./kind-rules.js";
import { validateLabels, validateLabelSelector } from "./labels.js";
import { uniqueBy } from "./lists.js";
import { validateOverhead } from "./pod/resources.js";
import { validateTolerations } from "./pod/scheduling.js";
import { DNS_LABEL, ANY_NAME } from "./text-rules.js";
import type { TextRule } from "./text-rules.js";

const HIGHEST_USER_PRIORITY = 1_000_000_000;
const SYSTEM_PRIORITIES = new Map([
  ["system-cluster-critical", 2_000_000_000],
  ["system-node-critical", 2_000_001_000],
]);

export const PRIORITY_CLASS: KindRules<PriorityClass> = {
  defaults(priority) {
    priority.preemptionPolicy ??= "PreemptLowerPriority";
  },
  validate(priority, v) {
    const { metadata } = priority;
    const fixed = SYSTEM_PRIORITIES.get(metadata.name ?? "");
    v.oneOf(priority, "preemptionPolicy", ["PreemptLowerPriority", "Never"]);
    if (fixed !== undefined) {
      v.range(priority, "value", fixed, fixed);
      v.forbidden(priority, "globalDefault", "on one of Kubernetes' own classes");
    } else if (metadata.name?.startsWith("system-")) {
      v.invalid(metadata, "name", "must not start with system-, which is reserved", "Choose another name.");
    } else if (priority.value > HIGHEST_USER_PRIORITY) {
      v.invalid(priority, "value", `must be at most ${HIGHEST_USER_PRIORITY}`, "Lower it. Higher values are reserved.");
    }
  },
  update: (priority, stored, v) => v.immutable(priority, stored, "value", "preemptionPolicy"),
  open: ({ globalDefault }, stored) =>
    globalDefault && !stored?.globalDefault
      ? [{ path: ["globalDefault"], reason: "may be set in only one of the cluster's PriorityClasses" }]
      : [],
};

export const RUNTIME_CLASS: KindRules<RuntimeClass> = {
  allowsBareFinalizers: true,
  validate(runtime, v) {
    const { overhead, scheduling } = runtime;
    v.text(runtime, "handler", DNS_LABEL);
    validateLabels(scheduling?.nodeSelector, v);
    validateTolerations(scheduling?.tolerations, v);
    uniqueBy(scheduling?.tolerations, ["key", "operator", "value", "effect"], v);

    if (overhead?.podFixed) validateOverhead({ overhead: overhead.podFixed, containers: [] }, v);
  },
  update: (runtime, stored, v) => v.immutable(runtime, stored, "handler"),
};

const PERCENTAGE: TextRule = {
  test: (text) => /^\d+%$/.test(text) && Number.parseInt(text) <= 100,
  must: "must be a number without quotes, or a percentage up to 100%",
  fix: 'Write it like 1 or "25%".',
};

export const DISRUPTION_BUDGET: KindRules<PodDisruptionBudget> = {
  name: ANY_NAME,
  allowsBareFinalizers: true,
  validate({ spec }, v) {
    const bounds = ["minAvailable", "maxUnavailable"] as const;
    v.atMostOne(spec, bounds);
    for (const key of bounds) {
      v.notNegative(spec, key);
      v.text(spec, key, PERCENTAGE);
    }
    validateLabelSelector(spec.selector, v);
    v.oneOf(spec, "unhealthyPodEvictionPolicy", ["IfHealthyBudget", "AlwaysAllow"]);
  },
};

export const LEASE: KindRules<Lease> = {
  allowsBareFinalizers: true,
  validate({ spec }, v) {
    v.range(spec, "leaseDurationSeconds", 1);
    v.notNegative(spec, "leaseTransitions");
  },
};
