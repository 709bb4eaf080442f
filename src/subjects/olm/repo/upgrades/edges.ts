import { groupBy, once } from "../../../../core/collections.js";
import type { Catalog } from "../../catalog/catalog.js";
import type { Listing } from "../listing.js";
import { unlessStopped } from "../operator.js";
import type { Operator } from "../operator.js";
import type { Edges } from "./history.js";

/** What each bundle upgrades: by the operator's catalogs if it writes them itself, or else by its graph mode. */
export function edgesIn(operator: Operator, catalogs: () => readonly Catalog[]): (listing: Listing) => Edges[] {
  const entries = once(() => {
    const channels = catalogs().flatMap((catalog) => catalog.channels);
    return groupBy(
      channels.flatMap(({ value }) => value.entries ?? []),
      ({ name }) => name,
    );
  });
  const steps = once(() =>
    groupBy(
      operator
        .graphs()
        .flatMap(({ nodes }) => nodes.map(({ listing, index }) => ({ listing, from: nodes[index - 1] }))),
      ({ listing }) => listing,
    ),
  );

  function edgesOf(listing: Listing): Edges[] {
    if (operator.isFbc) return entries().get(listing.fullName) ?? [];
    if (operator.mode !== "semver-mode")
      return [{ replaces: listing.replaces, skips: listing.skips, skipRange: listing.skipRange }];
    // The catalog keeps a skipRange in this mode too, and OLM follows it.
    const { skipRange } = listing;
    return (steps().get(listing) ?? []).map(({ from }) => ({ replaces: from?.listing.fullName, skipRange }));
  }
  // Whatever hides the edges is an error of its own.
  return (listing) => unlessStopped(() => edgesOf(listing)) ?? [];
}
