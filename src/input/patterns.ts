import { relative, sep } from "node:path";
import type ignore from "ignore";
import { whenNeeded } from "../core/libraries.js";

/** True if a path is left out, false if a `!` takes it back in, and undefined if the patterns say nothing. */
export type PathTest = (path: string, isFolder: boolean) => boolean | undefined;

const loadIgnore = whenNeeded<typeof ignore>("ignore");

/** The patterns of a .gitignore in `folder`. Of a path outside it, only the part that is not shared counts. */
export function pathPatterns(folder: string, patterns: string | readonly string[]): PathTest {
  const matcher = loadIgnore()({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  return (path, isFolder) => {
    const steps = relative(folder, path).split(sep).join("/");
    if (steps === "") return undefined;
    const { ignored, unignored } = matcher.test(isFolder ? `${steps}/` : steps);
    return ignored || unignored ? ignored : undefined;
  };
}
