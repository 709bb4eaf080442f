import { defineCheck } from "../../../../core/check.js";
import type { Place } from "../../../../core/finding.js";
import { listSome, quote } from "../../../../core/words.js";
import { ANNOTATION } from "../../annotation-keys.js";
import { danglingIn } from "../graph.js";
import type { GraphNode } from "../graph.js";
import { SKIP_RANGE } from "../listing.js";
import type { Operator } from "../operator.js";

declare module "../../../../core/check.js" {
  interface Facts {
    /** The channels of the bundles that are being judged, or null for all. */
    judgedChannels: readonly string[] | null;
    /** Whether a skipRange is no way out of a bundle. */
    strictGraph: boolean;
  }
}

function namesOf(nodes: readonly GraphNode[]): string {
  return listSome(nodes.map(({ listing }) => listing.name));
}

/** One field can be at fault in several channels, so the channel is part of what identifies the finding. */
function inChannel(channel: string, place: Place | undefined): Place | undefined {
  return place && { ...place, path: [...(place.path ?? []), channel] };
}

export const danglingBundle = defineCheck({
  id: "catalog/dangling-bundle",
  severity: "error",
  summary: "A bundle below the head of its channel cannot be upgraded to any other.",
  why: "Whoever runs that version is stuck on it.",
  remedy: "Name it in spec.replaces or spec.skips of a later bundle in the channel.",
  needs: ["judgedChannels", "strictGraph"],
  *run(operator: Operator, { judgedChannels, strictGraph }) {
    for (const graph of operator.graphs()) {
      const dangling = danglingIn(graph, strictGraph);
      if (dangling.length === 0 || judgedChannels?.includes(graph.name) === false) continue;
      yield {
        message: `in channel ${quote(graph.name)}, nothing upgrades ${namesOf(dangling)}; the head is ${graph.nodes.at(-1)?.listing.name}`,
        at: inChannel(graph.name, dangling[0]?.listing.atAnnotation(ANNOTATION.channels)),
      };
    }
  },
});

export const upgradeLoop = defineCheck({
  id: "catalog/upgrade-loop",
  severity: "error",
  summary: "The upgrades in a channel lead in a circle.",
  why: "OLM cannot tell which version is the newest, and may upgrade for ever.",
  remedy: "Let replaces, skips and olm.skipRange name only earlier versions.",
  *run(operator: Operator) {
    for (const { name, loops } of operator.graphs()) {
      const [first = []] = loops;
      const [lowest] = first;
      if (!lowest) continue;
      // Whatever leads into the lowest bundle of a loop leads backward.
      const back = first.flatMap(({ upgrades }) => upgrades).find(({ to }) => to === lowest);
      const what = loops.every((loop) => loop.length === 1)
        ? `${namesOf(loops.flat())} can be upgraded to ${loops.length === 1 ? "itself" : "themselves"}`
        : `upgrades lead in a circle through ${namesOf(loops.flat())}`;
      yield {
        message: `in channel ${quote(name)}, ${what}`,
        at: inChannel(name, lowest.listing.csv.at(...(back?.path ?? SKIP_RANGE))),
      };
    }
  },
});

export const skipRangeOnly = defineCheck({
  id: "catalog/skip-range-only",
  severity: "warning",
  summary: "Only a skipRange leads out of a bundle below the head.",
  why: "opm does not count that as an edge. In a file-based catalog the bundle would be a second head.",
  remedy: "Also name it in spec.replaces or spec.skips of a later bundle in the channel.",
  needs: ["judgedChannels", "strictGraph"],
  *run(operator: Operator, { judgedChannels, strictGraph }) {
    // Under --strict-graph these bundles dangle.
    for (const graph of strictGraph ? [] : operator.graphs()) {
      const onlyByRange = danglingIn(graph, true).filter(({ rangeUpgrade }) => rangeUpgrade);
      if (onlyByRange.length === 0 || judgedChannels?.includes(graph.name) === false) continue;
      yield {
        message: `in channel ${quote(graph.name)}, only a skipRange upgrades ${namesOf(onlyByRange)}`,
        at: inChannel(graph.name, onlyByRange[0]?.listing.atAnnotation(ANNOTATION.channels)),
      };
    }
  },
});
