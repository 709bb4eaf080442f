import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, posix, relative, resolve } from "node:path";
import { groupBy, remember, unique } from "../core/collections.js";
import type { Checkout } from "../host/git.js";
import { isWithin } from "../input/files.js";

// An application names its source by a URL, and nothing in the tree says which URL the tree itself has.
// git's remotes tell if there are any. Otherwise the paths that the applications name must.

/** A path that an application names in a git repository. */
export interface SourceUse {
  address: string;
  branch?: string;
  path: string;
  /** Applications are looked for below it, and it is not installed as a whole. */
  isSearched?: boolean;
}

export interface DeclaredUse extends SourceUse {
  /** The file or folder that declares the application. */
  declaredIn: string;
}

/** The same for the SSH and HTTPS addresses of a repository: `example.com/team/fleet`. */
export function canonicalAddress(url: string): string {
  return url
    .toLowerCase()
    .replace(/^[a-z+]+:\/\//, "")
    .replace(/^[^/]*@/, "")
    .replace(/^([^/:]+):(?:\d+\/|\/)?/, "$1/")
    .replace(/(?:\.git)?\/*$/, "");
}

/** A path of a source, which cannot lead out of it. */
export function pathIn(root: string, path: string): string {
  return join(root, posix.resolve("/", path)).replace(/(?<=.)[/\\]$/, "");
}

/** In the style of `like`: whole, or from the working folder. */
export function spelledLike(like: string, path: string): string {
  return isAbsolute(like) ? resolve(path) : relative(".", path) || ".";
}

const isTop = (path: string): boolean => posix.resolve("/", path) === "/";

/** Any other branch may have other files altogether. */
export const isUsualBranch = (branch = ""): boolean => /^(?:refs\/heads\/)?(?:HEAD|main|master|trunk)?$/.test(branch);

const keyOf = ({ address, branch }: SourceUse): string =>
  `${canonicalAddress(address)} ${isUsualBranch(branch) ? "" : branch}`;

/** What the applications below one folder say, if their paths start there. */
class Reading {
  /** How many of their paths exist. */
  readonly found: number;
  readonly #bySource: Map<string, DeclaredUse[]>;

  constructor(
    readonly top: string,
    uses: readonly DeclaredUse[],
  ) {
    this.found = unique(uses.map(({ path }) => pathIn(top, path))).filter(
      (path) => path !== top && existsSync(path),
    ).length;
    this.#bySource = groupBy(uses, keyOf);
  }

  readonly of = remember((key: string) => {
    const uses = (this.#bySource.get(key) ?? []).filter(({ path }) => !isTop(path));
    const named = new Set(uses.map(({ path }) => path));
    return {
      named,
      found: [...named].filter((path) => existsSync(pathIn(this.top, path))).length,
      installsItself: uses.some(({ path, declaredIn }) => isWithin(declaredIn, pathIn(this.top, path))),
    };
  });
}

/** Makes a function that gives the repository around a folder. `searched` is the argument that led there. */
export function repositoryFinder(
  uses: readonly DeclaredUse[],
): (folder: string, searched: string, checkout: Checkout | undefined) => Repository {
  const below = groupBy(
    uses.flatMap((use) => foldersAbove(use.declaredIn).map((top) => ({ top, use }))),
    ({ top }) => top,
  );
  const readingAt = remember(
    (top: string) => new Reading(top, dirname(top) === top ? uses : (below.get(top) ?? []).map(({ use }) => use)),
  );
  const addresses = new Set(uses.map(({ address }) => canonicalAddress(address)));
  return (folder, searched, checkout) => {
    const usual = resolve(checkout?.root ?? (isWithin(searched, ".") ? "." : searched));
    const remotes = (checkout?.remotes ?? []).map(canonicalAddress);
    const isNamed = remotes.some((remote) => addresses.has(remote));
    // A repository may hold examples of other repositories, and a copy may have no git to say where its top is.
    const others = isNamed ? [] : foldersAbove(folder).filter((one) => isWithin(one, checkout?.root ?? one));
    const best = others.map(readingAt).reduce((a, b) => (b.found > a.found ? b : a), readingAt(usual));
    return new Repository(spelledLike(searched, best.top), remotes, best, checkout?.hasTag);
  };
}

/** The user's tree, as the source of the applications that one folder leads to. */
export class Repository {
  constructor(
    /** Where their paths start. */
    readonly root: string,
    private readonly remotes: readonly string[],
    private readonly reading: Reading,
    readonly hasTag: Checkout["hasTag"] = () => false,
  ) {}

  get hasRemotes(): boolean {
    return this.remotes.length > 0;
  }

  /** Whether a source is this tree. `isLikely` is for one that has the name of the repository's own. */
  isAt(use: SourceUse, isLikely = false): boolean {
    const address = canonicalAddress(use.address);
    const isOwnAddress = this.remotes.includes(address);
    if (isOwnAddress && (isLikely || isUsualBranch(use.branch))) return true;
    const others = this.reading.of(keyOf(use));
    const isNew = !isTop(use.path) && !others.named.has(use.path);
    const found = others.found + Number(isNew && existsSync(pathIn(this.root, use.path)));
    if (found === 0 || found * 2 < others.named.size + Number(isNew)) return false;
    const isFork = this.remotes.some((remote) => posix.basename(remote) === posix.basename(address));
    return isOwnAddress || isLikely || !this.hasRemotes || isFork || others.installsItself;
  }
}

/** From the outermost to the folder itself, without the root of the disk. */
export function foldersAbove(folder: string): string[] {
  const whole = resolve(folder);
  return dirname(whole) === whole ? [] : [...foldersAbove(dirname(whole)), whole];
}
