import type { Service, ServicePort, ServiceSpec } from "../../../k8s/api/core-v1.js";
import { defaultService, isReachableFromOutside, needsHealthCheck } from "../../defaults/service.js";
import { prepareServiceUpdate, validateServiceUpdate } from "../../update/service.js";
import { cidrRule, ipAddressRule, parseIp, ROUTABLE_IP_ADDRESS } from "../addresses.js";
import type { KindRules } from "../kind-rules.js";
import { validateLabels } from "../labels.js";
import { uniqueBy } from "../lists.js";
import { PROTOCOLS, validatePort } from "../ports.js";
import { storedOf } from "../stored.js";
import { DNS_1035_LABEL, DNS_LABEL, DNS_SUBDOMAIN, QUALIFIED_NAME } from "../text-rules.js";
import type { TextRule } from "../text-rules.js";
import type { Release, Validation } from "../validation.js";
import { openAllocations } from "./allocations.js";

const SOURCE_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges";
const TOPOLOGY_MODE = "service.kubernetes.io/topology-mode";
const TOPOLOGY_HINTS = "service.kubernetes.io/topology-aware-hints";
const TRAFFIC_POLICIES = ["Cluster", "Local"];
const USUAL_NODE_PORTS = { least: 30_000, most: 32_767 };
const KUBELET_PORT = 10_250;
const ONE_DAY_SECONDS = 86_400;
const UNLESS_BALANCED = "unless type is LoadBalancer";

const EXTERNAL_NAME: TextRule = { ...DNS_SUBDOMAIN, test: (name) => DNS_SUBDOMAIN.test(name.replace(/\.$/, "")) };

export function serviceNameRule(release: Release): TextRule {
  return release.since(36) ? DNS_LABEL : DNS_1035_LABEL;
}

export const SERVICE: KindRules<Service> = {
  name: serviceNameRule,
  defaults: defaultService,
  prepare(service, stored, release) {
    if (stored) prepareServiceUpdate(service.spec, stored.spec, release);
  },
  validate(service, v) {
    const { spec } = service;
    const stored = storedOf(service, v)?.spec;
    validateLabels(spec.selector, v);
    validatePorts(spec, v);
    validateTraffic(service, v);
    v.eachText(spec.externalIPs, ipAddressRule(v, stored?.externalIPs));
    v.eachText(spec.externalIPs, ROUTABLE_IP_ADDRESS);
    if (!v.oneOf(spec, "type", ["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"])) return;

    if (spec.type === "ExternalName") validateExternalName(spec, v);
    else validateClusterIps(spec, stored, v);
    validateNodePorts(spec, stored, v);
    validateLoadBalancer(service, stored, v);
    validateExternalTraffic(spec, v);
  },
  update: (service, stored, v) => validateServiceUpdate(service.spec, stored.spec, v),
  open: openAllocations,
};

function validatePorts(spec: ServiceSpec, v: Validation): void {
  const { ports } = spec;
  if (spec.clusterIP !== "None" && spec.type !== "ExternalName")
    v.required(spec, "ports", "unless the Service is headless or an ExternalName", "Add a port, such as `- port: 80`.");
  if (!ports) return;
  for (const port of ports) {
    validatePortName(port, ports.length, v);
    v.oneOf(port, "protocol", PROTOCOLS);
    // The target port defaults to the port, whose fault it would repeat.
    if (validatePort(port, "port", v) || port.targetPort !== port.port) validatePort(port, "targetPort", v);
    v.text(port, "appProtocol", QUALIFIED_NAME);
  }
  v.unique(ports, "name");
  uniqueBy(ports, ["port", "protocol"], v);
}

/** Also for the ports of Endpoints. */
export function validatePortName(port: Pick<ServicePort, "name">, count: number, v: Validation): void {
  if (count > 1) v.required(port, "name", "when there are several ports", "Give each port a name.");
  v.text(port, "name", DNS_LABEL);
}

