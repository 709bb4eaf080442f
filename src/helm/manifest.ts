import { readDocuments } from "../input/documents.js";
import { findObjects } from "../k8s/find-objects.js";
import { KubeObject } from "../k8s/object.js";
import { annotationOf } from "../k8s/resource.js";
import type { Resource } from "../k8s/resource.js";

export interface Manifest {
  objects: Resource[];
  /** They run before or after an upgrade, and are no part of the release. */
  hooks: Resource[];
  /** The templates that gave a document with only one of apiVersion and kind. */
  untyped: string[];
}

/** The parts of what helm prints, each with the template that it came from. */
export function splitBySource(manifest: string): { source?: string; text: string }[] {
  return manifest
    .split(/^---[ \t]*\r?\n(?=# Source: )/m)
    .map((text) => ({ source: /^# Source: (.*?)\r?$/m.exec(text)?.[1], text }));
}

/** What helm renders or stores. `usualSource` is for a text without Helm's comments. Throws an `InputError`. */
export function readManifest(text: string, usualSource?: string): Manifest {
  const manifest: Manifest = { objects: [], hooks: [], untyped: [] };

  for (const { source = usualSource, text: part } of splitBySource(text)) {
    for (const document of readDocuments(Buffer.from(part))) {
      for (const found of findObjects({ file: source ?? "", document })) {
        if (!(found instanceof KubeObject)) manifest.untyped.push(source ?? "the manifest");
        else
          manifest[annotationOf(found.value, "helm.sh/hook") ? "hooks" : "objects"].push({
            ref: found.ref,
            value: found.typedValue,
            ...(source && { source }),
          });
      }
    }
  }
  return manifest;
}
