import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError } from "../../core/errors.js";
import type { PathKind } from "../../core/report.js";
import { readArgument } from "../../input/argument.js";
import { childPath, entryType, listFolder, readFile, readStart } from "../../input/files.js";
import type { Entry } from "../../input/files.js";
import { diskFolder } from "../../input/folder.js";
import { attempt, InputError } from "../../input/input-error.js";
import { isGzip, isTar } from "../../input/sniff.js";
import { NEVER_SEARCHED } from "../../input/walk.js";
import { KUSTOMIZATION_NAMES } from "../../k8s/kustomization.js";
import { isImageArgument } from "../../oci/reference.js";
import { HEAD_BYTES, planFileKind } from "../../subjects/cluster-plan/recognise.js";
import { descriptorIn, isDescriptor } from "../../subjects/cnab/recognise.js";
import { CHART_FILE, chartAround } from "../../subjects/manifests/chart/recognise.js";
import { isCatalogFile, looksLikeCatalog } from "../../subjects/olm/catalog/recognise.js";
import { looksLikeBundle } from "../../subjects/olm/recognise.js";
import { isCatalogVersionFolder, isInOperators, layoutOf, looksLikeOperator } from "../../subjects/olm/repo/layout.js";
import type { FileInput } from "../job.js";
import type { IsExcluded } from "./exclusions.js";
import { nothingFound } from "./found.js";
import type { Found, FoundOperator } from "./found.js";
import { GitIgnore } from "./git-ignore.js";

export interface DiscoverOptions {
  as?: PathKind;
  stdin?: AsyncIterable<Uint8Array | string>;
  isExcluded: IsExcluded;
  gitignore?: boolean;
}

const MANIFEST_NAME = /\.(?:ya?ml|json)$/i;
const ARCHIVE_NAME = /\.(?:tgz|tar\.gz)$/i;
const FROM_STDIN: readonly PathKind[] = ["manifests", "cnab", "plan", "cluster-spec"];

export async function discover(path: string, options: DiscoverOptions): Promise<Found> {
  const { as, stdin, isExcluded } = options;
  if (path === "-" && as !== undefined && !FROM_STDIN.includes(as))
    throw new UsageError(`standard input cannot hold a ${as}`);
  const found = nothingFound(path);
  if (isImageArgument(path)) return { ...found, images: [path] };

  const type = path === "-" ? "special" : attempt(() => entryType(path));
  if (type !== "special" && isExcluded(path, type === "folder")) return { ...found, excluded: [path] };
  const input = type === "special" ? await drain(path, stdin) : { file: path };
  const search = new Search(found, options);
  const chart = as === undefined && (type === "file" || type === "folder") ? chartAround(path) : undefined;

  if (as === "bundle") found.bundles.push(path);
  else if (as === "catalog") found.catalogs.push({ path, isFile: type === "file" });
  else if (as === "operator")
    search.orUnreadable(path, () => found.operators.push({ path, layout: layoutOf(diskFolder(path)) }));
  else if (as === "repository") search.repository(path);
  else if (as === "cnab" && type === "folder") search.add(as, { file: descriptorIn(path) });
  else if (as !== undefined && as !== "manifests") search.add(as, input);
  else if (chart !== undefined) search.add("chart", { file: chart });
  else if (type === "folder") search.walk(path);
  else search.file(input);

  if (search.archives.length > 0) (await import("./archives.js")).addArchives(search.archives, found);
  return found;
}

async function drain(file: string, stdin: DiscoverOptions["stdin"]): Promise<FileInput> {
  const bytes = await readArgument(file, stdin, { mayBeEmpty: true });
  return bytes instanceof InputError ? { file, problem: bytes.message } : { file, bytes };
}

class Search {
  readonly archives: FileInput[] = [];
  /** Whether to look for anything but manifests. */
  readonly #recognises: boolean;
  /** Real paths, so that a symbolic link neither loops nor doubles a folder. */
  readonly #visited = new Set<string>();

  constructor(
    private readonly found: Found,
    private readonly options: DiscoverOptions,
  ) {
    this.#recognises = options.as !== "manifests";
  }

