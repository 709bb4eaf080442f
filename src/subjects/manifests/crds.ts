import { once } from "../../core/collections.js";
import type { ObjectRef } from "../../core/finding.js";
import type { Value } from "../../core/value.js";
import { readDocuments } from "../../input/documents.js";
import { attempt, InputError } from "../../input/input-error.js";
import { mentions } from "../../input/sniff.js";
import { findObjects } from "../../k8s/find-objects.js";
import { KubeObject } from "../../k8s/object.js";
import { groupKindOf } from "../../k8s/resource.js";
import { CrdIndex } from "../../k8s/structural/crd-index.js";
import type { Definition } from "../../k8s/structural/crd-index.js";
import { CRD_KIND } from "../../k8s/structural/definition.js";

export interface ManifestFile {
  file: string;
  /** Throws an `InputError`. */
  read: () => Uint8Array;
}

/** Throws an `InputError`. */
export function crdsIn(file: string, bytes: Uint8Array): Value[] {
  const crds: Value[] = [];
  for (const document of mentions(bytes, "CustomResourceDefinition") ? readDocuments(bytes) : [])
    for (const found of findObjects({ file, document }))
      if (found instanceof KubeObject && groupKindOf(found.ref) === CRD_KIND) crds.push(found.typedValue);
  return crds;
}

/** The CRDs that a subject does not bring itself: those that the user gave, or else those in the other files of the run. */
export class KnownCrds {
  readonly #given: CrdIndex;
  readonly #beside: () => CrdIndex;

  constructor(
    readonly given: readonly Value[] = [],
    beside: readonly ManifestFile[] = [],
  ) {
    this.#given = new CrdIndex(given);
    // A file that cannot be read is reported where it is judged.
    const readAll = (): Value[] =>
      beside
        .map(({ file, read }) => attempt(() => crdsIn(file, read())))
        .flatMap((crds) => (crds instanceof InputError ? [] : crds));
    this.#beside = once(() => new CrdIndex(readAll()));
  }

  definitionsOf(ref: Pick<ObjectRef, "apiVersion" | "kind">): readonly Definition[] {
    const given = this.#given.definitionsOf(ref);
    return given.length > 0 ? given : this.#beside().definitionsOf(ref);
  }
}
