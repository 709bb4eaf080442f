import { isMap, listAt, stringAt, valueAt } from "../core/value.js";
import type { Path, Value } from "../core/value.js";
import { formatNumber, listOf, quote } from "../core/words.js";
import { isLabelValue, isQualifiedName } from "./names.js";
import type { ObjectMeta } from "./shapes/meta.js";

export interface MetadataProblem {
  /** Below `metadata`. */
  path: Path;
  problem: string;
}

const ANNOTATIONS_LIMIT_BYTES = 256 * 1024;

/** What the API server asks of any object's metadata, its name and namespace aside. */
export function* metadataProblems(metadata: ObjectMeta): Generator<MetadataProblem> {
  for (const [key, value] of Object.entries(metadata.labels ?? {})) {
    const path = ["labels", key];
    if (!isQualifiedName(key)) yield { path, problem: `the label key ${quote(key)} is not a qualified name` };
    else if (!isLabelValue(value)) yield { path, problem: `the label ${key} has the invalid value ${quote(value)}` };
  }

  let bytes = 0;
  for (const [key, value] of Object.entries(metadata.annotations ?? {})) {
    bytes += Buffer.byteLength(key) + Buffer.byteLength(value);
    if (isQualifiedName(key.toLowerCase())) continue;
    yield { path: ["annotations", key], problem: `the annotation key ${quote(key)} is not a qualified name` };
  }
  if (bytes > ANNOTATIONS_LIMIT_BYTES) {
    const problem = `the annotations take ${formatNumber(bytes)} bytes, over the limit of ${formatNumber(ANNOTATIONS_LIMIT_BYTES)}`;
    yield { path: ["annotations"], problem };
  }

  const finalizers = metadata.finalizers ?? [];
  for (const [index, finalizer] of finalizers.entries()) {
    if (isQualifiedName(finalizer)) continue;
    yield { path: ["finalizers", index], problem: `the finalizer ${quote(finalizer)} is not a qualified name` };
  }
  if (finalizers.includes("orphan") && finalizers.includes("foregroundDeletion")) {
    yield { path: ["finalizers"], problem: "the finalizers orphan and foregroundDeletion exclude each other" };
  }

  if ((metadata.generation ?? 0) < 0) yield { path: ["generation"], problem: "the generation is negative" };
  yield* ownerProblems(metadata.ownerReferences ?? []);
}

const OWNER_FIELDS = ["apiVersion", "kind", "name", "uid"] as const;

function* ownerProblems(owners: NonNullable<ObjectMeta["ownerReferences"]>): Generator<MetadataProblem> {
  for (const [index, owner] of owners.entries()) {
    const missing = OWNER_FIELDS.filter((field) => !owner[field]);
    if (missing.length > 0)
      yield { path: ["ownerReferences", index], problem: `an owner reference lacks ${listOf(missing)}` };
  }
  if (owners.filter(({ controller }) => controller).length > 1) {
    yield { path: ["ownerReferences"], problem: "more than one owner reference is a controller" };
  }
}

/** The metadata of an untyped object as Go's accessors give it: a field of the wrong type reads as absent. */
export function untypedMetadata(object: Value): ObjectMeta {
  const metadata = valueAt(object, "metadata");
  const generation = valueAt(metadata, "generation");
  const finalizers = listAt(metadata, "finalizers");
  return {
    labels: onlyStrings(valueAt(metadata, "labels")),
    annotations: onlyStrings(valueAt(metadata, "annotations")),
    generation: typeof generation === "number" ? generation : undefined,
    finalizers: finalizers.every((finalizer) => typeof finalizer === "string") ? finalizers : undefined,
    ownerReferences: listAt(metadata, "ownerReferences")
      .filter(isMap)
      .map((owner) => ({
        ...Object.fromEntries(OWNER_FIELDS.map((field) => [field, stringAt(owner, field)])),
        controller: valueAt(owner, "controller") === true,
      })),
  };
}

function onlyStrings(value: Value | undefined): Record<string, string> | undefined {
  if (!isMap(value) || Object.values(value).some((entry) => entry !== null && typeof entry !== "string"))
    return undefined;
  return Object.fromEntries(Object.keys(value).map((key) => [key, stringAt(value, key)]));
}
