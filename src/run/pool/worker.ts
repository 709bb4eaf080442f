import { parentPort, workerData } from "node:worker_threads";
import { inheritGuards } from "../../host/read-guard.js";
import { claimBatches } from "./batches.js";
import { createJudge } from "./judge.js";
import type { WorkerInput } from "./workers.js";

// The entry point of a worker thread.

async function work({ batches, claimed, settings, guards }: WorkerInput): Promise<void> {
  inheritGuards(guards);
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a port, not a window
  const judge = await createJudge(settings, (step) => parentPort?.postMessage(step));
  for (const batch of claimBatches(batches, claimed)) await judge.run(batch);
  await judge.close();
}

// A rejection ends the thread, and the pool reports that.
void work(workerData);
