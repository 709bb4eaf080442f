import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { groupBy } from "../core/collections.js";
import { renderChart } from "../helm/render-chart.js";
import type { RenderContext } from "../helm/render-context.js";
import type { KubeObject } from "../k8s/object.js";
import { buildFolder } from "../kustomize/build.js";
import { isComponent, kustomizationsIn } from "../kustomize/kustomization.js";
import { objectsInFile } from "../kustomize/origins.js";

/** Another subject of the run. */
export interface Neighbour {
  id: string;
  /** Whole paths. */
  parts: ReadonlySet<string>;
}

/** Something that gives declarations by itself, and so may be where a cluster starts. */
export interface Entry {
  form: "file" | "kustomization" | "chart";
  path: string;
  folder: string;
  /** The files and charts in it that speak of applications. */
  clues: string[];
}

/** A declaration that a kustomization takes in is installed with its changes. One in a component is not complete. */
export function entriesOf(clues: readonly string[], neighbours: readonly Neighbour[]): Entry[] {
  const kustomizations = neighbours.filter(({ id, parts }) => parts.size > 0 && kustomizationsIn(id).length > 0);
  const holdersOf = groupBy(
    kustomizations.flatMap(({ id, parts }) => [...parts].map((path) => ({ id, path }))),
    ({ path }) => path,
  );
  const entries = clues.flatMap((clue): Entry[] => {
    const holders = holdersOf.get(resolve(clue))?.map(({ id }) => id) ?? [];
    if (holders.length > 0)
      return holders.map((folder) => ({ form: "kustomization", path: folder, folder, clues: [clue] }));
    if (existsSync(join(clue, "Chart.yaml"))) return [{ form: "chart", path: clue, folder: clue, clues: [clue] }];
    const isKustomization = kustomizationsIn(dirname(clue)).includes(basename(clue));
    return isKustomization ? [] : [{ form: "file", path: clue, folder: dirname(clue), clues: [clue] }];
  });
  return [...groupBy(entries, ({ path }) => resolve(path)).values()]
    .map((same) => ({ ...same[0], clues: same.flatMap((entry) => entry.clues) }))
    .filter(({ form, folder }) => form !== "kustomization" || !isComponent(folder));
}

export function objectsWrittenIn(file: string): KubeObject[] {
  return objectsInFile({ real: file, shownAs: file });
}

/** What is wrong with an entry is for its own subject to say. `root` is the top of the repository. */
export async function objectsOfEntry(entry: Entry, root: string, context: RenderContext): Promise<KubeObject[]> {
  const { form, path } = entry;
  if (form === "file") return objectsWrittenIn(path);
  if (form === "kustomization") return (await buildFolder({ folder: path, root }, context)) ?? [];
  return (await renderChart({ chart: { path }, isInstallOnly: true }, context))?.objects ?? [];
}
