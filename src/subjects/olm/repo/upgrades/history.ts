import { once, remember, unique } from "../../../../core/collections.js";
import { parseOlmRange } from "../../../../version/olm-range.js";
import { compareVersions, parseStrict } from "../../../../version/semver.js";
import type { SemVer } from "../../../../version/semver.js";
import { firstWhere, positionAmong, runsInRange } from "../intervals.js";
import type { Run } from "../intervals.js";
import type { Listing } from "../listing.js";
import { unlessStopped } from "../operator.js";
import type { Operator } from "../operator.js";
import type { Comparison } from "./compare.js";
import type { CrdOutline, CrdOutlines } from "./outlines.js";

/** What a CSV or a channel's entry says that a bundle upgrades. */
export interface Edges {
  replaces?: string;
  skips?: readonly string[];
  skipRange?: string;
}

/** A CRD as a cluster has it before an upgrade. */
export interface EarlierCrd {
  from: Listing;
  outline: CrdOutline;
}

/** Neighbouring versions, from `start` to `end`, whose CRDs are alike. */
interface Stretch {
  start: number;
  end: number;
  /** That of the first. */
  outline: CrdOutline;
}

/** A finding names the forms of a CRD that it is about. Under a skipRange, this many of the newest are always looked at. */
const NEWEST_FORMS = 8;

