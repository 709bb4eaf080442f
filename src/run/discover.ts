import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError } from "../core/errors.js";
import type { PathKind } from "../core/report.js";
import { readArgument } from "../input/argument.js";
import { childPath, entryType, listFolder, readFile, readStart } from "../input/files.js";
import type { Entry } from "../input/files.js";
import { diskFolder } from "../input/folder.js";
import { attempt, InputError } from "../input/input-error.js";
import { NEVER_SEARCHED } from "../input/walk.js";
import { HEAD_BYTES, planFileKind } from "../subjects/cluster-plan/recognise.js";
import type { PlanFileKind } from "../subjects/cluster-plan/recognise.js";
import { isCatalogFile, looksLikeCatalog } from "../subjects/olm/catalog/recognise.js";
import { looksLikeBundle } from "../subjects/olm/recognise.js";
import { isCatalogVersionFolder, isInOperators, layoutOf, looksLikeOperator } from "../subjects/olm/repo/layout.js";
import type { OperatorLayout } from "../subjects/olm/repo/layout.js";
import type { FileInput } from "./job.js";

export interface FoundOperator {
  path: string;
  layout: OperatorLayout;
  /** When the path was one of its bundles: that folder's name. */
  only?: string;
}

/** What one path holds. `files` are those outside everything else. */
export interface Found {
  path: string;
  bundles: string[];
  operators: FoundOperator[];
  catalogs: { path: string; isFile: boolean }[];
  plans: { kind: PlanFileKind; input: FileInput }[];
  files: FileInput[];
}

export interface DiscoverOptions {
  as?: PathKind;
  stdin?: AsyncIterable<Uint8Array | string>;
}

const MANIFEST_NAME = /\.(?:ya?ml|json)$/i;

export async function discover(path: string, { as, stdin }: DiscoverOptions): Promise<Found> {
  const found: Found = { path, bundles: [], operators: [], catalogs: [], plans: [], files: [] };
  const isPlanFile = as === "plan" || as === "cluster-spec";
  if (path === "-" && as !== undefined && as !== "manifests" && !isPlanFile)
    throw new UsageError(`standard input cannot hold a ${as}`);

  const type = path === "-" ? "special" : attempt(() => entryType(path));
  const state = { recognises: as !== "manifests", visited: new Set<string>() };
  if (as === "bundle") found.bundles.push(path);
  else if (as === "catalog") found.catalogs.push({ path, isFile: type === "file" });
  else if (as === "operator")
    orUnreadable(path, found, () => found.operators.push({ path, layout: layoutOf(diskFolder(path)) }));
  else if (as === "repository") findInRepository(path, found, state);
  else if (isPlanFile)
    found.plans.push({ kind: as, input: type === "special" ? await drain(path, stdin) : { file: path } });
  else if (type === "folder") walk(path, found, state);
  else if (type === "special") addInput(await drain(path, stdin), found, state);
  else addFile(path, found, state);
  return found;
}

async function drain(file: string, stdin: DiscoverOptions["stdin"]): Promise<FileInput> {
  const bytes = await readArgument(file, stdin);
  return bytes instanceof InputError ? { file, problem: bytes.message } : { file, bytes };
}

interface Walk {
  /** Whether to look for anything but manifests. */
  recognises: boolean;
  /** Real paths, so that a symbolic link neither loops nor doubles a folder. */
  visited: Set<string>;
}

function orUnreadable(folder: string, found: Found, read: () => unknown): void {
  const result = attempt(read);
  if (result instanceof InputError) found.files.push({ file: folder, problem: result.message });
}

function findInRepository(root: string, found: Found, state: Walk): void {
  orUnreadable(root, found, () => {
    for (const { name, type } of listFolder(root)) {
      if (type === "folder" && (name === "operators" || name === "catalogs")) walk(childPath(root, name), found, state);
    }
  });
}

function walk(folder: string, found: Found, state: Walk): void {
  orUnreadable(folder, found, () => {
    const entries = listFolder(folder);
    const realPath = realpathSync.native(folder);
    if (state.visited.has(realPath)) return;
    state.visited.add(realPath);
    if (state.recognises && recognise(folder, entries, found)) return;

    for (const { name, type } of entries) {
      if (NEVER_SEARCHED.has(name)) continue;
      if (type === "folder") walk(childPath(folder, name), found, state);
      else if (MANIFEST_NAME.test(name)) addFile(childPath(folder, name), found, state);
    }
  });
}

function addFile(file: string, found: Found, state: Walk): void {
  if (state.recognises && isCatalogFile(diskFolder(dirname(file)), basename(file)))
    found.catalogs.push({ path: file, isFile: true });
  else addInput({ file }, found, state);
}

function addInput(input: FileInput, found: Found, { recognises }: Walk): void {
  const { file, bytes, problem } = input;
  const head =
    recognises &&
    problem === undefined &&
    (bytes?.subarray(0, HEAD_BYTES) ?? attempt(() => readStart(file, HEAD_BYTES)));
  const kind = head instanceof Uint8Array ? planFileKind(head, () => bytes ?? readFile(file)) : undefined;
  if (kind) found.plans.push({ kind, input });
  else found.files.push(input);
}

/** Whether the folder is a subject as a whole. If so, it is added. */
function recognise(path: string, entries: readonly Entry[], found: Found): boolean {
  const folder = diskFolder(path);
  if (looksLikeBundle(folder, entries)) {
    const name = basename(resolve(path));
    const operator = path === found.path ? asOperator(join(path, "..")) : undefined;
    if (operator?.layout.bundles.includes(name)) found.operators.push({ ...operator, only: name });
    else found.bundles.push(path);
    return true;
  }

  const operator = asOperator(path);
  if (operator) found.operators.push(operator);
  else if (isCatalogVersionFolder(path) || looksLikeCatalog(folder, entries))
    found.catalogs.push({ path, isFile: false });
  else return false;
  return true;
}

function asOperator(path: string): FoundOperator | undefined {
  const layout = isInOperators(path) ? layoutOf(diskFolder(path)) : undefined;
  return layout && looksLikeOperator(layout) ? { path, layout } : undefined;
}
