/** What the running test has judged so far. `witness.ts` empties it after each. */
export const seen: { judged: { findings: any[]; skipped: any[] }[]; silent: Set<string> } = ((
  globalThis as any
).holdshortSeen ??= { judged: [], silent: new Set() });

export function witness<Judged extends { findings: any[]; skipped: any[] }>(judged: Judged): Judged {
  seen.judged.push(judged);
  return judged;
}