/** Finds the CRDs that each bundle of an operator can be installed over. */
export class UpgradeHistory {
  readonly #ladder = once(() =>
    this.operator.listings
      .flatMap((listing) => {
        const version = versionOf(listing);
        return version ? [{ listing, version }] : [];
      })
      .toSorted((a, b) => compareVersions(a.version, b.version)),
  );
  readonly #versions = once(() => this.#ladder().map(({ version }) => version));
  readonly #byOutline = remember((name: string) => this.#stretches(name, (outline) => outline));
  readonly #byStorage = remember((name: string) =>
    this.#stretches(name, ({ scope, storage }) => `${scope} ${storage}`),
  );
  readonly #byVersions = remember((name: string) =>
    this.#stretches(name, ({ versions }) => versions.map((version) => version.name).join(" ")),
  );
  /** The stretches whose CRD the next one cannot stand for. */
  readonly #breaks = remember((comparison: Comparison) =>
    remember((name: string): Stretch[] =>
      this.#byOutline(name).filter((stretch, index, all) => {
        const next = all[index + 1];
        return !next || !comparison.standsFor(next.outline, stretch.outline);
      }),
    ),
  );

  constructor(
    private readonly operator: Operator,
    readonly crds: CrdOutlines,
    private readonly edgesOf: (listing: Listing) => readonly Edges[],
  ) {}

  /** The bundles that it names, in any channel, since a subscription can change its channel. */
  readonly #named = remember((listing: Listing): Listing[] => {
    const names = this.edgesOf(listing).flatMap(({ replaces = "", skips = [] }) => [replaces, ...skips]);
    return unique(names)
      .flatMap((name) => (name && this.operator.byFullName().get(name)) || [])
      .filter((other) => other !== listing);
  });

  readonly #crdsNamed = remember((name: string) => remember((from: Listing) => this.#crdIn(from, name).at(0)));

  /** The lower versions that its skipRanges cover. */
  readonly #runs = remember((listing: Listing): Run[] =>
    unique(this.edgesOf(listing).map(({ skipRange = "" }) => skipRange)).flatMap((text) => {
      const range = text ? parseOlmRange(text) : undefined;
      return range ? runsInRange(this.#versions(), range, this.#positionOf(listing)) : [];
    }),
  );

  /** One for each scope and storage version that the CRD has in any predecessor. */
  storagesBefore(listing: Listing, name: string): EarlierCrd[] {
    return this.#before(listing, name, this.#byStorage(name));
  }

  /** The names of the versions that the CRD has in any predecessor. */
  versionsBefore(listing: Listing, name: string): string[] {
    const earlier = this.#before(listing, name, this.#byVersions(name));
    const outlines = unique(earlier.map(({ outline }) => outline));
    return unique(outlines.flatMap(({ versions }) => versions.map((version) => version.name)));
  }

  /**
   * Predecessors from which the upgrade of a CRD is unsafe. There is one whenever any predecessor is such, although not
   * all are compared: that would take the square of the number of bundles.
   */
  unsafeBefore(listing: Listing, after: CrdOutline, comparison: Comparison): EarlierCrd[] {
    const { name } = after;
    const isUnsafe = ({ outline }: { outline: CrdOutline }): boolean => comparison.changes(outline, after).length > 0;
    const covered = this.#runs(listing).flatMap((run) => {
      const all = this.#byOutline(name);
      const [first, past] = indexesMet(all, run);
      const newest = Math.max(first + 1, past - NEWEST_FORMS);
      const chosen = first < past ? [...all.slice(first, first + 1), ...all.slice(newest, past)] : [];
      if (newest > first + 1) {
        // Each other form between those has a later one that stands for it.
        const breaks = this.#breaks(comparison)(name);
        const [from, to] = indexesMet(breaks, [all[first]?.end ?? 0, all[newest]?.start ?? 0]);
        const most = chosen.length + NEWEST_FORMS;
        for (let index = to - 1; index >= from && chosen.length < most; index--)
          chosen.splice(1, 0, ...breaks.slice(index, index + 1).filter(isUnsafe));
      }
      return this.#newestOf(chosen, run, name);
    });
    return [...this.#inNamed(listing, name), ...covered].filter(isUnsafe);
  }

  /** The last of the lower versions that stored the CRD's objects in this version. */
  lastToStore(listing: Listing, name: string, version: string): Listing | undefined {
    const found = this.#within(this.#byStorage(name), [0, this.#positionOf(listing)], name);
    return found.find(({ outline }) => outline.storage === version)?.from;
  }

  #before(listing: Listing, name: string, stretches: readonly Stretch[]): EarlierCrd[] {
    const covered = this.#runs(listing).flatMap((run) => this.#within(stretches, run, name));
    return [...this.#inNamed(listing, name), ...covered];
  }

  #inNamed(listing: Listing, name: string): EarlierCrd[] {
    return this.#named(listing)
      .map(this.#crdsNamed(name))
      .filter((crd) => crd !== undefined);
  }

  #crdIn(from: Listing | undefined, name: string): EarlierCrd[] {
    const outline = from && this.crds.of(from.name).get(name)?.outline;
    return outline ? [{ from, outline }] : [];
  }

  #positionOf(listing: Listing): number {
    const own = versionOf(listing);
    return own ? positionAmong(this.#versions(), own, 0) : 0;
  }

  #stretches(name: string, keyOf: (outline: CrdOutline) => unknown): Stretch[] {
    const stretches: (Stretch & { key: unknown })[] = [];
    for (const [position, { listing }] of this.#ladder().entries()) {
      const [crd] = this.#crdIn(listing, name);
      if (!crd) continue;
      const [key, last] = [keyOf(crd.outline), stretches.at(-1)];
      if (last?.end === position && last.key === key) last.end++;
      else stretches.push({ start: position, end: position + 1, outline: crd.outline, key });
    }
    return stretches;
  }

  #within(stretches: readonly Stretch[], run: Run, name: string): EarlierCrd[] {
    return this.#newestOf(stretches.slice(...indexesMet(stretches, run)), run, name);
  }

  /** The newest bundle that each stretch has within the run, the newest first. */
  #newestOf(stretches: readonly Stretch[], [, end]: Run, name: string): EarlierCrd[] {
    return stretches
      .toReversed()
      .flatMap((stretch) => this.#crdIn(this.#ladder()[Math.min(stretch.end, end) - 1]?.listing, name));
  }
}

/** The first of the stretches that a run meets, and the one after the last. */
function indexesMet(stretches: readonly Stretch[], [start, end]: Run): [number, number] {
  return [
    firstWhere(stretches.length, (index) => (stretches[index]?.end ?? 0) > start),
    firstWhere(stretches.length, (index) => (stretches[index]?.start ?? 0) >= end),
  ];
}

/** OLM tests a skipRange against spec.version. */
function versionOf(listing: Listing): SemVer | undefined {
  return unlessStopped(() => parseStrict(listing.csv.text("spec", "version")) ?? parseStrict(listing.csvName.version));
}
