import { resolve } from "node:path";
import { pathPatterns } from "../../input/patterns.js";

export type IsExcluded = (path: string, isFolder: boolean) => boolean;

/** Each set of patterns is written as in a .gitignore that lies in its folder. */
export function exclusions(sets: readonly { folder: string; patterns?: readonly string[] }[]): IsExcluded {
  const tests = sets.flatMap(({ folder, patterns = [] }) =>
    patterns.length > 0 ? [pathPatterns(resolve(folder), patterns.map(anchored))] : [],
  );
  return (path, isFolder) => tests.some((test) => test(path, isFolder) === true);
}

/** A shell completes a path as ./deploy/old, which would match nothing. */
function anchored(pattern: string): string {
  return pattern.replace(/^(!?)\.\//, "$1/");
}
