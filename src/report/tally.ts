import { groupBy, unique } from "../core/collections.js";
import { SEVERITIES } from "../core/finding.js";
import type { Skip, Unchecked } from "../core/finding.js";
import type { Report } from "../core/report.js";
import { countOf, formatNumber, listOf } from "../core/words.js";
import { describeSubjects, isRuleKind } from "../run/subject-nouns.js";
import { countIn } from "./entries.js";

const UNCHECKED: Record<Unchecked, (count: number) => string> = {
  schema: (count) => `${countOf(count, "object")} without a schema`,
  object: (count) => `${countOf(count, "object")} skipped on request`,
  chart: (count) => `${countOf(count, "chart")} not rendered`,
  source: (count) => `${countOf(count, "source")} not built`,
  file: (count) => `${countOf(count, "file")} passed over`,
  value: (count) => `${countOf(count, "value")} not readable`,
  rule: (count) => `${countOf(count, "rule")} left to the server`,
  admission: (count) => `${countOf(count, "admission step")} not run`,
};

/** Such as "69 charts not rendered". */
export function describeUnchecked(sort: Unchecked, skips: readonly Skip[]): string {
  // A file that several subjects pass over is one file.
  const files = sort === "file" ? groupBy(skips, (skip) => skip.location?.file ?? skip) : undefined;
  return UNCHECKED[sort](countIn(files ? [...files.values()].map(([first]) => first) : skips));
}

/** The last line, after the verdict: what was found, and how far the run looked. It holds no text from any input. */
export function tallyOf(report: Report): string {
  return `${found(report)}. ${checked(report)}; ${leftOut(report).join(", ") || "nothing was left out"}.`;
}

function found({ findings, skipped }: Report): string {
  const counts = SEVERITIES.map((severity) => findings.filter((finding) => finding.severity === severity).length);
  const [errors = 0, warnings = 0, notes = 0] = counts;
  const waived = skipped.filter(({ cause, message }) => cause === "waived" && message).length;
  const others = [notes > 0 && countOf(notes, "note"), waived > 0 && `${formatNumber(waived)} waived`];
  return [countOf(errors, "error"), countOf(warnings, "warning"), ...others].filter(Boolean).join(", ");
}

function checked({ subjects }: Report): string {
  const byKind = groupBy(
    subjects.filter(({ checks, objects }) => checks > 0 || objects > 0),
    ({ kind }) => kind,
  );
  const parts = [...byKind].map(([kind, same]) => {
    const objects = same.reduce((sum, subject) => sum + subject.objects, 0);
    return describeSubjects(kind, same.length, objects);
  });
  const blocked = subjects.filter(({ verdict }) => verdict === "no-go").length;
  const total = subjects.filter(({ kind, verdict }) => !isRuleKind(kind) || verdict === "no-go").length;
  const share = total > 1 && blocked > 0 ? `, ${formatNumber(blocked)} of ${countOf(total, "subject")} no-go` : "";
  return `Checked ${listOf(parts) || "nothing"}${share}`;
}

function leftOut({ skipped, excludedPaths = 0, isPartial }: Report): string[] {
  const failed = unique(skipped.filter(({ cause }) => cause === "failed").map(({ subject }) => subject)).length;
  // A waiver without a message stands for a whole check that was not run.
  const isOff = ({ cause, unchecked, message }: Skip): boolean =>
    !unchecked && (cause === "off" || (cause === "waived" && !message));
  const off = unique(skipped.filter(isOff).map(({ check }) => check)).length;
  const order = Object.keys(UNCHECKED);
  const unchecked = [...groupBy(skipped, (skip) => skip.unchecked)]
    .toSorted(([a = ""], [b = ""]) => order.indexOf(a) - order.indexOf(b))
    .flatMap(([sort, skips]) => (sort ? describeUnchecked(sort, skips) : []));
  return [
    failed > 0 && `${countOf(failed, "subject")} not fully judged`,
    ...unchecked,
    excludedPaths > 0 && `${countOf(excludedPaths, "path")} excluded`,
    off > 0 && `${countOf(off, "check")} off`,
    isPartial === true && "the unchanged rest left out",
  ].filter((part) => part !== false);
}
