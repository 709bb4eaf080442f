import { defineCheck, MissingFact } from "../../../core/check.js";
import { isMap, listAt, stringAt, valueAt } from "../../../core/value.js";
import type { Value } from "../../../core/value.js";
import { listSome } from "../../../core/words.js";
import { matchesSelector } from "../../../k8s/label-selector.js";
import type { Requirement } from "../../../k8s/label-selector.js";
import { groupKindOf, pointAt, titleOf } from "../../../k8s/resource.js";
import type { Resource } from "../../../k8s/resource.js";
import { describeField, unknownFields } from "../../../k8s/structural/fields.js";
import type { Upgrade } from "../plan.js";

// What the new manifest says by itself.

const WORKLOADS = ["Deployment.apps", "DaemonSet.apps", "ReplicaSet.apps", "StatefulSet.apps"];
const OPERATORS = new Map<string, Requirement["operator"]>([
  ["In", "in"],
  ["NotIn", "notin"],
  ["Exists", "exists"],
  ["DoesNotExist", "absent"],
]);

function labelsAt(value: Value | undefined, ...path: string[]): Record<string, string> {
  const labels = valueAt(value, ...path);
  return Object.fromEntries(
    Object.entries(isMap(labels) ? labels : {}).map(([key, text]) => [
      key,
      typeof text === "object" ? "" : String(text),
    ]),
  );
}

function requirementsOf(selector: Value | undefined): Requirement[] {
  return [
    ...Object.entries(labelsAt(selector, "matchLabels")).map(([key, value]): Requirement => ({
      key,
      operator: "in",
      values: [value],
    })),
    ...listAt(selector, "matchExpressions").map((expression) => ({
      key: stringAt(expression, "key"),
      operator: OPERATORS.get(stringAt(expression, "operator")) ?? "in",
      values: listAt(expression, "values").filter((value) => typeof value === "string"),
    })),
  ];
}

export const selectorMismatch = defineCheck({
  id: "addon/selector-mismatch",
  severity: "error",
  summary: "A workload's selector does not match the labels of its own Pods.",
  why: "Helm's dry run passes. The API server then refuses the workload, midway through the upgrade.",
  remedy: "Check the values that set labels, or choose another version of the chart.",
  needs: ["change"],
  *run(_: Upgrade, { change }) {
    for (const { resource } of change.incoming.filter((one) => WORKLOADS.includes(groupKindOf(one.resource.ref)))) {
      const labels = labelsAt(resource.value, "spec", "template", "metadata", "labels");
      const unmet = requirementsOf(valueAt(resource.value, "spec", "selector")).filter(
        (requirement) => !matchesSelector(labels, [requirement]),
      );
      if (unmet.length > 0)
        yield {
          message: `the selector of ${titleOf(resource.ref)} does not match its Pods in ${listSome(unmet.map(({ key }) => key))}`,
          ...pointAt(resource, "spec", "selector"),
        };
    }
  },
});

export const unknownField = defineCheck({
  id: "addon/manifest-unknown-field",
  severity: "error",
  summary: "A custom object of the new manifest has a field that the CRD in force lacks.",
  why: "Under server-side apply the upgrade fails midway. Otherwise it succeeds, and the field is dropped.",
  remedy: "Upgrade the CRD first, or correct the field.",
  needs: ["change"],
  *run(_: Upgrade, { change }) {
    for (const { resource, schema } of change.incoming) {
      if (schema instanceof MissingFact) yield { cause: "failed", reason: schema.reason };
      else
        for (const path of unknownFields(schema, resource.value))
          yield {
            message: `${titleOf(resource.ref)} has ${describeField(schema, path)}, which its CRD does not know`,
            ...pointAt(resource, ...path),
          };
    }
  },
});

function webhooksOf(
  resources: readonly Resource[],
): { resource: Resource; index: number; webhook: Value; id: string }[] {
  return resources
    .filter(({ ref }) =>
      /^(?:Mutating|Validating)WebhookConfiguration\.admissionregistration\.k8s\.io$/.test(groupKindOf(ref)),
    )
    .flatMap((resource) =>
      listAt(resource.value, "webhooks").map((webhook, index) => ({
        resource,
        index,
        webhook,
        id: `${resource.ref.kind} ${stringAt(webhook, "name")}`,
      })),
    );
}

/** The core and `apps` resources that it can stop in any namespace. */
function blockedBy(webhook: Value): string[] {
  if (
    stringAt(webhook, "failurePolicy") === "Ignore" ||
    requirementsOf(valueAt(webhook, "namespaceSelector")).length > 0
  )
    return [];
  const rules = listAt(webhook, "rules").filter((rule) =>
    listAt(rule, "apiGroups").some((group) => group === "" || group === "apps" || group === "*"),
  );
  return rules.flatMap((rule) => listAt(rule, "resources")).filter((name) => typeof name === "string");
}

export const blockingWebhookAdded = defineCheck({
  id: "addon/blocking-webhook-added",
  severity: "warning",
  summary: "The upgrade adds a webhook that blocks core or apps objects in every namespace when it fails.",
  why: "While the addon is down, nobody can write those objects, which may include what it needs to come up.",
  remedy:
    "Give the webhook a namespaceSelector or failurePolicy: Ignore, or switch it off, through the chart's values.",
  needs: ["change"],
  *run({ stored }: Upgrade, { change }) {
    const known = new Set(
      webhooksOf(stored)
        .filter(({ webhook }) => blockedBy(webhook).length > 0)
        .map(({ id }) => id),
    );
    for (const { resource, index, webhook, id } of webhooksOf(change.incoming.map((one) => one.resource))) {
      const blocked = known.has(id) ? [] : blockedBy(webhook);
      if (blocked.length > 0)
        yield {
          message: `the webhook ${stringAt(webhook, "name")} will block ${listSome(blocked)} in every namespace whenever it is down`,
          ...pointAt(resource, "webhooks", index),
        };
    }
  },
});

export const MANIFEST_CHECKS = [selectorMismatch, unknownField, blockingWebhookAdded];
