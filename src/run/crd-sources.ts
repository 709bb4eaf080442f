import { UsageError } from "../core/errors.js";
import type { Value } from "../core/value.js";
import { readArgument } from "../input/argument.js";
import { childPath, entryType } from "../input/files.js";
import { attempt, InputError } from "../input/input-error.js";
import { filesBelow } from "../input/walk.js";
import { crdsIn } from "../subjects/manifests/crds.js";
import type { Found } from "./discovery/found.js";
import type { CrdSources, FileInput } from "./job.js";

const MANIFEST_NAME = /\.(?:ya?ml|json)$/i;

function manifestsIn(path: string): string[] {
  if (attempt(() => entryType(path)) !== "folder") return [path];
  return [...filesBelow(path)]
    .filter(({ path: file, error }) => error ?? MANIFEST_NAME.test(file))
    .map((one) => one.path);
}

/** Throws a `UsageError`. */
export async function gatherCrds(paths: readonly string[], found: readonly Found[]): Promise<CrdSources> {
  const given: Value[][] = [];
  for (const path of paths) given.push(await readCrds(path));
  const ofCharts = found
    .flatMap(({ solos }) => solos.filter(({ kind }) => kind === "chart"))
    .flatMap(({ id }) => manifestsIn(childPath(id, "crds")).map((file): FileInput => ({ file })));
  return { given: given.flat(), beside: [...found.flatMap(({ files }) => files), ...ofCharts] };
}

async function readCrds(path: string): Promise<Value[]> {
  const crds: Value[] = [];
  for (const file of manifestsIn(path)) {
    const bytes = await readArgument(file);
    const found = bytes instanceof InputError ? bytes : attempt(() => crdsIn(file, bytes));
    if (found instanceof InputError) throw found.asUsageError(file);
    for (const crd of found) crds.push(crd);
  }
  if (crds.length === 0) throw new UsageError(`${path} holds no CustomResourceDefinition`);
  return crds;
}
