import { defineCheck } from "../../../core/check.js";
import type { Place } from "../../../core/finding.js";
import { listAt } from "../../../core/value.js";
import { listOf } from "../../../core/words.js";
import { policyRule } from "../../../k8s/shapes/meta.js";
import type { PolicyRule } from "../../../k8s/shapes/meta.js";
import { decode } from "../../../schema/shape.js";
import type { Bundle } from "../bundle.js";
import { rbacRules } from "../csv.js";
import { objectsOfKind } from "./objects.js";

/** Whether the rule literally names one of the wanted values in each given field. */
function names(rule: PolicyRule, wanted: PolicyRule): boolean {
  return (["apiGroups", "resources", "verbs"] as const).every(
    (field) => wanted[field]?.some((value) => rule[field]?.includes(value)) ?? true,
  );
}

function roleRules(bundle: Bundle): { role: string; rule: PolicyRule; at: Place }[] {
  return objectsOfKind(bundle, "Role", "ClusterRole").flatMap((role) =>
    listAt(role.value, "rules").map((rule, index) => ({
      role: role.title,
      rule: decode(policyRule, rule).value ?? {},
      at: role.at("rules", index),
    })),
  );
}

export const removedApiInRbac = defineCheck({
  id: "olm/removed-api-in-rbac",
  severity: "warning",
  summary: "The CSV asks for rights on PodSecurityPolicies.",
  why: "They were removed in Kubernetes 1.25. The rule does no harm, but an operator that uses it fails there.",
  remedy: "Move to Pod Security admission, and delete podsecuritypolicies from the rule.",
  *run({ csv }: Bundle) {
    for (const { value, path } of rbacRules(csv)) {
      if (!names(value, { apiGroups: ["policy"], resources: ["podsecuritypolicies"] })) continue;
      yield {
        message: "a rule names podsecuritypolicies, which were removed in 1.25",
        at: csv.at(...path, "resources", value.resources?.indexOf("podsecuritypolicies") ?? 0),
      };
    }
  },
});

const CREATES_CRDS = {
  apiGroups: ["apiextensions.k8s.io"],
  resources: ["customresourcedefinitions", "*", "[*]"],
  verbs: ["create", "patch", "*", "[*]"],
};

export const rbacCreatesCrds = defineCheck({
  id: "olm/rbac-creates-crds",
  severity: "warning",
  summary: "The CSV asks for the right to create or patch CRDs.",
  why: "CRDs that an operator installs by itself escape OLM's upgrade checks and dependency resolution.",
  remedy: "Ship the CRDs in the bundle, or depend on the operator that owns them, and drop the right.",
  *run({ csv }: Bundle) {
    for (const { value, path } of rbacRules(csv)) {
      if (!names(value, CREATES_CRDS)) continue;
      const group = value.apiGroups?.indexOf("apiextensions.k8s.io") ?? 0;
      yield { message: "a rule lets the operator create or patch CRDs", at: csv.at(...path, "apiGroups", group) };
    }
  },
});

export const rbacWritesPdbs = defineCheck({
  id: "olm/rbac-writes-pdbs",
  severity: "warning",
  summary: "A role in the bundle may write PodDisruptionBudgets.",
  why: "A wrong budget keeps nodes from being drained.",
  remedy: "Drop the right, or make sure that each budget lets a pod be evicted.",
  *run(bundle: Bundle) {
    const wanted = {
      apiGroups: ["policy"],
      resources: ["poddisruptionbudgets"],
      verbs: ["create", "update", "patch", "*"],
    };
    for (const { role, rule, at } of roleRules(bundle)) {
      if (names(rule, wanted)) yield { message: `${role} may write PodDisruptionBudgets`, at };
    }
  },
});

const DEFAULT_SCCS = new Set([
  "privileged",
  "restricted",
  "anyuid",
  "hostaccess",
  "hostmount-anyuid",
  "hostnetwork",
  "node-exporter",
  "nonroot",
]);

export const rbacChangesDefaultScc = defineCheck({
  id: "olm/rbac-changes-default-scc",
  severity: "error",
  summary: "A role in the bundle may change one of OpenShift's own SecurityContextConstraints.",
  why: "The platform's pods rely on them, and a changed one can block a cluster upgrade.",
  remedy: "Ask only for the verb `use`, or create a constraint of your own.",
  *run(bundle: Bundle) {
    const wanted = {
      apiGroups: ["security.openshift.io"],
      resources: ["securitycontextconstraints"],
      verbs: ["delete", "update", "patch", "*"],
    };
    for (const { role, rule, at } of roleRules(bundle)) {
      const defaults = rule.resourceNames?.filter((name) => DEFAULT_SCCS.has(name)) ?? [];
      if (defaults.length > 0 && names(rule, wanted))
        yield { message: `${role} may change the built-in SCC ${listOf(defaults)}`, at };
    }
  },
});
