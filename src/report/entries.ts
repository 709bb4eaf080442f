import { groupBy, unique } from "../core/collections.js";
import type { Finding, Severity } from "../core/finding.js";
import type { Report } from "../core/report.js";

/** A finding, or something that was not judged. Formats for CI list both, since either stands in the way of a go. */
export interface Entry extends Omit<Finding, "severity"> {
  severity: Severity | "not judged";
}

/** One for each cause, however many checks it stopped. */
export function notJudged({ skipped }: Pick<Report, "skipped">): Entry[] {
  const failed = skipped.filter(({ cause }) => cause === "failed");
  return [
    ...groupBy(failed, ({ subject, reason, location }) => JSON.stringify([subject, reason, location])).values(),
  ].map((same) => {
    const { check, subject, reason, remedy, location } = same.find((skip) => skip.remedy) ?? same[0];
    const count = unique(same.map((skip) => skip.check)).length;
    return {
      check,
      subject,
      severity: "not judged",
      message: count > 1 ? `${reason} (${count} checks)` : reason,
      remedy,
      location,
    };
  });
}

const URGENCY = ["not judged", "error", "warning", "info"];

/** For formats whose readers show only the first so many. */
export function byUrgency(report: Report): Entry[] {
  return [...notJudged(report), ...report.findings].toSorted(
    (a, b) => URGENCY.indexOf(a.severity) - URGENCY.indexOf(b.severity),
  );
}

export function messageOf({ severity, message }: Entry): string {
  return severity === "not judged" ? `Not judged: ${message}` : message;
}
