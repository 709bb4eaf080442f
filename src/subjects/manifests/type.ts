import type { Job, LooseFile, SubjectType } from "../subject-type.js";
import { patchUnused } from "./checks.js";

export interface ManifestsJob extends Job {
  files: LooseFile[];
}

export const manifestsType: SubjectType<ManifestsJob> = {
  kind: "manifests",
  checks: [patchUnused],
  givesObjects: true,
  isThreaded: true,
  takesStream: true,
  inRest: (id, files) => ({ kind: "manifests", id, files }),
  load: async () => (await import("./judge.js")).manifestsRules,
};
