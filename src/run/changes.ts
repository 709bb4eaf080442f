import { realpathSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { unique } from "../core/collections.js";
import type { ValueFlags } from "../helm/value-flags.js";
import { changedFiles, workTreeOf } from "../host/git.js";
import { childPath, entryType, isWithin } from "../input/files.js";
import { attempt } from "../input/input-error.js";
import { catalogVersionAbove, isCatalogVersionFolder, isInOperators } from "../subjects/olm/repo/layout.js";
import type { CatalogJob, FileInput, Job, OperatorJob, SoloJob } from "./job.js";

/** Cuts the jobs down to what git says has changed since `ref`. What git cannot know about, such as a pipe, stays. */
export async function keepChanged(
  jobs: readonly (Job | SoloJob)[],
  paths: readonly string[],
  ref: string,
  { valuesFiles = [] }: ValueFlags,
): Promise<(Job | SoloJob)[]> {
  const workTrees: string[] = [];
  for (const path of paths) {
    const type = attempt(() => entryType(path));
    if (path === "-" || (type !== "file" && type !== "folder")) continue;
    const real = realpathSync.native(path);
    if (!workTrees.some((tree) => isWithin(real, tree)))
      workTrees.push(await workTreeOf(type === "file" ? dirname(real) : real));
  }
  const changes = new Changes(workTrees, (await Promise.all(workTrees.map((tree) => changedFiles(tree, ref)))).flat());

  return jobs.flatMap((job): (Job | SoloJob)[] => {
    if (job.kind === "operator") return narrowOperator(job, changes);
    if (job.kind === "catalog") return narrowCatalog(job, changes);
    if (job.kind === "bundle") return changes.touch(job.id) ? [job] : [];
    if (job.kind !== "manifests") {
      const sources = [job.id, ...(job.reads ?? []), ...(job.kind === "chart" ? valuesFiles : [])];
      return (job.input.bytes ?? sources.some((path) => changes.touch(path))) ? [job] : [];
    }
    const files = job.files.filter(({ file, bytes, problem }: FileInput) => bytes ?? problem ?? changes.touch(file));
    return files.length > 0 || job.files.length === 0 ? [{ ...job, files }] : [];
  });
}

class Changes {
  /** For each folder, the names in it that are changed or hold a change. */
  readonly #byFolder = new Map<string, Set<string>>();
  readonly #files: ReadonlySet<string>;

  constructor(
    private readonly workTrees: readonly string[],
    files: readonly string[],
  ) {
    this.#files = new Set(files);
    for (const file of files) {
      for (let path = file; dirname(path) !== path; path = dirname(path)) {
        const names = this.#byFolder.get(dirname(path)) ?? new Set();
        this.#byFolder.set(dirname(path), names.add(path.slice(path.lastIndexOf(sep) + 1)));
      }
    }
  }

  /** Also true for what is missing or lies outside the work trees, since git says nothing about it. */
  touch(path: string): boolean {
    const real = realPathOf(path);
    if (real === undefined || !this.workTrees.some((tree) => isWithin(real, tree))) return true;
    return this.#files.has(real) || this.#byFolder.has(real);
  }

  namesIn(folder: string): string[] {
    return [...(this.#byFolder.get(realPathOf(folder) ?? "") ?? [])];
  }

  /** config.yaml holds the waivers and the allowed registries, so a change to it reaches everything. */
  touchConfig(root: string): boolean {
    return this.namesIn(root).some((name) => name === "config.yaml" || name === "config.yml");
  }
}

function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

function narrowOperator(job: OperatorJob, changes: Changes): OperatorJob[] {
  if (isInOperators(job.id) && changes.touchConfig(join(job.id, "../.."))) return [job];
  if (!changes.touch(job.id)) return [];
  const bundles = Object.entries(job.selection.bundles).filter(([name]) => changes.touch(childPath(job.id, name)));
  const layout = { ...job.layout, strays: job.layout.strays.filter((name) => changes.touch(childPath(job.id, name))) };
  // A bundle that left a channel, or was deleted, can break a graph that no remaining change is in.
  return [
    { ...job, layout, selection: { bundles: Object.fromEntries(bundles), allChannels: true, mayHaveOrphans: true } },
  ];
}

function narrowCatalog(job: CatalogJob, changes: Changes): CatalogJob[] {
  const version = catalogVersionAbove(job.id)?.folder;
  if (version && changes.touchConfig(join(version, "../.."))) return [job];
  if (!changes.touch(job.id)) return [];
  const names = unique(changes.namesIn(job.id));
  // Only the catalog of an OpenShift version is sure to keep each package in a folder of its own.
  const isByPackage = isCatalogVersionFolder(job.id) && names.length > 0 && !names.includes(".indexignore");
  return [isByPackage ? { ...job, touched: names.map((name) => childPath(job.id, name)) } : job];
}
