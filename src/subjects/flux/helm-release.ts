import { createHash } from "node:crypto";
import type { Place } from "../../core/finding.js";
import { listAt, stringAt, valueAt } from "../../core/value.js";
import type { Path, Value } from "../../core/value.js";
import type { Application, Delivery, DeliveryContext, Pruning } from "../../gitops/application.js";
import { renderWithGaps, valuesFileIn, valuesFilesOfRemote } from "../../gitops/charts.js";
import { applicationInvalid } from "../../gitops/checks.js";
import { mapAt, namespaceMadeBy } from "../../gitops/fields.js";
import { chartIn, isUnresolved } from "../../gitops/sources.js";
import { OutOfReach, Refusal } from "../../gitops/stops.js";
import type { ChartLocation } from "../../helm/open-chart.js";
import type { RemoteChart } from "../../helm/remote-charts.js";
import { combineValues } from "../../helm/value-flags.js";
import type { ValueSource } from "../../helm/value-flags.js";
import type { KubeObject } from "../../k8s/object.js";
import { annotationOf, identityOf } from "../../k8s/resource.js";
import { destinationOf, sourceNamedBy } from "./kinds.js";
import { isHook, postRenderRelease } from "./post-render.js";
import { kindWanted, openSource, undeclared } from "./sources.js";
import { valuesOf } from "./values.js";

const LONGEST_NAME = 53;

/** What helm-controller installs. */
export async function deliverRelease(
  application: Application,
  context: DeliveryContext,
): Promise<Delivery | undefined> {
  const { declaration } = application;
  const spec = mapAt(declaration.value, "spec");
  const namespace = stringAt(spec, "targetNamespace") || declaration.ref.namespace;
  const { chart, defaults, at } = await chartOf(application, context);
  const { values, hasGaps, hasUnseenValues } = valuesOf(application, context);
  const isSet = (key: string): boolean => ["install", "upgrade"].some((step) => valueAt(spec, step, key) === true);
  const request = {
    chart,
    releaseName: releaseNameOf(declaration),
    namespace,
    defaults: defaults.length > 0 ? combineValues(defaults, {}).values : undefined,
    values: [...defaults, ...values],
    skipsCrds: stringAt(spec, "install", "crds") === "Skip" || valueAt(spec, "install", "skipCRDs") === true,
    skipsSchema: isSet("disableSchemaValidation"),
    keepsTests: valueAt(spec, "test", "enable") === true,
    at,
  };
  const rendered = await renderWithGaps(request, hasGaps, context);
  if (!rendered) return undefined;

  const finished = await postRenderRelease(rendered, declaration, context);
  if (!finished) return undefined;
  const { objects, alternates } = finished;
  const createsNamespace = namespace && valueAt(spec, "install", "createNamespace") === true;
  return {
    objects: [...rendered.crds, ...objects],
    alternates,
    hasUnseenValues,
    namespace,
    createdNamespace: createsNamespace ? namespaceMadeBy(declaration, namespace) : undefined,
    // It depends on the age of the release.
    method: "unknown",
    installer: "helm",
    destination: destinationOf(declaration),
    pruning: helmPruning([...rendered.crds, ...objects.filter(isHook)], spec.suspend === true),
  };
}

function helmPruning(neverDeleted: readonly KubeObject[], isSuspended: boolean): Pruning {
  const spared = new Set(neverDeleted.map(({ ref }) => identityOf(ref)));
  return {
    prunes: true,
    cascades: !isSuspended,
    keeps: ({ ref, value }) => spared.has(identityOf(ref)) || annotationOf(value, "helm.sh/resource-policy") === "keep",
    remedy: "Have it annotated with helm.sh/resource-policy: keep, and merge that first.",
  };
}

function releaseNameOf({ value, ref }: KubeObject): string {
  const usual = [stringAt(value, "spec", "targetNamespace"), ref.name].filter(Boolean).join("-");
  const name = stringAt(value, "spec", "releaseName") || usual;
  if (name.length <= LONGEST_NAME) return name;
  return `${name.slice(0, 40)}-${createHash("sha256").update(name).digest("hex").slice(0, 12)}`;
}

