import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { once } from "../../core/collections.js";
import { differences, mergeBase, opaquePaths, renamesSince, untrackedPaths, workTreeOf } from "../../host/git.js";
import type { Blob } from "../../host/git.js";
import { entryType, isWithin } from "../../input/files.js";
import { attempt } from "../../input/input-error.js";
import { GitChanges } from "./git-changes.js";

/** A file as it is in another state of the tree than the one on disk. */
export interface Version {
  workTree: string;
  /** Undefined where that state has no such file. */
  blob: Blob | undefined;
  /** For a file that has been added since: the name that it had then, if it was only renamed. */
  formerPath?: () => Promise<string | undefined>;
}

/** What git knows of the work trees that hold the paths of a run. All paths are whole and real. */
export interface History {
  /** Since the branch left the revision, whether committed, staged or only saved. */
  changes: GitChanges;
  /** The files that were different then. */
  earlier: Map<string, Version>;
  /** The files that are staged, and have been changed again since. */
  staged: Map<string, Version>;
  workTrees: string[];
}

/** Throws a `UsageError`. */
export async function readHistory(paths: readonly string[], ref: string): Promise<History> {
  const workTrees: string[] = [];
  for (const path of paths) {
    const type = attempt(() => entryType(path));
    if (path === "-" || (type !== "file" && type !== "folder")) continue;
    const real = realpathSync.native(path);
    if (!workTrees.some((tree) => isWithin(real, tree)))
      workTrees.push(await workTreeOf(type === "file" ? dirname(real) : real));
  }

  const [earlier, staged] = [new Map<string, Version>(), new Map<string, Version>()];
  const [unknown, links]: [string[][], string[][]] = [[], []];
  for (const workTree of workTrees) {
    const base = await mergeBase(workTree, ref);
    const [saved, inIndex, unstaged, added, ignored, opaque] = await Promise.all([
      differences(workTree, base),
      differences(workTree, "--cached"),
      differences(workTree),
      untrackedPaths(workTree, "new"),
      untrackedPaths(workTree, "ignored"),
      opaquePaths(workTree),
    ]);
    for (const path of added) earlier.set(path, { workTree, blob: undefined });
    const renames = once(() => renamesSince(workTree, base));
    for (const { path, before } of saved)
      earlier.set(path, { workTree, blob: before, formerPath: async () => (await renames()).get(path) });
    const editedAgain = new Set([...unstaged.map(({ path }) => path), ...added]);
    for (const { path, after } of inIndex) if (editedAgain.has(path)) staged.set(path, { workTree, blob: after });
    unknown.push(ignored, opaque.unwatched);
    links.push(opaque.links);
  }
  const changes = new GitChanges(workTrees, {
    changed: [...earlier.keys()],
    unknown: unknown.flat(),
    links: links.flat(),
  });
  return { changes, earlier, staged, workTrees };
}
