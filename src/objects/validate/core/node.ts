import type { Node, NodeSpec, Taint } from "../../../k8s/api/core-v1.js";
import { cidrRule, parseCidr } from "../addresses.js";
import type { KindRules } from "../kind-rules.js";
import { uniqueBy } from "../lists.js";
import { openAnnotations } from "../metadata.js";
import { validateResourceAmount } from "../quantities.js";
import { storedOf } from "../stored.js";
import { DATA_KEY, DNS_LABEL, DNS_SUBDOMAIN, LABEL_VALUE, QUALIFIED_NAME } from "../text-rules.js";
import type { Validation } from "../validation.js";

const JSON_ANNOTATIONS = ["taints", "preferAvoidPods"].map((name) => `scheduler.alpha.kubernetes.io/${name}`);

export const NODE: KindRules<Node> = {
  defaults({ spec }) {
    // Where the two fields disagree, the older one wins.
    if (spec.podCIDR !== undefined && spec.podCIDR !== spec.podCIDRs?.[0]) spec.podCIDRs = [spec.podCIDR];
  },
  validate({ spec, status }, v) {
    for (const taint of spec.taints ?? []) validateTaint(taint, ["NoSchedule", "PreferNoSchedule", "NoExecute"], v);
    uniqueBy(spec.taints, ["key", "effect"], v);
    validateRanges(spec, storedOf({ spec }, v)?.spec, v);

    // A new Node, unlike other objects, keeps the status that it is given.
    if (v.stored) return;
    for (const list of [status.capacity ?? {}, status.allocatable ?? {}])
      for (const name in list) validateResourceAmount(list, name, v);
  },
  update({ spec }, { spec: stored }, v) {
    v.immutable(spec, stored, "externalID");
    if (stored.providerID !== undefined) v.immutable(spec, stored, "providerID");
    if (stored.podCIDRs) v.immutable(spec, stored, "podCIDRs");
    if (stored.configSource) validateConfigSource(spec, v);
  },
  open: ({ metadata }) => openAnnotations(metadata, JSON_ANNOTATIONS),
};

/** Also for the taint of a device. */
export function validateTaint(taint: Taint, effects: readonly string[], v: Validation): void {
  v.text(taint, "key", QUALIFIED_NAME);
  v.text(taint, "value", LABEL_VALUE);
  v.oneOf(taint, "effect", effects);
}

function validateRanges(spec: NodeSpec, stored: NodeSpec | undefined, v: Validation): void {
  const { podCIDR, podCIDRs } = spec;
  const cidr = cidrRule(v, stored?.podCIDRs);
  if (!podCIDRs || (podCIDR !== undefined && !v.text(spec, "podCIDR", cidr))) return;
  v.eachText(podCIDRs, cidr);
  const [first, second] = podCIDRs.map((text) => parseCidr(text)?.address.family);
  if (v.atMostItems(podCIDRs, 2) && first !== undefined && first === second)
    v.whole(podCIDRs, "must hold at most one range of each IP family", "Keep one IPv4 and one IPv6 range.");
}

/** The server drops this field unless the stored Node has it. */
function validateConfigSource({ configSource }: NodeSpec, v: Validation): void {
  if (!configSource || !v.required(configSource, "configMap") || !configSource.configMap) return;
  const { configMap } = configSource;
  v.text(configMap, "namespace", DNS_LABEL);
  v.text(configMap, "name", DNS_SUBDOMAIN);
  v.text(configMap, "kubeletConfigKey", DATA_KEY);
  for (const key of ["uid", "resourceVersion"] as const) v.forbidden(configMap, key, "in spec");
}
