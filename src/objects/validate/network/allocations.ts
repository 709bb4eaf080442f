import type { Service, ServiceSpec } from "../../../k8s/api/core-v1.js";
import type { OpenRule } from "../../left-to-server.js";

const NODE_PORT = {
  reason: "must be a port that no other Service holds, which only the cluster knows",
  variant: "node-port",
  remedy: "Compare it with `kubectl get services --all-namespaces`, or remove it to have a free port allocated.",
};

/** What a Service asks of the cluster's ports and addresses, beyond what it holds already. */
export function openAllocations({ spec }: Service, stored: Service | undefined): OpenRule[] {
  const { type, clusterIP = "None", ipFamilies, ipFamilyPolicy } = spec;
  const open: OpenRule[] = [];
  if (type === "ExternalName") return open;
  const old: ServiceSpec = stored?.spec ?? {};

  if (type !== "ClusterIP") {
    const held = [...(old.ports ?? []).map(({ nodePort }) => nodePort), old.healthCheckNodePort];
    const isNew = (port: number | undefined): boolean => port !== undefined && !held.includes(port);
    for (const [index, { nodePort }] of (spec.ports ?? []).entries())
      if (isNew(nodePort)) open.push({ ...NODE_PORT, path: ["spec", "ports", index, "nodePort"] });
    if (isNew(spec.healthCheckNodePort)) open.push({ ...NODE_PORT, path: ["spec", "healthCheckNodePort"] });
  }
  if (clusterIP !== "None" && clusterIP !== old.clusterIP) {
    const reason = "must be free and in the cluster's range, which only the cluster knows";
    open.push({ path: ["spec", "clusterIP"], reason });
  }

  // A headless Service without a selector may have any families.
  if (spec.clusterIP === "None" && !spec.selector) return open;
  const reason = "needs a cluster that has IPv6 addresses for Services";
  if (ipFamilyPolicy === "RequireDualStack" && old.ipFamilyPolicy !== ipFamilyPolicy)
    open.push({ path: ["spec", "ipFamilyPolicy"], reason });
  else if (ipFamilies?.includes("IPv6") && !old.ipFamilies?.includes("IPv6"))
    open.push({ path: ["spec", "ipFamilies"], reason });
  return open;
}
