import type { Judgement, SubjectKind } from "../core/report.js";
import { toJudgement } from "../core/report.js";
import { emptyOutcome, toSkip } from "../core/run-check.js";
import type { CheckInfo, Omission } from "../core/check.js";
import { errorMessage } from "../core/errors.js";
import { readFile } from "../input/files.js";
import { diskFolder } from "../input/folder.js";
import { InputError } from "../input/input-error.js";
import { judgeManifests } from "../subjects/manifests/judge.js";
import type { ExternalResult } from "../subjects/olm/checks/invocation.js";
import { judgeBundle } from "../subjects/olm/judge.js";
import { createManifestCache } from "../subjects/olm/read/bundle-files.js";
import type { BundleSettings } from "../subjects/olm/settings.js";
import { planSteps } from "../subjects/olm/steps.js";
import type { KubeVersion } from "../version/kube-version.js";

/** A file to read. A stream was read beforehand, and a folder that could not be listed has its problem instead. */
export interface FileInput {
  file: string;
  bytes?: Uint8Array;
  problem?: string;
}

/** One subject to judge. Plain data, as are the settings, so that any thread can take it. */
export type Job =
  | { kind: "bundle"; id: string; externalResults?: ExternalResult[] }
  | { kind: "manifests"; id: string; files: FileInput[]; kubeVersion: KubeVersion };

export interface Settings {
  bundles: BundleSettings;
}

export const crashed: CheckInfo = {
  id: "run/crashed",
  summary: "holdshort failed while it judged a subject.",
  why: "The subject was not judged, so the verdict is incomplete.",
  remedy: "This is a bug in holdshort, unless memory ran out. Please report it.",
};

export function unjudged(
  { id, kind }: { id: string; kind: SubjectKind },
  check: CheckInfo,
  omission: Omission,
): Judgement {
  return toJudgement({ id, kind, objects: 0 }, { ...emptyOutcome(), skipped: [toSkip(check, id, omission)] });
}

/** Returns the function that judges a batch of jobs, one at a time. Its jobs share the files that they have in common. */
export function createJudge(settings: Settings): (batch: readonly Job[]) => Generator<Judgement> {
  const steps = planSteps(settings.bundles);
  return function* (batch) {
    const cache = createManifestCache();
    for (const job of batch) {
      try {
        yield job.kind === "bundle"
          ? judgeBundle(diskFolder(job.id), { steps, cache, externalResults: job.externalResults })
          : judgeManifests(
              job.id,
              job.files.map((input) => ({ file: input.file, read: () => bytesOf(input) })),
              job.kubeVersion,
            );
      } catch (error) {
        yield unjudged(job, crashed, { cause: "failed", reason: `holdshort crashed: ${errorMessage(error)}` });
      }
    }
  };
}

function bytesOf({ file, bytes, problem }: FileInput): Uint8Array {
  if (problem !== undefined) throw new InputError("access", problem);
  return bytes ?? readFile(file);
}