function validateTraffic({ metadata: { annotations }, spec }: Service, v: Validation): void {
  v.oneOf(spec, "sessionAffinity", ["None", "ClientIP"]);
  const affinity = spec.sessionAffinityConfig?.clientIP;
  if (affinity) v.range(affinity, "timeoutSeconds", 1, ONE_DAY_SECONDS);
  v.oneOf(spec, "internalTrafficPolicy", TRAFFIC_POLICIES);
  v.oneOf(spec, "trafficDistribution", ["PreferClose", ...(v.since(34) ? ["PreferSameZone", "PreferSameNode"] : [])]);

  const [mode, hints] = [annotations?.[TOPOLOGY_MODE], annotations?.[TOPOLOGY_HINTS]];
  if (v.since(27) && annotations && mode !== undefined && hints !== undefined && mode !== hints)
    v.conflict(annotations, TOPOLOGY_MODE, `must agree with ${TOPOLOGY_HINTS}`, `Remove ${TOPOLOGY_HINTS}.`);
}

function validateExternalName(spec: ServiceSpec, v: Validation): void {
  const when = "when type is ExternalName";
  if (v.required(spec, "externalName", when)) v.text(spec, "externalName", EXTERNAL_NAME);
  v.forbidden(spec, spec.clusterIP === undefined ? "clusterIPs" : "clusterIP", when);
  v.forbidden(spec, "ipFamilies", when);
  v.forbidden(spec, "ipFamilyPolicy", when);
}

function validateClusterIps(spec: ServiceSpec, stored: ServiceSpec | undefined, v: Validation): void {
  const { clusterIP, clusterIPs = [], ipFamilies = [] } = spec;
  const address = ipAddressRule(v, stored?.clusterIPs);
  if (clusterIP === "None") {
    if (spec.type !== "ClusterIP")
      v.conflict(spec, "clusterIP", `must not be None when type is ${spec.type}`, "Remove clusterIP, or remove type.");
    if (clusterIPs.length > 1) v.conflict(spec, "clusterIPs", "must hold nothing beside None", "Remove clusterIPs.");
  } else {
    v.text(spec, "clusterIP", { ...address, must: `${address.must}, or None` });
    for (const [index, ip] of clusterIPs.entries()) if (ip !== clusterIP) v.text(clusterIPs, index, address);
  }
  if (clusterIPs.length > 0 && v.required(spec, "clusterIP", "when clusterIPs is set") && clusterIPs[0] !== clusterIP)
    v.conflict(clusterIPs, 0, "must be the same as clusterIP", "Put the address of clusterIP first.");

  for (const index of ipFamilies.keys()) v.oneOf(ipFamilies, index, ["IPv4", "IPv6"]);
  v.unique(ipFamilies);
  v.oneOf(spec, "ipFamilyPolicy", ["SingleStack", "PreferDualStack", "RequireDualStack"]);
  if (v.atMostItems(spec.clusterIPs, 2)) validateFamilies(spec, stored, v);
}

function validateFamilies(spec: ServiceSpec, stored: ServiceSpec | undefined, v: Validation): void {
  const { clusterIP = "", clusterIPs = [clusterIP], ipFamilies = [] } = spec;
  const families = clusterIPs.map((ip) => parseIp(ip)?.family);
  if (families[0] !== undefined && families[0] === families[1])
    v.conflict(spec, "clusterIPs", "must hold at most one address of each family", "Keep one IPv4 and one IPv6.");
  for (const [index, family] of families.entries())
    if (family !== undefined && (ipFamilies[index] ?? family) !== family)
      v.conflict(ipFamilies, index, `must be ${family}, as the cluster IP is`, `Set it to ${family}.`);

  const isBare = clusterIP === "None" && spec.selector === undefined;
  const policy = spec.ipFamilyPolicy ?? stored?.ipFamilyPolicy ?? (isBare ? "RequireDualStack" : "SingleStack");
  if (policy === "SingleStack" && (ipFamilies.length === 2 || families[1] !== undefined))
    v.conflict(spec, "ipFamilyPolicy", "must allow two IP families", "Set it to PreferDualStack or RequireDualStack.");
}

