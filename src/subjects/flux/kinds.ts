import { listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value } from "../../core/value.js";
import type { Wanted } from "../../gitops/objects-by-name.js";
import type { KubeObject } from "../../k8s/object.js";
import { groupKindOf } from "../../k8s/resource.js";

export const KUSTOMIZATION = "Kustomization.kustomize.toolkit.fluxcd.io";
export const HELM_RELEASE = "HelmRelease.helm.toolkit.fluxcd.io";
export const ARTIFACT_GENERATOR = "ArtifactGenerator.source.extensions.fluxcd.io";
/** Of the Flux Operator. */
export const FLUX_INSTANCE = "FluxInstance.fluxcd.controlplane.io";
export const RESOURCE_SET = "ResourceSet.fluxcd.controlplane.io";

export const kindOf = ({ ref }: KubeObject): string => groupKindOf(ref);

/** What a `sourceRef` or a `chartRef` of `owner` names. */
export function sourceNamedBy(reference: Value | undefined, owner: KubeObject): Wanted {
  return {
    groupKind: `${stringAt(reference, "kind")}.source.toolkit.fluxcd.io`,
    name: stringAt(reference, "name"),
    namespace: stringAt(reference, "namespace") || owner.ref.namespace,
  };
}

/** What an entry of `substituteFrom` or `valuesFrom` names. */
export function settingsNamedBy(reference: Value, owner: KubeObject): Wanted {
  return { groupKind: stringAt(reference, "kind"), name: stringAt(reference, "name"), namespace: owner.ref.namespace };
}

export function dependenciesOf(owner: KubeObject): Wanted[] {
  // A ResourceSet waits for objects of any kind.
  if (kindOf(owner) === RESOURCE_SET) return [];
  return listAt(owner.value, "spec", "dependsOn").map((entry) => ({
    groupKind: kindOf(owner),
    name: stringAt(entry, "name"),
    namespace: stringAt(entry, "namespace") || owner.ref.namespace,
  }));
}

/** Empty for the cluster that Flux runs in. */
export function destinationOf({ value, ref }: KubeObject): string {
  const kubeConfig = valueAt(value, "spec", "kubeConfig");
  const name = stringAt(kubeConfig, "secretRef", "name") || stringAt(kubeConfig, "configMapRef", "name");
  return name && `${ref.namespace}/${name}`;
}
