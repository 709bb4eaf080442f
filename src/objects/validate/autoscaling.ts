import type { HorizontalPodAutoscaler as FirstAutoscaler } from "../../k8s/api/autoscaling-v1.js";
import type {
  CrossVersionObjectReference,
  HorizontalPodAutoscaler,
  HPAScalingRules,
} from "../../k8s/api/autoscaling-v2.js";
import type { ObjectMeta } from "../../k8s/api/meta-v1.js";
import { splitApiVersion } from "../../k8s/object.js";
import { annotationOf } from "../../k8s/resource.js";
import { validateFlatMetric, validateMetric, validateScaledReference } from "./autoscaling-metrics.js";
import type { FlatMetric } from "./autoscaling-metrics.js";
import type { KindRules } from "./kind-rules.js";
import { openAnnotations } from "./metadata.js";
import { validateNotNegative } from "./quantities.js";
import { storedOf } from "./stored.js";
import type { Validation } from "./validation.js";

const LONGEST_WINDOW_SECONDS = 3600;
const LONGEST_PERIOD_SECONDS = 1800;

/** In the older versions, these annotations stand for the fields that came later. */
const [METRICS, BEHAVIOR] = ["autoscaling.alpha.kubernetes.io/metrics", "autoscaling.alpha.kubernetes.io/behavior"];

/** What every version has. */
type Bounds = {
  scaleTargetRef: CrossVersionObjectReference;
  minReplicas?: number;
  maxReplicas: number;
  metrics?: { type: string }[];
};

function defaultBounds({ spec }: { spec: Bounds }): void {
  spec.minReplicas ??= 1;
}

function validateBounds(spec: Bounds, v: Validation): void {
  const stored = storedOf({ spec }, v)?.spec;
  const { minReplicas = 1, maxReplicas, metrics = [] } = spec;
  v.range(spec, "minReplicas", v.since(37) || stored?.minReplicas === 0 ? 0 : 1);
  const hasHiddenMetrics = v.root.apiVersion === "autoscaling/v1" && annotationOf(v.root, METRICS) !== "";
  if (minReplicas === 0 && !hasHiddenMetrics && !metrics.some(({ type }) => type === "Object" || type === "External"))
    v.conflict(spec, "minReplicas", "must be 1 or more without an Object or External metric", "Set it to 1.");
  if (v.asWritten(spec, "maxReplicas") === undefined)
    v.invalid(spec, "maxReplicas", "is required", "Set the most replicas to scale to.");
  else if (v.range(spec, "maxReplicas", 1) && maxReplicas < minReplicas)
    v.conflict(spec, "maxReplicas", "must not be lower than minReplicas", "Raise it, or lower minReplicas.");
  validateTarget(spec.scaleTargetRef, stored?.scaleTargetRef, v);
}

function validateTarget(
  target: CrossVersionObjectReference,
  stored: CrossVersionObjectReference | undefined,
  v: Validation,
): void {
  validateScaledReference(target, v);
  const isAsStored = stored?.kind === target.kind && stored.apiVersion === target.apiVersion;
  if (!v.since(34) || isAsStored) return;
  const group = splitApiVersion(target.apiVersion ?? "")?.group;
  if (group === undefined || (group === "" && target.kind !== "ReplicationController"))
    v.conflict(target, "apiVersion", "must name the target's group and version", "Write it like apps/v1.");
}

export const AUTOSCALER_V1: KindRules<FirstAutoscaler> = {
  defaults: defaultBounds,
  validate({ spec }, v) {
    validateBounds(spec, v);
    v.range(spec, "targetCPUUtilizationPercentage", 1);
  },
  open: ({ metadata }) => openAnnotations(metadata, [METRICS, BEHAVIOR]),
};

type FlatAutoscaler = { metadata: ObjectMeta; spec: Omit<Bounds, "metrics"> & { metrics?: FlatMetric[] } };

export const AUTOSCALER_V2BETA1: KindRules<FlatAutoscaler> = {
  defaults: defaultBounds,
  validate({ spec }, v) {
    validateBounds(spec, v);
    for (const metric of spec.metrics ?? []) validateFlatMetric(metric, v);
  },
  open: ({ metadata }) => openAnnotations(metadata, [BEHAVIOR]),
};

export const AUTOSCALER: KindRules<HorizontalPodAutoscaler> = {
  defaults({ spec }) {
    defaultBounds({ spec });
    spec.metrics ??= [
      { type: "Resource", resource: { name: "cpu", target: { type: "Utilization", averageUtilization: 80 } } },
    ];
    const { behavior } = spec;
    if (!behavior) return;
    const doubling = { type: "Percent", value: 100, periodSeconds: 15 };
    const upwards = [{ type: "Pods", value: 4, periodSeconds: 15 }, doubling];
    behavior.scaleUp = { stabilizationWindowSeconds: 0, selectPolicy: "Max", policies: upwards, ...behavior.scaleUp };
    behavior.scaleDown = { selectPolicy: "Max", policies: [{ ...doubling }], ...behavior.scaleDown };
  },
  validate({ spec }, v) {
    validateBounds(spec, v);
    for (const metric of spec.metrics ?? []) validateMetric(metric, v);
    for (const rules of [spec.behavior?.scaleUp, spec.behavior?.scaleDown]) if (rules) validateScaling(rules, v);
  },
};

function validateScaling(rules: HPAScalingRules, v: Validation): void {
  v.range(rules, "stabilizationWindowSeconds", 0, LONGEST_WINDOW_SECONDS);
  v.oneOf(rules, "selectPolicy", ["Max", "Min", "Disabled"]);
  validateNotNegative(rules, "tolerance", v);
  const written = v.asWritten(rules, "policies");
  if (Array.isArray(written) && written.length === 0)
    v.invalid(rules, "policies", "must not be empty", "Add a policy, or remove policies to get the default ones.");
  for (const policy of rules.policies ?? []) {
    v.oneOf(policy, "type", ["Pods", "Percent"]);
    v.range(policy, "value", 1);
    v.range(policy, "periodSeconds", 1, LONGEST_PERIOD_SECONDS);
  }
}
