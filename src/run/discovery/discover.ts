import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { isFirstTime } from "../../core/collections.js";
import { UsageError } from "../../core/errors.js";
import { readArgument } from "../../input/argument.js";
import { bytesOf } from "../../input/file-input.js";
import type { FileInput } from "../../input/file-input.js";
import { childPath, entryType, listFolder, readFile, readStart } from "../../input/files.js";
import { attempt, InputError } from "../../input/input-error.js";
import { isGzip, isTar, mentions } from "../../input/sniff.js";
import { MANIFEST_NAME, NEVER_SEARCHED } from "../../input/walk.js";
import { HEAD_BYTES } from "../../subjects/subject-type.js";
import type { IsExcluded, Job, SubjectType } from "../../subjects/subject-type.js";
import { findType, SUBJECT_TYPES } from "../subject-types.js";
import type { SubjectOptions } from "../subject-types.js";
import type { Found } from "./found.js";
import { GitIgnore } from "./git-ignore.js";
import { isInOtherLanguage, unevaluatedIn, yttIn } from "./other-languages.js";

export interface DiscoverOptions {
  as?: string;
  stdin?: AsyncIterable<Uint8Array | string>;
  isExcluded: IsExcluded;
  gitignore?: boolean;
}

type Type = SubjectType<Job, SubjectOptions>;

const ARCHIVE_NAME = /\.(?:tgz|tar\.gz)$/i;

/** Finds the subjects that a path is or holds. */
export async function discover(path: string, options: DiscoverOptions): Promise<Found> {
  const { as, stdin, isExcluded } = options;
  const asked = as === undefined ? undefined : findType(as);
  if (path === "-" && asked && !asked.takesStream) throw new UsageError(`standard input cannot hold a ${as}`);
  const search = new Search(path, asked?.inRest ? [] : SUBJECT_TYPES, options);
  const { found } = search;

  const type = path === "-" ? "special" : attempt(() => entryType(path));
  if (type !== "special" && isExcluded(path, type === "folder")) return { ...found, excluded: [path] };
  const input = type === "special" ? await drain(path, stdin) : { file: path };
  const mayBeMore = type === "missing" || (!asked && type !== "special");
  if (mayBeMore && search.take(SUBJECT_TYPES, (one) => one.inArgument?.(path))) return found;

  if (asked?.named) {
    const entry = {
      input,
      type: type instanceof InputError ? undefined : type,
      search: (folder: string) => search.walk(folder),
    };
    search.orUnreadable(path, () => search.take([asked], () => asked.named?.(entry)));
  } else if (type === "folder") search.walk(path);
  else search.file(input);
  await search.openArchives();
  return found;
}

async function drain(file: string, stdin: DiscoverOptions["stdin"]): Promise<FileInput> {
  const bytes = await readArgument(file, stdin, { mayBeEmpty: true });
  return bytes instanceof InputError ? { file, problem: bytes.message } : { file, bytes };
}

/** Tells the paths of the subjects that a search has entered from what merely lies beside them. */
type IsOwned = (path: string, isFolder: boolean) => boolean;

class Search {
  readonly found: Found;
  readonly #archives: FileInput[] = [];
  readonly #fileNames: ReadonlySet<string>;
  /** By real paths, so that a symbolic link neither loops nor doubles a folder. */
  readonly #isUnvisited = isFirstTime();

  constructor(
    path: string,
    private readonly types: readonly Type[],
    private readonly options: DiscoverOptions,
  ) {
    this.found = { path, subjects: [], files: [], clues: new Map(), excluded: [], ignored: [] };
    this.#fileNames = new Set(types.flatMap(({ fileNames = [] }) => fileNames));
  }

  /** Adds the subject of the first type that sees one, and returns that type. */
  take(types: readonly Type[], recognise: (type: Type) => Job | undefined): Type | undefined {
    return types.find((type) => {
      const job = recognise(type);
      if (job) this.found.subjects.push(job);
      return job;
    });
  }

  orUnreadable(folder: string, read: () => unknown): void {
    const result = attempt(read);
    if (result instanceof InputError) this.found.files.push({ file: folder, problem: result.message });
  }

