const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const pending = new Set<() => void>();
let isListening = false;
let uninterruptible = 0;
let heldBack: NodeJS.Signals | undefined;

function cleanUp(): void {
  for (const task of [...pending].toReversed()) task();
  pending.clear();
}

function onSignal(signal: NodeJS.Signals): void {
  // A program with a handler of its own decides for itself whether to end.
  if (process.listenerCount(signal) > 1) return;
  if (uninterruptible > 0) {
    heldBack = signal;
    return;
  }
  cleanUp();
  listen(false);
  process.kill(process.pid, signal);
}

/** Only while there is something to undo: with a listener, a signal has to wait for busy code to finish. */
function listen(isWanted: boolean): void {
  if (isWanted === isListening) return;
  isListening = isWanted;
  const change = isWanted ? "on" : "off";
  process[change]("exit", cleanUp);
  for (const signal of SIGNALS) process[change](signal, onSignal);
}

/** Runs `task` if the process ends, by Ctrl-C too, before the returned function is called. */
export function unlessCancelled(task: () => void): () => void {
  pending.add(task);
  listen(true);
  return () => {
    pending.delete(task);
    // A signal that came during busy code is still on its way.
    setImmediate(() => listen(pending.size > 0));
  };
}

/** Ctrl-C takes effect only when `work` has ended, so it must have a time limit. */
export async function withoutInterruption<Result>(work: () => Promise<Result>): Promise<Result> {
  const stopListening = unlessCancelled(() => {});
  uninterruptible++;
  try {
    return await work();
  } finally {
    if (--uninterruptible === 0 && heldBack) onSignal(heldBack);
    stopListening();
  }
}
