import type { Finding, Location, Skip } from "./finding.js";
import type { Outcome } from "./run-check.js";
import { decide, overall } from "./verdict.js";
import type { Verdict } from "./verdict.js";
import { compareText } from "./words.js";

/** What `check` can take a path for. */
export const PATH_KINDS = [
  "bundle",
  "operator",
  "catalog",
  "repository",
  "manifests",
  "chart",
  "kustomization",
  "cnab",
  "plan",
  "cluster-spec",
] as const;

export type PathKind = (typeof PATH_KINDS)[number];

/** `documents` is what `policy check` reads. A `policy` is a subject when it is tested, or has faults of its own. */
export type SubjectKind = PathKind | "documents" | "policy" | "cluster" | "release" | "spec" | "nodes" | "config";

export interface Subject {
  id: string;
  kind: SubjectKind;
  verdict: Verdict;
  /** How many checks ran. */
  checks: number;
  /** How many Kubernetes objects they saw. For an operator, its bundles; for a catalog, its documents; for a policy, its tests. */
  objects: number;
}

export interface Report {
  schemaVersion: 1;
  verdict: Verdict;
  subjects: Subject[];
  findings: Finding[];
  skipped: Skip[];
  /** Assumptions that the verdict rests on, such as the default target version. */
  notes: string[];
  /** Present if warnings blocked too. */
  failOnWarn?: true;
}

/** All that is known about one subject. Plain data, so that it can cross threads. */
export interface Judgement extends Omit<Subject, "verdict"> {
  findings: Finding[];
  skipped: Skip[];
  /** The checks whose errors ended the judging with no failed skip to say so. To waive one would be a false go. */
  stoppedAt?: string[];
}

export function stoppedAtErrors(judgement: Judgement): Judgement {
  return { ...judgement, stoppedAt: judgement.findings.map(({ check }) => check) };
}

export function toJudgement(subject: Pick<Subject, "id" | "kind" | "objects">, outcome: Outcome): Judgement {
  return { ...subject, checks: outcome.ran.size, findings: outcome.findings, skipped: outcome.skipped };
}

/** A subject's id is its path as the user gave it, which may not be how it was reached. */
export function withId(judgement: Judgement, id = judgement.id): Judgement {
  if (id === judgement.id) return judgement;
  const findings = judgement.findings.map((finding) => ({ ...finding, subject: id }));
  return { ...judgement, id, findings, skipped: judgement.skipped.map((skip) => ({ ...skip, subject: id })) };
}

/** Subjects keep their order. Within each, findings are sorted by place, so equal input gives equal bytes. */
export function buildReport(
  judgements: readonly Judgement[],
  { failOnWarn = false, notes = [] }: { failOnWarn?: boolean; notes?: string[] } = {},
): Report {
  const subjects = judgements.map(({ id, kind, checks, objects, findings, skipped }) => ({
    id,
    kind,
    verdict: decide(findings, skipped, failOnWarn),
    checks,
    objects,
  }));
  return {
    schemaVersion: 1,
    verdict: overall(subjects.map(({ verdict }) => verdict)),
    subjects,
    findings: judgements.flatMap(({ findings }) => findings.toSorted(byPlace)),
    skipped: judgements.flatMap(({ skipped }) => skipped.toSorted(byPlace)),
    notes,
    ...(failOnWarn && { failOnWarn }),
  };
}

interface Placed {
  check: string;
  location?: Location;
}

function byPlace(a: Placed, b: Placed): number {
  return (
    compareText(a.location?.file ?? "", b.location?.file ?? "") ||
    (a.location?.line ?? 0) - (b.location?.line ?? 0) ||
    (a.location?.column ?? 0) - (b.location?.column ?? 0) ||
    compareText(a.check, b.check)
  );
}
