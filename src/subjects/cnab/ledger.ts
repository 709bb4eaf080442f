import type { Check, CheckInfo, GatheredFacts, Omission, Problem, Reported } from "../../core/check.js";
import { LookupError } from "../../core/errors.js";
import type { Finding } from "../../core/finding.js";
import { Redactor } from "../../core/redact.js";
import { toJudgement } from "../../core/report.js";
import type { Judgement } from "../../core/report.js";
import { emptyOutcome, runCheck, toFinding, toSkip } from "../../core/run-check.js";
import type { Outcome } from "../../core/run-check.js";
import { cannotRead, inputUnreadable } from "../../input/checks.js";
import { InputError } from "../../input/input-error.js";
import { ContentMissing, DigestMismatch } from "../../oci/content.js";
import { archiveInvalid, notJudged } from "./checks/events.js";
import { digestMismatch } from "./checks/images.js";
import { escalation } from "./checks/permissions.js";
import { Refusal } from "./refusal.js";

/** What has been found about one bundle so far. */
export class Ledger {
  readonly outcome: Outcome = emptyOutcome();
  readonly secrets = new Redactor();
  /** How many objects the manifest has. */
  objects = 0;

  constructor(readonly subject: string) {}

  run<Plan>(checks: readonly Check<Plan>[], plan: Plan, facts?: GatheredFacts): void {
    for (const check of checks) runCheck(check, plan, { subject: this.subject, facts, outcome: this.outcome });
  }

  report(check: Reported, problem: Problem): void {
    this.outcome.findings.push(toFinding(check, this.subject, problem));
  }

  skip(check: CheckInfo, omission: Omission): void {
    this.outcome.skipped.push(toSkip(check, this.subject, omission));
  }

  /** The errors past which a bundle cannot be run. The others are for the site to weigh, and may be waived. */
  get #stops(): Finding[] {
    return this.outcome.findings.filter(
      ({ severity, check, rule }) =>
        severity === "error" && check.startsWith("cnab/") && check !== escalation.id && !rule,
    );
  }

  get isStopped(): boolean {
    return this.#stops.length > 0;
  }

  /** Takes down what stopped the work. Any other error is a bug, and is thrown on. */
  stoppedBy(error: unknown, isOffline = false): void {
    if (error instanceof Refusal) this.report(error.check, error);
    else if (error instanceof DigestMismatch) this.report(digestMismatch, error);
    else if (error instanceof ContentMissing && isOffline) this.report(archiveInvalid, error);
    else if (error instanceof LookupError) this.skip(notJudged, { cause: "failed", reason: error.message });
    else if (error instanceof InputError) this.skip(inputUnreadable, cannotRead(this.subject, error));
    else throw error;
  }

  /** A rendered manifest, a server or a policy may have quoted a secret. */
  toJudgement(): Judgement {
    const { findings, skipped, ...rest } = toJudgement(
      { id: this.subject, kind: "cnab", objects: this.objects },
      this.outcome,
    );
    const { hide } = this.secrets;
    const place = <Item extends (typeof findings)[number] | (typeof skipped)[number]>(item: Item): Item =>
      item.location?.excerpt ? { ...item, location: { ...item.location, excerpt: hide(item.location.excerpt) } } : item;
    return {
      ...rest,
      stoppedAt: this.#stops.map(({ check }) => check),
      findings: findings.map((finding) => ({ ...place(finding), message: hide(finding.message) })),
      skipped: skipped.map((skip) => ({ ...place(skip), reason: hide(skip.reason) })),
    };
  }
}
