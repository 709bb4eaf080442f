import { defineCheck } from "../../../core/check.js";
import { listOf, nearest, quote } from "../../../core/words.js";
import { isEmail } from "../../../schema/email.js";
import { isRequestUri } from "../../../schema/url.js";
import { compareVersions, parseTolerant, release } from "../../../version/semver.js";
import type { Bundle } from "../bundle.js";
import { csvAnnotation, located } from "../csv.js";

// What a listing on OperatorHub needs.

declare module "../../../core/check.js" {
  interface Facts {
    /** The categories that a CSV may name. */
    categories: readonly string[];
  }
}

function lacking<Entry>(entry: Entry, ...fields: (keyof Entry & string)[]): string {
  return listOf(fields.filter((field) => !entry[field]));
}

const providerMissing = defineCheck({
  id: "olm/provider-missing",
  severity: "error",
  summary: "The CSV names no provider.",
  why: "A catalog shows who publishes each operator.",
  remedy: "Set spec.provider.name.",
  *run({ csv }: Bundle) {
    if (!csv.value.spec?.provider?.name?.trim())
      yield { message: "spec.provider.name is not set", at: csv.at("spec", "provider", "name") };
  },
});

const maintainerIncomplete = defineCheck({
  id: "olm/maintainer-incomplete",
  severity: "error",
  summary: "A maintainer lacks a name or an e-mail address.",
  why: "A catalog shows both, so that users can reach someone.",
  remedy: "Give each maintainer `name` and `email`.",
  *run({ csv }: Bundle) {
    for (const { value, path } of located(csv.value.spec?.maintainers, "spec", "maintainers")) {
      const missing = lacking(value, "name", "email");
      if (missing) yield { message: `a maintainer lacks ${missing}`, at: csv.at(...path) };
    }
  },
});

const maintainerEmailInvalid = defineCheck({
  id: "olm/maintainer-email-invalid",
  severity: "error",
  summary: "A maintainer's email is not one e-mail address.",
  why: "A catalog turns it into a link.",
  remedy: "Write one address, such as team@example.com. Give a second address an entry of its own.",
  *run({ csv }: Bundle) {
    for (const {
      value: { email },
      path,
    } of located(csv.value.spec?.maintainers, "spec", "maintainers")) {
      if (email && !isEmail(email))
        yield { message: `${quote(email)} is not an e-mail address`, at: csv.at(...path, "email") };
    }
  },
});

const linkIncomplete = defineCheck({
  id: "olm/link-incomplete",
  severity: "error",
  summary: "A link lacks a name or a URL.",
  why: "A catalog needs both to show it.",
  remedy: "Give each link `name` and `url`.",
  *run({ csv }: Bundle) {
    for (const { value, path } of located(csv.value.spec?.links, "spec", "links")) {
      const missing = lacking(value, "name", "url");
      if (missing) yield { message: `a link lacks ${missing}`, at: csv.at(...path) };
    }
  },
});

const linkUrlInvalid = defineCheck({
  id: "olm/link-url-invalid",
  severity: "error",
  summary: "A link's url is not a URL.",
  why: "It would be a dead link in the catalog.",
  remedy: "Write the whole URL, with its scheme, such as https://example.com/docs.",
  *run({ csv }: Bundle) {
    for (const {
      value: { url },
      path,
    } of located(csv.value.spec?.links, "spec", "links")) {
      if (url && !isRequestUri(url)) yield { message: `${quote(url)} is not a URL`, at: csv.at(...path, "url") };
    }
  },
});

const versionMissing = defineCheck({
  id: "olm/version-missing",
  severity: "error",
  summary: "spec.version is absent or 0.0.0.",
  why: "Upgrades and dependencies are worked out from it.",
  remedy: "Set spec.version to the operator's version.",
  *run({ csv }: Bundle) {
    const version = parseTolerant(csv.value.spec?.version ?? "");
    if (version && compareVersions(version, release(0)) !== 0) return;
    yield { message: `spec.version is ${version ? "0.0.0" : "not set"}`, at: csv.at("spec", "version") };
  },
});

const iconMissing = defineCheck({
  id: "olm/icon-missing",
  severity: "warning",
  summary: "The CSV has no icon.",
  why: "The operator gets a placeholder in the catalog.",
  remedy: "Add one entry to spec.icon, with `base64data` and `mediatype`.",
  *run({ csv }: Bundle) {
    if (!csv.value.spec?.icon?.length) yield { message: "spec.icon is not set", at: csv.at("spec", "icon") };
  },
});

