import type { Place } from "../core/finding.js";
import type { ValueMap } from "../core/value.js";
import type { KubeObject } from "../k8s/object.js";
import type { KubeVersion } from "../version/kube-version.js";
import type { ChartLocation } from "./open-chart.js";
import type { SetFlags, ValueSource } from "./value-flags.js";

export interface ChartRequest extends RenderSettings {
  chart: ChartLocation;
  /** Takes the place of the chart's values.yaml. */
  defaults?: ValueMap;
}

export interface RenderSettings extends SetFlags {
  releaseName?: string;
  namespace?: string;
  /** Later ones win, and the --set flags win over all. */
  values?: readonly ValueSource[];
  /** More for `.Capabilities.APIVersions`. */
  apiVersions?: readonly string[];
  /** Leave out what is in `crds/`. */
  skipsCrds?: boolean;
  /** Do not validate the values against the chart's schema. */
  skipsSchema?: boolean;
  /** Keep the hooks that only `helm test` creates. */
  keepsTests?: boolean;
  /**
   * It only ever goes through plain `helm template`, as with kustomize and Argo CD. That is always an install, `lookup`
   * finds nothing, and the chart sees every API version that helm has ever known.
   */
  isInstallOnly?: boolean;
  /** With `isInstallOnly`: it is not told the target's APIs either. */
  seesNoCluster?: boolean;
  /** What the chart is told in place of the target's release. */
  kubeVersion?: KubeVersion;
  /** The chart is known to need values that were not given. A template that asks for one is then no error. */
  mayLackValues?: boolean;
  /**
   * The application or entry that asks for the chart. A finding points at the value that caused it, if that is among
   * `values`, or else at the template, or at this place if the template was fetched.
   */
  at?: Place;
}

export interface RenderedChart {
  chart: { name: string; version: string };
  /** With hooks, and with those that only an upgrade has. They have a namespace only if the template gives one. */
  objects: KubeObject[];
  /** Those from `crds/`, which Helm never deletes. */
  crds: KubeObject[];
  /** The other forms that some of them take in an upgrade. */
  changedByUpgrade: KubeObject[];
  /** How the helm on this machine would apply them. */
  method: "client-side" | "server-side";
}
