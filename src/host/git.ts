import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { remember } from "../core/collections.js";
import { UsageError } from "../core/errors.js";
import { quote } from "../core/words.js";
import { runProgram, runProgramSync } from "./program.js";

const TIMEOUT_SECONDS = 120;

async function git(folder: string, ...args: string[]): Promise<string> {
  let log = "";
  const run = await runProgram("git", ["-C", folder, ...args], {
    timeoutSeconds: TIMEOUT_SECONDS,
    onLog: (text) => (log += text),
  });
  if (run.failure === undefined) return run.stdout;
  throw new UsageError(
    `cannot tell what changed in ${folder}: ${log.trim().split("\n", 1).join("") || `git ${run.failure}`}`,
  );
}

/** The files below a folder that git tracks, or undefined if it cannot tell. */
export function trackedFiles(folder: string): string[] | undefined {
  const run = runProgramSync("git", ["-C", folder, "ls-files", "-z"], { timeoutSeconds: TIMEOUT_SECONDS });
  return run.failure === undefined && run.status === 0
    ? run.stdout.split("\0").map((name) => join(folder, name))
    : undefined;
}

/** A work tree, and the addresses of the repositories that it was cloned from or pushes to. */
export interface Checkout {
  root: string;
  remotes: readonly string[];
  hasTag: (name: string) => boolean;
}

/** Makes a function that finds the work tree around a path. A remote that is a folder names no repository. */
export function checkoutFinder(): (path: string) => Checkout | undefined {
  const find = remember((root: string): Checkout | undefined => {
    if (!existsSync(join(root, ".git"))) return dirname(root) === root ? undefined : find(dirname(root));
    const args = ["-C", root, "config", "--get-regexp", String.raw`^remote\..*\.url$`];
    const run = runProgramSync("git", args, { timeoutSeconds: TIMEOUT_SECONDS });
    const urls = run.failure === undefined ? run.stdout.split("\n").map((line) => line.replace(/^\S* /, "")) : [];
    const hasTag = remember((name: string) => {
      const query = ["-C", root, "show-ref", "--verify", "--quiet", `refs/tags/${name}`];
      const answer = runProgramSync("git", query, { timeoutSeconds: TIMEOUT_SECONDS });
      return answer.failure === undefined && answer.status === 0;
    });
    return { root, remotes: urls.filter((url) => /^(?!file:)[^/]{2,}:/.test(url)), hasTag };
  });
  return (path) => find(resolve(path));
}

/** The real path of the work tree that holds `folder`. */
export async function workTreeOf(folder: string): Promise<string> {
  return (await git(folder, "rev-parse", "--show-toplevel")).replace(/\r?\n$/, "");
}

/** The commit at which the branch left `ref`. */
export async function mergeBase(workTree: string, ref: string): Promise<string> {
  if (ref === "" || ref.startsWith("-")) throw new UsageError(`${quote(ref)} is not a git revision`);
  return (await git(workTree, "merge-base", ref, "HEAD")).trim();
}

async function listing(workTree: string, command: string, ...args: string[]): Promise<string[]> {
  return (await git(workTree, command, "-z", ...args)).split("\0").filter((entry) => entry !== "");
}

/** A file as a commit or the index has it. */
export interface Blob {
  id: string;
  isLink: boolean;
}

/** A path that differs between two states. A side is undefined where it holds no file. */
export interface Difference {
  path: string;
  before: Blob | undefined;
  /** Known only when the later state is the index. */
  after: Blob | undefined;
}

const [FILE_MODES, LINK_MODE] = [/^1[02]0/, "120000"];

function toBlob(mode = "", id = ""): Blob | undefined {
  return FILE_MODES.test(mode) && /[^0]/.test(id) ? { id, isLink: mode === LINK_MODE } : undefined;
}

/** As `git diff` with these arguments. A renamed file counts under both of its names. */
export async function differences(workTree: string, ...args: string[]): Promise<Difference[]> {
  const flags = ["--raw", "--no-abbrev", "--no-renames", "--no-relative", "--ignore-submodules=none"];
  const entries = await listing(workTree, "diff", ...flags, ...args, "--");
  return entries.flatMap((head, index) => {
    if (index % 2 === 1) return [];
    const [oldMode, newMode, oldId, newId] = head.slice(1).split(" ");
    return {
      path: join(workTree, entries[index + 1] ?? ""),
      before: toBlob(oldMode, oldId),
      after: toBlob(newMode, newId),
    };
  });
}

/** For each file that git takes for a renamed one of the commit `base`, the path that it had then. */
export async function renamesSince(workTree: string, base: string): Promise<Map<string, string>> {
  const flags = ["--name-status", "--find-renames", "--diff-filter=R", "--no-relative"];
  const entries = await listing(workTree, "diff", ...flags, base, "--");
  const pathAt = (index: number): string => join(workTree, entries[index] ?? "");
  return new Map(entries.flatMap((_, index) => (index % 3 === 0 ? [[pathAt(index + 2), pathAt(index + 1)]] : [])));
}

/** What git does not track. A folder may stand for all that is in it. */
export async function untrackedPaths(workTree: string, which: "new" | "ignored"): Promise<string[]> {
  const flags = which === "ignored" ? ["--ignored", "--directory"] : [];
  const names = await listing(workTree, "ls-files", "--others", "--exclude-standard", ...flags);
  return names.map((name) => resolve(workTree, name));
}

/** The tracked paths whose content may change without git's noticing. */
export async function opaquePaths(workTree: string): Promise<{ links: string[]; unwatched: string[] }> {
  const entries = await listing(workTree, "ls-files", "--stage", "-v");
  const pathsOf = (start: RegExp): string[] =>
    entries.filter((entry) => start.test(entry)).map((entry) => join(workTree, entry.slice(entry.indexOf("\t") + 1)));
  // A small letter is for assume-unchanged, and S for skip-worktree.
  return { links: pathsOf(/^. 120000 /), unwatched: pathsOf(/^[a-zS] /) };
}

const BLOBS_AT_ONCE = 50;

/** As they are stored: no filter runs, so nothing is fetched. Undefined for one that is not at hand, or too large. */
export async function readBlobs(workTree: string, ids: readonly string[]): Promise<(Uint8Array | undefined)[]> {
  const contents: (Uint8Array | undefined)[] = [];
  for (let start = 0; start < ids.length; start += BLOBS_AT_ONCE) {
    const some = ids.slice(start, start + BLOBS_AT_ONCE);
    const run = await runProgram("git", ["-C", workTree, "cat-file", "--batch"], {
      timeoutSeconds: TIMEOUT_SECONDS,
      stdin: some.map((id) => `${id}\n`).join(""),
    });
    contents.push(...(run.failure === undefined ? splitBatch(Buffer.from(run.bytes)) : some.map(() => undefined)));
  }
  return contents;
}

/** Each has a line "ID blob SIZE" before it, or is only a line "ID missing". */
function* splitBatch(output: Buffer): Generator<Uint8Array | undefined> {
  for (let start = 0; start < output.length;) {
    const body = output.indexOf("\n", start) + 1;
    const size = Number(output.toString("latin1", start, body).split(" ")[2]);
    yield Number.isNaN(size) ? undefined : output.subarray(body, body + size);
    start = Number.isNaN(size) ? body : body + size + 1;
  }
}
