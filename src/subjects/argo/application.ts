import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { Recorder } from "../../core/recorder.js";
import { isMap, listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import { quote } from "../../core/words.js";
import type { Application, Delivery, DeliveryContext, Pruning } from "../../gitops/application.js";
import { valuesFileIn } from "../../gitops/charts.js";
import { applicationInvalid, pathMissing } from "../../gitops/checks.js";
import { mapAt, namespaceMadeBy } from "../../gitops/fields.js";
import { pathIn } from "../../gitops/repository.js";
import { chartIn, claim, isUnresolved, locate } from "../../gitops/sources.js";
import type { SourceTree } from "../../gitops/sources.js";
import { OutOfReach, Refusal, reportStop } from "../../gitops/stops.js";
import { overlay } from "../../helm/values.js";
import { entryType } from "../../input/files.js";
import { objectOf } from "../../k8s/object.js";
import type { KubeObject } from "../../k8s/object.js";
import { annotationOf, identityOf } from "../../k8s/resource.js";
import { buildFolder } from "../../kustomize/build.js";
import { kustomizationsIn } from "../../kustomize/kustomization.js";
import { readTree } from "../../kustomize/tree.js";
import { readDirectory } from "./directory.js";
import { hasUnseenValues, renderHelmSource } from "./helm.js";
import { buildKustomizeSource } from "./kustomize.js";
import { openRepository, sourcesOf } from "./sources.js";
import type { WrittenSource } from "./sources.js";

const SYNC_OPTIONS = "argocd.argoproj.io/sync-options";
const TOOLS = ["helm", "kustomize", "directory", "plugin"] as const;

/** What Argo CD applies for an Application. */
export async function deliverApplication(
  application: Application,
  context: DeliveryContext,
): Promise<Delivery | undefined> {
  const { declaration, site } = application;
  const spec = mapAt(declaration.value, "spec");
  const sources = sourcesOf(spec);
  if (sources.length === 0) {
    const at = declaration.atKey("spec");
    if (site.mayHaveParent) throw new OutOfReach("an Application names no source by itself", at);
    throw new Refusal(applicationInvalid, { message: `${declaration.title} has no source`, at });
  }

  const parts: (readonly KubeObject[] | undefined)[] = [];
  for (const written of sources.filter(({ source }) => source.chart || source.path || !source.ref))
    try {
      parts.push(await objectsOf(written, application, context));
    } catch (error) {
      reportStop(error, declaration.atKey(...written.start), context, !site.isDetached);
      parts.push(undefined);
    }
  if (parts.length > 0 && parts.every((part) => part === undefined)) return undefined;

  const namespace = stringAt(spec, "destination", "namespace") || undefined;
  const has = (option: string): boolean => listAt(spec, "syncPolicy", "syncOptions").includes(option);
  const metadata = mapAt(spec, "syncPolicy", "managedNamespaceMetadata");
  const cluster = stringAt(spec, "destination", "name") || stringAt(spec, "destination", "server");
  const objects = withoutOverridden(parts.map((part) => part ?? [])).map(withHookName);
  return {
    objects,
    namespace,
    createdNamespace:
      namespace && has("CreateNamespace=true") ? namespaceMadeBy(declaration, namespace, metadata) : undefined,
    method: methodOf(listAt(spec, "syncPolicy", "syncOptions"), objects),
    installer: "argo",
    hasUnseenValues: sources.some(({ source }) => hasUnseenValues(source)),
    isForced: has("Force=true") && has("Replace=true"),
    destination: /^(?:in-cluster|https:\/\/kubernetes\.default\.svc\/?)$/.test(cluster) ? "" : cluster,
    pruning: pruningOf(declaration),
  };
}

/** Where some objects are applied in another way than the rest, only what every way refuses is an error. */
function methodOf(options: readonly Value[], objects: readonly KubeObject[]): Delivery["method"] {
  const isOther = (text: Value): boolean => /ServerSideApply=|Replace=true|Validate=false/.test(stringAt(text));
  const own = objects.map(({ value }) => annotationOf(value, SYNC_OPTIONS));
  const others = options.filter((option) => !stringAt(option).startsWith("ServerSideApply="));
  if ([...own, ...others].some(isOther)) return "unknown";
  return options.includes("ServerSideApply=true") ? "server-side" : "client-side";
}

/** Argo CD itself completes the `generateName` of a hook, and then applies it. */
function withHookName(object: KubeObject): KubeObject {
  const { value, ref, origin } = object;
  const metadata = mapAt(value, "metadata");
  const isHook = ["argocd.argoproj.io/hook", "helm.sh/hook"].some((key) => annotationOf(value, key) !== "");
  if (!isHook || ref.name !== "" || !metadata.generateName) return object;
  return objectOf(
    { ...mapAt(value), metadata: { ...metadata, name: `${stringAt(metadata, "generateName")}hook` } },
    origin,
  );
}

/** An object of a later source takes the place of one with the same name. */
function withoutOverridden(parts: readonly (readonly KubeObject[])[]): KubeObject[] {
  return parts.flatMap((part, index) => {
    const later = new Set(parts.slice(index + 1).flatMap((objects) => objects.map(({ ref }) => identityOf(ref))));
    return part.filter(({ ref }) => ref.name === "" || !later.has(identityOf(ref)));
  });
}

function pruningOf({ value }: KubeObject): Pruning {
  const policy = valueAt(value, "spec", "syncPolicy");
  const isAutomatic =
    valueAt(policy, "automated", "prune") === true && valueAt(policy, "automated", "enabled") !== false;
  return {
    prunes: isAutomatic,
    cascades: listAt(value, "metadata", "finalizers").some(
      (name) => typeof name === "string" && name.startsWith("resources-finalizer.argocd.argoproj.io"),
    ),
    keeps(object, event) {
      const own = annotationOf(object.value, SYNC_OPTIONS).split(/\s*,\s*/);
      const options = [...own, ...listAt(policy, "syncOptions")];
      const verb = event === "prune" ? "Prune" : "Delete";
      const isKeptByHelm = event === "cascade" && annotationOf(object.value, "helm.sh/resource-policy") === "keep";
      // Argo CD never deletes a CRD along with an Application.
      const isSpared = event === "cascade" && object.ref.kind === "CustomResourceDefinition";
      return isKeptByHelm || isSpared || options.includes(`${verb}=false`) || options.includes(`${verb}=confirm`);
    },
    remedy: "Annotate it with argocd.argoproj.io/sync-options: Prune=false,Delete=false, and merge that first.",
  };
}

async function objectsOf(
  written: WrittenSource,
  application: Application,
  context: DeliveryContext,
): Promise<readonly KubeObject[] | undefined> {
  const { declaration } = application;
  const { start } = written;
  const [url = "", revision = "", path = "", name = ""] = ["repoURL", "targetRevision", "path", "chart"].map((key) =>
    stringAt(written.source, key),
  );
  const at = declaration.atKey(...start, "repoURL");
  if (written.source.plugin) {
    if (application.site.repository.isAt({ address: url, branch: revision, path }))
      await leaveToPlugin(application.site.repository.root, path, context);
    throw new OutOfReach("a plugin of Argo CD is never run", declaration.atKey(...start, "plugin"));
  }
  if (name || (url.startsWith("oci://") && written.source.helm)) {
    if (isUnresolved(`${url} ${name} ${revision}`))
      throw new OutOfReach("the address or version of a chart is known only in the cluster", at, {
        unchecked: "chart",
      });
    const repository = url.includes("://") ? url : `oci://${url}`;
    const chart = { repository, name: url.startsWith("oci://") ? "" : name, version: revision };
    return renderHelmSource({ ...written, chart }, application, context);
  }

  const tree = await openRepository({ source: written.source, path, at }, application, context);
  const pathAt = declaration.at(...start, "path");
  const folder = locate(tree, path, pathAt, context);
  if (entryType(folder) !== "folder")
    throw new Refusal(pathMissing, { message: `the path ${quote(path)} is no folder`, at: pathAt });
  const own = { start, source: withOverrides(written.source, tree, application, context) };
  const tool = toolOf(own, folder, declaration);
  if (tool === "plugin") throw new OutOfReach("a plugin of Argo CD is never run", pathAt);
  if (tool === "kustomize") return buildKustomizeSource({ ...own, tree, folder }, application, context);
  if (tool === "directory") return readDirectory({ ...own, tree, folder }, declaration, context);
  return renderHelmSource({ ...own, tree, chart: chartIn(tree, path, pathAt, context) }, application, context);
}

/** A kustomization there is judged by itself, unless it cannot be built without what the plugin does first. */
async function leaveToPlugin(root: string, path: string, context: DeliveryContext): Promise<void> {
  const folder = pathIn(root, path);
  if (kustomizationsIn(folder).length === 0) return;
  const out = new Recorder(context.out.subject, context.out.kind);
  if (!(await buildFolder({ folder, root }, { ...context, out })))
    claim({ root }, [folder, ...readTree(folder).parts], context);
}

/** Argo CD's image updater writes these files. */
function withOverrides(
  source: ValueMap,
  tree: SourceTree,
  { declaration }: Application,
  context: DeliveryContext,
): ValueMap {
  const files = [".argocd-source.yaml", `.argocd-source-${declaration.ref.name}.yaml`].flatMap((name) => {
    const path = posix.join(stringAt(source, "path"), name);
    return valuesFileIn(tree, { path, mayBeAbsent: true, at: declaration.atKey("spec") }, context);
  });
  return { ...files.reduce((merged, { values }) => overlay(merged, values), source), path: source.path ?? "" };
}

function isSet(value: Value | undefined): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return isMap(value) ? Object.values(value).some(isSet) : Boolean(value);
}

function toolOf({ source, start }: WrittenSource, folder: string, declaration: KubeObject): (typeof TOOLS)[number] {
  const [named, another] = TOOLS.filter((tool) => isSet(source[tool]));
  if (another) {
    const message = `a source cannot have settings for both ${named} and ${another}`;
    throw new Refusal(applicationInvalid, { message, at: declaration.atKey(...start, another) });
  }
  if (named) return named;
  if (kustomizationsIn(folder).length > 0) return "kustomize";
  return existsSync(join(folder, "Chart.yaml")) ? "helm" : "directory";
}
