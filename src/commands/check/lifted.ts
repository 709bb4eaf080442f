import { groupBy } from "../../core/collections.js";
import type { Finding } from "../../core/finding.js";
import { identify } from "../../core/identity.js";
import { isBadRequest } from "../../core/memory.js";
import { buildReport } from "../../core/report.js";
import type { Judgement, Report } from "../../core/report.js";
import type { Mirror } from "../../run/changes/mirror.js";

const counts = ({ severity }: Finding): boolean => severity !== "info";

/**
 * A change can clear itself by adding a waiver, or by dropping a rule. So each finding that the earlier rules give and
 * today's do not is shown as a warning, which no waiver reaches.
 */
export async function withLifted(
  report: Report,
  underEarlierRules: () => Promise<Report>,
  { ref, mirror }: { ref: string; mirror: Mirror },
): Promise<Report> {
  let earlier: Report;
  try {
    earlier = await underEarlierRules();
  } catch (error) {
    if (!isBadRequest(error)) throw error;
    return {
      ...report,
      notes: [...report.notes, `The rules at ${ref} could not be applied: ${mirror.tidy(error.message)}.`],
    };
  }
  // What is said of the earlier rules themselves is past.
  const ofRules = new Set(
    earlier.subjects.filter(({ kind }) => kind === "config" || kind === "policy").map(({ id }) => id),
  );
  const candidates = earlier.findings.filter((finding) => counts(finding) && !ofRules.has(finding.subject));
  const lifted = missingFrom(report.findings.filter(counts), candidates);
  if (lifted.length === 0) return report;

  const identities = new Set(lifted.map(identify));
  const warnings = lifted.map((finding): Finding => ({
    ...finding,
    severity: "warning",
    message: `${finding.message} (lifted by a rule that changed since ${ref})`,
  }));
  const kept = report.findings.filter((finding) => counts(finding) || !identities.has(identify(finding)));
  const findings = groupBy([...kept, ...warnings], ({ subject }) => subject);
  const skipped = groupBy(report.skipped, ({ subject }) => subject);
  const known = new Set(report.subjects.map(({ id }) => id));
  const excluded = earlier.subjects.filter(({ id }) => !known.has(id) && findings.has(id));
  const judgements = [...report.subjects, ...excluded].map((subject): Judgement => ({
    ...subject,
    findings: findings.get(subject.id) ?? [],
    skipped: skipped.get(subject.id) ?? [],
  }));
  return { ...report, ...buildReport(judgements, report) };
}

/** A rule that is only worded anew still fires, so a finding may also be paired with one that differs in its message. */
function missingFrom(today: readonly Finding[], earlier: readonly Finding[]): Finding[] {
  let [spare, missing] = [[...today], [...earlier]];
  for (const keyOf of [identify, (finding: Finding): string => identify({ ...finding, message: "" })]) {
    const twins = groupBy(spare, keyOf);
    missing = missing.filter((finding) => twins.get(keyOf(finding))?.pop() === undefined);
    spare = [...twins.values()].flat();
  }
  return missing;
}
