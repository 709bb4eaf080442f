import { posix } from "node:path";
import type { Place } from "../../core/finding.js";
import { isMap, listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value } from "../../core/value.js";
import { quote } from "../../core/words.js";
import type { Application, DeliveryContext } from "../../gitops/application.js";
import { renderWithGaps, valuesFileIn, valuesFilesOfRemote } from "../../gitops/charts.js";
import { applicationInvalid } from "../../gitops/checks.js";
import { mapAt, originBelow } from "../../gitops/fields.js";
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
import { fixedStartOf } from "./globs.js";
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
  const values: ValueSource[] = [];
  let hasGaps = false;
  for (const [index, written] of listAt(helm, "valueFiles").entries()) {
    const at = declaration.at(...start, "helm", "valueFiles", index);
    const file = typeof written === "string" ? written : "";
    const mayBeAbsent = helm.ignoreMissingValueFiles === true;
    // An address, a file for helm-secrets, or a pattern.
    if (/:\/\/|[*?[]/.test(file)) hasGaps = true;
    else if ("repository" in chart && !splitReference(file))
      values.push(...(await valuesFilesOfRemote(chart, [file], { mayBeAbsent, at }, context)));
    else {
      const { tree, path } = await findFile(file, at, given, application, context);
      values.push(...valuesFileIn(tree, { path, mayBeAbsent, at }, context));
    }
  }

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
    skipsCrds: helm.skipCrds === true,
    skipsSchema: helm.skipSchemaValidation === true,
    isInstallOnly: true,
    at: declaration.atKey(...start, parameters.length > 0 ? "helm" : source.chart ? "chart" : "path"),
  };
  hasGaps ||= [...set, ...setString].some((flag) => flag.includes(UNKNOWN_VALUE));
  return (await renderWithGaps(request, hasGaps, context))?.objects;
}

const textOf = (value: Value | undefined): string => (typeof value === "object" ? "" : String(value ?? ""));

/** A list in braces goes to helm as it is. */
function escaped(value: string): string {
  return /^\{.*\}$/s.test(value) ? value : value.replaceAll(/(?<!\\),/g, "\\,");
}

/** `valuesObject` takes the place of `values`, and is not merged with it. */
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
