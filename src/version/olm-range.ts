import { compareVersions, parseStrict } from "./semver.js";
import type { SemVer } from "./semver.js";

// The ranges of blang/semver 4, which OLM uses for skipRange and package dependencies.
// Unlike npm's, they have no ^, ~ or short versions, and a pre-release is an ordinary version.

export type Operator = "=" | "!=" | "<" | "<=" | ">" | ">=";

export interface Bound {
  operator: Operator;
  version: SemVer;
}

/** Alternatives, each a list of bounds that must all hold. */
export type OlmRange = readonly (readonly Bound[])[];

const OPERATORS = new Map<string, Operator>([
  ["", "="],
  ["=", "="],
  ["==", "="],
  ["!", "!="],
  ["!=", "!="],
  ["<", "<"],
  ["<=", "<="],
  [">", ">"],
  [">=", ">="],
]);

export function parseOlmRange(text: string): OlmRange | undefined {
  const words = text
    .replaceAll(/([<>=]) +/g, "$1")
    .split(" ")
    // Go drops words of one character, so "1.0.0 - 2.0.0" is "1.0.0 2.0.0" and matches nothing.
    .filter((word) => word.length > 1);

  let bounds: Bound[] = [];
  const range = [bounds];
  for (const word of words) {
    if (word === "||") {
      bounds = [];
      range.push(bounds);
      continue;
    }
    const term = parseTerm(word);
    if (!term) return undefined;
    bounds.push(...term);
  }
  return range.every((alternative) => alternative.length > 0) ? range : undefined;
}

function parseTerm(word: string): Bound[] | undefined {
  const firstDigit = word.search(/\d/);
  if (firstDigit < 0) return undefined;
  const operator = OPERATORS.get(word.slice(0, firstDigit).trim());
  const text = word.slice(firstDigit);
  // Go takes any "x" for a wildcard, and then drops an operator that it does not know: "~1.2.x" is "1.2.0".
  if (word.includes("x")) return parseWildcard(operator, text);
  const version = parseStrict(text);
  return operator && version ? [{ operator, version }] : undefined;
}

function parseWildcard(operator: Operator | undefined, text: string): Bound[] | undefined {
  const zeroed = text.replace(".x.x", ".x").replace(".x", ".0");
  const low = parseStrict(zeroed.split(".").length === 2 ? `${zeroed}.0` : zeroed);
  if (!low) return undefined;
  if (!operator || operator === ">=" || operator === "<") return [{ operator: operator ?? "=", version: low }];

  const parts = text.split(".");
  if (parts.at(-1) !== "x" || parts.length > 3) return undefined;
  const high = parts.length === 2 ? { ...low, major: low.major + 1n } : { ...low, minor: low.minor + 1n };
  if (operator === ">") return [{ operator: ">=", version: high }];
  if (operator === "<=") return [{ operator: "<", version: high }];
  // For "!=" Go joins the two sides with "and", so it matches nothing.
  return [
    { operator: operator === "=" ? ">=" : "<", version: low },
    { operator: operator === "=" ? "<" : ">=", version: high },
  ];
}

export function inOlmRange(version: SemVer, range: OlmRange): boolean {
  return range.some((bounds) =>
    bounds.every((bound) => HOLDS[bound.operator](compareVersions(version, bound.version))),
  );
}

const HOLDS: Record<Operator, (order: number) => boolean> = {
  "=": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};
