import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import picomatch from "picomatch";
import { compareText } from "../../core/words.js";
import { entryType, listFolder } from "../../input/files.js";
import { NEVER_SEARCHED } from "../../input/walk.js";
import { compilePattern } from "../../schema/re2.js";

/** A glob whose `*` also crosses folders, as those of a directory source and of git do. One that is malformed matches nothing. */
export function globMatcher(glob: string): (path: string) => boolean {
  let depth = 0;
  const source = glob.replaceAll(/\[[!^]?[^\]]+\]|\\.|\*+|[^\w/]/gu, (part) => {
    if (part.startsWith("*")) return ".*";
    if (part === "?") return ".";
    if (part.length > 2 && part.startsWith("[")) return part.replace(/^\[!/, "[^");
    if (part === "{") depth++;
    if (depth > 0 && part === ",") return "|";
    if (part === "{") return "(?:";
    if (depth > 0 && part === "}") {
      depth--;
      return ")";
    }
    return part.replace(/^\\/, "").replace(/[!-/:-@[-^`{-~]/, "\\$&");
  });
  const expression = compilePattern(source);
  return (path) => expression?.matches(path) === true;
}

/** The folders at the start of a glob that have no wildcard. */
export function fixedStartOf(glob: string): string {
  const steps = glob.split("/");
  const first = steps.findIndex((step) => /[*?[{]/.test(step));
  return steps.slice(0, first < 0 ? undefined : first).join("/");
}

/** What lies at or below a path of a source, to a depth, by paths from the top of the source. */
export function* pathsBelow(
  root: string,
  start: string,
  depth = Infinity,
): Generator<{ path: string; isFolder: boolean }> {
  const whole = join(root, start);
  if (start.split("/").includes("..") || !existsSync(whole)) return;
  const isFolder = entryType(whole) === "folder";
  yield { path: start, isFolder };
  for (const { name, isLink, type } of isFolder && depth > 0 ? listFolder(whole) : [])
    if (!NEVER_SEARCHED.has(name) && !(isLink && type === "folder"))
      yield* pathsBelow(root, start ? `${start}/${name}` : name, depth - 1);
}

/** For a glob in which only `**` crosses folders. The files of a folder come before those of the folders in it. */
export function filesMatching(root: string, glob: string): string[] {
  const matches = picomatch(glob, { dot: true });
  const keyOf = (path: string): string =>
    `${posix.dirname(`./${path}`).replaceAll("/", "\u0001")}\0${posix.basename(path)}`;
  return [...pathsBelow(root, fixedStartOf(glob))]
    .flatMap(({ path, isFolder }) => (!isFolder && matches(path) ? path : []))
    .toSorted((a, b) => compareText(keyOf(a), keyOf(b)));
}