interface NamedChart {
  chart: ChartLocation;
  /** From `valuesFiles`. */
  defaults: ValueSource[];
  at: Place;
}

async function chartOf(application: Application, context: DeliveryContext): Promise<NamedChart> {
  const { declaration, site } = application;
  const [template, reference] = ["chart", "chartRef"].map(
    (key) => valueAt(declaration.value, "spec", key) ?? undefined,
  );
  if ((template === undefined) === (reference === undefined)) {
    const at = declaration.atKey("spec");
    if (site.mayHaveParent) throw new OutOfReach("a HelmRelease names no chart by itself", at, { unchecked: "chart" });
    throw new Refusal(applicationInvalid, { message: `${declaration.title} must have either chart or chartRef`, at });
  }
  if (template)
    return fromTemplate(declaration, ["spec", "chart", "spec"], valueAt(template, "spec"), application, context);

  const at = declaration.atKey("spec", "chartRef");
  const request = { source: sourceNamedBy(reference, declaration), at, unchecked: "chart" } as const;
  if (kindWanted(request.source) === "ExternalArtifact")
    throw new OutOfReach("a chart in an ExternalArtifact is not rendered", at, request);
  const source = site.findAnywhere(request.source);
  if (!source) throw undeclared(request);
  const spec = valueAt(source.value, "spec");
  if (source.ref.kind === "HelmChart") return fromTemplate(source, ["spec"], spec, application, context);

  const digest = stringAt(spec, "ref", "digest");
  if (!digest && stringAt(spec, "ref", "semver") && stringAt(spec, "ref", "semverFilter"))
    throw new OutOfReach("the version of a chart is chosen by a semverFilter, which helm lacks", at, request);
  const chart = {
    repository: stringAt(spec, "url") + (digest && `@${digest}`),
    name: "",
    version: digest ? "" : (stringAt(spec, "ref", "semver") || stringAt(spec, "ref", "tag")).replace(/^latest$/, ""),
    isPlainHttp: valueAt(spec, "insecure") === true,
  };
  return { chart: resolved(chart, at), defaults: [], at };
}

/** `spec` is that of a HelmChart, and stands in `owner` at `start`. */
async function fromTemplate(
  owner: KubeObject,
  start: Path,
  spec: Value | undefined,
  application: Application,
  context: DeliveryContext,
): Promise<NamedChart> {
  const [name, at] = [stringAt(spec, "chart"), owner.at(...start, "chart")];
  const request = { source: sourceNamedBy(valueAt(spec, "sourceRef"), owner), at, unchecked: "chart" } as const;
  const files = listAt(spec, "valuesFiles").map((file, index) => {
    if (typeof file === "string") return file;
    const message = "an entry of valuesFiles must be a path";
    throw new Refusal(applicationInvalid, { message, at: owner.atKey(...start, "valuesFiles", index) });
  });
  const mayBeAbsent = valueAt(spec, "ignoreMissingValuesFiles") === true;

  if (kindWanted(request.source) !== "HelmRepository") {
    const tree = await openSource({ ...request, path: name }, application, context);
    const defaults = files.flatMap((path, index) =>
      valuesFileIn(tree, { path, mayBeAbsent, at: owner.at(...start, "valuesFiles", index) }, context),
    );
    return { chart: chartIn(tree, name, at, context), defaults, at };
  }
  const source = application.site.findAnywhere(request.source);
  if (!source) throw undeclared(request);
  const [repository, isPlainHttp] = [
    stringAt(source.value, "spec", "url"),
    valueAt(source.value, "spec", "insecure") === true,
  ];
  const chart = resolved({ repository, name, version: stringAt(spec, "version"), isPlainHttp }, at);
  return { chart, defaults: await valuesFilesOfRemote(chart, files, { mayBeAbsent, at }, context), at };
}

function resolved(chart: RemoteChart, at: Place): RemoteChart {
  if (isUnresolved(`${chart.repository} ${chart.name} ${chart.version}`))
    throw new OutOfReach("the address or version of a chart is known only in the cluster", at, { unchecked: "chart" });
  return chart;
}
