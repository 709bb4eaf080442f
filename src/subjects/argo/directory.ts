import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { stringAt, valueAt } from "../../core/value.js";
import type { DeliveryContext } from "../../gitops/application.js";
import { applicationInvalid } from "../../gitops/checks.js";
import { claim } from "../../gitops/sources.js";
import type { SourceTree } from "../../gitops/sources.js";
import { OutOfReach, Refusal, skipOutOfReach } from "../../gitops/stops.js";
import { reached } from "../../helm/render-context.js";
import { duplicateKey } from "../../input/checks.js";
import { readDocuments } from "../../input/documents.js";
import { childPath, isWithin, readFile } from "../../input/files.js";
import { attempt, InputError } from "../../input/input-error.js";
import { mentions } from "../../input/sniff.js";
import { KubeObject } from "../../k8s/object.js";
import { objectsIn } from "../../k8s/read-objects.js";
import { globMatcher, pathsBelow } from "./globs.js";
import type { WrittenSource } from "./sources.js";

/** A source whose folder is at hand. */
export interface OpenSource extends WrittenSource {
  tree: SourceTree;
  folder: string;
}

/** The objects in a folder of plain files. Throws a `Refusal` or an `InputError`. */
export function readDirectory(
  { source, start, tree, folder }: OpenSource,
  declaration: KubeObject,
  context: DeliveryContext,
): KubeObject[] {
  const settings = valueAt(source, "directory");
  const [include, exclude] = ["include", "exclude"]
    .map((key) => stringAt(settings, key))
    .map((glob) => glob && globMatcher(glob));
  const names = [...pathsBelow(folder, "", valueAt(settings, "recurse") === true ? Infinity : 1)]
    .filter(({ path, isFolder }) => !isFolder && /\.(?:ya?ml|json|jsonnet)$/.test(path))
    .map(({ path }) => path)
    .filter((path) => (!include || include(path)) && !(exclude && exclude(path)));
  if (!tree.fetched) context.reads.add(resolve(folder));

  return names.flatMap((name) => {
    const file = childPath(folder, name);
    const named = declaration.atKey(...start, "path");
    if (!tree.fetched && context.isExcluded(file, false)) return [];
    if (!isWithin(realpathSync.native(file), realpathSync.native(tree.root)))
      throw new Refusal(applicationInvalid, { message: `${name} is a link that leads out of the source`, at: named });
    if (name.endsWith(".jsonnet")) {
      claim(tree, [file], context);
      skipOutOfReach(new OutOfReach("Jsonnet is not evaluated", tree.fetched ? named : { file }), context);
      return [];
    }
    const bytes = readFile(file);
    if (mentions(bytes, "+argocd:skip-file-rendering")) return [];
    const documents = attempt(() => [...readDocuments(bytes)].filter(({ value }) => value !== null));
    // Argo CD passes over a file that it cannot decode, unless that has all three words.
    const looksLikeObject = ["apiVersion", "kind", "metadata"].every(
      (word) => mentions(bytes, `${word}:`) || mentions(bytes, `"${word}":`),
    );
    const isTyped = !(documents instanceof InputError) && documents.every(({ value }) => stringAt(value, "kind"));
    if (!isTyped && !looksLikeObject) return [];
    claim(tree, [file], context);
    if (documents instanceof InputError) {
      const message = `${name} cannot be read: ${documents.message}`;
      throw new Refusal(applicationInvalid, { message, at: tree.fetched ? named : documents.placeIn(file) });
    }
    if (!tree.fetched) context.out.run(duplicateKey, { documents: documents.map((document) => ({ file, document })) });
    return documents
      .flatMap((document) => objectsIn({ file, document }, context.out))
      .map(({ value, ref, origin }) => {
        const place: typeof origin.place = (path, excerpt) =>
          reached(tree.fetched ? { ...named, path } : origin.place(path, excerpt), context);
        return new KubeObject(value, ref, { place });
      });
  });
}
