import { defineCheck } from "../../../core/check.js";
import { quote } from "../../../core/words.js";
import { isDnsSubdomain, isLabelValue } from "../../../k8s/names.js";
import { formatVersion, parseStrict, parseTolerant, release } from "../../../version/semver.js";
import { ANNOTATION } from "../annotation-keys.js";
import type { Bundle } from "../bundle.js";
import { csvName } from "../csv.js";

const NAME_RULE = "at most 63 lower-case letters, digits, - and dots, with a letter or digit at each end";

/** OLM uses the name both for an object and as a label value. */
function isCsvName(name: string): boolean {
  return isDnsSubdomain(name) && isLabelValue(name);
}

export const csvNameInvalid = defineCheck({
  id: "olm/csv-name-invalid",
  severity: "error",
  summary: "The CSV's name is not valid as both an object name and a label value.",
  why: "OLM labels everything it creates with that name, and the API server refuses an invalid label.",
  remedy: `Use ${NAME_RULE}.`,
  *run({ csv }: Bundle) {
    const name = csvName(csv);
    if (isCsvName(name)) return;
    yield {
      message: name ? `${quote(name)} is not a valid CSV name` : "the CSV has no name",
      at: csv.at("metadata", "name"),
    };
  },
});

export const replacesInvalid = defineCheck({
  id: "olm/replaces-invalid",
  severity: "error",
  summary: "spec.replaces is not a valid CSV name.",
  why: "No CSV can have that name, so the upgrade path leads nowhere.",
  remedy: `Give the metadata.name of the previous version: ${NAME_RULE}.`,
  *run({ csv }: Bundle) {
    const replaces = csv.value.spec?.replaces;
    if (replaces && !isCsvName(replaces))
      yield { message: `${quote(replaces)} is not a valid CSV name`, at: csv.at("spec", "replaces") };
  },
});

export const releaseNameMismatch = defineCheck({
  id: "olm/release-name-mismatch",
  severity: "error",
  summary: "The CSV has a spec.release, but is not named after package, version and release.",
  why: "Catalogs tell the releases of one version apart by that name, and refuse any other.",
  remedy: "Name the CSV PACKAGE-vVERSION-RELEASE.",
  *run({ csv, annotations }: Bundle) {
    const { version = "", release: releaseText } = csv.value.spec ?? {};
    if (!releaseText) return;
    const packageName = annotations.value.annotations?.[ANNOTATION.package] ?? "";
    const expected = `${packageName}-v${formatVersion(parseTolerant(version) ?? release(0))}-${releaseText}`;
    if (csvName(csv) === expected) return;
    yield {
      message: `with release ${releaseText} the CSV must be named ${quote(expected)}`,
      at: csv.at("metadata", "name"),
    };
  },
});

const TRAILING_VERSION = /(?<!\d)\d+\.\d+\.\d+(?:-[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*)?(?:\+[\dA-Za-z-]+)?$/;
const LONGEST_OBJECT_NAME = 253;

export const csvNameNotSemver = defineCheck({
  id: "olm/csv-name-not-semver",
  severity: "warning",
  summary: "The CSV's name does not end in a semantic version.",
  why: "People and catalog tools read the version from the name.",
  remedy: "End the name in MAJOR.MINOR.PATCH without leading zeros, as in my-operator.v1.2.3.",
  *run({ csv }: Bundle) {
    const name = csvName(csv);
    if (parseStrict(TRAILING_VERSION.exec(name.slice(-LONGEST_OBJECT_NAME))?.[0] ?? "")) return;
    yield { message: `${quote(name)} does not end in a semantic version`, at: csv.at("metadata", "name") };
  },
});

export const csvNameUnconventional = defineCheck({
  id: "olm/csv-name-unconventional",
  severity: "warning",
  summary: "The CSV's name is not of the form NAME.vVERSION.",
  why: "People and catalog tools split the name at its one `.v`.",
  remedy: "Name the CSV like my-operator.v1.2.3.",
  *run({ csv }: Bundle) {
    // A release demands another form, which olm/release-name-mismatch sees to.
    if (csv.value.spec?.release || csvName(csv).split(".v").length === 2) return;
    yield { message: `${quote(csvName(csv))} is not of the form NAME.vVERSION`, at: csv.at("metadata", "name") };
  },
});
