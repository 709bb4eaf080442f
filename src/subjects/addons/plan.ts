import type { Server } from "../../cluster/discovery.js";
import type { MissingFact } from "../../core/check.js";
import type { Value, ValueMap } from "../../core/value.js";
import type { Chart } from "../../helm/chart.js";
import type { Rendering } from "../../helm/render.js";
import type { Release, ReleaseHead } from "../../helm/storage.js";
import type { ValueUse } from "../../helm/value-use.js";
import type { ActiveChart } from "../../helm/values.js";
import type { Resource } from "../../k8s/resource.js";
import type { DefinedVersion } from "../../k8s/structural/definition.js";

/** A release as it stands in its cluster. */
export interface Installed {
  server: Server;
  head: ReleaseHead;
  release: Release;
  /** Its manifest, with the namespaces that Helm gave the objects. */
  stored: Resource[];
}

/** How `helm upgrade` is to be called. */
export interface UpgradeFlags {
  /** From -f and --set. Undefined when there are none, and the stored values count. */
  overrides?: ValueMap;
  /** `reuse` is --reuse-values, `reset-then-reuse` its sibling, and `reset` is --reset-values. */
  valuesMode?: "reuse" | "reset-then-reuse" | "reset";
  takesOwnership?: boolean;
  forcesConflicts?: boolean;
}

/** The plan that the checks of an addon upgrade see. What had to be looked up for it is in the facts below. */
export interface Upgrade extends Installed {
  flags: UpgradeFlags;
}

export interface Target {
  chart: Chart;
  /** The user's values, as helm gets them. */
  given: ValueMap;
  /** The chart itself comes first. */
  active: [ActiveChart, ...ActiveChart[]];
}

/** The live object, null if there is none, or the reason why that is not known. */
export type Live = Value | MissingFact;

/** One object of the new manifest. */
export interface Incoming {
  resource: Resource;
  /** From the stored manifest, unless it is new to the release. */
  before: Value | undefined;
  live: Live;
  /** For a custom object, the schema that will be in force. */
  schema?: Value | MissingFact;
  /** For a PersistentVolumeClaim that grows. */
  storageClass?: Live;
}

export interface Change {
  incoming: Incoming[];
  /** Those that leave the manifest, and that Helm therefore deletes. */
  leaving: { resource: Resource; live: Live }[];
}

/** The live objects of a CRD, in one of its live versions, and the version of the new CRD that they must fit. */
export interface VersionInUse {
  now: DefinedVersion;
  next: DefinedVersion | undefined;
  objects: Value[] | MissingFact;
}

export interface CrdChange {
  resource: Resource;
  /** Helm applies a template, but never a file under `crds/`. */
  origin: "template" | "crds" | "leaving";
  live: Live;
  /** Only those that the change touches. */
  versions: VersionInUse[];
}

declare module "../../core/check.js" {
  interface Facts {
    target: Target;
    rendering: Rendering;
    change: Change;
    crds: CrdChange[];
    valueUse: ValueUse;
    /** Whether helm refuses the same values over the installed chart's defaults. */
    reuseFails: boolean;
  }
}
