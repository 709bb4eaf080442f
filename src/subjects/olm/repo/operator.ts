import { CannotJudge } from "../../../core/check.js";
import { groupBy, once } from "../../../core/collections.js";
import type { RepoConfig } from "./config.js";
import { buildGraphs } from "./graph.js";
import type { ChannelGraph } from "./graph.js";
import type { Listing, ManifestSummary } from "./listing.js";
import type { RepoFile } from "./repo-file.js";

export const GRAPH_MODES = ["replaces-mode", "semver-mode"];

/** The plan of an operator in a repository: its ci.yaml and all of its bundles. */
export class Operator {
  // Each bundle is compared with all the others, so what that takes is worked out once.
  readonly packageNames = once(() => this.#groups((listing) => listing.packageName || undefined));
  readonly csvNames = once(() => this.#groups((listing) => listing.csvName.name));
  readonly byFullName = once(() => this.#groups((listing) => listing.fullName));
  readonly channelMembers = once(() => {
    const memberships = this.listings.flatMap((listing) => listing.channels.map((channel) => ({ channel, listing })));
    return new Map(
      [...groupBy(memberships, ({ channel }) => channel)].map(([channel, members]) => [
        channel,
        members.map(({ listing }) => listing),
      ]),
    );
  });
  /** Throws `CannotJudge` when the graph cannot be built. */
  readonly graphs: () => ChannelGraph[] = once(() => buildGraphs(this));

  constructor(
    readonly name: string,
    readonly path: string,
    readonly ci: RepoFile,
    readonly listings: readonly Listing[],
    /** The paths of the folders that are named like a version but are no bundles. */
    readonly strays: readonly string[],
    readonly config: RepoConfig,
  ) {}

  /** Whether its catalogs are written by hand, so that the bundles' own edges do not count. */
  get isFbc(): boolean {
    return Boolean(this.ci.get("fbc", "enabled"));
  }

  get mode(): string {
    return this.ci.text("updateGraph") || "replaces-mode";
  }

  /** Bundles whose key cannot be read are left out. */
  #groups(keyOf: (listing: Listing) => string | undefined): Map<string, Listing[]> {
    const groups = groupBy(this.listings, (listing) => unlessStopped(() => keyOf(listing)));
    return new Map([...groups].flatMap(([key, members]) => (key === undefined ? [] : [[key, members]])));
  }
}

export function unlessStopped<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof CannotJudge) return undefined;
    throw error;
  }
}

/** The plan of one bundle in a repository. */
export interface Submission {
  operator: Operator;
  listing: Listing;
  manifests: ManifestSummary;
}
