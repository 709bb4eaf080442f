import { unique } from "../../core/collections.js";
import { waive } from "../../core/finding.js";
import type { Finding, Skip } from "../../core/finding.js";
import { buildReport, mergeById } from "../../core/report.js";
import type { Judgement, Report } from "../../core/report.js";
import { countOf, listOf } from "../../core/words.js";
import { matchBaseline } from "./baseline-match.js";
import type { Baseline } from "./baseline.js";
import { withDefaults } from "./config.js";
import type { Config } from "./config.js";
import { settleSkips } from "./unchecked.js";
import { Waivers } from "./waivers.js";

/** What decides which findings block. */
export interface GateOptions {
  /** Let warnings block too. */
  failOnWarn?: boolean;
  /** Give no go while an object has no schema, or a chart or other source of objects was not rendered. */
  failOnUnchecked?: boolean;
  /** For debugging: show what helm, kustomize, a server or an image says, whatever values it quotes. */
  showValues?: boolean;
  /** From `loadConfig`. The library looks for none by itself. */
  config?: Config;
  /** An earlier report. Only findings that are new since then count. */
  baseline?: Baseline;
}

/** How much of what it was given a run covers. */
export interface Extent {
  notes?: string[];
  /** Only some of it was asked for, such as what has changed. */
  isPartial?: boolean;
  /** How many paths were left out by the user's patterns or by git's. */
  excludedPaths?: number;
}

const MOST_RENAMES = 5;

/** Every report is made here: severities first, then waivers, then the baseline. None of them lifts a skip. */
export function conclude(
  judged: readonly Judgement[],
  given: GateOptions & { policy?: readonly string[] },
  { notes = [], isPartial = false, excludedPaths = 0 }: Extent = {},
): Report {
  const options = withDefaults(given);
  const { failOnWarn, config, baseline = config?.baselineReport } = options;
  const refused = new Set<string>();
  const merged = mergeById(judged).map((judgement) => settleSkips(judgement, options));
  const configured = config ? applyConfig(merged, config, isPartial, refused) : merged;
  const { known, gone = 0, elsewhere = 0, renames = [] } = baseline ? matchBaseline(baseline, configured) : {};
  const inBaseline = (finding: Finding): Finding | Skip =>
    known?.has(finding) ? { ...waive(finding, "it is in the baseline"), isInBaseline: true } : finding;
  const judgements = known ? configured.map((judgement) => sift(judgement, inBaseline, refused)) : configured;

  const remarks = [
    config && `Settings are from ${config.file}.`,
    config?.baseline && !baseline && `The baseline ${config.baseline} does not exist, so every finding counts.`,
    refused.size > 0 && `${listOf([...refused])} cannot be waived or lowered here, since judging stopped there.`,
    gone > 0 && !isPartial && `${countOf(gone, "finding")} of the baseline did not come up.`,
    ...[...renames]
      .slice(0, MOST_RENAMES)
      .map(([from, to]) => `If ${from} was renamed to ${to}, change that path in the baseline too.`),
  ].filter((remark) => typeof remark === "string");
  return {
    ...buildReport(judgements, { failOnWarn, notes: [...notes, ...remarks] }),
    ...(isPartial && { isPartial }),
    ...(excludedPaths > 0 && { excludedPaths }),
    ...(elsewhere > 0 && { baselineEntriesElsewhere: elsewhere }),
  };
}

function applyConfig(
  judged: readonly Judgement[],
  config: Config,
  isPartial: boolean,
  refused: Set<string>,
): Judgement[] {
  const levels = new Map(Object.entries(config.checks ?? {}));
  const waivers = new Waivers(config, new Date().toISOString().slice(0, 10));
  const apply = (judgement: Judgement): Judgement => {
    const turnedOff = new Map<string, Skip>();
    const decide = (found: Finding): Finding | Skip => {
      const { check, subject } = found;
      const severity = levels.get(check) ?? found.severity;
      if (severity === "off") {
        const skip = turnedOff.get(check) ?? { check, subject, cause: "off", reason: `${config.file} turns it off` };
        turnedOff.set(check, skip);
        return skip;
      }
      const finding = severity === found.severity ? found : { ...found, severity };
      const waiver = waivers.find(finding, judgement);
      return waiver ? waive(finding, waiver.reason) : finding;
    };
    return sift(judgement, decide, refused);
  };

  const judgements = judged.map(apply);
  const findings = waivers.remarks(judged, isPartial);
  const own = apply({ id: config.file, kind: "config", checks: 0, objects: 0, findings, skipped: [] });
  return own.findings.length > 0 ? [...judgements, own] : judgements;
}

function sift(judgement: Judgement, decide: (finding: Finding) => Finding | Skip, refused: Set<string>): Judgement {
  const results = judgement.findings.map((finding) => {
    const result = decide(finding);
    if (result === finding || finding.severity !== "error" || !judgement.stoppedAt?.includes(finding.check))
      return result;
    refused.add(finding.check);
    return finding;
  });
  return {
    ...judgement,
    findings: results.filter((result): result is Finding => !("cause" in result)),
    skipped: [...judgement.skipped, ...unique(results.filter((result) => "cause" in result))],
  };
}

/** For a peer's format, which keeps findings of its own: what each of them is in the report, if it still counts. */
export function standingIn({ findings }: Report): (finding: Finding) => Finding | undefined {
  const keyOf = ({ check, subject, message, location }: Finding): string =>
    JSON.stringify([check, subject, message, location]);
  const byKey = new Map(findings.map((finding) => [keyOf(finding), finding]));
  return (finding) => byKey.get(keyOf(finding));
}
