import type {
  FlowSchema,
  LimitedPriorityLevelConfiguration,
  PolicyRulesWithSubjects,
  PriorityLevelConfiguration,
  QueuingConfiguration,
  Subject,
} from "../../k8s/api/flowcontrol-v1.js";
import { validateFixedLevel, validateFixedSchema } from "./fixed-flow-control.js";
import type { KindRules } from "./kind-rules.js";
import { eachOneOf, requiredOrWildcard } from "./lists.js";
import { DNS_LABEL, DNS_SUBDOMAIN } from "./text-rules.js";
import type { TextRule } from "./text-rules.js";
import type { Validation } from "./validation.js";

const VERBS = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "proxy"];
const SUBJECTS = { ServiceAccount: "serviceAccount", User: "user", Group: "group" } as const;
const MOST_QUEUES = 10_000_000;
/** The server deals a hand of queues from a hash of this many bits. */
const HASH_BITS = 60;

const URL_PATTERN: TextRule = {
  test: (path) => path.startsWith("/") && !/ |\/\//.test(path) && !path.replace(/\/\*$/, "").includes("*"),
  must: "must be a path without spaces or //, in which * may stand only as the last part",
  fix: "Write it like /healthz or /logs/*.",
};

export const FLOW_SCHEMA: KindRules<FlowSchema> = {
  defaults({ spec }) {
    spec.matchingPrecedence ||= 1000;
  },
  validate({ metadata, spec }, v) {
    v.range(spec, "matchingPrecedence", metadata.name === "exempt" ? 1 : 2, 10_000);
    v.text(spec.priorityLevelConfiguration, "name", DNS_SUBDOMAIN);
    if (spec.distinguisherMethod) v.oneOf(spec.distinguisherMethod, "type", ["ByUser", "ByNamespace"]);
    for (const rule of spec.rules ?? []) validateFlowRule(rule, v);
    validateFixedSchema({ metadata, spec }, v);
  },
};

function validateFlowRule(rule: PolicyRulesWithSubjects, v: Validation): void {
  v.required(rule, "subjects");
  for (const subject of rule.subjects ?? []) validateSubject(subject, v);
  if (!rule.nonResourceRules) v.required(rule, "resourceRules", "unless there are nonResourceRules");

  for (const one of rule.resourceRules ?? []) {
    eachOneOf(requiredOrWildcard(one, "verbs", v), VERBS, v);
    requiredOrWildcard(one, "apiGroups", v);
    requiredOrWildcard(one, "resources", v);
    if (one.namespaces) v.eachText(requiredOrWildcard(one, "namespaces", v), DNS_LABEL);
    else if (!one.clusterScope) v.required(one, "namespaces", "unless clusterScope is true");
  }
  for (const one of rule.nonResourceRules ?? []) {
    eachOneOf(requiredOrWildcard(one, "verbs", v), VERBS, v);
    v.eachText(requiredOrWildcard(one, "nonResourceURLs", v), URL_PATTERN);
  }
}

function validateSubject(subject: Subject, v: Validation): void {
  if (!v.oneOf(subject, "kind", Object.keys(SUBJECTS))) return;
  const when = `when kind is ${subject.kind}`;
  for (const [kind, key] of Object.entries(SUBJECTS)) {
    const member = subject[key];
    if (kind !== subject.kind) v.forbidden(subject, key, when);
    else if (member) v.required(member, "name");
    else v.required(subject, key, when);
  }
  const account = subject.serviceAccount;
  if (!account) return;
  v.text(account, "namespace", DNS_LABEL);
  if (account.name !== "*") v.text(account, "name", DNS_SUBDOMAIN);
}

export const PRIORITY_LEVEL: KindRules<PriorityLevelConfiguration> = {
  defaults({ spec: { limited } }) {
    const queuing = limited?.limitResponse.queuing;
    if (!queuing) return;
    queuing.queues ||= 64;
    queuing.handSize ||= 8;
    queuing.queueLengthLimit ||= 50;
  },
  validate({ metadata, spec }, v) {
    const { limited, exempt } = spec;
    // Only Kubernetes' own level is exempt.
    if (!v.oneOf(spec, "type", [metadata.name === "exempt" ? "Exempt" : "Limited"])) return;
    const [used, unused] = spec.type === "Exempt" ? (["exempt", "limited"] as const) : (["limited", "exempt"] as const);
    v.forbidden(spec, unused, `when type is ${spec.type}`);
    if (used === "limited") v.required(spec, used, "when type is Limited");
    if (limited) validateLimited(limited, v);
    validateFixedLevel({ metadata, spec }, v);
    for (const shares of [limited, exempt]) {
      if (!shares) continue;
      v.notNegative(shares, "nominalConcurrencyShares");
      v.range(shares, "lendablePercent", 0, 100);
    }
  },
};

/** Before v1beta3 the shares had another name. */
function validateLimited(
  limited: LimitedPriorityLevelConfiguration & { assuredConcurrencyShares?: number },
  v: Validation,
): void {
  const { limitResponse } = limited;
  v.notNegative(limited, "assuredConcurrencyShares");
  v.notNegative(limited, "borrowingLimitPercent");
  if (!v.since(30) && v.root.apiVersion === "flowcontrol.apiserver.k8s.io/v1")
    v.range(limited, "nominalConcurrencyShares", 1);
  if (!v.oneOf(limitResponse, "type", ["Queue", "Reject"])) return;
  if (limitResponse.type === "Reject") v.forbidden(limitResponse, "queuing", "when type is Reject");
  else if (limitResponse.queuing) validateQueuing(limitResponse.queuing, v);
  else v.required(limitResponse, "queuing", "when type is Queue", "Add `queuing: {}` to get the defaults.");
}

function validateQueuing(queuing: QueuingConfiguration, v: Validation): void {
  const { queues, handSize } = queuing;
  v.range(queuing, "queueLengthLimit", 1);
  const hasQueues = v.range(queuing, "queues", 1, MOST_QUEUES);
  if (!v.range(queuing, "handSize", 1) || !hasQueues) return;
  if (handSize > queues) v.conflict(queuing, "handSize", "must not be more than queues", "Lower it, or add queues.");
  else if (Math.ceil(Math.log2(queues) * handSize) > HASH_BITS)
    v.conflict(queuing, "handSize", `must be lower for ${queues} queues`, "Lower handSize or queues.");
}
