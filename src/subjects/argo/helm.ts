import { posix, resolve } from "node:path";
import type { Place } from "../../core/finding.js";
import { isMap, listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import { quote } from "../../core/words.js";
import type { Application, DeliveryContext } from "../../gitops/application.js";
import { renderWithGaps, valuesFileIn, valuesFilesOfRemote } from "../../gitops/charts.js";
import { applicationInvalid } from "../../gitops/checks.js";
import { mapAt, originBelow } from "../../gitops/fields.js";
import { pathIn } from "../../gitops/repository.js";
import { claim, locate } from "../../gitops/sources.js";
import type { SourceTree } from "../../gitops/sources.js";
import { OutOfReach, Refusal } from "../../gitops/stops.js";
import type { LocalChart } from "../../helm/open-chart.js";
import type { RemoteChart } from "../../helm/remote-charts.js";
import { parseValues } from "../../helm/value-flags.js";
import type { ValueSource } from "../../helm/value-flags.js";
import { decodeText } from "../../input/encoding.js";
import { readFile } from "../../input/files.js";
import { attempt, InputError } from "../../input/input-error.js";
import type { KubeObject } from "../../k8s/object.js";
import { inText } from "../../kustomize/patches.js";
import { UNKNOWN_VALUE } from "../../objects/unknown-values.js";
import { parseKubeVersion } from "../../version/kube-version.js";
import { filesMatching, fixedStartOf } from "./globs.js";
import { openRepository, sourcesOf, splitReference, withEnvironment } from "./sources.js";
import type { WrittenSource } from "./sources.js";

interface HelmSource extends WrittenSource {
  chart: LocalChart | RemoteChart;
  /** For a chart in git. */
  tree?: SourceTree;
}

/** Throws a `Refusal`, an `OutOfReach` or a `LookupError`. */
export async function renderHelmSource(
  given: HelmSource,
  application: Application,
  context: DeliveryContext,
): Promise<readonly KubeObject[] | undefined> {
  const { source, start, chart } = given;
  const { declaration } = application;
  const helm = mapAt(source, "helm");
  const values = await valuesInFiles(given, application, context);

  const parameters = listAt(helm, "parameters");
  const flagsOf = (isString: boolean): string[] =>
    parameters
      .filter((one) => (valueAt(one, "forceString") === true) === isString)
      .map(
        (one) =>
          `${stringAt(one, "name")}=${escaped(withEnvironment(textOf(valueAt(one, "value")), source, application))}`,
      );
  const [set, setString] = [flagsOf(false), flagsOf(true)];
  for (const [index, parameter] of listAt(helm, "fileParameters").entries()) {
    const at = declaration.at(...start, "helm", "fileParameters", index, "path");
    const { tree, path } = await findFile(stringAt(parameter, "path"), at, given, application, context);
    const file = locate(tree, path, at, context);
    claim(tree, [file], context);
    setString.push(`${stringAt(parameter, "name")}=${decodeText(readFile(file)).replaceAll(/[\\,{]/g, "\\$&")}`);
  }

  const request = {
    chart,
    releaseName: stringAt(helm, "releaseName") || declaration.ref.name,
    namespace:
      stringAt(helm, "namespace") || stringAt(declaration.value, "spec", "destination", "namespace") || undefined,
    values: [...values, ...inlineValuesOf(given, declaration)],
    set,
    setString,
    apiVersions: listAt(helm, "apiVersions").map(textOf),
    seesNoCluster: listAt(helm, "apiVersions").length > 0,
    kubeVersion: parseKubeVersion(stringAt(helm, "kubeVersion")),
    skipsCrds: helm.skipCrds === true,
    skipsSchema: helm.skipSchemaValidation === true,
    isInstallOnly: true,
    at: declaration.atKey(...start, parameters.length > 0 ? "helm" : source.chart ? "chart" : "path"),
  };
  const hasGaps = hasUnseenValues(source) || [...set, ...setString].some((flag) => flag.includes(UNKNOWN_VALUE));
  return (await renderWithGaps(request, hasGaps, context))?.objects;
}

const isPattern = (file: string): boolean => /[*?[]/.test(file);

/** An address, a file for helm-secrets, or a pattern within a chart from a repository. */
function isUnseen(file: string, source: ValueMap): boolean {
  return file.includes("://") || (isPattern(file) && Boolean(source.chart) && !splitReference(file));
}

export function hasUnseenValues(source: ValueMap): boolean {
  return listAt(source, "helm", "valueFiles").some((file) => isUnseen(stringAt(file), source));
}

async function valuesInFiles(
  given: HelmSource,
  application: Application,
  context: DeliveryContext,
): Promise<ValueSource[]> {
  const { source, start, chart } = given;
  const mayBeAbsent = valueAt(source, "helm", "ignoreMissingValueFiles") === true;
  const entries: (ValueSource[] | { tree: SourceTree; path: string; at: Place })[] = [];
  for (const [index, written] of listAt(source, "helm", "valueFiles").entries()) {
    const [file, at] = [stringAt(written), application.declaration.at(...start, "helm", "valueFiles", index)];
    if (isUnseen(file, source)) continue;
    if ("repository" in chart && !splitReference(file))
      entries.push(await valuesFilesOfRemote(chart, [file], { mayBeAbsent, at }, context));
    else entries.push({ ...(await findFile(file, at, given, application, context)), at });
  }

  // A file that is named outright keeps that place, even if a pattern matches it too.
  const taken = new Set(entries.flatMap((entry) => (Array.isArray(entry) ? [] : pathIn(entry.tree.root, entry.path))));
  return entries.flatMap((entry) => {
    if (Array.isArray(entry)) return entry;
    const { tree, path: written, at } = entry;
    if (!isPattern(written)) return valuesFileIn(tree, { path: written, mayBeAbsent, at }, context);
    const pattern = posix.resolve("/", written).slice(1);
    if (!tree.fetched) context.probes.add(resolve(pathIn(tree.root, fixedStartOf(pattern))));
    const matches = filesMatching(tree.root, pattern);
    if (matches.length === 0 && !mayBeAbsent) locate(tree, written, at, context);
    const paths = matches.filter((path) => !taken.has(pathIn(tree.root, path)));
    for (const path of paths) taken.add(pathIn(tree.root, path));
    return paths.flatMap((path) => valuesFileIn(tree, { path, mayBeAbsent, at }, context));
  });
}

const textOf = (value: Value | undefined): string => (typeof value === "object" ? "" : String(value ?? ""));

/** A list in braces goes to helm as it is. */
function escaped(value: string): string {
  return /^\{.*\}$/s.test(value) ? value : value.replaceAll(/(?<!\\),/g, "\\,");
}

/** As in Argo CD's `ValuesYAML`: any `valuesObject`, even an empty one, takes the place of `values`. */
function inlineValuesOf({ source, start }: WrittenSource, declaration: KubeObject): ValueSource[] {
  const { valuesObject, values } = mapAt(source, "helm");
  if (isMap(valuesObject))
    return [{ values: valuesObject, origin: originBelow(declaration, ...start, "helm", "valuesObject") }];
  const parsed = attempt(() => parseValues(Buffer.from(textOf(values)), ""));
  if (parsed instanceof InputError) {
    const message = `the values cannot be read: ${parsed.message}`;
    throw new Refusal(applicationInvalid, { message, at: declaration.atKey(...start, "helm", "values") });
  }
  return parsed.map((one) => ({
    ...one,
    origin: inText(declaration.origin, [...start, "helm", "values"], one.origin),
  }));
}

/** A file of another source, of the repository's top, or beside the chart. */
async function findFile(
  file: string,
  at: Place,
  { source, tree }: HelmSource,
  application: Application,
  context: DeliveryContext,
): Promise<{ tree: SourceTree; path: string }> {
  const reference = splitReference(file);
  const path = withEnvironment(reference?.path ?? file, source, application);
  if (!reference) {
    if (!tree) throw new OutOfReach("a file within a remote chart is given as a parameter", at, { unchecked: "chart" });
    return { tree, path: path.startsWith("/") ? path : posix.join(stringAt(source, "path"), path) };
  }
  const other = sourcesOf(valueAt(application.declaration.value, "spec")).find(
    (one) => one.source.ref === reference.ref,
  );
  if (!other) throw new Refusal(applicationInvalid, { message: `no source has the ref ${quote(reference.ref)}`, at });
  return {
    tree: await openRepository({ source: other.source, path: fixedStartOf(path), at }, application, context),
    path,
  };
}
