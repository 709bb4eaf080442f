import type { Check, CheckInfo } from "../../core/check.js";
import { toJudgement } from "../../core/report.js";
import type { Judgement } from "../../core/report.js";
import { emptyOutcome, runCheck, toSkip } from "../../core/run-check.js";
import type { Outcome } from "../../core/run-check.js";
import type { ValueMap } from "../../core/value.js";
import { cannotRead, duplicateKey, inputEmpty, inputUnreadable } from "../../input/checks.js";
import type { FileDocument } from "../../input/checks.js";
import { readDocuments } from "../../input/documents.js";
import { InputError } from "../../input/input-error.js";
import { apiDeprecated, apiRemoved } from "../../k8s/checks/api-lifecycle.js";
import { findObjects } from "../../k8s/find-objects.js";
import { KubeObject } from "../../k8s/object.js";
import type { SitePolicy } from "../../policy/site-policy.js";
import { formatMinor } from "../../version/kube-version.js";
import type { KubeVersion } from "../../version/kube-version.js";

export interface ManifestFile {
  file: string;
  /** Throws an `InputError`. */
  read: () => Uint8Array;
}

interface Manifests {
  documents: FileDocument[];
  objects: KubeObject[];
}

const objectUntyped: CheckInfo = {
  id: "k8s/type-missing",
  summary: "A document has only one of apiVersion and kind, so it was not judged.",
  why: "kubectl refuses it, and without both nobody can tell what it is.",
  remedy: "Give it both apiVersion and kind, as strings, or leave the file out if it is no manifest.",
};

const CHECKS: readonly Check<Manifests>[] = [apiRemoved, apiDeprecated, duplicateKey];

export const MANIFEST_CHECKS: readonly CheckInfo[] = [...CHECKS, objectUntyped];

/** Judges plain manifests. No rule spans documents, so each is let go before the next is parsed. */
export function judgeManifests(
  subject: string,
  files: Iterable<ManifestFile>,
  kubeVersion: KubeVersion,
  policy?: SitePolicy,
): Judgement {
  const outcome = emptyOutcome();
  let objects = 0;

  function* checkedObjects(): Generator<KubeObject> {
    for (const file of files) {
      for (const plan of plansIn(file, subject, outcome)) {
        objects += plan.objects.length;
        for (const check of CHECKS) runCheck(check, plan, { subject, facts: { kubeVersion }, outcome });
        if (policy) yield* plan.objects;
      }
    }
  }
  const details = (): ValueMap | undefined => (objects > 0 ? { kubeVersion: formatMinor(kubeVersion) } : undefined);
  if (policy) policy.judge({ id: subject, kind: "manifests", objects: checkedObjects(), details }, outcome);
  // With nobody to hand objects to, it runs to its end in one step.
  else checkedObjects().next();
  return toJudgement({ id: subject, kind: "manifests", objects }, outcome);
}

/** One for each document that holds an object. */
function* plansIn({ file, read }: ManifestFile, subject: string, outcome: Outcome): Generator<Manifests> {
  const skipsBefore = outcome.skipped.length;
  let isEmpty = true;
  try {
    for (const document of readDocuments(read())) {
      const plan = planOf({ file, document }, subject, outcome);
      isEmpty &&= plan.objects.length === 0;
      if (plan.objects.length > 0) yield plan;
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    outcome.skipped.push(toSkip(inputUnreadable, subject, cannotRead(file, error)));
  }
  if (isEmpty && file !== subject && outcome.skipped.length === skipsBefore) {
    const reason = "a file that holds no Kubernetes object was passed over";
    outcome.skipped.push(toSkip(inputEmpty, subject, { cause: "not-applicable", reason, at: { file } }));
  }
}

function planOf(source: FileDocument, subject: string, outcome: Outcome): Manifests {
  const objects: KubeObject[] = [];
  for (const found of findObjects(source)) {
    if (found instanceof KubeObject) objects.push(found);
    else outcome.skipped.push(toSkip(objectUntyped, subject, { cause: "failed", reason: found.problem, at: found.at }));
  }
  return { documents: [source], objects };
}
