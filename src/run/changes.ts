import { realpathSync } from "node:fs";
import { basename, resolve, dirname, join, sep } from "node:path";
import { unique } from "../core/collections.js";
import type { ValueFlags } from "../helm/value-flags.js";
import { changedFiles, workTreeOf } from "../host/git.js";
import { childPath, entryType, isWithin } from "../input/files.js";
import { attempt } from "../input/input-error.js";
import { mentions } from "../input/sniff.js";
import { catalogVersionAbove, isCatalogVersionFolder, isInOperators } from "../subjects/olm/repo/layout.js";
import { bytesOf } from "./job.js";
import type { CatalogJob, FileInput, Job, OperatorJob, SoloJob } from "./job.js";

interface Influences extends ValueFlags {
  config?: { file: string };
  policy?: readonly string[];
  data?: readonly string[];
  crds?: readonly string[];
}

/**
 * Cuts the jobs down to what git says has changed since `ref`. What git cannot know about, such as a pipe, stays.
 * If the rules have changed, all stays, and `newRules` names their path.
 */
export async function keepChanged(
  jobs: readonly (Job | SoloJob)[],
  paths: readonly string[],
  ref: string,
  { valuesFiles = [], config, policy = [], data = [], crds = [] }: Influences,
): Promise<{ jobs: readonly (Job | SoloJob)[]; newRules?: string }> {
  const workTrees: string[] = [];
  for (const path of paths) {
    const type = attempt(() => entryType(path));
    if (path === "-" || (type !== "file" && type !== "folder")) continue;
    const real = realpathSync.native(path);
    if (!workTrees.some((tree) => isWithin(real, tree)))
      workTrees.push(await workTreeOf(type === "file" ? dirname(real) : real));
  }
  const changes = new Changes(workTrees, (await Promise.all(workTrees.map((tree) => changedFiles(tree, ref)))).flat());

  const newRules = [...(config ? [config.file] : []), ...policy, ...data, ...crds].find((path) => changes.list(path));
  if (newRules !== undefined) return { jobs, newRules };

  const hasNewCrd = jobs.some((job) => changesCrd(job, changes));
  const kept = jobs.flatMap((job): (Job | SoloJob)[] => {
    if (hasNewCrd && HELD_TO_CRDS.has(job.kind)) return [job];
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
  return { jobs: kept };
}

const HELD_TO_CRDS = new Set(["manifests", "chart", "kustomization"]);

/** A stricter CRD breaks objects that have not changed. */
function changesCrd(job: Job | SoloJob, changes: Changes): boolean {
  if (job.kind === "chart") return changes.list(childPath(job.id, "crds"));
  const holdsCrd = (input: FileInput): boolean =>
    attempt(() => mentions(bytesOf(input), "CustomResourceDefinition")) === true;
  if (job.kind === "kustomization") return (job.reads ?? []).some((file) => changes.list(file) && holdsCrd({ file }));
  return job.kind === "manifests" && job.files.some((input) => changes.list(input.file) && holdsCrd(input));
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
    return real === undefined || !this.workTrees.some((tree) => isWithin(real, tree)) || this.list(path);
  }

  /** Whether git names the path, something below it, or a link on the way to it. */
  list(path: string): boolean {
    const real = realPathOf(path);
    if (real === undefined) return false;
    if (this.#files.has(real) || this.#byFolder.has(real)) return true;
    for (let step = resolve(path); step !== realPathOf(step) && step !== dirname(step); step = dirname(step))
      if (this.#files.has(join(realPathOf(dirname(step)) ?? "", basename(step)))) return true;
    return false;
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
