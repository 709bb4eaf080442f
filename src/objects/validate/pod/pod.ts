import type { Pod, PodAffinityTerm, PodSpec, PodTemplate } from "../../../k8s/api/core-v1.js";
import { defaultPod, defaultPodSpec } from "../../defaults/pod.js";
import type { OpenRule } from "../../left-to-server.js";
import { isUnchanged } from "../../update/difference.js";
import { validatePodUpdate } from "../../update/pod.js";
import type { KindRules } from "../kind-rules.js";
import { nameOf } from "../metadata.js";
import type { Release, Validation } from "../validation.js";
import { podTermsOf } from "./affinity.js";
import { APPARMOR_PREFIX, profileOf, validatePodAnnotations, validateProfilesAgree } from "./annotations.js";
import { containersOf } from "./containers-of.js";
import { validatePodSpec, validatePodTemplate } from "./spec.js";

/** The classes that every cluster has. */
const SYSTEM_PRIORITIES = new Map([
  ["system-cluster-critical", 2_000_000_000],
  ["system-node-critical", 2_000_001_000],
]);

export const POD: KindRules<Pod> = {
  defaults: defaultPod,
  prepare(pod, stored, release) {
    admit(pod.spec, stored?.spec);
    if (stored) return;
    mergeLabelKeys(pod, release);
    if (release.since(30)) copyAppArmorAnnotations(pod);
  },
  validate({ metadata, spec }, v) {
    validatePodAnnotations(metadata.annotations, spec, v);
    validatePodSpec({ spec, name: nameOf(metadata) }, v);
    if (v.stored) return;
    validateProfilesAgree(metadata.annotations, spec, v);
    v.forbidden(spec, "ephemeralContainers", "in a new Pod", "Remove them. `kubectl debug` adds one to a running Pod.");
    if (spec.schedulingGates) v.forbidden(spec, "nodeName", "while the Pod has schedulingGates");
    validateComputedFields(spec, v);
  },
  update: validatePodUpdate,
  open: ({ spec }, stored) => (stored ? [] : openComputedFields(spec)),
};

export const POD_TEMPLATE: KindRules<PodTemplate> = {
  defaults: ({ template }, release) => defaultPodSpec(template.spec, release),
  validate: ({ template }, v) => validatePodTemplate(template, v),
};

/** What the admission plugins that every cluster runs add to a Pod, as far as that needs no other object. */
function admit(spec: PodSpec, stored: PodSpec | undefined): void {
  const priority = stored ? stored.priority : priorityOf(spec);
  if (priority !== undefined) {
    spec.priority ??= priority;
    spec.preemptionPolicy ??= stored?.preemptionPolicy ?? "PreemptLowerPriority";
  }
  for (const taint of ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"]) {
    if (spec.tolerations?.some(({ key = taint, effect = "NoExecute" }) => key === taint && effect === "NoExecute"))
      continue;
    (spec.tolerations ??= []).push({ key: taint, operator: "Exists", effect: "NoExecute", tolerationSeconds: 300 });
  }
}

/** Undefined for a class of the cluster's own. */
function priorityOf({ priorityClassName }: PodSpec): number | undefined {
  return priorityClassName === undefined ? 0 : SYSTEM_PRIORITIES.get(priorityClassName);
}

/** The same plugins fill these in from a class, and refuse another value. */
function validateComputedFields(spec: PodSpec, v: Validation): void {
  if (spec.runtimeClassName === undefined)
    v.forbidden(
      spec,
      "overhead",
      "without a runtimeClassName",
      "Remove it. The server takes it from the RuntimeClass.",
    );

  const { priority, preemptionPolicy } = spec;
  const expected = priorityOf(spec);
  if (expected === undefined) return;
  const fix = "Remove it, and name a PriorityClass that has this value in priorityClassName.";
  if (priority !== undefined && priority !== expected)
    v.conflict(spec, "priority", "must be left to the PriorityClass", fix);
  if (preemptionPolicy === "Never") v.conflict(spec, "preemptionPolicy", "must be left to the PriorityClass", fix);
}

/** An exported Pod has the values of the classes that it met. Those of the target may differ. */
function openComputedFields(spec: PodSpec): OpenRule[] {
  const fromPriorityClass = priorityOf(spec) === undefined ? (["priority", "preemptionPolicy"] as const) : [];
  return [...fromPriorityClass, "overhead" as const]
    .filter((key) => spec[key] !== undefined)
    .map((key) => ({
      path: ["spec", key],
      reason: "must be that of the Pod's class in the cluster",
      remedy: "Remove it. The server fills it in.",
    }));
}

/** A new Pod's selectors get its own values for the keys in `matchLabelKeys` and `mismatchLabelKeys`. */
function mergeLabelKeys({ metadata: { labels = {} }, spec }: Pod, release: Release): void {
  const terms: PodAffinityTerm[] = [
    ...(spec.affinity ? podTermsOf(spec.affinity) : []),
    ...((release.since(34) && spec.topologySpreadConstraints) || []),
  ];
  for (const { labelSelector, matchLabelKeys = [], mismatchLabelKeys = [] } of terms) {
    for (const [operator, keys] of Object.entries({ In: matchLabelKeys, NotIn: mismatchLabelKeys })) {
      for (const key of keys) {
        if (!labelSelector || !Object.hasOwn(labels, key)) continue;
        (labelSelector.matchExpressions ??= []).push({ key, operator, values: [labels[key] ?? ""] });
      }
    }
  }
}

function copyAppArmorAnnotations({ metadata: { annotations }, spec }: Pod): void {
  if (!annotations || spec.os?.name === "windows") return;
  for (const container of containersOf(spec)) {
    const profile = profileOf(annotations[APPARMOR_PREFIX + container.name] ?? "");
    const name = profile?.localhostProfile;
    if (!profile || name === "" || name !== name?.trim() || isUnchanged(profile, spec.securityContext?.appArmorProfile))
      continue;
    (container.securityContext ??= {}).appArmorProfile ??= profile;
  }
}
