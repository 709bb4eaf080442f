import { parentPort, workerData } from "node:worker_threads";
import { claimBatches } from "./batches.js";
import { createJudge } from "./job.js";
import type { WorkerInput, WorkerResult } from "./pool.js";

// The entry point of a worker thread.

// oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the pool sends nothing else
const { batches, claimed, settings } = workerData as WorkerInput;
const judge = createJudge(settings);

for (const { jobs, indexes } of claimBatches(batches, claimed)) {
  let position = 0;
  for (const judgement of judge(jobs)) {
    const result: WorkerResult = { index: indexes[position++] ?? -1, judgement };
    // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a port, not a window
    parentPort?.postMessage(result);
  }
}
