import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { LookupError } from "../core/errors.js";
import { safeText } from "../core/safe-text.js";
import { meetsHelmConstraint, parseHelmConstraint, parseHelmVersion } from "../version/helm-constraint.js";
import { compareVersions } from "../version/semver.js";
import { plainAddress } from "./cache.js";
import type { CacheEntry } from "./cache.js";
import { runProgram } from "./program.js";

export interface GitSource {
  url: string;
  /** A branch, a tag or a commit. By default the repository's HEAD. */
  ref?: string;
  /** The newest tag within a range of versions. If there is none, `ref` is taken if it is given. */
  range?: TagRange;
}

export interface TagRange {
  constraint: string;
  /** Only the tags that start with it count, and their version follows it. */
  prefix?: string;
  /** Flux passes over a tag such as `v1.2`, and of equal versions takes the one with the latest commit. */
  isOfFlux?: boolean;
}

const TIMEOUT_SECONDS = 300;

/** A hook is given these, and they would turn git to the user's own repository. */
const OF_ANOTHER_REPOSITORY = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|\w*OBJECT_DIRECTOR\w+)$/;

/** The files of one revision, fetched by git, so that its logins and settings apply. */
export function gitCheckout({ url, ref, range }: GitSource, showValues?: boolean): CacheEntry {
  const wanted = range?.constraint ?? (ref || "HEAD");
  const address = plainAddress(url);
  // A submodule of a remote repository must not bring in one from this machine.
  const protocols = `https:http:ssh:git${url.startsWith("file://") ? ":file" : ""}`;

  async function fill(folder: string): Promise<void> {
    const inherited = Object.entries(process.env).filter(([name]) => !OF_ANOTHER_REPOSITORY.test(name));
    const env = {
      GIT_ALLOW_PROTOCOL: protocols,
      ...Object.fromEntries(inherited),
      GIT_TERMINAL_PROMPT: "0",
    };
    async function git(...args: string[]): Promise<string> {
      let log = "";
      const options = { timeoutSeconds: TIMEOUT_SECONDS, cwd: folder, env, onLog: (text: string) => (log += text) };
      const result = await runProgram("git", args, options);
      if (result.failure === undefined) return result.stdout;
      const said = safeText(log, { literals: [`${address}/`, wanted], showValues });
      throw new LookupError(`git could not fetch ${wanted} of ${address}: ${said || `git ${result.failure}`}`);
    }

    async function latestOf(tags: readonly string[]): Promise<string | undefined> {
      await git("fetch", "--quiet", "origin", ...tags.map((tag) => `${tag}:${tag}`));
      const dates = await Promise.all(tags.map(async (tag) => Number(await git("log", "-1", "--format=%ct", tag))));
      return tags[dates.indexOf(Math.max(...dates))];
    }

    // A colon would make it a refspec.
    if (/^[-+]|:/.test(wanted) || url.startsWith("-")) throw new LookupError(`${address} has no valid git revision`);
    await git("init", "--quiet");
    await git("remote", "add", "origin", url);
    const tags = range ? newestTags(await git("ls-remote", "--tags", "--refs", "origin"), range) : [wanted];
    const revision = range?.isOfFlux && tags.length > 1 ? await latestOf(tags) : (tags[0] ?? ref);
    if (revision === undefined) throw new LookupError(`${address} has no tag within ${wanted}`);
    // Only a whole history tells what a short commit id stands for, and some servers give nothing less.
    const fetched = await git("fetch", "--quiet", "--depth=1", "origin", revision).then(
      () => "FETCH_HEAD",
      async () => {
        const isCommit = /^[\da-f]{4,64}$/.test(revision);
        await git("fetch", "--quiet", "--tags", "origin", ...(isCommit ? [] : [revision]));
        return isCommit ? revision : "FETCH_HEAD";
      },
    );
    await git("checkout", "--quiet", fetched, "--");
    if (existsSync(join(folder, ".gitmodules"))) await git("submodule", "--quiet", "update", "--init", "--recursive");
    // Its settings hold the URL, with any password.
    rmSync(join(folder, ".git"), { recursive: true, force: true });
  }

  const key = [address, wanted, ...(range ? [range.isOfFlux ? "flux" : "argo", range.prefix] : [])];
  return { area: "git", key, isPinned: /^[\da-f]{40,64}$/.test(wanted), fill };
}

/** Several, if they differ only in a `v` or in build metadata. `listing` is from `git ls-remote`. */
function newestTags(listing: string, { constraint: text, prefix = "", isOfFlux }: TagRange): string[] {
  const constraint = parseHelmConstraint(text);
  const tags = [...listing.matchAll(/refs\/tags\/(\S+)/g)].flatMap(([ref, name = ""]) => {
    const counts = name.startsWith(prefix) && !(isOfFlux && name.split(".").length < 3);
    const version = counts ? parseHelmVersion(name.slice(prefix.length)) : undefined;
    return version && constraint && meetsHelmConstraint(version, constraint) ? [{ ref, version }] : [];
  });
  const [newest] = tags.toSorted((a, b) => compareVersions(b.version, a.version));
  return tags.filter(({ version }) => newest && compareVersions(version, newest.version) === 0).map(({ ref }) => ref);
}