function validateNodePorts(spec: ServiceSpec, stored: ServiceSpec | undefined, v: Validation): void {
  const ports = (spec.ports ?? []).filter(({ nodePort }) => nodePort !== undefined);
  const held = (stored?.ports ?? []).map(({ nodePort }) => nodePort);
  // A field gets one finding, so what is certain comes before the range.
  if (spec.type !== "ClusterIP") uniqueBy(ports, ["nodePort", "protocol"], v);
  const isAllocated = spec.type === "NodePort" || spec.type === "LoadBalancer";
  for (const port of ports) {
    const fix = "Remove nodePort, or set type to NodePort.";
    if (spec.type === "ClusterIP") v.forbidden(port, "nodePort", "when type is ClusterIP", fix);
    else if (isAllocated && !held.includes(port.nodePort)) validateNodePort(port, "nodePort", v);
  }

  const { healthCheckNodePort } = spec;
  if (healthCheckNodePort === undefined || !needsHealthCheck(spec)) return;
  if (ports.some(({ nodePort }) => nodePort === healthCheckNodePort))
    v.conflict(spec, "healthCheckNodePort", "must differ from each nodePort", "Choose another port, or remove it.");
  if (stored?.healthCheckNodePort === undefined) validateNodePort(spec, "healthCheckNodePort", v);
}

type NodePortHolder = { nodePort?: number; healthCheckNodePort?: number };

/** A dry run does not look at this. The range is a setting of the cluster, which few change. */
function validateNodePort(holder: NodePortHolder, key: keyof NodePortHolder, v: Validation): void {
  const { least, most } = USUAL_NODE_PORTS;
  const port = holder[key] ?? least;
  if (port >= least && port <= most) return;
  const isPort = port >= 1 && port <= 65_535;
  v.add({
    path: [...v.pathOf(holder), key],
    problem: `must be from ${least} to ${most}${isPort ? ", unless the cluster sets --service-node-port-range" : ""}`,
    fix: "Choose a port in that range, or remove the field to have one allocated.",
    isAboutValue: true,
    isWarning: isPort,
  });
}

function validateLoadBalancer({ metadata, spec }: Service, stored: ServiceSpec | undefined, v: Validation): void {
  const { annotations = {} } = metadata;
  if (spec.type !== "LoadBalancer") {
    for (const key of ["allocateLoadBalancerNodePorts", "loadBalancerClass", "loadBalancerSourceRanges"] as const)
      v.forbidden(spec, key, UNLESS_BALANCED);
    v.forbidden(annotations, SOURCE_RANGES, UNLESS_BALANCED);
    return;
  }
  v.text(spec, "loadBalancerClass", QUALIFIED_NAME);
  for (const port of spec.ports ?? [])
    if (port.port === KUBELET_PORT && !v.since(33))
      v.conflict(port, "port", "must not be the kubelet's port on a load balancer", "Choose another port.");

  const storedRanges = stored?.loadBalancerSourceRanges?.map((range) => range.trim());
  const cidr = cidrRule(v, storedRanges);
  const isRange = (text: string): boolean => cidr.test(text.trim());
  const areRanges = (text: string): boolean => text.trim() === "" || text.split(",").every(isRange);
  if (spec.loadBalancerSourceRanges) v.eachText(spec.loadBalancerSourceRanges, { ...cidr, test: isRange });
  else v.text(annotations, SOURCE_RANGES, { ...cidr, test: areRanges });
}

function validateExternalTraffic(spec: ServiceSpec, v: Validation): void {
  if (isReachableFromOutside(spec, v)) v.oneOf(spec, "externalTrafficPolicy", TRAFFIC_POLICIES);
  else v.forbidden(spec, "externalTrafficPolicy", "on a Service that cannot be reached from outside the cluster");
  if (!needsHealthCheck(spec))
    v.forbidden(spec, "healthCheckNodePort", `${UNLESS_BALANCED} and externalTrafficPolicy is Local`);
}
