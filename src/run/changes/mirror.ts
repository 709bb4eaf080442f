import { copyFileSync, lstatSync, mkdirSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { groupBy, isFirstTime } from "../../core/collections.js";
import { readBlobs } from "../../host/git.js";
import { TemporaryFolder } from "../../host/temporary.js";
import { isWithin } from "../../input/files.js";
import { NEVER_SEARCHED } from "../../input/walk.js";
import { realPathOf } from "./git-changes.js";
import type { Version } from "./history.js";

/**
 * Another state of the disk, in a private folder that stands for its root. Only what is asked for is copied, and the
 * files that differ in that state come from git.
 */
export class Mirror {
  readonly #folder = new TemporaryFolder();
  readonly #root = realpathSync.native(this.#folder.path);
  readonly #isNew = isFirstTime();
  readonly #cleanUps: (() => void)[] = [];
  /** The differing files that are not written yet. */
  readonly #waiting: Map<string, Version>;

  constructor(private readonly versions: ReadonlyMap<string, Version>) {
    this.#waiting = new Map([...versions].filter(([, { blob }]) => blob));
  }

  /** Where a path of the disk is in the mirror. */
  readonly at = (path: string): string => join(this.#root, resolve(path));

  /** The path of the disk that one in the mirror stands for, from the working folder. Any other text stays. */
  readonly from = (path: string): string =>
    path.startsWith(this.#root + sep) ? relative(".", path.slice(this.#root.length)) || "." : path;

  /** Takes the mirror's own folder out of a message. */
  tidy(text: string): string {
    return text.replaceAll(this.at(".") + sep, "").replaceAll(this.#root, "");
  }

  /** Copies files and folders of the disk. Returns whether any of them was new. */
  async add(paths: Iterable<string>): Promise<boolean> {
    const queue = [...paths].map((path) => resolve(path)).filter(this.#isNew);
    const reached = new Set<string>();
    for (const path of queue) {
      const real = realPathOf(path);
      this.#copyLinksOnTheWay(path);
      reached.add(real);
      const targets = [...this.#copy(real)];
      queue.push(...targets.filter(this.#isNew));
    }
    const wanted = [...this.#waiting].filter(([file]) => ancestorsOf(file).some((path) => reached.has(path)));
    const linked = await this.#writeVersions(wanted);
    if (linked.length > 0) await this.add(linked);
    return queue.length > 0;
  }

  /**
   * Gives each of these files that did not exist in that state the content that it had under another name, or else none.
   * Returns whether there was such a file.
   */
  async standInFor(files: readonly string[]): Promise<boolean> {
    const absent = files.map(realPathOf).filter((file) => this.versions.has(file) && !this.versions.get(file)?.blob);
    for (const file of absent) {
      const former = this.versions.get((await this.versions.get(file)?.formerPath?.()) ?? "");
      if (former?.blob && !former.blob.isLink) await this.#writeVersions([[file, former]]);
      else this.#make(file, (copy) => writeFileSync(copy, "", { flag: "wx" }));
    }
    return absent.length > 0;
  }

  onRemoval(cleanUp: () => void): void {
    this.#cleanUps.push(cleanUp);
  }

  remove(): void {
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
    this.#folder.remove();
  }

  #copyLinksOnTheWay(path: string): void {
    for (const step of ancestorsOf(path).toReversed()) {
      const link = join(realPathOf(dirname(step)), basename(step));
      if (!this.versions.has(link) && typeAt(link) === "link") this.#link(link, realPathOf(link));
    }
  }

  /** Yields the targets of the links that it meets. What cannot be read is left out. */
  *#copy(path: string): Generator<string> {
    const type = this.versions.has(path) ? undefined : typeAt(path);
    if (type === "link") yield this.#link(path, realPathOf(path));
    else if (type === "file") this.#make(path, (copy) => copyFileSync(path, copy));
    else if (type === "folder") {
      let names: string[] = [];
      this.#make(path, (copy) => {
        mkdirSync(copy, { recursive: true });
        names = readdirSync(path).filter((name) => !NEVER_SEARCHED.has(name));
      });
      for (const name of names) if (!isWithin(join(path, name), this.#root)) yield* this.#copy(join(path, name));
    }
  }

  /** Returns the targets of those that are links. */
  async #writeVersions(wanted: readonly [string, Version][]): Promise<string[]> {
    const targets: string[] = [];
    for (const [workTree, files] of groupBy(wanted, ([, version]) => version.workTree)) {
      const contents = await readBlobs(
        workTree,
        files.map(([, { blob }]) => blob?.id ?? ""),
      );
      for (const [index, [file, { blob }]] of files.entries()) {
        const bytes = contents[index];
        this.#waiting.delete(file);
        if (!bytes) continue;
        if (blob?.isLink) targets.push(this.#link(file, resolve(dirname(file), Buffer.from(bytes).toString())));
        else this.#make(file, (copy) => writeFileSync(copy, bytes, { flag: "wx" }));
      }
    }
    return targets;
  }

  /** Every link stays within the mirror, so nothing is ever written outside it. */
  #link(path: string, target: string): string {
    this.#make(path, (copy) => symlinkSync(this.at(target), copy));
    return target;
  }

  #make(path: string, write: (copy: string) => void): void {
    try {
      mkdirSync(dirname(this.at(path)), { recursive: true });
      write(this.at(path));
    } catch {
      // Whoever needs it will say that it is missing.
    }
  }
}

/** The path itself comes first. */
function ancestorsOf(path: string): string[] {
  return dirname(path) === path ? [] : [path, ...ancestorsOf(dirname(path))];
}

function typeAt(path: string): "file" | "folder" | "link" | undefined {
  try {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return "link";
    return stats.isFile() ? "file" : stats.isDirectory() ? "folder" : undefined;
  } catch {
    return undefined;
  }
}
