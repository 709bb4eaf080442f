import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { isMap, listAt, stringAt, valueAt } from "../core/value.js";
import type { Path, Value } from "../core/value.js";
import { quote } from "../core/words.js";
import { reading } from "../helm/chart.js";
import { hookEventsOf } from "../helm/manifest.js";
import type { ChartLocation } from "../helm/open-chart.js";
import type { RenderContext } from "../helm/render-context.js";
import { parseValues } from "../helm/value-flags.js";
import type { ValueSource } from "../helm/value-flags.js";
import { isWithin, readFile } from "../input/files.js";
import type { KubeObject } from "../k8s/object.js";
import { parseKubeVersion } from "../version/kube-version.js";
import { BrokenEntry } from "./broken-entry.js";
import type { Layer, Located } from "./layer.js";
import { everythingAt } from "./layer.js";

// kustomize would pull a chart into the user's tree and run helm with its own list of APIs, so we render the charts.

export function below(folder: string, path: string): string {
  return isAbsolute(path) ? path : join(folder, path);
}

/** Where kustomize looks for the chart of an entry of `helmCharts`, from the kustomization's folder. */
export function chartFolderOf(kustomization: Value, entry: Value): string {
  const [name, version] = [stringAt(entry, "name"), stringAt(entry, "version")];
  const home = stringAt(kustomization, "helmGlobals", "chartHome") || "charts";
  return join(home, version && stringAt(entry, "repo") ? `${name}-${version}` : "", name);
}

export function valuesFilesOf(entry: Value): { target: string; path: Path }[] {
  const all = [
    { target: valueAt(entry, "valuesFile"), path: ["valuesFile"] },
    ...listAt(entry, "additionalValuesFiles").map((target, index) => ({
      target,
      path: ["additionalValuesFiles", index],
    })),
  ];
  return all.flatMap(({ target, path }) => (typeof target === "string" && target !== "" ? { target, path } : []));
}

/** Finds a file that an entry names. Undefined if it is remote and is not to be had, which is recorded. */
export type FindFile = (target: string, path: Path) => Promise<Located | undefined>;

/** Undefined if it was not rendered, which is recorded. Throws a `BrokenEntry` or a `LookupError`. */
export async function renderEntry(
  layer: Layer,
  index: number,
  { findFile, namespace, context }: { findFile: FindFile; namespace: string; context: RenderContext },
): Promise<KubeObject[] | undefined> {
  const entry = listAt(layer.value, "helmCharts")[index] ?? null;
  const start = ["helmCharts", index];
  if (context.helmCharts === "refused") {
    const [message, remedy] = ["Flux does not render helmCharts", "Install the chart with a HelmRelease."];
    throw new BrokenEntry({ message, remedy, at: layer.origin.place(start, "key") });
  }
  const files = new Map<string | number | undefined, ValueSource[]>();
  for (const { target, path } of valuesFilesOf(entry)) {
    const file = await findFile(target, [...start, ...path]);
    if (!file) return undefined;
    const sources = reading(file.shownAs, () => parseValues(readFile(file.real), file.shownAs));
    const shown = sources.map((source) => (file.namedAt ? { ...source, origin: everythingAt(file.namedAt) } : source));
    files.set(path[0], [...(files.get(path[0]) ?? []), ...shown]);
  }

  const { renderChart } = await import("../helm/render-chart.js");
  const isSet = (flag: string): boolean => valueAt(entry, flag) === true;
  const rendered = await renderChart(
    {
      chart: locate(layer, entry, start),
      at: layer.origin.place(start, "key"),
      releaseName: stringAt(entry, "releaseName") || undefined,
      namespace: stringAt(entry, "namespace") || namespace || undefined,
      values: [
        ...withInline(layer, entry, start, files.get("valuesFile") ?? []),
        ...(files.get("additionalValuesFiles") ?? []),
      ],
      apiVersions: listAt(entry, "apiVersions").filter((name) => typeof name === "string"),
      skipsCrds: !isSet("includeCRDs"),
      keepsTests: !isSet("skipTests"),
      isInstallOnly: true,
      seesNoCluster: context.helmCharts !== "told-apis",
      kubeVersion: parseKubeVersion(stringAt(entry, "kubeVersion")),
    },
    context,
  );
  return rendered?.objects.filter(({ value }) => !isSet("skipHooks") || hookEventsOf(value).length === 0);
}

/** By this mark newer releases of kustomize leave an object's namespace to its chart. */
export const FROM_CHART = "internal.config.kubernetes.io/helm-generated";

export function markedAsRendered(object: KubeObject): KubeObject {
  const [whole, metadata] = [object.value, valueAt(object.value, "metadata")];
  const annotations = valueAt(metadata, "annotations") ?? {};
  if (!isMap(whole) || !isMap(metadata) || !isMap(annotations)) return object;
  return object.as({ ...whole, metadata: { ...metadata, annotations: { ...annotations, [FROM_CHART]: "true" } } });
}

function locate({ folder, value, origin }: Layer, entry: Value, start: Path): ChartLocation {
  const path = chartFolderOf(value, entry);
  const [real, shownAs] = [below(folder.real, path), below(folder.shownAs, path)];
  const [name, repository, digest] = [stringAt(entry, "name"), stringAt(entry, "repo"), stringAt(entry, "digest")];
  const broken = (message: string): BrokenEntry => new BrokenEntry({ message, at: origin.place(start, "key") });
  if (name === "") throw broken("an entry of helmCharts has no name");
  if (existsSync(real)) {
    if (folder.root && !isWithin(realpathSync.native(real), folder.root))
      throw broken(`${quote(path)} lies outside the source`);
    return { path: real, shownAs, root: folder.root, isFetched: folder.namedAt !== undefined };
  }
  if (repository === "") throw broken(`the chart ${quote(name)} is not in ${quote(path)}, and has no repo`);
  return { repository, name: digest ? `${name}@${digest}` : name, version: stringAt(entry, "version") };
}

function withInline({ origin }: Layer, entry: Value, start: Path, file: readonly ValueSource[]): ValueSource[] {
  const values = valueAt(entry, "valuesInline");
  if (!isMap(values) || Object.keys(values).length === 0) return [...file];
  const inline: ValueSource = {
    values,
    origin: { place: (path, excerpt) => origin.place([...start, "valuesInline", ...path], excerpt) },
  };
  const mode = stringAt(entry, "valuesMerge");
  if (mode === "replace") return [inline];
  // With "merge", what is inline only fills gaps: in the file, or else in the chart's defaults.
  if (mode === "merge") return [{ ...inline, yieldsToDefaults: file.length === 0 }, ...file];
  return [...file, inline];
}
