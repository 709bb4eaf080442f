import { defineCheck } from "../../../../core/check.js";
import type { Problem } from "../../../../core/check.js";
import { groupBy, unique } from "../../../../core/collections.js";
import { countOf, listSome } from "../../../../core/words.js";
import type { Listing } from "../listing.js";
import { BY_OLM_V0, hasVersion, refusals } from "../upgrades/compare.js";
import type { UpgradeHistory } from "../upgrades/history.js";
import { BY_OLM_V1 } from "../upgrades/olm-v1.js";
import type { BundleCrd } from "../upgrades/outlines.js";

/** A bundle, with the bundles that a cluster can come to it from. */
export interface Arrival {
  listing: Listing;
  history: UpgradeHistory;
}

const MOST_CHANGES_NAMED = 3;

const KEEP_THE_VERSION =
  "Keep the version in spec.versions, if need be with `served: false`, until a release has migrated the objects and status.storedVersions.";

function upgradeFrom(sources: readonly { from: Listing }[]): string {
  return `the upgrade from ${listSome(unique(sources.map(({ from }) => from.name)))}`;
}

export const upgradeRefused = defineCheck({
  id: "catalog/upgrade-refused",
  severity: "error",
  summary: "A CRD changes its scope, or drops a version that was stored, since a bundle that this one upgrades.",
  why: "The API server refuses the new CRD over the old one, so the upgrade fails on every cluster that runs that bundle.",
  remedy: KEEP_THE_VERSION,
  *run(arrival: Arrival) {
    const { listing, history } = arrival;
    for (const [name, crd] of history.crds.of(listing.name)) {
      const found = history
        .storagesBefore(listing, name)
        .flatMap(({ from, outline }) => refusals(outline, crd.outline).map((refusal) => ({ from, ...refusal })));
      for (const [text, same] of groupBy(found, (refusal) => refusal.text)) {
        const [{ field }] = same;
        yield {
          message: `${upgradeFrom(same)} fails: the CRD ${name} ${text}`,
          at: crd.at("spec", field),
          ...(field === "scope" && { remedy: "Keep the scope, and give the new API a CRD with another name." }),
        };
      }
      if (found.length === 0) yield* onceStored(arrival, crd);
    }
  },
});

/** A cluster remembers each version that it ever stored, unless the operator has migrated it, which does not show. */
function* onceStored({ listing, history }: Arrival, { outline, at }: BundleCrd): Generator<Problem> {
  for (const version of history.versionsBefore(listing, outline.name)) {
    const storer = hasVersion(outline, version) ? undefined : history.lastToStore(listing, outline.name, version);
    if (!storer) continue;
    yield {
      message: `the CRD ${outline.name} drops ${version}, so the upgrade fails on a cluster that once ran ${storer.name}, unless its stored objects were migrated`,
      severity: "warning",
      at: at("spec", "versions"),
    };
  }
}

export const upgradeUnsafe = defineCheck({
  id: "catalog/upgrade-unsafe",
  severity: "warning",
  summary: "A version of a CRD takes less than it did in a bundle that this one upgrades.",
  why: "OLM v1 refuses such an upgrade. OLM v0 refuses it if an existing object no longer fits, and a removed field loses its data.",
  remedy: "Leave that version's schema as it was, and make the change in a new version of the API.",
  needs: ["olmVersion"],
  *run({ listing, history }: Arrival, { olmVersion }): Generator<Problem> {
    const comparison = olmVersion === "v1" ? BY_OLM_V1 : BY_OLM_V0;
    for (const [name, { outline, versionPaths, at }] of history.crds.of(listing.name)) {
      const found = history.unsafeBefore(listing, outline, comparison);
      const changes = [...groupBy(found, (earlier) => earlier.outline)].flatMap(([before, [{ from }]]) =>
        comparison.changes(before, outline).map((change) => ({ from, ...change })),
      );
      const [first] = changes;
      if (first) {
        const texts = unique(changes.map(({ version, text }) => `in ${version}, ${text}`));
        const more = texts.length - MOST_CHANGES_NAMED;
        const rest = more > 0 ? `; and ${countOf(more, "more change")}` : "";
        yield {
          message: `${upgradeFrom(changes)} is not safe for the CRD ${name}: ${texts.slice(0, MOST_CHANGES_NAMED).join("; ")}${rest}`,
          severity: olmVersion === "v1" ? "error" : "warning",
          at: at(...(versionPaths[first.index] ?? [])),
        };
      }
    }
  },
});

export const UPGRADE_CHECKS = [upgradeRefused, upgradeUnsafe];
