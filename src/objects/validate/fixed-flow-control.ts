import { stringAt } from "../../core/value.js";
import type { ValueMap } from "../../core/value.js";
import type { FlowSchema, PriorityLevelConfiguration } from "../../k8s/api/flowcontrol-v1.js";
import { firstDifference } from "../update/difference.js";
import type { Validation } from "./validation.js";

type Level = Pick<PriorityLevelConfiguration, "metadata" | "spec">;

// Every server has a FlowSchema and a priority level of each of the names `exempt` and `catch-all`.

function everythingFor(...groups: string[]): ValueMap[] {
  const all = ["*"];
  return [
    {
      subjects: groups.map((name) => ({ kind: "Group", group: { name } })),
      resourceRules: [{ verbs: all, apiGroups: all, resources: all, namespaces: all, clusterScope: true }],
      nonResourceRules: [{ verbs: all, nonResourceURLs: all }],
    },
  ];
}

function requireSpec(spec: ValueMap, fixed: ValueMap, name: string, v: Validation): void {
  const path = firstDifference(spec, fixed);
  if (!path) return;
  v.add({
    path: ["spec", ...path],
    problem: `must be as Kubernetes defines it for ${name}`,
    fix: "Leave this object to the server, and give yours another name.",
    dependsOnOthers: true,
  });
}

export function validateFixedSchema(
  { metadata: { name }, spec }: Pick<FlowSchema, "metadata" | "spec">,
  v: Validation,
): void {
  if (name !== "exempt" && name !== "catch-all") return;
  const fixed: ValueMap =
    name === "exempt"
      ? { matchingPrecedence: 1, rules: everythingFor("system:masters") }
      : {
          matchingPrecedence: 10_000,
          distinguisherMethod: { type: "ByUser" },
          rules: everythingFor("system:unauthenticated", "system:authenticated"),
        };
  requireSpec(spec, { priorityLevelConfiguration: { name }, ...fixed }, name, v);
}

/** The shares of `exempt` may be changed, so its type is all that is fixed. */
export function validateFixedLevel({ metadata: { name }, spec }: Level, v: Validation): void {
  if (name !== "catch-all" || !spec.limited) return;
  const shares = /v1beta[12]$/.test(stringAt(v.root, "apiVersion"))
    ? "assuredConcurrencyShares"
    : "nominalConcurrencyShares";
  const limited = { lendablePercent: 0, ...spec.limited };
  const fixed = { [shares]: 5, lendablePercent: 0, limitResponse: { type: "Reject" } };
  requireSpec({ limited }, { limited: fixed }, name, v);
}
