import { once } from "../core/collections.js";
import { limiter } from "../core/concurrency.js";
import type { Judgement } from "../core/report.js";
import type { SitePolicy } from "../policy/site-policy.js";
import type { ChartRequest } from "../subjects/manifests/chart/judge.js";
import { KnownCrds } from "../subjects/manifests/crds.js";
import type { KubeVersion } from "../version/kube-version.js";
import { bytesOf, stoppedBy, toManifestFile } from "./job.js";
import type { CrdSources, SoloJob } from "./job.js";

export interface SoloContext {
  kubeVersion: KubeVersion;
  crds?: CrdSources;
  policy?: SitePolicy;
  chart: ChartRequest;
  allowsRemote: boolean;
}

const AT_ONCE = 8;

/** The subjects that are quick, or wait for a program, stay on this thread. Each kind is loaded when it is first met. */
export function judgeSolos(jobs: readonly SoloJob[], { crds, ...rest }: SoloContext): Promise<Judgement[]> {
  const context = { ...rest, crds: new KnownCrds(crds?.given, crds?.beside.map(toManifestFile)) };
  const { kubeVersion, policy } = context;
  const helm = once(async () => new (await import("../helm/program.js")).Helm());

  async function judge({ kind, id, input }: SoloJob): Promise<Judgement> {
    if (kind === "chart")
      return (await import("../subjects/manifests/chart/judge.js")).judgeChart(id, input.bytes, await helm(), context);
    if (kind === "kustomization")
      return (await import("../subjects/manifests/kustomization/judge.js")).judgeKustomization(id, context);
    if (kind === "cnab")
      return (await import("../subjects/cnab/judge-bundle.js")).judgeBundleFile(
        id,
        bytesOf(input),
        kubeVersion,
        policy,
      );
    const { judgeClusterFile, judgePlanFile } = await import("../subjects/cluster-plan/judge.js");
    return kind === "plan" ? judgePlanFile(id, bytesOf(input), policy) : judgeClusterFile(id, bytesOf(input));
  }

  const limit = limiter(AT_ONCE);
  return Promise.all(jobs.map((job) => limit(() => judge(job).catch((error: unknown) => stoppedBy(error, job)))));
}
