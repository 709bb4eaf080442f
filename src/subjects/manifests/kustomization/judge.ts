import { realpathSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Omission } from "../../../core/check.js";
import { LookupError } from "../../../core/errors.js";
import { toJudgement } from "../../../core/report.js";
import type { Judgement } from "../../../core/report.js";
import { emptyOutcome, toFinding, toSkip } from "../../../core/run-check.js";
import type { Outcome } from "../../../core/run-check.js";
import { buildKustomization } from "../../../host/kustomize.js";
import { TemporaryFolder } from "../../../host/temporary.js";
import { readDocuments } from "../../../input/documents.js";
import { buildFailed, notBuilt } from "../checks.js";
import { judgeObjects } from "../judge-objects.js";
import type { ObjectContext, Part } from "../judge-objects.js";
import { partOf } from "../judge.js";
import { Origins } from "./origins.js";
import { readTree } from "./tree.js";

export async function judgeKustomization(
  id: string,
  context: ObjectContext & { allowsRemote: boolean },
): Promise<Judgement> {
  const outcome = emptyOutcome();
  const subject = { id, kind: "kustomization" } as const;
  const without = (...omissions: Omission[]): Judgement => {
    for (const omission of omissions) outcome.skipped.push(toSkip(notBuilt, id, omission));
    return toJudgement({ ...subject, objects: 0 }, outcome);
  };

  const { file, isComponent, remote, programs } = readTree(id);
  if (file === undefined) return without({ cause: "failed", reason: `${id} has no kustomization.yaml` });
  if (isComponent)
    return without({ cause: "not-applicable", reason: "a component is built only within a kustomization" });
  const obstacles = [...programs, ...(context.allowsRemote ? [] : remote)];
  if (obstacles.length > 0)
    return without(...obstacles.map((obstacle): Omission => ({ cause: "failed", ...obstacle })));

  const folder = new TemporaryFolder();
  try {
    const built = await buildTraced(id, folder);
    outcome.ran.add(buildFailed.id);
    if ("output" in built)
      return judgeObjects(subject, partsOf(built.output, new Origins(id, file, built.base), outcome), context, outcome);
    if (/external plugins disabled|plugin.* not found|unable to find plugin/.test(built.refusal))
      return without({ cause: "failed", reason: "it needs a plugin", at: { file } });
    const message = built.refusal.replaceAll(realpathSync.native(id), () => id);
    outcome.findings.push(toFinding(buildFailed, id, { message, at: { file } }));
    return without({ cause: "failed", reason: "an error stands in the way of the kustomization's objects" });
  } catch (error) {
    if (!(error instanceof LookupError)) throw error;
    return without({ cause: "failed", reason: error.message });
  } finally {
    folder.remove();
  }
}

/** From a kustomization around it, which has kustomize note the file of each object, relative to `base`. */
async function buildTraced(
  id: string,
  folder: TemporaryFolder,
): Promise<{ output: Uint8Array; base: string } | { refusal: string }> {
  const base = realpathSync.native(folder.path);
  const wrapper = { resources: [relative(base, realpathSync.native(id))], buildMetadata: ["originAnnotations"] };
  writeFileSync(join(base, "kustomization.yaml"), JSON.stringify(wrapper));
  const traced = await buildKustomization(base);
  // By itself it has the last word, and its message names nothing of ours.
  const built = "output" in traced ? traced : await buildKustomization(id);
  return "output" in built ? { ...built, base: built === traced ? base : resolve(id) } : built;
}

function* partsOf(output: Uint8Array, origins: Origins, outcome: Outcome): Generator<Part> {
  for (const document of readDocuments(output)) {
    const { objects } = partOf({ file: "<kustomized>", document }, origins.id, outcome);
    yield { documents: [], objects: objects.map((object) => origins.trace(object)) };
  }
}
