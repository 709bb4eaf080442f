import { defineCheck } from "../../../core/check.js";
import type { Problem } from "../../../core/check.js";
import { unique } from "../../../core/collections.js";
import { stringAt } from "../../../core/value.js";
import { listOf, quote } from "../../../core/words.js";
import { ANNOTATION } from "../annotation-keys.js";
import type { Bundle } from "../bundle.js";

/** A problem with one annotation of `metadata/`, if it is present and `problemWith` its value says so. */
function* judge({ metadata }: Bundle, key: string, problemWith: (value: string) => string | false): Generator<Problem> {
  const value = metadata.annotations?.value.annotations?.[key];
  const message = value !== undefined && problemWith(value);
  if (message) yield { message, at: metadata.annotations?.at("annotations", key) };
}

const REQUIRED = [
  ANNOTATION.mediaType,
  ANNOTATION.manifests,
  ANNOTATION.metadata,
  ANNOTATION.package,
  ANNOTATION.channels,
];

export const annotationRequired = defineCheck({
  id: "olm/annotation-required",
  severity: "error",
  summary: "A required bundle annotation is absent.",
  why: "A catalog needs the media type, the two folders, the package and the channels of each bundle.",
  remedy: "Add it to metadata/annotations.yaml.",
  *run({ metadata: { annotations } }: Bundle) {
    for (const key of REQUIRED) {
      if (!annotations || annotations.value.annotations?.[key] !== undefined) continue;
      yield { message: `the annotation ${key} is absent`, at: annotations.at("annotations", key) };
    }
  },
});

export const mediaTypeMismatch = defineCheck({
  id: "olm/media-type-mismatch",
  severity: "error",
  summary: "The declared media type is not that of the manifests.",
  why: "The media type tells OLM how to read the bundle.",
  remedy: "Declare registry+v1, and keep Helm's Chart.yaml out of manifests/.",
  run(bundle: Bundle) {
    const isChart = bundle.manifests.some(
      ({ name, content }) =>
        name === "Chart.yaml" && content.type !== "unreadable" && stringAt(content.document.value, "name"),
    );
    const detected = isChart ? "helm" : "registry+v1";
    return judge(
      bundle,
      ANNOTATION.mediaType,
      (value) => value !== detected && `the media type is ${quote(value)}, but the manifests are ${detected}`,
    );
  },
});

export const channelsEmpty = defineCheck({
  id: "olm/channels-empty",
  severity: "error",
  summary: "The list of channels is empty.",
  why: "Users subscribe to a channel, so nobody can install a bundle that is in none.",
  remedy: "Name at least one channel, such as stable.",
  run: (bundle: Bundle) => judge(bundle, ANNOTATION.channels, (value) => value === "" && "the bundle is in no channel"),
});

export const defaultChannelEmpty = defineCheck({
  id: "olm/default-channel-empty",
  severity: "error",
  summary: "The default channel is given but empty.",
  why: "OLM takes an absent default channel, but not an empty one.",
  remedy: "Name a channel, or delete the annotation.",
  run: (bundle: Bundle) =>
    judge(bundle, ANNOTATION.defaultChannel, (value) => value === "" && "the default channel is empty"),
});

export const annotationValueInvalid = defineCheck({
  id: "olm/annotation-value-invalid",
  severity: "error",
  summary: "The package name is empty, or a folder annotation does not name the standard folder.",
  why: "operator-sdk asks only that these annotations exist, but a catalog cannot use the bundle with such values.",
  remedy: "Name the package, and use manifests/ and metadata/ as the folders.",
  *run(bundle: Bundle) {
    yield* judge(bundle, ANNOTATION.package, (value) => value === "" && "the package name is empty");
    for (const folder of ["manifests", "metadata"] as const) {
      yield* judge(
        bundle,
        ANNOTATION[folder],
        (value) => value !== folder && value !== `${folder}/` && `the ${folder} folder is given as ${quote(value)}`,
      );
    }
  },
});

const CHANNEL_PREFIXES = ["stable", "fast", "candidate", "preview"];

export const channelNameUnconventional = defineCheck({
  id: "olm/channel-name-unconventional",
  severity: "warning",
  summary: "A channel's name does not follow OLM's convention.",
  why: "The same few names across operators tell users how much change to expect from a channel.",
  remedy: `Start channel names with ${listOf(CHANNEL_PREFIXES, "or")}: https://olm.operatorframework.io/docs/best-practices/channel-naming/`,
  *run({ annotations }: Bundle) {
    const oddIn = (key: string): string[] =>
      (annotations.value.annotations?.[key] ?? "")
        .split(",")
        .map((name) => name.trim())
        .filter((name) => name !== "" && !CHANNEL_PREFIXES.some((prefix) => name.startsWith(prefix)));
    const listed = oddIn(ANNOTATION.channels);
    const names = unique([...listed, ...oddIn(ANNOTATION.defaultChannel)]);
    if (names.length === 0) return;
    yield {
      message: `${listOf(names.map(quote))} ${names.length === 1 ? "is not a conventional channel name" : "are not conventional channel names"}`,
      at: annotations.at("annotations", listed.length > 0 ? ANNOTATION.channels : ANNOTATION.defaultChannel),
    };
  },
});
