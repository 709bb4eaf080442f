import { compareMinors } from "./kube-version.js";
import type { KubeVersion } from "./kube-version.js";

/** An OpenShift release. It is numbered like a Kubernetes one, and its patch never counts. */
export type OpenShiftVersion = KubeVersion;

function minorOf(major: number, minor: number): KubeVersion {
  return { major, minor, patch: 0 };
}

function span(major: number, first: number, last: number): OpenShiftVersion[] {
  return Array.from({ length: last - first + 1 }, (_, index) => minorOf(major, first + index));
}

/** Each release with the Kubernetes that it runs, ascending. 4.23 and 5.0 are provisional. */
export const OPENSHIFT_RELEASES: readonly { version: OpenShiftVersion; kubernetes: KubeVersion }[] = [
  // There is no OpenShift on Kubernetes 1.15.
  ...span(4, 1, 23).map((version) => ({
    version,
    kubernetes: minorOf(1, version.minor + (version.minor < 3 ? 12 : 13)),
  })),
  { version: minorOf(5, 0), kubernetes: minorOf(1, 36) },
];

/** The releases that have a catalog, unless the user says otherwise. */
export const CATALOG_VERSIONS: readonly OpenShiftVersion[] = span(4, 6, 22);

/** For a release beyond the table, the least that it can run. */
export function kubernetesOf(version: OpenShiftVersion): KubeVersion | undefined {
  return OPENSHIFT_RELEASES.findLast((release) => compareMinors(release.version, version) <= 0)?.kubernetes;
}

/** `v4.12`, `4.12` or `4.12.3`. */
export function parseOpenShiftVersion(text: string): OpenShiftVersion | undefined {
  const match = /^v?(0|[1-9]\d{0,8})(?:\.(0|[1-9]\d{0,8})(?:\.\d+)?)?$/.exec(text.trim());
  return match ? minorOf(Number(match[1]), Number(match[2] ?? 0)) : undefined;
}

const LONGEST_SPAN = 100;

/** A list such as `4.12-4.22,5.0`, ascending. A span stays within one major version. */
export function parseOpenShiftVersions(text: string): OpenShiftVersion[] | undefined {
  const spans = text.split(",").map((part) => {
    const ends = part.split("-").map(parseOpenShiftVersion);
    const [first, last] = [ends[0], ends.at(-1)];
    if (!first || !last || ends.length > 2 || first.major !== last.major) return undefined;
    return first.minor <= last.minor && last.minor - first.minor < LONGEST_SPAN
      ? span(first.major, first.minor, last.minor)
      : undefined;
  });
  return spans.every((versions) => versions !== undefined) ? spans.flat().toSorted(compareMinors) : undefined;
}

/** The value of `com.redhat.openshift.versions`. An absent end is open. */
export interface OpenShiftRange {
  lowest?: OpenShiftVersion;
  highest?: OpenShiftVersion;
  /** A comma list other than `v4.5,v4.6`, the only one that is allowed. */
  isOddList?: boolean;
}

export function parseOpenShiftRange(text: string): OpenShiftRange | undefined {
  const range = text.trim();
  if (range === "") return {};
  const separator = range.includes("-") ? "-" : ",";
  const isExact = range.startsWith("=") && !range.includes(separator);
  const versions = (isExact ? range.slice(1) : range).split(separator).map(parseOpenShiftVersion);
  if (!versions.every((version) => version !== undefined)) return undefined;

  if (separator === "-") return versions.length === 2 ? { lowest: versions[0], highest: versions[1] } : undefined;
  if (isExact) return { lowest: versions[0], highest: versions[0] };
  const sorted = versions.toSorted(compareMinors);
  const listed = [...new Set(sorted.map(({ major, minor }) => `${major}.${minor}`))].join();
  return { lowest: sorted[0], isOddList: versions.length > 1 && listed !== "4.5,4.6" };
}

export function inOpenShiftRange(version: OpenShiftVersion, { lowest, highest }: OpenShiftRange): boolean {
  return (!lowest || compareMinors(version, lowest) >= 0) && (!highest || compareMinors(version, highest) <= 0);
}
