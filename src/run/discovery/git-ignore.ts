import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { once } from "../../core/collections.js";
import { trackedFiles } from "../../host/git.js";
import { decodeText } from "../../input/encoding.js";
import { readFile } from "../../input/files.js";
import type { Entry } from "../../input/files.js";
import { attempt } from "../../input/input-error.js";
import { pathPatterns } from "../../input/patterns.js";
import type { PathTest } from "../../input/patterns.js";

const FILE = ".gitignore";

/** What git ignores in one folder. As for git, a file that is tracked is never ignored. */
export class GitIgnore {
  private constructor(
    /** The innermost comes first. */
    private readonly tests: readonly PathTest[],
    /** With the folders that hold them. Undefined if git cannot tell. */
    private readonly tracked: () => ReadonlySet<string> | undefined,
  ) {}

  /** For a folder that the user named, which is searched even if it is ignored itself. */
  static above(named: string): GitIgnore {
    const start = resolve(named);
    const chain = [start];
    for (let last = start; !existsSync(join(last, ".git")); chain.push((last = dirname(last))))
      if (dirname(last) === last) return new GitIgnore([], () => new Set());
    const tests = chain.slice(1).flatMap(patternsIn);
    return new GitIgnore(
      verdictOf(tests, start, true) ? [] : tests,
      once(() => withFolders(trackedFiles(start))),
    );
  }

  within(folder: string, entries: readonly Entry[]): GitIgnore {
    return entries.some(({ name }) => name === FILE)
      ? new GitIgnore([...patternsIn(folder), ...this.tests], this.tracked)
      : this;
  }

  ignores(path: string, isFolder: boolean): boolean {
    return verdictOf(this.tests, path, isFolder) && this.tracked()?.has(resolve(path)) === false;
  }
}

function verdictOf(tests: readonly PathTest[], path: string, isFolder: boolean): boolean {
  return tests.map((test) => test(path, isFolder)).find((verdict) => verdict !== undefined) ?? false;
}

/** One that cannot be read leaves nothing out. */
function patternsIn(folder: string): PathTest[] {
  const text = attempt(() => decodeText(readFile(join(folder, FILE))));
  return typeof text === "string" ? [pathPatterns(folder, text)] : [];
}

function withFolders(files: readonly string[] | undefined): Set<string> | undefined {
  const paths = new Set<string>();
  for (const file of files ?? []) for (let path = file; !paths.has(path); path = dirname(path)) paths.add(path);
  return files && paths;
}
