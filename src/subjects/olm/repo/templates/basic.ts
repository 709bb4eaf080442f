import type { Omission, Problem } from "../../../../core/check.js";
import { groupBy, isFirstTime, remember, repeats, unique } from "../../../../core/collections.js";
import type { Place } from "../../../../core/finding.js";
import type { Path, Value } from "../../../../core/value.js";
import { countOf, listSome, quote } from "../../../../core/words.js";
import { compareVersions, parseStrict } from "../../../../version/semver.js";
import type { SemVer } from "../../../../version/semver.js";
import { addBlob, emptyCatalog } from "../../catalog/catalog.js";
import type { BundleBlob, Catalog, ChannelBlob } from "../../catalog/catalog.js";
import { splitCsvName } from "../listing.js";
import type { Operator } from "../operator.js";
import { bundleFinder, unknownImages } from "./template.js";
import type { Release, Template } from "./template.js";

type At = (...path: Path) => Place;

/** `entries` are the template's documents, or undefined for a template that the first release is to create. */
export function renderBasic(
  operator: Operator,
  { entries, at }: { entries: readonly Value[] | undefined; at: At },
  releases: readonly Release[],
): Omit<Template, "name"> {
  const catalog = emptyCatalog();
  for (const [index, value] of (entries ?? []).entries())
    addBlob(catalog, value, { section: operator.name, place: (path) => at("entries", index, ...path) });
  const [first] = releases;
  if (!entries && first) {
    const defaultChannel = first.defaultChannel ?? first.channels[0] ?? "";
    const value = { schema: "olm.package", name: operator.name, defaultChannel };
    addBlob(catalog, value, { section: operator.name, place: () => first.at() });
  }

  const problems = nameBundles(catalog, operator, at);
  const released = new Set(entryNames(catalog.channels));
  const waiting = releases.filter(({ isNew, entry }) => isNew || !released.has(entry.name));
  const newestIn = remember((name: string) => newestOf(catalog.channels.filter((channel) => channel.name === name)));
  const withdrawn = new Set(waiting.filter((release) => isWithdrawn(release, newestIn)));
  for (const release of withdrawn) problems.push(leftOut(release));
  const added = waiting.filter((release) => !withdrawn.has(release));
  addReleases(catalog, added, operator.name);
  return { catalog, problems };
}

/** Gives each image the name that pulling it would. Where that is not known, only the numbers can be compared. */
function nameBundles(catalog: Catalog, operator: Operator, at: At): Template["problems"] {
  const problems: Problem[] = catalog.bundles.flatMap(shapeProblems);
  const findBundle = bundleFinder(operator);
  const packageName = catalog.packages[0]?.name ?? operator.name;
  const repeated = new Set(repeats(catalog.bundles, ({ value }) => value.image ?? ""));
  for (const { value, at: within } of repeated)
    if (value.image) problems.push({ message: `the image ${value.image} is listed twice`, at: within("image") });

  const images = catalog.bundles.filter((blob) => blob.value.image && !repeated.has(blob));
  const known = images.flatMap((blob): BundleBlob[] => {
    const listing = findBundle(blob.value.image ?? "");
    return listing ? [{ ...blob, name: listing.fullName, packageName, at: () => blob.at("image") }] : [];
  });
  const unknown = images.length - known.length;
  const names = new Set(known.map(({ name }) => name));
  const unmatched = unknown === 0 ? [] : entryNames(catalog.channels).filter((name) => !names.has(name));
  if (unmatched.length !== unknown && catalog.damaged.size === 0 && problems.length === 0) {
    const which = unmatched.length > unknown ? `; no tag names ${listSome(unmatched.toReversed())}` : "";
    problems.push({
      message: `it lists ${countOf(unknown, "image")} for the ${countOf(unmatched.length, "other entry", "other entries")} of its channels${which}`,
      remedy: "List one olm.bundle for each name in the channels, and no other.",
      at: at("entries"),
    });
  }
  catalog.bundles = [...known, ...unmatched.map((name) => standIn(name, packageName, () => at("entries")))];
  return [...problems, ...unknownImages(unknown, at("entries"))];
}

