import { defineCheck } from "../../../core/check.js";
import type { Check } from "../../../core/check.js";
import { groupBy } from "../../../core/collections.js";
import { quote } from "../../../core/words.js";
import { compareMinors, formatMinor, kubeVersion, parseKubeVersion } from "../../../version/kube-version.js";
import type { KubeVersion } from "../../../version/kube-version.js";
import type { Route } from "../route.js";
import { allowedLag, lagsTooFar } from "../skew.js";
import { describeNodes, describeObjects, nodeRef } from "./words.js";

/** By minor release. Under undefined are those whose text names no Kubernetes release. */
function byMinor<Item>(
  items: readonly Item[],
  textOf: (item: Item) => string,
): Map<string | undefined, [Item, ...Item[]]> {
  return groupBy(items, (item) => {
    const version = parseKubeVersion(textOf(item));
    return version?.major === 1 ? formatMinor(version) : undefined;
  });
}

/** Later steps are for the plan, which moves each component in time. */
function skewAtNextStep(component: KubeVersion, { steps: [next], isPossible }: Route): string | undefined {
  if (!isPossible) return undefined;
  if (compareMinors(component, next.version) > 0) return `which is newer than an API server of ${next.text}`;
  if (!lagsTooFar(component, next.version)) return undefined;
  return `which may be at most ${allowedLag(component)} minor versions behind the API server, and ${next.text} is ${compareMinors(next.version, component)} ahead`;
}

export const kubeletSkew = defineCheck({
  id: "k8s/kubelet-skew",
  severity: "error",
  summary: "After the next step, a kubelet would be further from the API server than the version skew policy allows.",
  why: "That combination is not tested, and the node may stop running Pods.",
  remedy: "Bring those nodes to the control plane's present version first.",
  needs: ["clusterNodes"],
  *run(route: Route, { clusterNodes }) {
    for (const [minor, nodes] of byMinor(clusterNodes, ({ kubelet }) => kubelet)) {
      const skew = minor && skewAtNextStep(kubeVersion(minor), route);
      if (!minor) yield { cause: "failed", reason: `there is no kubelet version to read for ${describeNodes(nodes)}` };
      else if (skew)
        yield {
          message: `the kubelet of ${describeNodes(nodes)} is at ${minor}, ${skew}`,
          object: nodeRef(nodes[0]),
          remedy: `Drain each such node and bring it to ${formatMinor(route.server.version)}, or replace it.`,
        };
    }
  },
});

export const kubeProxySkew = defineCheck({
  id: "k8s/kube-proxy-skew",
  severity: "error",
  summary: "After the next step, kube-proxy would be further from the API server than the version skew policy allows.",
  why: "That combination is not tested, and Services may stop being routed.",
  remedy: "Bring kube-proxy to the control plane's present version first.",
  needs: ["kubeProxies"],
  *run(route: Route, { kubeProxies }) {
    if (kubeProxies.length === 0)
      yield {
        cause: "off",
        reason: "no Pod in kube-system runs kube-proxy, so the version of one that runs outside a Pod is not known",
      };
    for (const [minor, proxies] of byMinor(kubeProxies, ({ tag }) => tag)) {
      // A DaemonSet stands for its Pods.
      const sets = proxies.filter(({ ref }) => ref.kind === "DaemonSet");
      const refs = (sets.length > 0 ? sets : proxies).map(({ ref }) => ref);
      const skew = minor && skewAtNextStep(kubeVersion(minor), route);
      if (!minor)
        yield { cause: "off", reason: `the image of kube-proxy in ${describeObjects(refs)} has no version in its tag` };
      else if (skew)
        yield {
          message: `kube-proxy in ${describeObjects(refs)} is at ${minor}, ${skew}`,
          object: refs[0],
          remedy: `Bring kube-proxy to ${formatMinor(route.server.version)}.`,
        };
    }
  },
});

const nodeNotReady = defineCheck({
  id: "k8s/node-not-ready",
  severity: "error",
  summary: "A node is not ready.",
  why: "It cannot take the Pods of a node that is drained, and its own drain may never end.",
  remedy: "Repair the node, or remove it from the cluster.",
  needs: ["clusterNodes"],
  *run(_: Route, { clusterNodes }) {
    for (const node of clusterNodes.filter(({ ready }) => ready !== "True")) {
      const state = node.ready ? `its condition Ready is ${quote(node.ready)}` : "it has never reported";
      yield { message: `the node ${node.name} is not ready: ${state}`, object: nodeRef(node) };
    }
  },
});

export const NODE_CHECKS: readonly Check<Route>[] = [kubeletSkew, kubeProxySkew, nodeNotReady];