  walk(folder: string, outer?: GitIgnore, isOwnedAbove?: IsOwned): void {
    this.orUnreadable(folder, () => {
      const entries = listFolder(folder);
      if (!this.#isUnvisited(realpathSync.native(folder))) return;
      const entry = { path: folder, entries, isNamed: folder === this.found.path };
      const owner = this.take(this.types, (type) => type.inFolder?.(entry));
      for (const type of owner ? this.types : []) if (type.isClue?.(entry)) this.#noteClue(type, folder);
      if (owner && !owner.owns) return;
      // What leaves the rest of its folder to others may share it, as a bundle may with a chart.
      const others = owner ? this.types.filter((type) => type !== owner && "owns" in type) : [];
      const owners = [
        ...(owner ? [owner] : []),
        ...others.filter((type) => this.take([type], () => type.inFolder?.(entry))),
      ];
      const isOwned: IsOwned | undefined = owner
        ? (path, isFolder) => owners.some((type) => type.owns?.(folder, path, isFolder))
        : isOwnedAbove;

      let rules = outer;
      for (const { name, type } of entries) {
        const [path, isFolder] = [childPath(folder, name), type === "folder"];
        if ((isFolder ? NEVER_SEARCHED.has(name) : !this.#mayMatter(name)) || isOwned?.(path, isFolder)) continue;
        if (rules === outer && this.options.gitignore !== false)
          rules = (outer ?? GitIgnore.above(folder)).within(folder, entries);
        if (this.options.isExcluded(path, isFolder)) this.found.excluded.push(path);
        else if (rules?.ignores(path, isFolder)) this.found.ignored.push(path);
        else if (isFolder) this.walk(path, rules, isOwned);
        else if (ARCHIVE_NAME.test(name)) this.#archives.push({ file: path });
        else if (MANIFEST_NAME.test(name) || this.#fileNames.has(name)) this.file({ file: path });
        else this.#inOtherLanguage(path);
      }
    });
  }

  #mayMatter(name: string): boolean {
    if (MANIFEST_NAME.test(name) || this.#fileNames.has(name) || isInOtherLanguage(name)) return true;
    return this.types.length > 0 && ARCHIVE_NAME.test(name);
  }

  #inOtherLanguage(file: string): void {
    const unevaluated = unevaluatedIn(file);
    if (unevaluated) this.found.files.push({ file, unevaluated });
  }

  file(input: FileInput): void {
    const { file, bytes, problem } = input;
    const head =
      this.types.length > 0 &&
      problem === undefined &&
      (bytes?.subarray(0, HEAD_BYTES) ?? attempt(() => readStart(file, HEAD_BYTES)));
    if (!(head instanceof Uint8Array)) return void this.found.files.push(input);
    if (isGzip(head) || isTar(head)) return void this.#archives.push(input);

    const readAll = (): Uint8Array => bytes ?? (head.length < HEAD_BYTES ? head : readFile(file));
    const entry = { input, name: basename(file), head, readAll, isNamed: file === this.found.path };
    if (this.take(this.types, (type) => type.inFile?.(entry))) return;
    // A stream has no repository around it.
    const whole = bytes ? undefined : attempt(readAll);
    const unevaluated = whole instanceof Uint8Array ? yttIn(whole) : undefined;
    this.found.files.push(unevaluated ? { ...input, unevaluated } : input);
    if (unevaluated || !(whole instanceof Uint8Array)) return;
    for (const type of this.types) if (type.clues?.some((text) => mentions(whole, text))) this.#noteClue(type, file);
  }

  #noteClue({ kind }: Type, path: string): void {
    const paths = this.found.clues.get(kind) ?? [];
    paths.push(path);
    this.found.clues.set(kind, paths);
  }

  /** An archive that is no subject counts as a file without objects. */
  async openArchives(): Promise<void> {
    if (this.#archives.length === 0) return;
    const { readTar } = await import("../../input/archive.js");
    for (const input of this.#archives)
      this.orUnreadable(input.file, () => {
        const entry = {
          input,
          paths: [...readTar(bytesOf(input)).files.keys()],
          isNamed: input.file === this.found.path,
        };
        if (!this.take(this.types, (type) => type.inArchive?.(entry)))
          this.found.files.push({ file: input.file, bytes: new Uint8Array() });
      });
  }
}
