/** A Semantic Versioning 2.0 version. Numbers are 64-bit in Go, and real versions use that for timestamps. */
export interface SemVer {
  major: bigint;
  minor: bigint;
  patch: bigint;
  prerelease: readonly (bigint | string)[];
  build: readonly string[];
}

const LARGEST_NUMBER = 2n ** 64n - 1n;
const STRICT = /^(\d+)\.(\d+)\.(\d+)(?:-([^+]*))?(?:\+(.*))?$/s;
const IDENTIFIER = /^[0-9A-Za-z-]+$/;

export function release(major: bigint | number, minor: bigint | number = 0, patch: bigint | number = 0): SemVer {
  return { major: BigInt(major), minor: BigInt(minor), patch: BigInt(patch), prerelease: [], build: [] };
}

/** Three numbers without leading zeros, no `v` and no blanks: `Parse` of blang/semver. */
export function parseStrict(text: string): SemVer | undefined {
  const match = STRICT.exec(text);
  if (!match) return undefined;
  const [major, minor, patch] = match.slice(1, 4).map(parseNumber);
  const prerelease = match[4] === undefined ? [] : parsePrerelease(match[4]);
  const build = match[5]?.split(".") ?? [];
  if (major === undefined || minor === undefined || patch === undefined || !prerelease) return undefined;
  return build.every((part) => IDENTIFIER.test(part)) ? { major, minor, patch, prerelease, build } : undefined;
}

/** Also takes blanks around it, a `v`, leading zeros and `1.2`: `ParseTolerant` of blang/semver. */
export function parseTolerant(text: string): SemVer | undefined {
  const [major = "", minor = "0", ...rest] = text.trim().replace(/^v/, "").split(".");
  const parts = [major, minor, rest.length > 0 ? rest.join(".") : "0"];
  return parseStrict(parts.map(withOneLeadingDigit).join("."));
}

// Go puts a zero back wherever no digit leads, so "1.2.-rc" is 1.2.0-rc.
function withOneLeadingDigit(part: string): string {
  if (part.length < 2) return part;
  const stripped = part.replace(/^0+/, "");
  return /^\d/.test(stripped) ? stripped : `0${stripped}`;
}

/** Dot-separated pre-release identifiers, such as `rc.1`. */
export function parsePrerelease(text: string): (bigint | string)[] | undefined {
  const identifiers: (bigint | string)[] = [];
  for (const part of text.split(".")) {
    const identifier = /^\d+$/.test(part) ? parseNumber(part) : IDENTIFIER.exec(part)?.[0];
    if (identifier === undefined) return undefined;
    identifiers.push(identifier);
  }
  return identifiers;
}

function parseNumber(digits: string): bigint | undefined {
  if (digits.length > 20 || (digits.length > 1 && digits.startsWith("0"))) return undefined;
  const number = BigInt(digits);
  return number <= LARGEST_NUMBER ? number : undefined;
}

export function formatVersion({ major, minor, patch, prerelease, build }: SemVer): string {
  return `${major}.${minor}.${patch}${suffix("-", prerelease)}${suffix("+", build)}`;
}

function suffix(mark: string, parts: readonly unknown[]): string {
  return parts.length > 0 ? mark + parts.join(".") : "";
}

/** SemVer precedence: negative, zero or positive. Build metadata does not count. */
export function compareVersions(a: SemVer, b: SemVer): number {
  return (
    order(a.major, b.major) ||
    order(a.minor, b.minor) ||
    order(a.patch, b.patch) ||
    comparePrereleases(a.prerelease, b.prerelease)
  );
}

export function comparePrereleases(a: SemVer["prerelease"], b: SemVer["prerelease"]): number {
  if (a.length === 0 || b.length === 0) return Math.sign(b.length - a.length);
  for (const [index, left] of a.entries()) {
    const right = b[index];
    if (right === undefined) return 1;
    if (typeof left !== typeof right) return typeof left === "bigint" ? -1 : 1;
    if (left !== right) return order(left, right);
  }
  return a.length < b.length ? -1 : 0;
}

function order<T extends bigint | string>(a: T, b: T): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}
