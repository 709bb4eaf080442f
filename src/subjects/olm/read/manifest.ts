import { once } from "../../../core/collections.js";
import type { ObjectRef, Place } from "../../../core/finding.js";
import { isMap } from "../../../core/value.js";
import { readDocuments } from "../../../input/documents.js";
import type { Document } from "../../../input/documents.js";
import { isUtf16LittleEndian } from "../../../input/encoding.js";
import { attempt, InputError } from "../../../input/input-error.js";
import { decodeCrd } from "../../../k8s/crd/model.js";
import type { Crd } from "../../../k8s/crd/model.js";
import { refOf, splitApiVersion } from "../../../k8s/object.js";
import { SKIM_SCHEMAS } from "../../../k8s/shapes/crd.js";
import { decode } from "../../../schema/shape.js";
import type { DecodeResult } from "../../../schema/shape.js";
import { csvShape } from "../csv-shape.js";
import type { Csv } from "../csv-shape.js";
import { CompressedSize } from "../size/compressed-size.js";

interface Readable {
  document: Document;
  /** Its kind is "" when the first document is empty. */
  ref: ObjectRef;
  /** The further documents that have content, which OLM never sees, and the error that ends them, if one does. */
  later: () => { documents: Document[]; error?: InputError };
  /** Where the first of those is. */
  laterContent: (file: string) => Place | undefined;
}

export type ManifestContent =
  | { type: "unreadable"; error: InputError }
  | ({ type: "object" } & Readable)
  | ({ type: "csv"; decoded: DecodeResult<Csv> } & Readable)
  | ({ type: "crd"; decoded: DecodeResult<Crd> | undefined } & Readable);

/** What the bytes of a manifest hold. It does not know its file, so that identical files can share it. */
export interface ParsedManifest {
  content: ManifestContent;
  size: CompressedSize;
}

/** Reads the first document, and only that, as OLM does. Throws only when a limit of ours is passed. */
export function parseManifest(bytes: Uint8Array): ParsedManifest {
  const content = attempt(() => readContent(bytes));
  if (content instanceof InputError && content.fault !== "syntax") throw content;
  return {
    content: content instanceof InputError ? { type: "unreadable", error: content } : content,
    size: new CompressedSize(bytes),
  };
}

/** OLM cuts a file into lines before it looks at the encoding, which breaks the UTF-16 that Windows writes. */
export function olmDocuments(bytes: Uint8Array): Generator<Document> {
  if (isUtf16LittleEndian(bytes)) throw new InputError("syntax", "it is saved as UTF-16, and OLM reads only UTF-8");
  return readDocuments(bytes, { jsonAsYaml: true, skim: SKIM_SCHEMAS });
}

function readContent(bytes: Uint8Array): ManifestContent {
  const documents = olmDocuments(bytes);
  const first = documents.next();
  if (first.done) throw new InputError("syntax", "it is empty");

  const document = first.value;
  const ref = refOf(document.value);
  if (document.value !== null) requireKind(document, ref);

  const later = once(() => withContent(documents));
  const laterContent = (file: string): Place | undefined => {
    const {
      documents: [second],
      error,
    } = later();
    return second ? { file, locate: second.place(file, []).locate } : error?.placeIn(file);
  };
  const readable = { document, ref, later, laterContent };
  if (ref.kind === "ClusterServiceVersion")
    return { type: "csv", decoded: decode(csvShape, document.value), ...readable };
  if (ref.kind !== "CustomResourceDefinition") return { type: "object", ...readable };
  return { type: "crd", decoded: decodeCrd(ref.apiVersion, document.value), ...readable };
}

/** The documents, as far as they can be read. Empty ones are left out unless `keepsEmpty` is set. */
export function withContent(
  all: Iterable<Document>,
  { keepsEmpty = false } = {},
): { documents: Document[]; error?: InputError } {
  const documents: Document[] = [];
  const result = attempt(() => {
    for (const document of all) if (keepsEmpty || document.value !== null) documents.push(document);
  });
  return result instanceof InputError ? { documents, error: result } : { documents };
}

export function firstWithContent(documents: Iterable<Document>): Document | undefined {
  for (const document of documents) if (document.value !== null) return document;
  return undefined;
}

function requireKind(document: Document, { apiVersion, kind }: ObjectRef): void {
  const refuse = (problem: string, field: string): InputError =>
    new InputError("syntax", problem, document.place("", [field], "key").locate?.());
  if (!isMap(document.value)) throw refuse("it is not a Kubernetes object", "kind");
  if (kind === "") throw refuse("it has no kind", "kind");
  if (!splitApiVersion(apiVersion)) throw refuse("its apiVersion has more than one slash", "apiVersion");
}
