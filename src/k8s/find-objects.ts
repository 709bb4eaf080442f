import type { Place } from "../core/finding.js";
import { describeType, isMap, stringAt, valueAt } from "../core/value.js";
import type { Path, Value } from "../core/value.js";
import type { FileDocument } from "../input/checks.js";
import { KubeObject, refOf } from "./object.js";
import { writtenIn } from "./origin.js";

/** A document that is meant as an object but that kubectl would refuse. */
export interface BrokenObject {
  value: Value;
  problem: string;
  at: Place;
}

/** The objects in a document, as kubectl finds them. One with neither apiVersion nor kind holds none. */
export function findObjects(
  source: FileDocument,
  start: { value: Value; path: Path } = { value: source.document.value, path: [] },
): Generator<KubeObject | BrokenObject> {
  return visit(source, start.value, start.path);
}

/** The usual case of `findObjects`, at a fraction of its cost: an object with its type, which is no list. */
export function singleObject(source: FileDocument, value: Value, path: Path): KubeObject | undefined {
  if (!isMap(value) || value.items !== undefined) return undefined;
  const ref = refOf(value);
  const isPlain = ref.apiVersion !== "" && ref.kind !== "" && ref.kind !== "List";
  return isPlain ? new KubeObject(value, ref, writtenIn(source, path)) : undefined;
}

export function isCiphertext(text: string): boolean {
  return text.startsWith("ENC[");
}

/** For a document in which `findObjects` would see nothing, or a type that is ciphertext. */
export function whyNoObject({ file, document }: FileDocument): BrokenObject | undefined {
  const { value } = document;
  const broken = (problem: string, ...path: Path): BrokenObject => ({
    value,
    problem,
    at: document.place(file, path, "key"),
  });
  if (value === null) return undefined;
  if (Array.isArray(value)) return broken("a document is a list; separate objects with ---, or put them in a List");
  if (!isMap(value)) return broken(`a document is ${describeType(value)}, and no object`);
  for (const field of ["apiVersion", "kind"]) {
    if (isCiphertext(stringAt(value, field))) return broken(`the ${field} of an object is encrypted`, field);
    const misspelt =
      value[field] === undefined && Object.keys(value).find((key) => key.toLowerCase() === field.toLowerCase());
    if (misspelt) return broken(`${misspelt} must be written ${field}`, misspelt);
  }
  return (value.apiVersion ?? value.kind ?? null) === null
    ? broken("a document has neither apiVersion nor kind")
    : undefined;
}

function* visit(
  source: FileDocument,
  value: Value,
  path: Path,
  list?: { apiVersion: string; kind: string },
): Generator<KubeObject | BrokenObject> {
  const { file, document } = source;
  const isTyped = (valueAt(value, "apiVersion") ?? valueAt(value, "kind") ?? null) !== null;
  if (!isTyped && !list) return;
  // The API server leaves the type off the items of a FooList.
  const inherited = isTyped || !isMap(value) ? undefined : list;
  const ref = Object.assign(refOf(value), inherited);

  const missing = (["kind", "apiVersion"] as const).find((field) => ref[field] === "");
  if (missing) {
    yield { value, problem: `an object has no ${missing}`, at: document.place(file, [...path, missing], "key") };
    return;
  }

  const items = valueAt(value, "items");
  const isList = ref.kind.endsWith("List") && (items !== undefined || ref.kind === "List");
  if (!isList) yield new KubeObject(value, ref, writtenIn(source, path));
  if (Array.isArray(items)) {
    // kubectl opens anything that has items, whatever its kind.
    const itemType = isList ? { apiVersion: ref.apiVersion, kind: ref.kind.slice(0, -"List".length) } : undefined;
    for (const [index, item] of items.entries()) {
      if (isList || stringAt(item, "apiVersion")) yield* visit(source, item, [...path, "items", index], itemType);
    }
  } else if (isList && items !== null && items !== undefined) {
    yield {
      value,
      problem: `the items of a ${ref.kind} are not a list`,
      at: document.place(file, [...path, "items"], "key"),
    };
  }
}
