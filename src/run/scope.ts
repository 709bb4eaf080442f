import { unique } from "../core/collections.js";
import type { Judgement } from "../core/report.js";
import { listSome } from "../core/words.js";
import { inputEmpty } from "../input/checks.js";
import { NEWEST_RELEASE } from "../k8s/removals.js";
import { unjudged } from "../subjects/unjudged.js";
import { compareMinors, formatMinor, kubeVersion as releaseNamed } from "../version/kube-version.js";
import type { KubeVersion } from "../version/kube-version.js";
import type { Found } from "./discovery/found.js";
import { findType } from "./subject-types.js";
import type { Destination } from "./target/destinations.js";

// What a report of `check` says about how much it covers.

/** The first in the table of fields, which is too large to load for this. */
const OLDEST_RELEASE = releaseNamed("1.23");

function isEmpty({ kind, objects, findings, skipped }: Judgement): boolean {
  const isExplained = skipped.some(
    ({ check, cause, unchecked }) =>
      cause === "failed" || (unchecked && unchecked !== "file" && check !== inputEmpty.id),
  );
  // An application may well install nothing, and its declaration was judged.
  const type = findType(kind);
  return type?.givesObjects === true && !type.clues && objects + findings.length === 0 && !isExplained;
}

/**
 * A path with nothing to judge is no go. Beside real subjects, files that are no manifests are only named,
 * and a subject without objects says so.
 */
export function failIfNothingJudged(
  judgements: readonly Judgement[],
  found: readonly Found[],
  isPartial: boolean,
): Judgement[] {
  const hasAny = isPartial || !judgements.every(isEmpty);
  const byPath = new Map(found.map((content) => [content.path, content]));
  return judgements.flatMap((judgement) => {
    if (!isEmpty(judgement)) return [judgement];
    const { id, kind } = judgement;
    const content = byPath.get(id);
    const isExcluded = content?.excluded.includes(id) === true;
    const isRest = findType(kind)?.inRest !== undefined;
    if (isRest && content) {
      const isBeside = content.subjects.length > 0 || (isPartial && content.files.length > 1);
      if (isBeside || (isExcluded && hasAny)) return judgement.skipped.length > 0 ? [judgement] : [];
    }
    const name = id === "-" ? "standard input" : id;
    const what = isRest ? "holds no Kubernetes object, nor anything else to judge" : "gives no object";
    const cause = hasAny && !content ? "not-applicable" : "failed";
    const { skipped } = unjudged(judgement, inputEmpty, {
      cause,
      reason: `${name} ${isExcluded ? "is excluded" : what}`,
    });
    return [{ ...judgement, skipped: [...judgement.skipped, ...skipped] }];
  });
}

export function unchanged(id: string, ref: string): Judgement {
  const reason = `nothing to judge has changed since ${ref}`;
  return unjudged({ id, kind: "repository" }, inputEmpty, { cause: "not-applicable", reason });
}

export function countExcluded(found: readonly Found[]): number {
  return found.reduce((sum, { excluded, ignored }) => sum + excluded.length + ignored.length, 0);
}

export function notesOnScope(found: readonly Found[]): string[] {
  const [excluded, ignored] = [found.flatMap((one) => one.excluded), found.flatMap((one) => one.ignored)];
  return [
    excluded.length > 0 && `Excluded: ${listSome(excluded)}.`,
    ignored.length > 0 && `Left out by .gitignore: ${listSome(ignored)}.`,
  ].filter((note) => note !== false);
}

export function notesOnTarget(destinations: readonly Destination[], judgements: readonly Judgement[]): string[] {
  const newest = formatMinor(NEWEST_RELEASE);
  const usual = `Manifests were judged for Kubernetes ${newest}, the newest known. Choose another with --k8s-version.`;
  const assumptions = judgements.flatMap(({ kind, objects }) => {
    const type = findType(kind);
    return type?.targetNote ?? (objects > 0 && type?.givesObjects ? usual : []);
  });
  const notes = destinations.flatMap(({ settings: { kubeVersion }, isAssumed, note }) => [
    ...(isAssumed ? assumptions : []),
    ...(note === undefined ? [] : [note]),
    ...limitsOfTables(
      kubeVersion,
      judgements.some(({ objects }) => objects > 0),
    ),
  ]);
  return unique(notes);
}

function limitsOfTables(target: KubeVersion, hasObjects: boolean): string[] {
  const [newest, wanted] = [formatMinor(NEWEST_RELEASE), formatMinor(target)];
  if (compareMinors(target, NEWEST_RELEASE) > 0)
    return [
      `The tables of fields and removed APIs end at Kubernetes ${newest}. For ${wanted} they hold only what was planned then.`,
    ];
  const isOlder = hasObjects && compareMinors(target, OLDEST_RELEASE) < 0;
  return isOlder
    ? [`Fields were validated against those of Kubernetes ${formatMinor(OLDEST_RELEASE)}, the oldest known.`]
    : [];
}
