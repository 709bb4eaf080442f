import type { Problem } from "../../../../core/check.js";
import { groupBy, repeats } from "../../../../core/collections.js";
import type { Place } from "../../../../core/finding.js";
import { formatPath, isMap } from "../../../../core/value.js";
import type { Path, Value, ValueMap } from "../../../../core/value.js";
import { nearest, quote } from "../../../../core/words.js";
import { boolean, decode, each, list, string, struct } from "../../../../schema/shape.js";
import type { Decoded } from "../../../../schema/shape.js";
import { compareVersions, formatVersion, parseStrict } from "../../../../version/semver.js";
import type { SemVer } from "../../../../version/semver.js";
import { addBlob, emptyCatalog } from "../../catalog/catalog.js";
import type { Listing } from "../listing.js";
import type { Operator } from "../operator.js";
import { bundleFinder, unknownImages } from "./template.js";
import type { Release, Template } from "./template.js";

type At = (...path: Path) => Place;

/** From the least stable up. */
const TRACKS = ["Candidate", "Fast", "Stable"] as const;

const FIELDS = {
  ...each(string, "Schema", "DefaultChannelTypePreference"),
  ...each(boolean, "GenerateMajorChannels", "GenerateMinorChannels"),
  ...each(struct({ Bundles: list(struct({ Image: string })) }), ...TRACKS),
};
const semverShape = struct(FIELDS);
const KEYS_BY_DEPTH = [Object.keys(FIELDS), ["Bundles"], [], ["Image"]];

type SemverTemplate = Decoded<typeof semverShape>;
type Stream = "major" | "minor";

interface Member {
  name: string;
  version: SemVer;
  /** A bundle that is still to be released has none. */
  image?: string;
  at: Place;
}

/** `value` is undefined for a template that the first release is to create. */
export function renderSemver(
  operator: Operator,
  { value = { GenerateMajorChannels: true, GenerateMinorChannels: true }, at }: { value: Value | undefined; at: At },
  releases: readonly Release[],
): Omit<Template, "name"> {
  const { value: template, mismatches = [] } = decode(semverShape, value);
  const faults = [
    ...unknownKeys(value, [], at),
    ...mismatches.map(({ path, problem }) => ({ message: `${formatPath(path)} ${problem}`, at: at(...path) })),
  ];
  if (!template || faults.length > 0) return { problems: faults };

  const findBundle = bundleFinder(operator);
  const problems = [...preferenceProblems(template, at)];
  let unknown = 0;
  const tracks = TRACKS.map((track) => {
    const images = (template[track]?.Bundles ?? []).map(({ Image: image = "" }, index) => ({
      image,
      listing: findBundle(image),
      at: at(track, "Bundles", index, "Image"),
    }));
    problems.push(...imageProblems(images, track));
    unknown += images.filter(({ listing }) => !listing).length;
    const listed = new Set(images.map(({ listing }) => listing));
    const added = releases
      .filter(({ listing, channels }) => channels.includes(track) && !listed.has(listing))
      .map(({ listing, at: within }) => ({ listing, at: within("channels") }));
    return { track, members: [...images, ...added].flatMap(toMember) };
  });
  if (unknown === 0 && tracks.every(({ members }) => members.length === 0))
    problems.push({ message: "it lists no bundle", at: at() });
  if (problems.length === 0) problems.push(...tracks.flatMap(({ members }) => [...versionClashes(members)]));
  if (problems.length > 0) return { problems };

  const catalog = emptyCatalog();
  for (const blob of toBlobs(operator.name, template, tracks))
    addBlob(catalog, blob, { section: operator.name, place: () => at() });
  const members = tracks.flatMap((track) => track.members);
  for (const [name, [{ image = "", at: place }]] of groupBy(members, (member) => member.name)) {
    const bundle = { schema: "olm.bundle", package: operator.name, name, image };
    addBlob(catalog, bundle, { section: operator.name, place: () => place });
  }
  return { catalog, problems: unknownImages(unknown, at()) };
}

