import { resolve } from "node:path";
import { isFirstTime } from "../../core/collections.js";
import { Recorder } from "../../core/recorder.js";
import { withBytes } from "../../input/file-input.js";
import { indexFiles } from "../../k8s/file-index.js";
import type { SubjectRules } from "../subject-type.js";
import { patchUnused } from "./checks.js";
import { readManifests } from "./read.js";
import type { ManifestsJob } from "./type.js";
import { countUnevaluated } from "./unevaluated.js";

function keeping(
  job: ManifestsJob,
  isKept: (input: ManifestsJob["files"][number]) => boolean,
): ManifestsJob | undefined {
  const files = job.files.filter(isKept);
  return files.length > 0 || job.files.length === 0 ? { ...job, files } : undefined;
}

export const manifestsRules: SubjectRules<ManifestsJob, ManifestsJob> = {
  plan(found) {
    // A file that several arguments lead to belongs to the first.
    const isNew = isFirstTime();
    return found.flatMap((job) => keeping(job, ({ file }) => isNew(resolve(file))) ?? []);
  },
  reads: ({ files }) => (files.some(({ bytes }) => bytes) ? undefined : files.map(({ file }) => file)),
  without: (job, isPart) => keeping(job, ({ file }) => !isPart(file)),
  withUnseenSettings: (job, rootOf) => ({
    ...job,
    files: job.files.map((one) => (!one.bytes && rootOf(one.file) ? { ...one, mayGetSettings: true } : one)),
  }),
  definitionFiles: ({ files }) => files.filter(({ unevaluated }) => !unevaluated),
  narrow: (job, changes) =>
    keeping(job, ({ file, bytes, problem }) => Boolean(bytes ?? problem) || changes.touch(file)),
  async judge({ id, kind, files: all }, context) {
    const out = new Recorder(id, kind);
    const files = all.filter(({ unevaluated }) => !unevaluated).map(withBytes);
    countUnevaluated(all, out);
    out.markRun(patchUnused);
    await context.judgeObjects(
      { objects: readManifests(files, out), among: indexFiles(files), method: "unknown" },
      out,
    );
    return [out.toJudgement()];
  },
};
