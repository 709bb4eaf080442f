import { defineCheck } from "../../../core/check.js";
import { admits } from "../../../helm/chart.js";
import { adviseOnRemoval, findRemoval } from "../../../k8s/removals.js";
import { pointAt, titleOf } from "../../../k8s/resource.js";
import type { Upgrade } from "../plan.js";
import { isServed } from "./release.js";

export const chartKubeVersion = defineCheck({
  id: "addon/chart-kube-version",
  severity: "error",
  summary: "The new chart's kubeVersion does not admit the cluster.",
  why: "Helm refuses the upgrade.",
  remedy: "Upgrade Kubernetes first, or choose another version of the chart.",
  needs: ["target"],
  *run({ server: { gitVersion } }: Upgrade, { target: { chart } }) {
    if (admits(chart.kubeVersion, gitVersion)) return;
    const isForSuffix = admits(chart.kubeVersion, gitVersion.replace(/-.*/, ""));
    yield {
      message: `${chart.name} ${chart.version} needs Kubernetes ${chart.kubeVersion}, but the cluster runs ${gitVersion}`,
      at: { file: `${chart.name}/Chart.yaml`, path: ["kubeVersion"] },
      ...(isForSuffix && {
        remedy:
          "Helm takes the vendor's suffix for a pre-release. Ask the chart's authors to end each version in the range with -0.",
      }),
    };
  },
});

export const renderFailed = defineCheck({
  id: "addon/render-failed",
  severity: "error",
  summary: "The new chart does not render with the release's values.",
  why: "Helm refuses the upgrade.",
  remedy: "Change the values as Helm's message asks. The user's values are hidden in it; `helm template` shows them.",
  needs: ["rendering"],
  *run(_: Upgrade, { rendering: { failure, blocked, manifest } }) {
    if (failure) return yield { message: `helm refuses: ${failure}` };
    if (blocked) yield { cause: "failed", reason: `helm could not render against the cluster: ${blocked}` };
    for (const file of manifest?.untyped ?? [])
      yield { message: `${file} renders an object without apiVersion or kind`, at: { file } };
  },
});

export const apiNotServed = defineCheck({
  id: "addon/manifest-api-not-served",
  severity: "error",
  summary: "The new chart renders an API that the cluster does not serve.",
  why: "Helm refuses the upgrade.",
  remedy:
    "Install its CRD first, switch that part of the chart off, or choose a version of the chart that fits the cluster.",
  needs: ["rendering"],
  *run({ server }: Upgrade, { rendering: { manifest, unserved, isLive } }) {
    if (!manifest)
      return yield* unserved.map((type) => ({
        message: `the new manifest has ${type}, which the cluster does not serve`,
      }));
    for (const resource of [...manifest.objects, ...manifest.hooks]) {
      const { ref } = resource;
      const served = isServed(server, ref);
      if (served === true) continue;
      if (served !== false) {
        yield served;
        continue;
      }
      const removal = findRemoval(ref);
      // Without a cluster, helm tells templates of every API that it was built with.
      const isDoubtful = !isLive && removal !== undefined && !unserved.includes(`${ref.apiVersion} ${ref.kind}`);
      // A hook is made only when its turn comes, by which time the upgrade may have installed its CRD.
      const isHook = manifest.hooks.includes(resource);
      yield {
        message: `${isHook ? "the hook " : ""}${titleOf(ref)} is in ${ref.apiVersion}, which the cluster does not serve${isDoubtful ? "; it showed only in a render without the cluster, and may not be real" : ""}`,
        ...pointAt(resource, "apiVersion"),
        ...((isDoubtful || isHook) && { severity: "warning" as const }),
        ...(removal && {
          remedy: `Choose a version of the chart that fits the cluster. ${adviseOnRemoval(removal, server.version)}`,
        }),
      };
    }
  },
});

export const RENDERING_CHECKS = [chartKubeVersion, renderFailed, apiNotServed];
