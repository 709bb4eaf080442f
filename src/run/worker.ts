import { parentPort, workerData } from "node:worker_threads";
import { claimBatches } from "./batches.js";
import { createJudge } from "./judge.js";
import type { WorkerInput } from "./pool.js";

// The entry point of a worker thread.

async function work({ batches, claimed, settings }: WorkerInput): Promise<void> {
  const judge = await createJudge(settings, batches);
  for (const batch of claimBatches(batches, claimed)) {
    // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a port, not a window
    for (const step of judge(batch)) parentPort?.postMessage(step);
  }
}

// A rejection ends the thread, and the pool reports that.
void work(workerData);
