import { existsSync } from "node:fs";
import { join } from "node:path";
import { listAt, stringAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import type { Application, DeliveryContext } from "../../gitops/application.js";
import { pathMissing } from "../../gitops/checks.js";
import { mapAt, pick } from "../../gitops/fields.js";
import { buildIn } from "../../gitops/sources.js";
import { Refusal } from "../../gitops/stops.js";
import type { KubeObject } from "../../k8s/object.js";
import type { Origin } from "../../k8s/origin.js";
import { kustomizationsIn } from "../../kustomize/kustomization.js";
import type { OpenSource } from "./directory.js";
import { withEnvironment } from "./sources.js";

/** Argo CD runs `kustomize edit` for each setting, and then builds. Throws a `Refusal`. */
export function buildKustomizeSource(
  { source, start, tree, folder }: OpenSource,
  application: Application,
  context: DeliveryContext,
): Promise<KubeObject[] | undefined> {
  const { declaration } = application;
  const settings = mapAt(source, "kustomize");
  if (kustomizationsIn(folder).length === 0) {
    const message = "the source has settings for kustomize, but its folder has no kustomization.yaml";
    throw new Refusal(pathMissing, { message, at: declaration.at(...start, "path") });
  }
  const filledIn = (text: Value): Value =>
    typeof text === "string" ? withEnvironment(text, source, application) : text;
  const allFilledIn = (field: string): ValueMap =>
    Object.fromEntries(Object.entries(mapAt(settings, field)).map(([key, text]) => [key, filledIn(text)]));

  const pairs = allFilledIn("commonLabels");
  const labels: ValueMap = settings.labelWithoutSelector
    ? { labels: [{ pairs, includeTemplates: settings.labelIncludeTemplates === true }] }
    : { commonLabels: pairs };
  const lists = {
    images: listAt(settings, "images").map((image) => imageOf(filledIn(image))),
    replicas: listAt(settings, "replicas").map((one) => ({
      name: stringAt(one, "name"),
      count: replicaCount(mapAt(one).count ?? null),
    })),
    components: listAt(settings, "components").filter(
      (path) =>
        settings.ignoreMissingComponents !== true || (typeof path === "string" && existsSync(join(folder, path))),
    ),
  };
  const value = {
    ...pick(settings, ["namePrefix", "nameSuffix", "namespace", "patches", "commonAnnotations"]),
    ...(settings.commonAnnotationsEnvsubst === true && { commonAnnotations: allFilledIn("commonAnnotations") }),
    ...(Object.keys(pairs).length > 0 && labels),
    ...Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0)),
  };
  const place: Origin["place"] = (path, excerpt) => {
    const own = path[0] === "labels" ? ["commonLabels", ...path.slice(3)] : path;
    return declaration.origin.place([...start, ...(path.length > 0 ? ["kustomize", ...own] : ["path"])], excerpt);
  };
  return buildIn(tree, folder, { value, origin: { place } }, context);
}

/** Argo CD also takes a number in quotes. kustomize refuses whatever else is no number. */
function replicaCount(written: Value): Value {
  return typeof written === "string" && /^\d+$/.test(written) ? Number(written) : written;
}

/** `old=new:tag`, `name:tag` or `name@digest`. */
function imageOf(written: Value): ValueMap {
  const [, old, name = "", newTag = "", digest = ""] =
    /^(?:([^=]*)=)?([^@]*?)(?::([^:/@]*))?(?:@(.*))?$/s.exec(typeof written === "string" ? written : "") ?? [];
  const image = { name: old ?? name, newName: old === undefined ? "" : name, newTag, digest };
  return Object.fromEntries(Object.entries(image).filter(([, text]) => text !== "" && text !== "*"));
}
