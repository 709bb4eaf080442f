import { isMap, stringAt, valueAt } from "../../../core/value.js";
import { readDocuments } from "../../../input/documents.js";
import { InputError } from "../../../input/input-error.js";
import { findObjects } from "../../../k8s/find-objects.js";
import { isDnsLabel } from "../../../k8s/names.js";
import { KubeObject } from "../../../k8s/object.js";
import { manifestInvalid } from "../checks/events.js";
import type { ManifestFile } from "../images.js";
import { Refusal } from "../refusal.js";

/** Unlike a folder of files, a manifest may hold nothing but objects. Throws a `Refusal`. */
export function readObjects(files: readonly ManifestFile[]): KubeObject[] {
  return files.flatMap(({ file, bytes }) => {
    try {
      return [...objectsIn(file, bytes)];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (error.fault === "limit") throw error;
      throw new Refusal(manifestInvalid, `${file} cannot be read: ${error.message}`, error.placeIn(file));
    }
  });
}

function* objectsIn(file: string, bytes: Uint8Array): Generator<KubeObject> {
  for (const document of readDocuments(bytes)) {
    const found = [...findObjects({ file, document })];
    const isEmptyList = stringAt(document.value, "kind") !== "";
    if (found.length === 0 && document.value !== null && !isEmptyList)
      throw new Refusal(manifestInvalid, "a document has no apiVersion and no kind", document.place(file, [], "key"));
    for (const one of found) {
      if (!(one instanceof KubeObject)) throw new Refusal(manifestInvalid, one.problem, one.at);
      const problem = problemWith(one);
      if (problem) throw new Refusal(manifestInvalid, `a ${one.ref.kind} ${problem}`, one.atKey("metadata"));
      yield one;
    }
  }
}

function problemWith({ ref, value }: KubeObject): string | undefined {
  if (ref.name === "") return "has no name";
  if (/[/%]|^\.\.?$/.test(ref.name)) return "has a name that no object can have";
  const [namespace, annotations] = [valueAt(value, "metadata", "namespace"), valueAt(value, "metadata", "annotations")];
  if ((namespace ?? "") !== "" && !(typeof namespace === "string" && isDnsLabel(namespace)))
    return "has a malformed namespace";
  if (!isMap(annotations ?? {})) return "has annotations that are not a map";
  // kubectl would apply the items, and not the object.
  return Array.isArray(valueAt(value, "items")) ? "has items, but is no list" : undefined;
}
