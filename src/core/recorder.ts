import { CannotJudge, MissingFact } from "./check.js";
import type { Check, CheckInfo, Facts, GatheredFacts, Omission, Problem, Reported } from "./check.js";
import { errorMessage } from "./errors.js";
import type { Finding, Location, Place, Skip } from "./finding.js";
import { MemoryLimit, reserve } from "./memory.js";
import { hideCredentials, hideUrlPasswords } from "./redact.js";
import type { Judgement, SubjectKind } from "./report.js";

const MOST_ENTRIES = 100_000;
const BYTES_PER_ENTRY = 1000;
const TOO_MANY: Omission = {
  cause: "failed",
  reason: "it has more findings and skips than the limit of 100,000 for one subject, and the rest are not listed",
  remedy: "Fix those that are listed, or check its parts one by one.",
};

/** Takes down all that is found about one subject, and all that is left out. */
export class Recorder {
  readonly findings: Finding[] = [];
  readonly skipped: Skip[] = [];
  /** The ids of the checks that ran to their end. */
  readonly ran = new Set<string>();
  /** How many objects the subject has. */
  objects = 0;

  constructor(
    readonly subject: string,
    readonly kind: SubjectKind,
  ) {}

  /** Records what the check finds, or why it could not look. */
  run<Plan>(check: Check<Plan>, plan: Plan, facts: GatheredFacts = {}): void {
    if (!hasFacts(check, facts)) return this.skip(check, firstMissingFact(check, facts) ?? NOT_GATHERED);
    try {
      for (const result of check.run(plan, facts)) {
        if ("message" in result) this.note(check, result);
        else this.skip(check, result);
      }
      this.ran.add(check.id);
    } catch (error) {
      if (error instanceof MemoryLimit) return this.skip(check, { cause: "failed", reason: error.message });
      const crash = `the check crashed, which is a bug in holdshort: ${errorMessage(error)}`;
      const { message, at } = error instanceof CannotJudge ? error : new CannotJudge(crash);
      this.skip(check, { cause: "failed", reason: message, at });
    }
  }

  report(check: Reported, problem: Problem): void {
    this.ran.add(check.id);
    if (this.#hasRoom(check)) this.note(check, problem);
  }

  /** As `report`, for what does not count as a check that ran: a remark, or one result of a rule. */
  note(check: Reported, problem: Problem): Finding {
    const finding = toFinding(check, this.subject, problem);
    if (this.#hasRoom(check)) this.findings.push(finding);
    return finding;
  }

  skip(check: CheckInfo, omission: Omission): void {
    if (this.#hasRoom(check)) this.skipped.push(toSkip(check, this.subject, omission));
  }

  /** The first entry past the limit becomes a failed skip, so that those left out cannot make a go. */
  #hasRoom(check: CheckInfo): boolean {
    reserve(BYTES_PER_ENTRY);
    const entries = this.findings.length + this.skipped.length;
    if (entries === MOST_ENTRIES) this.skipped.push(toSkip(check, this.subject, TOO_MANY));
    return entries < MOST_ENTRIES;
  }

  /** For ids that have no `run` of their own: their work was done. */
  markRun(...checks: readonly CheckInfo[]): void {
    for (const { id } of checks) this.ran.add(id);
  }

  toJudgement(): Judgement {
    const { subject: id, kind, objects, ran, findings, skipped } = this;
    return { id, kind, objects, checks: ran.size, findings, skipped };
  }
}

const NOT_GATHERED = new MissingFact("failed", "a fact that the check needs was not gathered");

function firstMissingFact<Plan>({ needs = [] }: Check<Plan>, facts: GatheredFacts): MissingFact | undefined {
  for (const name of needs) {
    const fact = facts[name];
    if (fact === undefined) return NOT_GATHERED;
    if (fact instanceof MissingFact) return fact;
  }
  return undefined;
}

// Holds for the needed facts only, but `defineCheck` lets a check see no others.
function hasFacts<Plan>(check: Check<Plan>, facts: GatheredFacts): facts is Facts {
  return firstMissingFact(check, facts) === undefined;
}

function toFinding(
  check: Reported,
  subject: string,
  { message, at, object = at?.object, severity, remedy, metadata, rule, isVerbatim }: Problem,
): Finding {
  return {
    check: check.id,
    severity: severity ?? check.severity,
    subject,
    message: isVerbatim ? hideUrlPasswords(message) : hideCredentials(message),
    remedy: remedy ?? check.remedy,
    ...(object && { object }),
    ...locationOf(at),
    ...(at?.via && { via: at.via }),
    ...(rule && { rule }),
    ...(metadata && { metadata }),
  };
}

function toSkip(check: CheckInfo, subject: string, omission: Omission): Skip {
  const { cause, reason, at, unchecked, count, remedy } = omission;
  return {
    check: check.id,
    subject,
    cause,
    reason: hideCredentials(reason),
    ...(unchecked && { unchecked }),
    ...(count !== undefined && { count }),
    // A check's remedy is for its findings. Only an id without findings has one for its skips.
    ...(cause === "failed" && !check.severity && { remedy: check.remedy }),
    ...(remedy && { remedy }),
    ...locationOf(at),
  };
}

function locationOf({ file, path, locate }: Place = {}): { location: Location } | undefined {
  if (file === undefined) return undefined;
  const position = locate?.();
  const location = {
    file,
    ...(position && { line: position.line, column: position.column }),
    ...(path && { path }),
    ...(position?.excerpt && { excerpt: hideCredentials(position.excerpt) }),
  };
  return { location };
}
