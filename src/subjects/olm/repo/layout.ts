import { basename, join, resolve } from "node:path";
import type { Entry } from "../../../input/files.js";
import type { Folder } from "../../../input/folder.js";

// A repository is config.yaml, operators/NAME/ci.yaml, operators/NAME/VERSION/ and catalogs/vX.Y/NAME/.

export function isVersionName(name: string): boolean {
  return /^v?\d+\.\d/.test(name);
}

export function isInOperators(path: string): boolean {
  return basename(resolve(path, "..")) === "operators";
}

/** `catalogs/vX.Y`. */
export function isCatalogVersionFolder(path: string): boolean {
  return basename(resolve(path, "..")) === "catalogs" && /^v\d+\.\d+$/.test(basename(resolve(path)));
}

export interface OperatorLayout {
  /** The folders that have both manifests/ and metadata/. */
  bundles: string[];
  /** The folders that are named like a version but are no bundles. */
  strays: string[];
  hasCi: boolean;
}

export function layoutOf(operator: Folder, entries: readonly Entry[] = operator.list("")): OperatorLayout {
  const folders = entries.filter(({ type }) => type === "folder").map(({ name }) => name);
  const bundles = new Set(
    folders.filter((name) =>
      ["manifests", "metadata"].every((part) => operator.typeOf(`${name}/${part}`) === "folder"),
    ),
  );
  return {
    bundles: [...bundles],
    strays: folders.filter((name) => isVersionName(name) && !bundles.has(name)),
    hasCi: entries.some(({ name }) => name === "ci.yaml" || name === "ci.yml"),
  };
}

/** For a folder below `operators/`. A source tree there, with a `bundle/` folder, is not an operator's listing. */
export function looksLikeOperator({ bundles, strays, hasCi }: OperatorLayout): boolean {
  return hasCi || strays.length > 0 || bundles.some(isVersionName);
}

/** For the catalog of one OpenShift version, one package in it, or that package's file: that catalog, and how far up it is. */
export function catalogVersionAbove(path: string): { folder: string; depth: number } | undefined {
  return [".", "..", "../.."]
    .map((up, depth) => ({ folder: join(path, up), depth }))
    .find(({ folder }) => isCatalogVersionFolder(folder));
}
