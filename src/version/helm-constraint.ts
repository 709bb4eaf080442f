import { comparePrereleases, compareVersions, parseStrict } from "./semver.js";
import type { SemVer } from "./semver.js";

// The versions and constraints of Masterminds/semver 3.4, which Helm uses for `kubeVersion` and chart versions.

interface Term {
  operator: string;
  version: SemVer;
  /** The first part that was left out or given as a wildcard. */
  open: "major" | "minor" | "patch" | undefined;
}

/** Alternatives, each a list of terms that must all hold. */
export type HelmConstraint = readonly (readonly Term[])[];

const SUFFIX = String.raw`(?:-[\dA-Za-z.-]+)?(?:\+[\dA-Za-z.-]+)?`;
const VERSION = new RegExp(String.raw`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(${SUFFIX})$`);
const PATTERN = String.raw`v?([\dxX*]+)(?:\.([\dxX*]+))?(?:\.([\dxX*]+))?(${SUFFIX})`;
const TERM = new RegExp(String.raw`^(!=|>=|=>|<=|=<|~>|[=><~^])?${PATTERN}$`);

/** Takes a `v`, leading zeros and short forms such as `1.2` or `1.2-rc.1`. */
export function parseHelmVersion(text: string): SemVer | undefined {
  const match = VERSION.exec(text);
  if (!match) return undefined;
  const numbers = [match[1], match[2], match[3]].map((digits = "0") => digits.replace(/^0+(?=\d)/, ""));
  return parseStrict(numbers.join(".") + match[4]);
}

export function parseHelmConstraint(text: string): HelmConstraint | undefined {
  const alternatives = text.split("||").map(parseAlternative);
  return alternatives.every((terms) => terms !== undefined) ? alternatives : undefined;
}

function parseAlternative(text: string): Term[] | undefined {
  const words = text
    .trim()
    .replaceAll(/\s+/g, " ")
    .replaceAll(/(?<=^|[ ,])([^ ,]+) - /g, ">=$1 <=")
    .replaceAll(/([=><~^]) (?=[v\dxX*])/g, "$1")
    .split(/ ?, ?| /);
  const terms = words.map(parseTerm);
  return terms.every((term) => term !== undefined) ? terms : undefined;
}

function parseTerm(word: string): Term | undefined {
  const match = TERM.exec(word);
  if (!match) return undefined;
  const parts = [match[2], match[3], match[4]];
  const openAt = parts.findIndex((part) => part === undefined || /^[xX*]$/.test(part));
  const fixed = openAt < 0 ? parts : parts.slice(0, openAt);
  const version = parseHelmVersion((fixed.join(".") || "0") + match[5]);
  return version && { operator: match[1] ?? "=", version, open: (["major", "minor", "patch"] as const)[openAt] };
}

/** A pre-release, such as 1.29.3-eks-adc7111, only meets an alternative that names a pre-release itself. */
export function meetsHelmConstraint(version: SemVer, constraint: HelmConstraint): boolean {
  return constraint.some(
    (terms) =>
      (version.prerelease.length === 0 || terms.some((term) => term.version.prerelease.length > 0)) &&
      terms.every((term) => meetsTerm(version, term)),
  );
}

function meetsTerm(version: SemVer, term: Term): boolean {
  const order = compareVersions(version, term.version);
  const { open } = term;
  const sameMajor = version.major === term.version.major;
  const sameLine = sameMajor && (open === "minor" || version.minor === term.version.minor);
  const inWildcard = (open === "minor" || open === "patch") && sameLine;

  switch (term.operator) {
    case "<":
      return order < 0;
    case ">=":
    case "=>":
      return order >= 0;
    case ">":
      return order > 0 && !inWildcard;
    case "<=":
    case "=<":
      return order <= 0 || (open !== undefined && sameLine);
    case "!=":
      if (!inWildcard) return order !== 0;
      return open === "patch" && comparePrereleases(version.prerelease, term.version.prerelease) !== 0;
    case "^":
      return order >= 0 && meetsCaret(version, term);
    default:
      if (term.operator === "=" && !open) return order === 0;
      return order >= 0 && (sameLine || isAnything(term));
  }
}

function meetsCaret(version: SemVer, { version: base, open }: Term): boolean {
  if (version.major !== base.major) return false;
  if (base.major > 0n || open === "minor") return true;
  if (version.minor !== base.minor) return false;
  return base.minor > 0n || open === "patch" || version.patch === base.patch;
}

/** `*`, and by a quirk of Go's also `~0.0.0`. */
function isAnything({ version, open }: Term): boolean {
  return version.major + version.minor + version.patch === 0n && (open === undefined || open === "major");
}
