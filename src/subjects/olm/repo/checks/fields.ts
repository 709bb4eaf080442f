import { defineCheck } from "../../../../core/check.js";
import type { Problem } from "../../../../core/check.js";
import { formatPath, stringAt, valueAt } from "../../../../core/value.js";
import type { Value } from "../../../../core/value.js";
import { listOf } from "../../../../core/words.js";
import { isBase64 } from "../../../../schema/base64.js";
import { isIsoTimestamp, isYamlTimestamp } from "../../../../schema/timestamp.js";
import { parseStrict } from "../../../../version/semver.js";
import { CAPABILITIES, ICON_TYPES, STANDARD_CATEGORIES } from "../../checks/listing.js";
import type { Submission } from "../operator.js";
import type { RepoFile } from "../repo-file.js";

interface FieldRule {
  path: string[];
  /** Completes "Make it …". */
  wanted: string;
  isValid: (csv: RepoFile, path: string[]) => boolean;
}

type Test = FieldRule["isValid"];

function textThat(holds: (text: string) => boolean): Test {
  return (csv, path) => holds(csv.text(...path));
}

function matching(pattern: RegExp): Test {
  return textThat((text) => pattern.test(text));
}

function listWhere(holds: (item: Value) => boolean): Test {
  return (csv, path) => {
    const list = csv.get(...path);
    return Array.isArray(list) && list.length > 0 && list.every(holds);
  };
}

function hasStrings(...keys: string[]): (item: Value) => boolean {
  return (item) => keys.every((key) => typeof valueAt(item, key) === "string");
}

function isIcon(icon: Value): boolean {
  const data = stringAt(icon, "base64data").replaceAll(/[ \t\r\n\v\f]/g, "");
  return data.length >= 4 && isBase64(data) && ICON_TYPES.includes(stringAt(icon, "mediatype"));
}

const REQUIRED: readonly FieldRule[] = [
  { path: ["spec", "displayName"], wanted: "a name of 3 characters or more", isValid: matching(/^[^\n]{3}/u) },
  { path: ["spec", "description"], wanted: "a text of 20 characters or more", isValid: matching(/^.{20}/su) },
  {
    path: ["spec", "icon"],
    wanted: "a list of icons, each with base64data and the mediatype of a PNG, JPEG, GIF or SVG",
    isValid: listWhere(isIcon),
  },
  {
    path: ["spec", "version"],
    wanted: "a semantic version, such as 1.2.3",
    isValid: textThat((text) => parseStrict(text) !== undefined),
  },
  {
    path: ["spec", "maintainers"],
    wanted: "a list of maintainers, each with name and email",
    isValid: listWhere(hasStrings("name", "email")),
  },
  { path: ["spec", "provider", "name"], wanted: "a name of 3 characters or more", isValid: matching(/^[^\n]{3}/u) },
  {
    path: ["spec", "links"],
    wanted: "a list of links, each with name and url",
    isValid: listWhere(hasStrings("name", "url")),
  },
];

/** The pipeline keeps a list of its own, which differs from operator-sdk's in two entries. */
const CATEGORIES = [
  ...STANDARD_CATEGORIES.filter((name) => name !== "Observability"),
  "Drivers and plugins",
].toSorted();

function annotation(key: string, wanted: string, isValid: Test): FieldRule {
  return { path: ["metadata", "annotations", key], wanted, isValid };
}

/** Some part after the first has a name and then a colon. */
function isTaggedImage(text: string): boolean {
  const [registry, ...parts] = text.split("/");
  const tagged = parts.findIndex((part, index) => /^[^:]+:./.test(index < parts.length - 1 ? `${part}/` : part));
  return registry !== "" && tagged >= 0 && !parts.slice(0, tagged).includes("");
}

