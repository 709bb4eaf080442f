import { join } from "node:path";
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

/** The real path of the work tree that holds `folder`. */
export async function workTreeOf(folder: string): Promise<string> {
  return (await git(folder, "rev-parse", "--show-toplevel")).replace(/\r?\n$/, "");
}

/**
 * The files that were added, changed or deleted since the branch left `ref`, whether committed or not.
 * A renamed file counts under both of its names.
 */
export async function changedFiles(workTree: string, ref: string): Promise<string[]> {
  if (ref === "" || ref.startsWith("-")) throw new UsageError(`${quote(ref)} is not a git revision`);
  const listings = [
    await git(workTree, "diff", "--name-only", "-z", "--no-renames", "--merge-base", ref, "--"),
    await git(workTree, "ls-files", "--others", "--exclude-standard", "-z"),
  ];
  return listings
    .flatMap((text) => text.split("\0"))
    .filter((name) => name !== "")
    .map((name) => join(workTree, name));
}
