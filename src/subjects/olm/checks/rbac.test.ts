import { describeCheck } from "../../../../test/support/bundle.js";

const RULE = "spec.install.spec.clusterPermissions[0].rules[1]";
const rule = (group, resource, verb, resourceNames?) => ({
  apiGroups: [group],
  resources: [resource],
  verbs: [verb],
  resourceNames,
});
const role = (b, only) => b.add("rbac.authorization.k8s.io/v1", "ClusterRole", { rules: [only] });
const scc = (verb, name) => rule("security.openshift.io", "securitycontextconstraints", verb, [name]);

describeCheck("olm/removed-api-in-rbac", {
  fires: [
    [(b) => b.rules.push(rule("policy", "podsecuritypolicies", "use")), "removed in 1.25", `${RULE}.resources[0]`],
  ],
  silent: [(b) => b.rules.push(rule("batch", "cronjobs", "get"), rule("policy", "*", "*"))],
});

describeCheck("olm/rbac-creates-crds", {
  fires: [
    [(b) => b.rules.push(rule("apiextensions.k8s.io", "*", "patch")), "create or patch CRDs", `${RULE}.apiGroups[0]`],
  ],
  silent: [(b) => b.rules.push(rule("apiextensions.k8s.io", "customresourcedefinitions", "get"))],
});

describeCheck("olm/rbac-writes-pdbs", {
  fires: [[(b) => role(b, rule("policy", "poddisruptionbudgets", "*")), "ClusterRole extra", "rules[0]"]],
  silent: [(b) => role(b, rule("policy", "poddisruptionbudgets", "list")), (b) => role(b, "not a rule")],
});

describeCheck("olm/rbac-changes-default-scc", {
  fires: [[(b) => role(b, scc("update", "anyuid")), "SCC anyuid", "rules[0]"]],
  silent: [(b) => role(b, scc("use", "anyuid")), (b) => role(b, scc("update", "beacon"))],
});