const RECOMMENDED: readonly FieldRule[] = [
  { path: ["spec", "keywords"], wanted: "a list of words", isValid: listWhere((item) => typeof item === "string") },
  annotation(
    "capabilities",
    `one of ${listOf(CAPABILITIES, "or")}`,
    textThat((text) => CAPABILITIES.includes(text)),
  ),
  annotation(
    "categories",
    `a comma-separated choice from: ${CATEGORIES.join(", ")}`,
    textThat((text) => text.split(",").every((name) => CATEGORIES.includes(name.trim()))),
  ),
  annotation("containerImage", "the operator's image, as host/path:tag", textThat(isTaggedImage)),
  annotation(
    "createdAt",
    "a time such as 2024-05-01T12:00:00Z",
    (csv, path) => isIsoTimestamp(csv.text(...path)) || isYamlTimestamp(csv.source(...path) ?? ""),
  ),
  annotation("repository", "the http or https URL of the source", matching(/^https?:\/\/./)),
  annotation("support", "a name or address of 3 characters or more", matching(/^.{3}/su)),
  annotation("description", "a summary of 10 characters or more", matching(/^.{10}/su)),
];

function* judgeFields(csv: RepoFile, rules: readonly FieldRule[]): Generator<Problem> {
  for (const { path, wanted, isValid } of rules) {
    const isSet = csv.get(...path) !== undefined;
    if (isSet && isValid(csv, path)) continue;
    yield {
      message: `${formatPath(path)} is ${isSet ? "not valid" : "not set"}`,
      remedy: `Make it ${wanted}.`,
      at: csv.at(...path),
    };
  }
}

const fieldNames = (rules: readonly FieldRule[]): string =>
  listOf(
    rules.map(({ path }) => path.findLast((key) => key !== "name") ?? ""),
    "or",
  );

export const requiredField = defineCheck({
  id: "catalog/required-field",
  severity: "error",
  summary: `The CSV's ${fieldNames(REQUIRED)} is absent or not valid.`,
  why: "The catalog's page for the operator is made from these fields.",
  remedy: "Fill in the field as the finding says.",
  run: ({ listing }: Submission) => judgeFields(listing.csv, REQUIRED),
});

export const recommendedField = defineCheck({
  id: "catalog/recommended-field",
  severity: "warning",
  summary: `The CSV's ${fieldNames(RECOMMENDED)} is absent or not valid.`,
  why: "The catalog shows these fields and searches by them.",
  remedy: "Fill in the field as the finding says.",
  run: ({ listing }: Submission) => judgeFields(listing.csv, RECOMMENDED),
});

const LONGEST_DISPLAY_NAME = 50;

export const displayNameTooLong = defineCheck({
  id: "catalog/display-name-too-long",
  severity: "warning",
  summary: `spec.displayName has more than ${LONGEST_DISPLAY_NAME} characters.`,
  why: "It is cut off on the operator's tile.",
  remedy: "Shorten it, and say the rest in the description.",
  *run({ listing: { csv } }: Submission) {
    const { length } = Array.from(csv.text("spec", "displayName"));
    if (length > LONGEST_DISPLAY_NAME)
      yield { message: `spec.displayName has ${length} characters`, at: csv.at("spec", "displayName") };
  },
});

export const marketplaceAnnotation = defineCheck({
  id: "catalog/marketplace-annotation",
  severity: "error",
  summary: "A bundle for Red Hat Marketplace lacks the link to its pricing page or its support page.",
  why: "The console sends buyers there.",
  remedy: "Set the annotation to the URL that the finding gives.",
  *run({ operator, listing }: Submission) {
    if (operator.config.organization !== "redhat-marketplace") return;
    for (const [workflow, page] of Object.entries({ remote: "pricing", support: "support" })) {
      const key = `marketplace.openshift.io/${workflow}-workflow`;
      const url = `https://marketplace.redhat.com/en-us/operators/${listing.packageName}/${page}?utm_source=openshift_console`;
      const value = listing.csv.text("metadata", "annotations", key);
      if (value === url) continue;
      yield {
        message: `${key} is ${value ? "wrong" : "not set"}`,
        remedy: `Set it to ${url}`,
        at: listing.csv.at("metadata", "annotations", key),
      };
    }
  },
});
