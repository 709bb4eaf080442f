import { resolve } from "node:path";
import { readTree } from "../../subjects/manifests/kustomization/tree.js";
import type { Found } from "./found.js";

/** A base, a component or a file that a kustomization reads is judged as a part of it, and not again by itself. */
export function leaveToOverlays(found: readonly Found[]): Found[] {
  const folders = found.flatMap(({ solos }) => solos.filter(({ kind }) => kind === "kustomization"));
  const trees = new Map(folders.map(({ id }) => [resolve(id), readTree(id)]));
  // In a cycle each would leave itself to the other.
  const claimed = new Set(
    [...trees].flatMap(([home, { reads }]) => [...reads].filter((path) => !trees.get(path)?.reads.has(home))),
  );

  return found.map((content) => {
    const isOwn = (path: string): boolean => resolve(path) === resolve(content.path) || !claimed.has(resolve(path));
    const solos = content.solos
      .filter(({ kind, id }) => kind !== "kustomization" || isOwn(id))
      .map((job) => ({ ...job, reads: [...(trees.get(resolve(job.id))?.reads ?? [])] }));
    const files = content.files.filter(({ file }) => isOwn(file));
    const isLeft = solos.length < content.solos.length || files.length < content.files.length;
    return { ...content, solos, files, isLeft };
  });
}
