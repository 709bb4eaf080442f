import { unique } from "../../../core/collections.js";
import { listOf, quote } from "../../../core/words.js";
import { contains, readAddress, readCidr } from "../../../schema/ip.js";
import { RISKY_SYSCTLS } from "../facts.js";
import { isCniDevice, linesOf, wordsOf } from "../machine.js";
import type { Machine } from "../machine.js";
import { nodeProbe } from "../probe.js";
import type { NodeProbe } from "../probe.js";

const forwardingOff = nodeProbe({
  id: "node/ip-forward-off",
  code: "PF-605",
  severity: "warning",
  summary: "A node does not forward IP packets.",
  why: "Pods need that. The install turns it on, but whatever turned it off may do so again.",
  remedy: "Set net.ipv4.ip_forward to 1 in /etc/sysctl.d/.",
  test: ({ machine }) => machine.number("net.ipv4.ip_forward") !== 1 && "net.ipv4.ip_forward is off",
});

const sysctlRisky = nodeProbe({
  id: "node/sysctl-risky",
  severity: "warning",
  summary: "A node filters by reverse path strictly, or restricts ARP.",
  why: "Both drop traffic of pods and of virtual addresses.",
  remedy: "Set rp_filter to 0 or 2, and arp_filter and arp_ignore to 0.",
  test({ machine }) {
    const risky = RISKY_SYSCTLS.filter((name) =>
      name.endsWith(".rp_filter") ? machine.number(name) === 1 : machine.number(name) > 0,
    );
    return listOf(risky.map((name) => `${name} is ${machine.number(name)}`));
  },
});

const vipInterface = nodeProbe({
  id: "node/vip-interface",
  code: "PF-607",
  severity: "warning",
  summary: "kube-vip would find no interface for the VIP on a server.",
  why: "That server could never hold the VIP.",
  remedy: "Set topology.vip.interface to an interface that every server has.",
  test({ cluster, declared, machine }) {
    const { provider, address = "", interface: named = "auto" } = cluster.spec.topology?.vip ?? {};
    const vip = readAddress(address);
    if (provider !== "kube-vip" || declared.role !== "server" || !vip) return false;
    if (named !== "auto") return !machine.devices.includes(named) && `it has no interface ${quote(named)}`;
    const near = machine.addresses.filter(({ subnet }) => contains(subnet, vip));
    const devices = unique(near.map(({ device }) => device));
    if (devices.length === 1 || near.some((held) => contains(held.address, vip))) return false;
    return `${devices.length === 0 ? "no interface is" : `${listOf(devices)} are all`} on the subnet of the VIP ${address}`;
  },
});

const nodeIpAmbiguous = nodeProbe({
  id: "node/node-ip-ambiguous",
  code: "PF-609",
  severity: "warning",
  summary: "A node has several addresses and no nodeIP.",
  why: "It may advertise one that the other nodes cannot reach.",
  remedy: "Set its nodeIP.",
  test({ cluster, declared, machine }) {
    if (declared.spec.nodeIP) return false;
    const floating = [
      cluster.spec.topology?.vip?.address,
      ...cluster.gateways.map(({ spec }) => spec.address),
      ...cluster.pools,
    ].flatMap((text = "") => readAddress(text) ?? readCidr(text) ?? []);
    const own = machine.addresses
      .filter(({ address, device, isGlobal }) => isGlobal && address.bits === 32 && !isCniDevice(device))
      .filter(({ address }) => !floating.some((range) => contains(range, address)));
    return own.length > 1 && `it has ${listOf(own.map(({ text, device }) => `${text} on ${device}`))}`;
  },
});

const nodeIpAbsent = nodeProbe({
  id: "node/node-ip-absent",
  code: "PF-609",
  severity: "error",
  summary: "A node does not hold its nodeIP.",
  why: "The kubelet and etcd could not bind to it.",
  remedy: "Set nodeIP to an address on one of the node's interfaces.",
  test({ declared: { spec }, machine }) {
    const wanted = readAddress(spec.nodeIP ?? "");
    return (
      wanted &&
      !machine.addresses.some(({ address }) => contains(address, wanted)) &&
      `none of its interfaces has ${spec.nodeIP}`
    );
  },
});

const noDefaultRoute = nodeProbe({
  id: "node/no-default-route",
  severity: "error",
  summary: "A node has no default route.",
  why: "RKE2 finds its address by that route, and Service traffic is unroutable without one, even in an air gap.",
  remedy: "Add a default route, if need be to a dummy interface.",
  test: ({ machine }) =>
    !/^default /m.test(machine.text("ip -4 route")) &&
    !/^default /m.test(machine.text("ip -6 route", 1, 2)) &&
    "it has no default route",
});

function nameservers(machine: Machine): string[] {
  return [...(machine.optional("/etc/resolv.conf") ?? "").matchAll(/^[ \t]*nameserver[ \t]+(\S+)/gm)].map(
    ([, server = ""]) => server,
  );
}

const stubResolver = nodeProbe({
  id: "node/stub-resolver",
  code: "PF-610",
  severity: "warning",
  summary: "A node resolves names through systemd's stub.",
  why: "Inside a pod 127.0.0.53 is the pod itself, so CoreDNS loops unless it is given the real servers.",
  remedy: "Pass resolv-conf=/run/systemd/resolve/resolv.conf to the kubelet.",
  test: ({ machine }) => nameservers(machine).includes("127.0.0.53") && "its nameserver is 127.0.0.53",
});

const resolverUnusable = nodeProbe({
  id: "node/resolver-unusable",
  severity: "warning",
  summary: "A node has no nameserver that a pod could use.",
  why: "CoreDNS forwards to the node's nameservers.",
  remedy: "Name one in /etc/resolv.conf that is not on loopback.",
  test({ machine }) {
    const servers = nameservers(machine);
    const local = servers.find((server) => server === "127.0.0.1" || server === "::1");
    return servers.length === 0 ? "it has no nameserver" : local && `its nameserver is ${local}`;
  },
});

const localhostUnresolved = nodeProbe({
  id: "node/localhost-unresolved",
  severity: "warning",
  summary: "A node's /etc/hosts has no localhost.",
  why: "The components' health checks use that name.",
  remedy: "Add the line 127.0.0.1 localhost.",
  test({ machine }) {
    const entries = linesOf(machine.optional("localhost entries") ?? "").map((line) =>
      wordsOf(line.replace(/#.*/, "")),
    );
    return !entries.some((entry) => entry.slice(1).includes("localhost")) && "its /etc/hosts has no localhost";
  },
});

export const NETWORK_PROBES: readonly NodeProbe[] = [
  forwardingOff,
  sysctlRisky,
  vipInterface,
  nodeIpAmbiguous,
  nodeIpAbsent,
  noDefaultRoute,
  stubResolver,
  resolverUnusable,
  localhostUnresolved,
];
