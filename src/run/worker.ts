import { parentPort, workerData } from "node:worker_threads";
import { claimBatches } from "./batches.js";
import { createJudge } from "./judge.js";
import type { WorkerInput } from "./pool.js";

// The entry point of a worker thread.

// oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the pool sends nothing else
const { batches, claimed, settings } = workerData as WorkerInput;
const judge = await createJudge(settings, batches);

for (const batch of claimBatches(batches, claimed)) {
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a port, not a window
  for (const step of judge(batch)) parentPort?.postMessage(step);
}