function shapeProblems({ value, at }: BundleBlob): Problem[] {
  if (!value.image) return [{ message: "an olm.bundle has no image", at: at("image") }];
  return (["package", "properties", "relatedImages"] as const)
    .filter((key) => value[key]?.length)
    .map((key) => ({
      message: `an olm.bundle has ${quote(key)}, which a basic template takes only from the image`,
      remedy: "Keep only schema and image.",
      at: at(key),
    }));
}

function entryNames(channels: readonly ChannelBlob[]): string[] {
  return unique(channels.flatMap(({ value }) => (value.entries ?? []).flatMap(({ name }) => name || [])));
}

function standIn(name: string, packageName: string, at: At): BundleBlob {
  return { name, packageName, section: packageName, value: { schema: "olm.bundle" }, at };
}

/** As the pipeline does once the bundles are merged. */
function addReleases(catalog: Catalog, releases: readonly Release[], operatorName: string): void {
  const packageName = catalog.packages[0]?.name ?? operatorName;
  const names = new Set(catalog.bundles.map(({ name }) => name));
  for (const [name, [{ at }]] of groupBy(releases, ({ entry }) => entry.name))
    if (!names.has(name)) catalog.bundles.push(standIn(name, packageName, () => at()));

  const places = new Map(catalog.channels.map(({ name }, index): [string, number] => [name, index]).toReversed());
  const additions = releases.flatMap((release) => release.channels.map((name) => ({ name, release })));
  for (const [name, same] of groupBy(additions, (addition) => addition.name)) {
    const index = places.get(name) ?? catalog.channels.length;
    const channel = catalog.channels[index] ?? {
      name,
      packageName: operatorName,
      section: operatorName,
      value: { schema: "olm.channel" },
      at: () => same[0].release.at("channels"),
    };
    catalog.channels[index] = withEntries(
      channel,
      same.map(({ release }) => release),
    );
  }
}

function newestOf(channels: readonly ChannelBlob[]): SemVer | undefined {
  const versions = entryNames(channels).flatMap((name) => parseStrict(splitCsvName(name)?.version ?? "") ?? []);
  return versions.toSorted(compareVersions).at(-1);
}

/** A release-config.yaml stays in place when its bundle is taken out of the template, or never gets into it. */
function isWithdrawn(release: Release, newestIn: (channel: string) => SemVer | undefined): boolean {
  const own = parseStrict(release.listing.csvName.version);
  if (release.isNew || release.isNamed || !own) return false;
  return release.channels.map(newestIn).some((newest) => newest !== undefined && compareVersions(newest, own) > 0);
}

function leftOut({ listing, at }: Release): Omission {
  return {
    cause: "off",
    reason: `${listing.name} was taken for withdrawn, since the template lacks it and has later versions`,
    remedy: "To judge it as a new release, name its folder or use --changed-since.",
    at: at(),
  };
}

function withEntries(channel: ChannelBlob, releases: readonly Release[]): ChannelBlob {
  const { entries = [] } = channel.value;
  const keyOf = ({ name, replaces, skips, skipRange }: (typeof entries)[number]): string =>
    JSON.stringify([name, replaces, skips, skipRange]);
  const [known, isNew] = [new Set(entries.map(keyOf)), isFirstTime()];
  const added = releases.filter(({ entry }) => !known.has(keyOf(entry)) && isNew(keyOf(entry)));
  return {
    ...channel,
    value: { ...channel.value, entries: [...entries, ...added.map(({ entry }) => entry)] },
    at(...path) {
      const [key, index, field = "replaces", ...rest] = path;
      const release =
        key === "entries" ? added.at(index === undefined ? -1 : Number(index) - entries.length) : undefined;
      if (!release || Number(index) < entries.length) return channel.at(...path);
      const object = { apiVersion: "", kind: "olm.channel", name: channel.name, namespace: channel.packageName };
      return { ...release.at(field === "name" ? "channels" : field, ...rest), object };
    },
  };
}
