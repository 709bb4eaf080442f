/** What the running test has judged so far. `witness.ts` empties it after each. */
export const seen = (globalThis.holdshortSeen ??= { judged: [], silent: new Set() });

export function witness(judged) {
  seen.judged.push(judged);
  return judged;
}
