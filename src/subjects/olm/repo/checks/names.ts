import { CannotJudge, defineCheck } from "../../../../core/check.js";
import type { Place } from "../../../../core/finding.js";
import { compareText, listSome, quote } from "../../../../core/words.js";
import { ANNOTATION } from "../../annotation-keys.js";
import { splitCsvName } from "../listing.js";
import type { Listing } from "../listing.js";
import type { Operator, Submission } from "../operator.js";

export const packageNameMissing = defineCheck({
  id: "catalog/package-name-missing",
  severity: "error",
  summary: "The bundle's annotations name no package.",
  why: "A catalog files each bundle under its package.",
  remedy: `Set ${ANNOTATION.package} in metadata/annotations.yaml.`,
  *run({ listing }: Submission) {
    if (!listing.packageName)
      yield { message: "the package name is not set", at: listing.atAnnotation(ANNOTATION.package) };
  },
});

export const csvNameInvalid = defineCheck({
  id: "catalog/csv-name-invalid",
  severity: "error",
  summary: "The CSV's name is not of the form NAME.VERSION.",
  why: "Bundles are ordered and linked by the version in that name.",
  remedy: "Name the CSV like my-operator.v1.2.3.",
  *run({ listing: { fullName, csv } }: Submission) {
    if (!splitCsvName(fullName))
      yield { message: `the CSV name ${quote(fullName)} holds no version`, at: csv.at("metadata", "name") };
  },
});

/** The other name rules wait until both names are there. */
function isNamed({ packageName, fullName }: Listing): boolean {
  return packageName !== "" && splitCsvName(fullName) !== undefined;
}

interface NameUse {
  what: string;
  own: string;
  /** The names that the other bundles use, and that all of them do. */
  others: string[];
  all: string[];
  at: Place;
}

function nameUses({ operator, listing }: Submission): NameUse[] {
  if (!isNamed(listing) || operator.listings.length === 1) return [];
  const use = (what: string, own: string, groups: Map<string, Listing[]>, at: Place): NameUse => {
    const all = [...groups.keys()].toSorted(compareText);
    return { what, own, all, others: all.filter((name) => name !== own || groups.get(own)?.length !== 1), at };
  };
  return [
    use("package name", listing.packageName, operator.packageNames(), listing.atAnnotation(ANNOTATION.package)),
    use("CSV name", listing.csvName.name, operator.csvNames(), listing.csv.at("metadata", "name")),
  ];
}

export const nameChanged = defineCheck({
  id: "catalog/name-changed",
  severity: "error",
  summary: "A bundle's package name or CSV name differs from the one that all other bundles share.",
  why: "Under another name it is another operator, and nobody is upgraded to it.",
  remedy: "Use the name of the other bundles.",
  *run(submission: Submission) {
    for (const { what, own, others, at } of nameUses(submission)) {
      const [shared = own, another] = others;
      if (shared !== own && !another)
        yield { message: `the ${what} is ${quote(own)}, but ${quote(shared)} in all other bundles`, at };
    }
  },
});

export const nameHistoryMixed = defineCheck({
  id: "catalog/name-history-mixed",
  severity: "warning",
  summary: "The operator's other bundles do not share one package name, or one CSV name.",
  why: "There is no telling which name a new bundle should have.",
  remedy: "Use one name in all bundles.",
  *run(submission: Submission) {
    for (const { what, others, all, at } of nameUses(submission)) {
      if (others.length === 0) yield { message: `no other bundle has a ${what} that can be read`, at };
      if (others.length > 1)
        yield { message: `the bundles use more than one ${what}: ${listSome(all.map(quote))}`, at };
    }
  },
});

export const packageCsvNameMismatch = defineCheck({
  id: "catalog/package-csv-name-mismatch",
  severity: "warning",
  summary: "The package name differs from the name in the CSV.",
  why: "Users see one name in the catalog and another in their cluster.",
  remedy: "Use the same name for both in a new operator. One that is published must keep its names.",
  *run({ listing }: Submission) {
    if (!isNamed(listing) || listing.packageName === listing.csvName.name) return;
    yield {
      message: `the package is ${quote(listing.packageName)}, but the CSV is named ${quote(listing.csvName.name)}`,
      at: listing.csv.at("metadata", "name"),
    };
  },
});

export const packageDirNameMismatch = defineCheck({
  id: "catalog/package-dir-name-mismatch",
  severity: "error",
  summary: "The package name differs from the operator's folder.",
  why: "The pipeline files the bundle under its folder's name. For an operator that has other bundles this is a warning.",
  remedy: "Name the folder after the package.",
  *run({ operator, listing }: Submission) {
    if (!isNamed(listing) || listing.packageName === operator.name) return;
    yield {
      message: `the package is ${quote(listing.packageName)}, but its folder is ${quote(operator.name)}`,
      severity: operator.listings.length === 1 ? "error" : "warning",
      at: listing.atAnnotation(ANNOTATION.package),
    };
  },
});

export const versionDirMismatch = defineCheck({
  id: "catalog/version-dir-mismatch",
  severity: "error",
  summary: "spec.version is not the name of the bundle's folder.",
  why: "The pipeline tags the bundle's image with the folder's name.",
  remedy: "Name the folder exactly as spec.version, without a v.",
  *run({ listing: { csv, name } }: Submission) {
    const version = csv.text("spec", "version");
    if (version !== name)
      yield {
        message: `spec.version is ${quote(version)}, but the folder is ${quote(name)}`,
        at: csv.at("spec", "version"),
      };
  },
});

export const csvNamesDiffer = defineCheck({
  id: "catalog/csv-names-differ",
  severity: "error",
  summary: "The bundles of an operator use more than one CSV name.",
  why: "Upgrades go by that name.",
  remedy: "Use one name, before the version, in all CSVs.",
  *run(operator: Operator) {
    const groups = [...operator.csvNames()].toSorted(([, a], [, b]) => b.length - a.length);
    const named = new Set(groups.flatMap(([, members]) => members));
    const unnamed = operator.listings.find((listing) => !named.has(listing));
    if (unnamed)
      throw new CannotJudge(`the CSV name of ${unnamed.name} cannot be read`, unnamed.csv.at("metadata", "name"));
    if (groups.length < 2) return;
    yield {
      message: `the CSVs are named ${listSome(groups.map(([name, members]) => `${quote(name)} (${members.length})`))}`,
      at: groups.at(-1)?.[1][0]?.csv.at("metadata", "name"),
    };
  },
});
