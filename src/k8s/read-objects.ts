import type { CheckInfo } from "../core/check.js";
import type { Recorder } from "../core/recorder.js";
import type { FileDocument } from "../input/checks.js";
import { findObjects, isCiphertext, singleObject, whyNoObject } from "./find-objects.js";
import { KubeObject } from "./object.js";

export const objectUntyped: CheckInfo = {
  id: "k8s/type-missing",
  summary: "A document among Kubernetes objects lacks apiVersion or kind, so it was not judged.",
  why: "kubectl refuses it, and without both nobody can tell what it is.",
  remedy:
    "Give it both apiVersion and kind, as strings. If it is the rest of the object above, remove the --- between them.",
};

/**
 * The objects in a document that is to be applied, where anything else but an empty one is recorded as not judged.
 * `shownAs` is the file that made a rendered document.
 */
export function objectsIn(source: FileDocument, out: Recorder, shownAs?: string): KubeObject[] {
  const single = singleObject(source, source.document.value, []);
  if (single && !isCiphertext(single.ref.apiVersion) && !isCiphertext(single.ref.kind)) return [single];
  const objects: KubeObject[] = [];
  const broken = whyNoObject(source);
  for (const found of broken ? [broken] : findObjects(source)) {
    if (found instanceof KubeObject) objects.push(found);
    else
      out.skip(objectUntyped, { cause: "failed", reason: found.problem, at: shownAs ? { file: shownAs } : found.at });
  }
  return objects;
}
