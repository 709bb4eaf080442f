import type { Entry } from "../../input/files.js";
import type { Folder } from "../../input/folder.js";

/** Whether a folder is meant as a bundle, even as one that lacks half of its parts. */
export function looksLikeBundle(folder: Folder, entries: readonly Entry[]): boolean {
  const has = (name: string): boolean => entries.some((entry) => entry.name === name && entry.type === "folder");
  const holds = (name: string, pattern: RegExp): boolean =>
    has(name) && folder.list(name).some((entry) => pattern.test(entry.name));
  return (
    (has("manifests") && has("metadata")) ||
    holds("metadata", /^annotations\.ya?ml$/) ||
    holds("manifests", /\.clusterserviceversion\.(?:ya?ml|json)$/)
  );
}