  add(kind: Found["solos"][number]["kind"], input: FileInput): void {
    this.found.solos.push({ kind, id: input.file, input });
  }

  orUnreadable(folder: string, read: () => unknown): void {
    const result = attempt(read);
    if (result instanceof InputError) this.found.files.push({ file: folder, problem: result.message });
  }

  repository(root: string): void {
    this.orUnreadable(root, () => {
      for (const { name, type } of listFolder(root))
        if (type === "folder" && (name === "operators" || name === "catalogs")) this.walk(childPath(root, name));
    });
  }

  walk(folder: string, outer?: GitIgnore): void {
    this.orUnreadable(folder, () => {
      const entries = listFolder(folder);
      const realPath = realpathSync.native(folder);
      if (this.#visited.has(realPath)) return;
      this.#visited.add(realPath);
      if (this.#recognises && this.#recognise(folder, entries)) return;

      const rules =
        this.options.gitignore === false ? undefined : (outer ?? GitIgnore.above(folder)).within(folder, entries);
      for (const { name, type } of entries) {
        const [path, isFolder] = [childPath(folder, name), type === "folder"];
        if (isFolder ? NEVER_SEARCHED.has(name) : !this.#mayMatter(name)) continue;
        if (this.options.isExcluded(path, isFolder)) this.found.excluded.push(path);
        else if (rules?.ignores(path, isFolder)) this.found.ignored.push(path);
        else if (isFolder) this.walk(path, rules);
        else if (ARCHIVE_NAME.test(name)) this.archives.push({ file: path });
        else this.file({ file: path });
      }
    });
  }

  #mayMatter(name: string): boolean {
    return (
      MANIFEST_NAME.test(name) || (this.#recognises && (ARCHIVE_NAME.test(name) || KUSTOMIZATION_NAMES.includes(name)))
    );
  }

  file(input: FileInput): void {
    const { file, bytes, problem } = input;
    const head =
      this.#recognises &&
      problem === undefined &&
      (bytes?.subarray(0, HEAD_BYTES) ?? attempt(() => readStart(file, HEAD_BYTES)));
    if (!(head instanceof Uint8Array)) return void this.found.files.push(input);

    const name = basename(file);
    const readAll = (): Uint8Array => bytes ?? (head.length < HEAD_BYTES ? head : readFile(file));
    const mayBeDescriptor = file === this.found.path || /bundle.*\.json$/i.test(name);
    const planKind = planFileKind(head, readAll);
    if (isGzip(head) || isTar(head)) this.archives.push(input);
    else if (!bytes && KUSTOMIZATION_NAMES.includes(name)) this.add("kustomization", { file: dirname(file) });
    else if (!bytes && isCatalogFile(diskFolder(dirname(file)), name))
      this.found.catalogs.push({ path: file, isFile: true });
    else if (planKind) this.add(planKind, input);
    else if (mayBeDescriptor && attempt(() => isDescriptor(readAll())) === true) this.add("cnab", input);
    else this.found.files.push(input);
  }

  /** Whether the folder is a subject as a whole. If so, it is added. */
  #recognise(path: string, entries: readonly Entry[]): boolean {
    const { found } = this;
    const folder = diskFolder(path);
    if (looksLikeBundle(folder, entries)) {
      const name = basename(resolve(path));
      const operator = path === found.path ? asOperator(join(path, "..")) : undefined;
      if (operator?.layout.bundles.includes(name)) found.operators.push({ ...operator, only: name });
      else found.bundles.push(path);
      return true;
    }

    const operator = asOperator(path);
    if (entries.some(({ name }) => name === CHART_FILE)) this.add("chart", { file: path });
    else if (operator) found.operators.push(operator);
    else if (isCatalogVersionFolder(path) || looksLikeCatalog(folder, entries))
      found.catalogs.push({ path, isFile: false });
    else return false;
    return true;
  }
}

function asOperator(path: string): FoundOperator | undefined {
  const layout = isInOperators(path) ? layoutOf(diskFolder(path)) : undefined;
  return layout && looksLikeOperator(layout) ? { path, layout } : undefined;
}
