import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { LookupError } from "../core/errors.js";
import type { Place } from "../core/finding.js";
import { plainAddress } from "../host/cache.js";
import { gitCheckout } from "../host/git-checkout.js";
import type { GitSource } from "../host/git-checkout.js";
import { isWithin } from "../input/files.js";
import { filesOfChart } from "./chart-files.js";
import { reading } from "./chart.js";
import { notRendered } from "./checks.js";
import type { StoredChart } from "./dependencies.js";
import { describeChart } from "./remote-charts.js";
import type { RemoteChart } from "./remote-charts.js";
import { skipUnfetched } from "./render-context.js";
import type { RenderContext } from "./render-context.js";

export interface LocalChart {
  /** A folder or an archive. */
  path: string;
  /** Its name in findings, if that is not its path. */
  shownAs?: string;
  /** No `file://` dependency may lie outside this folder. */
  root?: string;
  /** It lies in something that was fetched, so findings do not point at its files. */
  isFetched?: boolean;
}

export interface ChartInGit {
  git: GitSource;
  /** Within the repository. */
  path: string;
}

export type ChartLocation = LocalChart | ChartInGit | RemoteChart;

/** Undefined if it is remote and was not fetched, which is recorded. Throws a `LookupError`. */
export async function openChart(
  location: ChartLocation,
  at: Place | undefined,
  context: RenderContext,
): Promise<(StoredChart & Pick<LocalChart, "root">) | undefined> {
  const local = await toLocal(location, context);
  if (typeof local === "string") {
    skipUnfetched(context, notRendered, local, { at, unchecked: "chart" });
    return undefined;
  }
  const { path, shownAs = path, root, isFetched } = local;
  const files = reading(shownAs, () => filesOfChart(path));
  const staleAs = "repository" in location ? context.tools.charts.describeIfStale(location) : undefined;
  return { files, path, shownAs, root, staleAs, namedAt: isFetched ? (at ?? { file: shownAs }) : undefined };
}

/** Or else what to call the chart that is not at hand. */
async function toLocal(location: ChartLocation, { tools, target }: RenderContext): Promise<LocalChart | string> {
  if ("repository" in location) {
    const [path, shownAs] = [await tools.charts.obtain(location), describeChart(location)];
    return path === undefined ? `the chart ${shownAs}` : { path, shownAs, isFetched: true };
  }
  if (!("git" in location)) return location;

  const shownAs = `${location.path} in ${plainAddress(location.git.url)}`;
  const root = await tools.cache.obtain(gitCheckout(location.git, target.showValues), tools.options.fetch === true);
  if (root === undefined) return `the chart ${shownAs}`;
  const path = join(root, location.path);
  if (!existsSync(path) || !isWithin(realpathSync.native(path), realpathSync.native(root)))
    throw new LookupError(`there is no chart ${shownAs}`);
  return { path, shownAs, root, isFetched: true };
}
