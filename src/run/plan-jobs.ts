import { resolve } from "node:path";
import type { Judgement } from "../core/report.js";
import { childPath } from "../input/files.js";
import type { KubeVersion } from "../version/kube-version.js";
import type { IsExcluded } from "./discovery/exclusions.js";
import { holdsSubjects } from "./discovery/found.js";
import type { Found } from "./discovery/found.js";
import type { Job, SoloJob } from "./job.js";

/** One job for each subject, however many of the paths lead to it. */
export async function planJobs(
  found: readonly Found[],
  kubeVersion: KubeVersion,
  isExcluded: IsExcluded,
): Promise<{ jobs: (Job | SoloJob)[]; failures: Judgement[] }> {
  const hasRepository = found.some(({ operators, catalogs }) => operators.length + catalogs.length > 0);
  const repository = hasRepository
    ? (await import("./repository-jobs.js")).repositoryJobs(found)
    : { jobs: [], failures: [] };
  for (const { id, selection } of repository.jobs.filter((job) => job.kind === "operator"))
    selection.bundles = Object.fromEntries(
      Object.entries(selection.bundles).filter(([name]) => !isExcluded(childPath(id, name), true)),
    );

  const seen = new Set<string>();
  const isNew = (kind: string, path: string): boolean => seen.size < seen.add(`${kind} ${resolve(path)}`).size;
  const others = found.flatMap((content): (Job | SoloJob)[] => {
    const files = content.files.filter(({ file }) => isNew("file", file));
    const isBare = content.files.length === 0 && !holdsSubjects(content) && !content.isLeft;
    return [
      ...content.bundles.map((id) => ({ kind: "bundle" as const, id })),
      ...content.solos,
      ...(files.length > 0 || isBare ? [{ kind: "manifests" as const, id: content.path, files, kubeVersion }] : []),
    ];
  });
  const jobs = [...repository.jobs, ...others].filter(({ kind, id }) => isNew(kind, id));
  return { jobs, failures: repository.failures };
}
