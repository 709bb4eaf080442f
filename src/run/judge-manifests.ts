import type { Judgement } from "../core/report.js";
import type { SitePolicy } from "../policy/site-policy.js";
import { KnownCrds } from "../subjects/manifests/crds.js";
import { judgeManifests } from "../subjects/manifests/judge.js";
import { toManifestFile } from "./job.js";
import type { Job, Settings } from "./job.js";

export function createManifestJudge(
  settings: Settings,
  policy: SitePolicy | undefined,
): (job: Extract<Job, { kind: "manifests" }>) => Judgement {
  const crds = new KnownCrds(settings.crds?.given, settings.crds?.beside.map(toManifestFile));
  return ({ id, files, kubeVersion }) => judgeManifests(id, files.map(toManifestFile), { kubeVersion, crds, policy });
}
