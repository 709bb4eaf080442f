import type { Judgement } from "../../core/report.js";
import { emptyOutcome, toSkip } from "../../core/run-check.js";
import type { Outcome } from "../../core/run-check.js";
import type { Value } from "../../core/value.js";
import { isMap } from "../../core/value.js";
import { cannotRead, inputEmpty, inputUnreadable } from "../../input/checks.js";
import type { FileDocument } from "../../input/checks.js";
import { readDocuments } from "../../input/documents.js";
import { InputError } from "../../input/input-error.js";
import { findObjects } from "../../k8s/find-objects.js";
import { KubeObject } from "../../k8s/object.js";
import type { ManifestFile } from "./crds.js";
import { judgeObjects, objectUntyped } from "./judge-objects.js";
import type { ObjectContext, Part } from "./judge-objects.js";

const INDEX_KEYS = ["apiVersion", "entries", "generated", "serverInfo", "annotations", "publicKeys"];

export function judgeManifests(id: string, files: Iterable<ManifestFile>, context: ObjectContext): Judgement {
  const outcome = emptyOutcome();
  function* parts(): Generator<Part> {
    for (const file of files) yield* partsIn(file, id, outcome);
  }
  return judgeObjects({ id, kind: "manifests" }, parts(), context, outcome);
}

/** One for each document that holds an object. */
function* partsIn({ file, read }: ManifestFile, subject: string, outcome: Outcome): Generator<Part> {
  const skipsBefore = outcome.skipped.length;
  let isEmpty = true;
  try {
    for (const document of readDocuments(read())) {
      const part = partOf({ file, document }, subject, outcome);
      isEmpty &&= part.objects.length === 0;
      if (part.objects.length > 0) yield part;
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

/** A Helm repository's index.yaml has an apiVersion of its own. */
function isChartIndex(value: Value): boolean {
  return isMap(value) && isMap(value.entries) && Object.keys(value).every((key) => INDEX_KEYS.includes(key));
}

export function partOf(source: FileDocument, subject: string, outcome: Outcome): Part {
  const objects: KubeObject[] = [];
  for (const found of isChartIndex(source.document.value) ? [] : findObjects(source)) {
    if (found instanceof KubeObject) objects.push(found);
    else outcome.skipped.push(toSkip(objectUntyped, subject, { cause: "failed", reason: found.problem, at: found.at }));
  }
  return { documents: [source], objects };
}
