import { setImmediate } from "node:timers/promises";
import { Recorder } from "../../core/recorder.js";
import { RenderTools } from "../../helm/render-context.js";
import type { FetchOptions } from "../../helm/render-context.js";
import { MANIFEST_NAME } from "../../input/walk.js";
import { buildFolder } from "../../kustomize/build.js";
import { isComponent } from "../../kustomize/kustomization.js";
import { readTree } from "../../kustomize/tree.js";
import type { Tree } from "../../kustomize/tree.js";
import type { Job, SubjectRules } from "../subject-type.js";
import { withPlaceholdersUnknown } from "../unseen-settings.js";

interface KustomizationJob extends Job {
  tree: Tree;
  options: FetchOptions;
  /** The repository of an application that was not rendered, and may use it. */
  root?: string;
}

export const kustomizationRules: SubjectRules<Job, KustomizationJob, FetchOptions> = {
  plan: (found, options) => found.map((job) => ({ ...job, tree: readTree(job.id), options })),
  reads: ({ id, tree }) => [id, ...tree.parts, ...tree.charts],
  parts: ({ tree }) => [...tree.parts],
  withUnseenSettings: (job, rootOf) => ({ ...job, root: rootOf(job.id) }),
  definitionFiles: ({ tree }) => [...tree.parts].filter((file) => MANIFEST_NAME.test(file)).map((file) => ({ file })),
  async judge({ id, kind, options, root }, context) {
    const out = new Recorder(id, kind);
    const tools = context.perRun(RenderTools, () => new RenderTools(options));
    const helmCharts = root === undefined ? undefined : "told-apis";
    const objects = await buildFolder({ folder: id, root }, { tools, target: context.target, out, helmCharts });
    // Nothing is left to clean up, so from the next turn on a signal ends the process at once.
    await setImmediate();
    // A component that nothing uses may wait for variables from whatever will.
    const open = objects && (root !== undefined || isComponent(id)) ? objects.map(withPlaceholdersUnknown) : objects;
    if (open) await context.judgeObjects({ objects: open, method: "unknown" }, out);
    return [out.toJudgement()];
  },
};
