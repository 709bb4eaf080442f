import { dirname } from "node:path";
import { remember } from "../../core/collections.js";
import type { Recorder } from "../../core/recorder.js";
import { isMap } from "../../core/value.js";
import type { Value } from "../../core/value.js";
import { cannotRead, duplicateKey, inputEmpty, inputUnreadable } from "../../input/checks.js";
import type { FileDocument } from "../../input/checks.js";
import { readDocuments } from "../../input/documents.js";
import { bytesOf } from "../../input/file-input.js";
import type { FileInput } from "../../input/file-input.js";
import { InputError } from "../../input/input-error.js";
import type { KubeObject } from "../../k8s/object.js";
import { objectsIn } from "../../k8s/read-objects.js";
import type { LooseFile } from "../subject-type.js";
import { withPlaceholdersUnknown } from "../unseen-settings.js";
import { patchUnused } from "./checks.js";
import { isMeantAsObject, looksLikeManifest } from "./other-files.js";
import { isBesideKustomization, isPatch } from "./unused-patch.js";

/** Each document is let go before the next is parsed. */
export function* readManifests(files: Iterable<LooseFile>, out: Recorder): Generator<KubeObject> {
  const mayHoldPatches = remember(isBesideKustomization);
  for (const input of files) {
    const isNamed = input.file === out.subject;
    const reading = new FileReading(input, isNamed, !isNamed && mayHoldPatches(dirname(input.file)), out);
    if (input.mayGetSettings) for (const object of reading.objects()) yield withPlaceholdersUnknown(object);
    else yield* reading.objects();
  }
}

/** `helm template` writes these lines above the objects of a chart that it has pulled. */
function isHelmProgress(value: Value): boolean {
  return isMap(value) && Object.keys(value).every((key) => key === "Pulled" || key === "Digest");
}

/** kubectl refuses a file of objects for any document in it that is none. A file without objects is some other file. */
class FileReading {
  #isManifest = false;
  #isPatch = false;
  /** The documents that are no objects, for as long as the file may turn out to be no manifest. */
  readonly #doubtful: FileDocument[] = [];

  constructor(
    private readonly input: FileInput,
    private readonly isNamed: boolean,
    private readonly mayBePatch: boolean,
    private readonly out: Recorder,
  ) {}

  *objects(): Generator<KubeObject> {
    const { input, out } = this;
    const { file } = input;
    let bytes: Uint8Array | undefined;
    try {
      bytes = bytesOf(input);
      for (const document of readDocuments(bytes)) yield* this.#objectsOf({ file, document });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const isOther =
        error.fault === "syntax" && !this.isNamed && !this.#isManifest && bytes && !looksLikeManifest(bytes);
      if (!isOther) return out.skip(inputUnreadable, cannotRead(file, error));
    }
    if (this.#isManifest || this.#isPatch || this.isNamed) return;
    const reason = "a file that holds no Kubernetes object was passed over";
    out.skip(inputEmpty, { cause: "not-applicable", reason, at: { file }, unchecked: "file" });
  }

  #objectsOf(source: FileDocument): KubeObject[] {
    const { file, document } = source;
    const { value } = document;
    if (value === null || isHelmProgress(value)) return [];
    if (this.mayBePatch && isPatch(file, value)) {
      if (!this.#isPatch)
        this.out.report(patchUnused, {
          message: "no kustomization uses this patch",
          at: document.place(file, [], "key"),
        });
      this.#isPatch = true;
      return [];
    }
    const isTyped = isMap(value) && (value.apiVersion ?? value.kind) !== undefined;
    if (!isMeantAsObject(value) && !(this.isNamed && isTyped)) {
      if (!isTyped && this.#isManifest) objectsIn(source, this.out);
      else if (!isTyped && this.#doubtful.length === 0) this.#doubtful.push(source);
      return [];
    }
    this.#isManifest = true;
    for (const earlier of this.#doubtful.splice(0)) objectsIn(earlier, this.out);
    this.out.run(duplicateKey, { documents: [source] });
    return objectsIn(source, this.out);
  }
}
