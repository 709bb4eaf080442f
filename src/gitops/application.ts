import type { Reported } from "../core/check.js";
import type { RenderContext } from "../helm/render-context.js";
import type { KubeObject } from "../k8s/object.js";
import type { Install } from "../objects/judge-objects.js";
import type { SourceUse } from "./repository.js";
import type { Site } from "./site.js";

/** An object that makes a controller install more objects, such as a Flux Kustomization or an Argo CD Application. */
export interface Application {
  /** Its subject: the site's folder, and then its kind, namespace and name. */
  id: string;
  declaration: KubeObject;
  /** The application that installs the declaration. */
  parent?: Application;
  site: Site;
}

/** When a controller deletes what an application has installed. */
export interface Pruning {
  /** It deletes an object that has left the source. */
  prunes: boolean;
  /** It deletes all of them when the application is deleted. */
  cascades: boolean;
  /** Whether an object is marked to stay, when it has left the source or when the application is deleted. */
  keeps(object: KubeObject, event: "prune" | "cascade"): boolean;
  /** How to keep an object. */
  remedy: string;
}

/** What an application installs, and how. */
export interface Delivery extends Pick<Install, "namespace" | "method" | "installer"> {
  objects: readonly KubeObject[];
  /** The other forms that some of them take in an upgrade. */
  alternates?: readonly KubeObject[];
  /** The controller makes this Namespace if it is missing. */
  createdNamespace?: KubeObject;
  /** The controller deletes an object that it cannot update, and creates it again. */
  isForced?: boolean;
  /** Its chart gets a whole file of values that could not be read. */
  hasUnseenValues?: boolean;
  /** Tells apart the clusters of one site. It is empty for the controller's own. */
  destination: string;
  pruning: Pruning;
}

export interface DeliveryContext extends RenderContext {
  /** Take down the files and folders of the user's tree that the application is made from. */
  reads: Set<string>;
  /** Those that mean something only within it. */
  parts: Set<string>;
  /** Those whose absence matters too. */
  probes: Set<string>;
  isExcluded: (path: string, isFolder: boolean) => boolean;
}

/** What is particular to Flux, or to Argo CD. */
export interface Controller extends Pick<RenderContext, "helmCharts"> {
  isApplication(object: KubeObject): boolean;
  /** The paths that it names in git repositories. `find` looks for another object of the tree. */
  usesOf(declaration: KubeObject, find: Site["find"]): SourceUse[];
  /** Lower goes first. Above 0, it lacks something that another application may yet install. */
  readiness?(application: Application): number;
  /** The names of the objects and applications whose arrival may change its readiness. */
  awaitedBy?(declaration: KubeObject): string[];
  /** Undefined if there are no objects to be had, and then the reason is recorded. */
  deliver(application: Application, context: DeliveryContext): Promise<Delivery | undefined>;
  /** For the rules about several applications, once all are known. */
  review?(application: Application, sites: readonly Site[], context: RenderContext): void;
}

export function lineageOf(application: Application): Application[] {
  return [...(application.parent ? lineageOf(application.parent) : []), application];
}

/** Nothing installs a detached declaration, so its faults cannot block. */
export function asFarAsInstalled(check: Reported, { site }: Application): Reported {
  return site.isDetached ? { ...check, severity: "warning" } : check;
}
