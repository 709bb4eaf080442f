import * as fc from "fast-check";
import { expect, test } from "vitest";
import { inOlmRange, parseOlmRange } from "../../../version/olm-range.js";
import { compareVersions, parseStrict } from "../../../version/semver.js";
import { buildGraphs, danglingIn } from "./graph.js";

function graphOf(bundles) {
  const listings = bundles.map(({ version, replaces, skipRange = "" }) => ({
    name: version,
    csvName: { name: "a", version },
    replaces: replaces ? `a.v${replaces}` : "",
    skips: [],
    skipRange,
  }));
  return buildGraphs({
    mode: "replaces-mode",
    ci: undefined,
    channelMembers: () => new Map([["stable", listings]]),
  })[0];
}

const names = (nodes) => nodes.map(({ listing }) => listing.name);

/** The rule, edge by edge. */
function leadsTo(from, to) {
  const [a, b, range] = [parseStrict(from.version), parseStrict(to.version), parseOlmRange(to.skipRange)];
  const byRange = range && inOlmRange(a, range) && (a.prerelease.length === 0 || compareVersions(b, a) > 0);
  return to.replaces === from.version || Boolean(byRange);
}

const version = fc
  .tuple(fc.nat(5), fc.constantFrom("", "", "-rc.1", "-rc.2"))
  .map(([minor, suffix]) => `1.${minor}.0${suffix}`);
const bound = fc.tuple(fc.constantFrom("<", "<", "<=", ">=", "!=", ""), version).map((parts) => parts.join(""));
const skipRange = fc
  .array(fc.array(bound, { minLength: 1, maxLength: 2 }), { maxLength: 2 })
  .map((ors) => ors.map((ands) => ands.join(" ")).join(" || "));
const channel = fc.uniqueArray(fc.record({ version, replaces: fc.option(version), skipRange }), {
  selector: (bundle) => bundle.version,
  minLength: 1,
});

test("finds the dangling bundles and the loops that listing every edge would", () => {
  fc.assert(
    fc.property(channel, (bundles) => {
      const sorted = bundles.toSorted((a, b) => compareVersions(parseStrict(a.version), parseStrict(b.version)));
      const next = (from) => sorted.filter((to) => leadsTo(from, to));
      const reachesItself = (start) => {
        const reached = new Set(next(start));
        for (const bundle of reached) for (const to of next(bundle)) reached.add(to);
        return reached.has(start);
      };
      const graph = graphOf(bundles);
      expect(names(danglingIn(graph, false))).toEqual(
        sorted
          .slice(0, -1)
          .filter((from) => next(from).length === 0)
          .map((bundle) => bundle.version),
      );
      expect(new Set(names(graph.loops.flat()))).toEqual(
        new Set(sorted.filter(reachesItself).map((bundle) => bundle.version)),
      );
    }),
  );
});

test("20,000 bundles that each skip all earlier ones take a few runs each, and no recursion", () => {
  const bundles = Array.from({ length: 20_000 }, (_, patch) => ({
    version: `1.0.${patch}`,
    skipRange: `<1.0.${patch}`,
  }));
  const graph = graphOf(bundles);
  expect([danglingIn(graph, false), graph.loops]).toEqual([[], []]);
  expect(graph.nodes.flatMap(({ covers }) => covers)).toHaveLength(19_999);
  expect(graphOf([{ version: "0.1.0", replaces: "1.0.19999" }, ...bundles]).loops[0]).toHaveLength(20_001);
});
