import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Problem } from "../core/check.js";
import { LookupError } from "../core/errors.js";
import type { Place } from "../core/finding.js";
import { listAt, stringAt } from "../core/value.js";
import type { FileDocument } from "../input/checks.js";
import { readDocuments } from "../input/documents.js";
import { childPath, entryType, isWithin } from "../input/files.js";
import { attempt, InputError } from "../input/input-error.js";
import { filesOfChart, subchartFiles } from "./chart-files.js";
import type { Files } from "./chart-files.js";
import { admits, reading } from "./chart.js";
import type { RemoteChart, RemoteCharts } from "./remote-charts.js";

/** A chart's files, and where they lie. */
export interface StoredChart {
  files: Files;
  /** Its folder or archive. */
  path: string;
  shownAs: string;
  /** For one that was fetched: the place that names it. Nobody can edit its own files. */
  namedAt?: Place;
  /** The dependencies that `files` has gained, by their entries in charts/. */
  added?: ReadonlyMap<string, StoredChart>;
  /** An empty chart in the place of one that was not fetched. It will do if the values switch that one off. */
  standsFor?: RemoteChart;
  /** What to call it, if it is from the cache and a newer version may fit. */
  staleAs?: string;
}

/** A fault in the chart that `helm dependency build` would stop at. */
export class BrokenDependency extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

interface Wanted extends Required<Pick<RemoteChart, "name" | "version" | "repository">> {
  at: Place;
}

const LOCAL = "file://";

/** One of the files that describe a chart. Undefined if it is absent or damaged, which helm reports. */
export function documentOf(
  { files, shownAs }: Pick<StoredChart, "files" | "shownAs">,
  name: string,
): FileDocument | undefined {
  const documents = attempt(() => [...readDocuments(files.get(name)?.() ?? new Uint8Array())]);
  const document = documents instanceof InputError ? undefined : documents.find(({ value }) => value !== null);
  return document && { file: childPath(shownAs, name), document };
}

function listedIn(chart: Pick<StoredChart, "files" | "shownAs">, ...names: string[]): Wanted[] {
  return names
    .flatMap((name) => documentOf(chart, name) ?? [])
    .flatMap(({ file, document }) =>
      listAt(document.value, "dependencies").map((entry, index) => ({
        name: stringAt(entry, "name"),
        version: stringAt(entry, "version") || (document.sourceAt(["dependencies", index, "version"]) ?? ""),
        repository: stringAt(entry, "repository"),
        at: document.place(file, ["dependencies", index], "key"),
      })),
    );
}

/** Those that its charts folder does not hold. Throws an `InputError`. */
function missingFrom(chart: Pick<StoredChart, "files" | "shownAs">): Wanted[] {
  const present = [...subchartFiles(chart.files).values()].map((files) =>
    stringAt(documentOf({ files, shownAs: "" }, "Chart.yaml")?.document.value, "name"),
  );
  return listedIn(chart, "Chart.yaml", "requirements.yaml").filter(({ name }) => !present.includes(name));
}

function below(folder: string, repository: string): string {
  const path = repository.slice(LOCAL.length);
  return isAbsolute(path) ? path : join(folder, path);
}

/** A chart's folder, and those of the `file://` dependencies that it needs. */
export function foldersOfChart(top: string): string[] {
  const folders = new Map<string, string>();
  function visit(folder: string): void {
    const real = existsSync(folder) ? realpathSync.native(folder) : folder;
    if (folders.has(real)) return;
    folders.set(real, folder);
    const missing = attempt(() =>
      entryType(folder) === "folder" ? missingFrom({ files: filesOfChart(folder), shownAs: folder }) : [],
    );
    for (const { repository } of missing instanceof InputError ? [] : missing)
      if (repository.startsWith(LOCAL)) visit(below(folder, repository));
  }
  visit(top);
  return [...folders.values()];
}

export interface DependencySources {
  charts: RemoteCharts;
  /** No `file://` dependency may lie outside this folder. */
  root?: string;
}

/** What `helm dependency build` would make of it, in memory. Throws a `BrokenDependency` or a `LookupError`. */
export async function withDependencies(
  chart: StoredChart,
  sources: DependencySources,
  above: readonly string[] = [],
): Promise<StoredChart> {
  const missing = reading(chart.shownAs, () => missingFrom(chart));
  if (missing.length === 0) return chart;
  const locked = listedIn(chart, "Chart.lock", "requirements.lock");
  const chain = [...above, realpathSync.native(chart.path)];

  // One chart may be listed under several aliases.
  const distinct = new Map(missing.map((wanted) => [`${wanted.name} ${wanted.version}`, wanted]));
  const obtained = await Promise.all(
    [...distinct.values()].map(async (wanted) => {
      const { name, version, repository } = wanted;
      const at = chart.namedAt ?? wanted.at;
      if (repository.startsWith(LOCAL) && entryType(chart.path) === "folder")
        return withDependencies(readLocal(chart, { ...wanted, at }, sources.root, chain), sources, chain);
      if (repository === "" || repository.startsWith(LOCAL))
        throw new LookupError(`its charts folder lacks ${name}; run helm dependency build`);
      const lock = locked.find(
        (one) => one.name === name && one.repository === repository && admits(version, one.version),
      );
      return obtainRemote({ name, repository, version: lock?.version ?? version }, at, sources.charts);
    }),
  );

  const added = new Map(obtained.map((one, index) => [`dependency-${index}`, one]));
  const files = new Map(chart.files);
  for (const [entry, dependency] of added)
    for (const [name, read] of dependency.files) files.set(`charts/${entry}/${name}`, read);
  return { ...chart, files, added };
}

function readLocal(
  parent: StoredChart,
  wanted: Wanted,
  root: string | undefined,
  chain: readonly string[],
): StoredChart {
  const [path, shownAs] = [below(parent.path, wanted.repository), below(parent.shownAs, wanted.repository)];
  const broken = (fault: string): BrokenDependency =>
    new BrokenDependency({
      message: `the dependency ${wanted.name} at ${wanted.repository} ${fault}`,
      at: wanted.at,
      remedy: "Correct the entry of the dependency.",
    });
  if (!existsSync(join(path, "Chart.yaml"))) throw broken("has no Chart.yaml");
  const real = realpathSync.native(path);
  if (root !== undefined && !isWithin(real, realpathSync.native(root))) throw broken("lies outside the source");
  if (chain.includes(real)) throw broken("depends on this chart in turn");

  const chart = { files: reading(shownAs, () => filesOfChart(path)), path, shownAs, namedAt: parent.namedAt };
  const about = documentOf(chart, "Chart.yaml")?.document;
  const version = stringAt(about?.value, "version");
  if (version && !admits(wanted.version, version))
    throw broken(`has version ${version}, but ${wanted.version} is wanted`);
  return chart;
}

async function obtainRemote(remote: RemoteChart, namedAt: Place, charts: RemoteCharts): Promise<StoredChart> {
  const { name: shownAs } = remote;
  const path = await charts.obtain(remote);
  const staleAs = charts.describeIfStale(remote);
  if (path !== undefined) return { files: reading(shownAs, () => filesOfChart(path)), path, shownAs, namedAt, staleAs };
  const about = Buffer.from(JSON.stringify({ apiVersion: "v2", name: remote.name, version: "0.0.0" }));
  return { files: new Map([["Chart.yaml", () => about]]), path: "", shownAs, namedAt, standsFor: remote };
}
