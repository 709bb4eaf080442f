import type { CheckInfo, Omission, Problem, Reported } from "../core/check.js";
import type { Place } from "../core/finding.js";
import type { Recorder } from "../core/recorder.js";
import { Cache } from "../host/cache.js";
import type { ObjectIndex } from "../k8s/object-index.js";
import type { KubeVersion } from "../version/kube-version.js";
import type { ServedKind } from "./capabilities.js";
import { Helm } from "./program.js";
import { RemoteCharts } from "./remote-charts.js";

export interface FetchOptions {
  /** Get remote charts, dependencies and bases. Without it they come from the cache, or are left out. */
  fetch?: boolean;
  /** By default $HOLDSHORT_CACHE, or else holdshort in the user's cache folder. */
  cacheDir?: string;
  /** As `fetch`, for the resources of kustomizations alone. */
  allowRemoteResources?: boolean;
  /** Registries to reach without TLS. */
  plainHttp?: readonly string[];
  showValues?: boolean;
}

/** What all renders and builds of a run share. */
export class RenderTools {
  readonly helm = new Helm();
  readonly cache: Cache;
  readonly charts: RemoteCharts;

  constructor(readonly options: FetchOptions = {}) {
    this.cache = new Cache(options.cacheDir);
    this.charts = new RemoteCharts(this.helm, this.cache, options);
  }

  close(): void {
    this.charts.close();
    this.cache.close();
  }
}

/** As much of a target as a render needs. */
export interface ChartTarget {
  kubeVersion: KubeVersion;
  cluster?: { served: readonly ServedKind[] };
  held: ObjectIndex;
  showValues?: boolean;
  policy?: unknown;
}

export interface RenderContext {
  tools: RenderTools;
  target: ChartTarget;
  /** Takes down why something was not rendered. */
  out: Recorder;
  /** The applications that lead here. Each finding and each object gets them. */
  via?: readonly string[];
  /** For the charts in a kustomization: Flux refuses them, and Argo CD tells them the cluster's APIs. */
  helmCharts?: "refused" | "told-apis";
}

export function reached(place: Place, { via }: RenderContext): Place {
  return via ? { ...place, via } : place;
}

export function reportIn(context: RenderContext, check: Reported, problem: Problem): void {
  context.out.report(check, { ...problem, at: reached(problem.at ?? {}, context) });
}

export const FETCH_REMEDY = "Run once with --fetch. Later runs take it from the cache.";

/** For what is remote and not in the cache. A policy cannot pass objects that it has not seen. */
export function skipUnfetched(
  { out, target }: RenderContext,
  check: CheckInfo,
  what: string,
  rest: Pick<Omission, "at" | "unchecked">,
): void {
  const remedy = FETCH_REMEDY;
  out.skip(check, { cause: target.policy ? "failed" : "off", reason: `${what} was not fetched`, remedy, ...rest });
}

/** A version in a tag or a URL is taken to stay what it is. */
export function isFixedRevision(text: string): boolean {
  return /(?:^|[/=@-])v?\d+\.\d+\.\d+|(?:^|[/=@])[\da-f]{7,64}(?:$|[/&])/.test(text);
}

/** For a branch or a range that was taken from the cache. */
export function skipStale({ out }: RenderContext, check: CheckInfo, what: string, at: Place | undefined): void {
  const reason = `${what} was taken from the cache, and may have changed since it was fetched`;
  out.skip(check, { cause: "off", reason, at, remedy: "Run with --fetch, or name an exact version." });
}
