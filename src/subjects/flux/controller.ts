import { listAt, stringAt, valueAt } from "../../core/value.js";
import type { Application, Controller } from "../../gitops/application.js";
import type { Wanted } from "../../gitops/objects-by-name.js";
import { OutOfReach } from "../../gitops/stops.js";
import type { KubeObject } from "../../k8s/object.js";
import { applicationRules } from "../applications.js";
import { reviewDependencies } from "./dependencies.js";
import { deliverRelease } from "./helm-release.js";
import { deliverInstance } from "./instance.js";
import {
  dependenciesOf,
  FLUX_INSTANCE,
  HELM_RELEASE,
  kindOf,
  KUSTOMIZATION,
  RESOURCE_SET,
  settingsNamedBy,
  sourceNamedBy,
} from "./kinds.js";
import { deliverKustomization } from "./kustomization.js";
import { BOOTSTRAP_SOURCE, gitSourceOf, kindWanted } from "./sources.js";

const controller: Controller = {
  helmCharts: "refused",
  isApplication(object) {
    const kind = kindOf(object);
    if (kind === FLUX_INSTANCE) return valueAt(object.value, "spec", "sync") !== undefined;
    return [KUSTOMIZATION, HELM_RELEASE, RESOURCE_SET].includes(kind);
  },
  usesOf(declaration, find) {
    const spec = valueAt(declaration.value, "spec");
    if (kindOf(declaration) === FLUX_INSTANCE)
      return [{ address: stringAt(spec, "sync", "url"), path: stringAt(spec, "sync", "path") }];
    const chart = valueAt(spec, "chart", "spec");
    const reference = valueAt(chart ?? spec, "sourceRef");
    const wanted = sourceNamedBy(reference, declaration);
    const kind = kindWanted(wanted);
    if (kind !== "GitRepository" && !(kind === "OCIRepository" && wanted.name === BOOTSTRAP_SOURCE)) return [];
    const { url, ref: branch } = gitSourceOf(find(wanted));
    const path = chart ? stringAt(chart, "chart") : stringAt(spec, "path");
    return [{ address: url || wanted.name, branch, path }];
  },
  readiness,
  awaitedBy: (declaration) => [...needsOf(declaration), ...dependenciesOf(declaration)].map(({ name }) => name),
  async deliver(application, context) {
    const { declaration } = application;
    const kind = kindOf(declaration);
    if (kind === KUSTOMIZATION) return deliverKustomization(application, context);
    if (kind === HELM_RELEASE) return deliverRelease(application, context);
    if (kind === FLUX_INSTANCE) return deliverInstance(application);
    throw new OutOfReach("the templates of a ResourceSet are not rendered", declaration.atKey());
  },
  review: reviewDependencies,
};

/** What lacks a source or settings goes after all that may install them, in the order of `dependsOn`. */
function readiness({ declaration, site }: Application): number {
  if (needsOf(declaration).every((wanted) => site.find(wanted))) return 0;
  if (kindOf(declaration) !== KUSTOMIZATION) return 3;
  return dependenciesOf(declaration).every((wanted) => site.hasFollowed(wanted)) ? 1 : 2;
}

function needsOf(declaration: KubeObject): Wanted[] {
  const spec = valueAt(declaration.value, "spec");
  const source = valueAt(spec, "sourceRef") ?? valueAt(spec, "chartRef") ?? valueAt(spec, "chart", "spec", "sourceRef");
  const settings = [...listAt(spec, "postBuild", "substituteFrom"), ...listAt(spec, "valuesFrom")];
  return [
    ...(source && stringAt(source, "name") !== BOOTSTRAP_SOURCE ? [sourceNamedBy(source, declaration)] : []),
    ...settings.map((reference) => settingsNamedBy(reference, declaration)),
  ];
}

export const fluxRules = applicationRules("flux", controller);