const iconMultiple = defineCheck({
  id: "olm/icon-multiple",
  severity: "error",
  summary: "The CSV has more than one icon.",
  why: "A catalog shows one.",
  remedy: "Keep one entry in spec.icon.",
  *run({ csv }: Bundle) {
    const count = csv.value.spec?.icon?.length ?? 0;
    if (count > 1) yield { message: `spec.icon has ${count} entries`, at: csv.at("spec", "icon", 1) };
  },
});

const iconIncomplete = defineCheck({
  id: "olm/icon-incomplete",
  severity: "error",
  summary: "The icon lacks its data or its media type.",
  why: "A catalog shows a broken image.",
  remedy: "Fill in `base64data` and `mediatype`, or delete spec.icon.",
  *run({ csv }: Bundle) {
    const icon = csv.value.spec?.icon?.[0];
    const missing = icon && lacking(icon, "base64data", "mediatype");
    if (missing) yield { message: `the icon lacks ${missing}`, at: csv.at("spec", "icon", 0) };
  },
});

export const ICON_TYPES = ["image/gif", "image/jpeg", "image/png", "image/svg+xml"];

const iconMediaTypeInvalid = defineCheck({
  id: "olm/icon-media-type-invalid",
  severity: "error",
  summary: "The icon's media type is not one that catalogs show.",
  why: "A catalog shows a broken image.",
  remedy: `Use ${listOf(ICON_TYPES, "or")}.`,
  *run({ csv }: Bundle) {
    const type = csv.value.spec?.icon?.[0]?.mediatype;
    if (!type || ICON_TYPES.includes(type)) return;
    yield { message: `${quote(type)} is not a media type for icons`, at: csv.at("spec", "icon", 0, "mediatype") };
  },
});

export const LISTING_CHECKS = [
  providerMissing,
  maintainerIncomplete,
  maintainerEmailInvalid,
  linkIncomplete,
  linkUrlInvalid,
  versionMissing,
  iconMissing,
  iconMultiple,
  iconIncomplete,
  iconMediaTypeInvalid,
];

export const CAPABILITIES = ["Basic Install", "Seamless Upgrades", "Full Lifecycle", "Deep Insights", "Auto Pilot"];

export const capabilityInvalid = defineCheck({
  id: "olm/capability-invalid",
  severity: "error",
  summary: "The annotation `capabilities` is not one of the five levels.",
  why: "Catalogs filter by it.",
  remedy: `Use exactly one of ${listOf(CAPABILITIES, "or")}.`,
  *run({ csv }: Bundle) {
    const level = csvAnnotation(csv, "capabilities");
    if (level === undefined || CAPABILITIES.includes(level)) return;
    yield {
      message: `${quote(level)} is not a capability level`,
      at: csv.at("metadata", "annotations", "capabilities"),
    };
  },
});

export const STANDARD_CATEGORIES = [
  "AI/Machine Learning",
  "Application Runtime",
  "Big Data",
  "Cloud Provider",
  "Database",
  "Developer Tools",
  "Integration & Delivery",
  "Logging & Tracing",
  "Modernization & Migration",
  "Monitoring",
  "Networking",
  "Observability",
  "OpenShift Optional",
  "Security",
  "Storage",
  "Streaming & Messaging",
];

export const categoryInvalid = defineCheck({
  id: "olm/category-invalid",
  severity: "error",
  summary: "The annotation `categories` names a category that the catalog does not have.",
  why: "Catalogs filter by it. The file named by OPERATOR_BUNDLE_CATEGORIES replaces the standard list.",
  remedy: "Name only the catalog's categories, with commas between them.",
  needs: ["categories"],
  *run({ csv }: Bundle, { categories }) {
    const named =
      csvAnnotation(csv, "categories")
        ?.split(",")
        .map((part) => part.trim()) ?? [];
    const unknown = named.filter((name) => !categories.includes(name));
    if (unknown.length === 0) return;
    const described = unknown.map((name) => {
      const meant = nearest(name, categories);
      return name === "" ? "an empty entry" : quote(name) + (meant ? ` (${quote(meant)}?)` : "");
    });
    yield {
      message: `${listOf(described)} ${unknown.length === 1 ? "is not a category" : "are not categories"}`,
      remedy: `Choose from: ${categories.join(", ")}.`,
      at: csv.at("metadata", "annotations", "categories"),
    };
  },
});
