import type { Judgement } from "../core/report.js";
import { toSkip } from "../core/run-check.js";
import { listSome } from "../core/words.js";
import { inputEmpty } from "../input/checks.js";
import { NEWEST_RELEASE } from "../k8s/removals.js";
import { compareMinors, formatMinor } from "../version/kube-version.js";
import type { KubeVersion } from "../version/kube-version.js";
import { holdsSubjects } from "./discovery/found.js";
import type { Found } from "./discovery/found.js";
import { unjudged } from "./job.js";

// What a report of `check` says about how much it covers.

const OF_OBJECTS = new Set(["manifests", "chart", "kustomization"]);

function isEmpty({ kind, objects, findings, skipped }: Judgement): boolean {
  return OF_OBJECTS.has(kind) && objects + findings.length === 0 && !skipped.some(({ cause }) => cause === "failed");
}

/**
 * A path with nothing to judge is no go. Beside real subjects, files that are no manifests are dropped,
 * and a chart or kustomization without objects says so.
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
    if (kind === "manifests" && content) {
      const isBeside = holdsSubjects(content) || content.isLeft === true;
      if (isBeside || (isExcluded && hasAny) || (isPartial && content.files.length > 1)) return [];
    }
    const name = id === "-" ? "standard input" : id;
    const what = kind === "manifests" ? "holds no Kubernetes object, nor anything else to judge" : "gives no object";
    const cause = hasAny && !content ? "not-applicable" : "failed";
    const skip = toSkip(inputEmpty, id, { cause, reason: `${name} ${isExcluded ? "is excluded" : what}` });
    return [{ ...judgement, skipped: [...(kind === "manifests" ? [] : judgement.skipped), skip] }];
  });
}

export function unchanged(id: string, ref: string): Judgement {
  const reason = `nothing to judge has changed since ${ref}`;
  return unjudged({ id, kind: "repository" }, inputEmpty, { cause: "not-applicable", reason });
}

export function notesOnScope(found: readonly Found[], changedSince: string | undefined): string[] {
  const [excluded, ignored] = [found.flatMap((one) => one.excluded), found.flatMap((one) => one.ignored)];
  return [
    changedSince !== undefined && `Only what changed since ${changedSince} was judged.`,
    excluded.length > 0 && `Excluded: ${listSome(excluded)}.`,
    ignored.length > 0 && `Left out by .gitignore: ${listSome(ignored)}.`,
  ].filter((note) => note !== false);
}

export function notesOnTarget(target: KubeVersion | undefined, judgements: readonly Judgement[]): string[] {
  const newest = formatMinor(NEWEST_RELEASE);
  if (target)
    return compareMinors(target, NEWEST_RELEASE) > 0
      ? [
          `The table of removed APIs ends at Kubernetes ${newest}. For ${formatMinor(target)} it holds only what was planned then.`,
        ]
      : [];
  return [
    judgements.some(({ kind }) => kind === "operator") &&
      "Bundles in a repository were judged for the newest OpenShift that each is offered on.",
    judgements.some(({ kind, objects }) => (OF_OBJECTS.has(kind) || kind === "cnab") && objects > 0) &&
      `Manifests were judged for Kubernetes ${newest}, the newest known. Choose another with --k8s-version.`,
  ].filter((note) => note !== false);
}
