import { resolve } from "node:path";
import { remember } from "../../../core/collections.js";
import { isBadRequest } from "../../../core/memory.js";
import type { Judgement } from "../../../core/report.js";
import { childPath } from "../../../input/files.js";
import { diskFolder } from "../../../input/folder.js";
import { InputError } from "../../../input/input-error.js";
import { UnreadableFile } from "../../../input/unreadable.js";
import type { ChangeHistory, Changes } from "../../subject-type.js";
import { stoppedBy } from "../../unjudged.js";
import { compileWaivers, NO_CONFIG, readRepoConfig, toRepoConfig } from "./config.js";
import type { RepoConfig } from "./config.js";
import { repoFileBefore } from "./review.js";
import { isWaivable } from "./waivers.js";

/** What a repository's config.yaml says. */
export interface Repository {
  config: RepoConfig;
  waivedFor: (operator: string) => string[];
  /** If it cannot be read. What lies in the repository is judged without it, and it is no go. */
  failure?: Judgement;
}

export const NO_REPOSITORY: Repository = { config: NO_CONFIG, waivedFor: () => [] };

/** Reads each root once, by whichever path leads to it first. */
export function repositoryReader(): (root: string) => Repository {
  const firstPaths = new Map<string, string>();
  const read = remember(readRepository);
  return (root) => {
    const path = firstPaths.get(resolve(root)) ?? root;
    firstPaths.set(resolve(root), path);
    return read(path);
  };
}

function readRepository(root: string): Repository {
  let config: RepoConfig;
  try {
    config = readRepoConfig(diskFolder(root));
  } catch (error) {
    return { ...NO_REPOSITORY, failure: stoppedBy(error, { id: childPath(root, "config.yaml"), kind: "repository" }) };
  }
  return toRepository(config);
}

function toRepository(config: RepoConfig): Repository {
  return { config, waivedFor: compileWaivers(config.waivers.filter(({ test }) => isWaivable(test))) };
}

/** As it was at the revision, if config.yaml has changed since. One that could not be used waived nothing. */
export async function repositoryBefore(root: string, changes: ChangeHistory): Promise<Repository | undefined> {
  if (!hasNewConfig(root, changes)) return undefined;
  try {
    return toRepository(toRepoConfig(await repoFileBefore(root, "config", changes)));
  } catch (error) {
    if (error instanceof UnreadableFile || error instanceof InputError || isBadRequest(error)) return NO_REPOSITORY;
    throw error;
  }
}

/** config.yaml holds the waivers and the allowed registries, so a change to it reaches everything. */
export function hasNewConfig(root: string, changes: Changes): boolean {
  return changes.namesIn(root).some((name) => name === "config.yaml" || name === "config.yml");
}