/** opm reads this template strictly, but for the case of its keys. */
function* unknownKeys(value: Value, path: Path, at: At): Generator<Problem> {
  if (Array.isArray(value)) for (const [index, item] of value.entries()) yield* unknownKeys(item, [...path, index], at);
  const known = KEYS_BY_DEPTH[path.length] ?? [];
  for (const [key, inner] of isMap(value) && known.length > 0 ? Object.entries(value) : []) {
    if (known.some((name) => name.toLowerCase() === key.toLowerCase())) {
      yield* unknownKeys(inner, [...path, key], at);
      continue;
    }
    const meant = nearest(key, known);
    const hint = meant ? `; did you mean ${meant}?` : "";
    yield { message: `${quote(key)} is not a key of a semver template${hint}`, at: at(...path, key) };
  }
}

function streamsOf({ GenerateMajorChannels: major, GenerateMinorChannels: minor }: SemverTemplate): Stream[] {
  if (!major) return ["minor"];
  return minor ? ["minor", "major"] : ["major"];
}

function* preferenceProblems(template: SemverTemplate, at: At): Generator<Problem> {
  const preference = template.DefaultChannelTypePreference;
  if (!preference || streamsOf(template).some((stream) => stream === preference)) return;
  yield {
    message: `DefaultChannelTypePreference is ${quote(preference)}, but it generates only ${streamsOf(template).join(" and ")} channels`,
    at: at("DefaultChannelTypePreference"),
  };
}

function* imageProblems(images: readonly { image: string; at: Place }[], track: string): Generator<Problem> {
  for (const { image, at } of images) if (!image) yield { message: `a bundle of ${track} has no image`, at };
  for (const { image, at } of repeats(images, (one) => one.image))
    if (image) yield { message: `${track} lists ${image} twice`, at };
}

function toMember({ listing, image, at }: { listing: Listing | undefined; image?: string; at: Place }): Member[] {
  const version = listing && parseStrict(listing.csv.text("spec", "version"));
  return version ? [{ name: listing.fullName, version, image, at }] : [];
}

function* versionClashes(members: readonly Member[]): Generator<Problem> {
  for (const { name, at } of repeats(members, ({ version }) => formatVersion({ ...version, build: [] })))
    yield { message: `${name} has the version of another bundle, but for build metadata, so they have no order`, at };
}

function toBlobs(
  packageName: string,
  template: SemverTemplate,
  tracks: readonly { track: string; members: readonly Member[] }[],
): ValueMap[] {
  const streams = streamsOf(template);
  const preferred = template.DefaultChannelTypePreference || streams[0];
  const channels = tracks.flatMap(({ track, members }) => {
    const entries = linked(members);
    return streams.flatMap((stream) => {
      const nameOf = ({ version: { major, minor } }: Member): string =>
        `${track.toLowerCase()}-v${major}${stream === "minor" ? `.${minor}` : ""}`;
      return [...groupBy(entries, ({ member }) => nameOf(member))].map(([name, own]) => ({
        stream,
        value: { schema: "olm.channel", package: packageName, name, entries: own.map(({ entry }) => entry) },
      }));
    });
  });
  const defaultChannel = channels.findLast(({ stream }) => stream === preferred)?.value.name ?? "";
  return [{ schema: "olm.package", name: packageName, defaultChannel }, ...channels.map(({ value }) => value)];
}

/** Within a major version, the last patch of each minor replaces that of the minor before, and skips all else below. */
function linked(members: readonly Member[]): { member: Member; entry: ValueMap }[] {
  const ascending = members.toSorted((a, b) => compareVersions(a.version, b.version));
  return [...groupBy(ascending, ({ version }) => version.major).values()].flatMap((line) =>
    line.map((member, index) => {
      const { name, version } = member;
      if (line[index + 1]?.version.minor === version.minor) return { member, entry: { name } };
      const below = line.slice(0, index);
      const replaces = below.findLast((other) => other.version.minor !== version.minor)?.name;
      const skips = below.map((other) => other.name).filter((other) => other !== replaces);
      return { member, entry: { name, ...(replaces && { replaces }), skips } };
    }),
  );
}
