import { afterEach, vi } from "vitest";

// Notes on each test which checks fired in it, and which looked and found nothing. `witnessed.mjs` adds them up.

const seen = vi.hoisted(() => ((globalThis as any).witnessed ??= { fired: new Set(), silent: new Set(), judged: 0 }));

vi.mock(import("../../src/core/run-check.js"), async (original) => {
  const module = await original();
  return {
    ...module,
    runCheck(check, plan, context) {
      const known = context.outcome?.findings.length ?? 0;
      const outcome = module.runCheck(check, plan, context);
      if (outcome.ran.has(check.id)) seen[outcome.findings.length > known ? "fired" : "silent"].add(check.id);
      return outcome;
    },
  };
});

vi.mock(import("../../src/core/report.js"), async (original) => {
  const module = await original();
  return {
    ...module,
    toJudgement: (subject, outcome) => witness(module.toJudgement(subject, outcome)),
    buildReport: (judgements, options) => witness(module.buildReport(judgements, options)),
  };
});

/** For a report that another process made. */
export function witness<Judged extends { findings: any[]; skipped: any[] }>(judged: Judged): Judged {
  for (const { check } of judged.findings) seen.fired.add(check);
  for (const { check } of judged.skipped) seen.fired.add(`${check} skip`);
  seen.judged++;
  return judged;
}

afterEach(({ task }) => {
  Object.assign(task.meta, { fired: [...seen.fired], silent: [...seen.silent], hasJudged: seen.judged > 0 });
  Object.assign(seen, { fired: new Set(), silent: new Set(), judged: 0 });
});
