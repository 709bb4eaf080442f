import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { errorMessage } from "../core/errors.js";
import type { Judgement } from "../core/report.js";
import { claimBatches, toBatches } from "./batches.js";
import type { Batch } from "./batches.js";
import { crashed, createJudge, unjudged } from "./job.js";
import type { Job, Settings } from "./job.js";

export interface PoolOptions {
  /** The most threads to use, this one included. By default one for each core, up to 8. */
  jobs?: number;
  /** Called after each subject. */
  onProgress?: (done: number, total: number) => void;
}

export interface WorkerInput {
  batches: Batch[];
  claimed: Int32Array;
  settings: Settings;
}

export interface WorkerResult {
  index: number;
  judgement: Judgement;
}

export interface Hiring {
  /** The build puts the worker beside the file that holds this module. */
  workerUrl: URL;
  /** How much work must be left for each new worker. It needs about this long to start and to warm up. */
  millisecondsPerWorker: number;
}

const MOST_THREADS = 8;
const HIRING: Hiring = { workerUrl: new URL("worker.js", import.meta.url), millisecondsPerWorker: 400 };

/**
 * Judges every job and returns the results in their order. This thread starts at once and keeps working;
 * workers join it only when the pace so far shows that they will pay for their start.
 */
export async function runJobs(
  jobs: readonly Job[],
  settings: Settings,
  options: PoolOptions = {},
  hiring = HIRING,
): Promise<Judgement[]> {
  const threads = options.jobs ?? Math.min(availableParallelism(), MOST_THREADS);
  const input: WorkerInput = {
    batches: toBatches(jobs, threads),
    claimed: new Int32Array(new SharedArrayBuffer(4)),
    settings,
  };
  const results = new Map<number, Judgement>();
  const everyResult = resolvable();
  const record = ({ index, judgement }: WorkerResult): void => {
    results.set(index, judgement);
    options.onProgress?.(results.size, jobs.length);
    if (results.size === jobs.length) everyResult.resolve();
  };
  const crew = new Crew(hiring.workerUrl, input, record);

  try {
    const judge = createJudge(settings);
    const started = performance.now();
    for (const batch of claimBatches(input.batches, input.claimed)) {
      let position = 0;
      for (const judgement of judge(batch.jobs)) {
        // A copy, because a string cut from a file keeps the whole file in memory.
        record({ index: batch.indexes[position++] ?? -1, judgement: structuredClone(judgement) });

        const remaining = ((performance.now() - started) / results.size) * (jobs.length - results.size);
        const unclaimed = input.batches.length - Atomics.load(input.claimed, 0);
        // The first subject runs cold and says little about the pace.
        if (results.size > 1) crew.growTo(Math.min(threads - 1, unclaimed, remaining / hiring.millisecondsPerWorker));
        await setImmediate();
      }
    }
    await Promise.race([everyResult.promise, crew.finished()]);
  } finally {
    crew.dismiss();
  }

  const reason = `the thread that judged it died: ${crew.failure ?? "it ended early"}`;
  return jobs.map((job, index) => results.get(index) ?? unjudged(job, crashed, { cause: "failed", reason }));
}

class Crew {
  failure: string | undefined;
  readonly #workers: Worker[] = [];
  readonly #exits: Promise<unknown>[] = [];

  constructor(
    private readonly url: URL,
    private readonly input: WorkerInput,
    private readonly onResult: (result: WorkerResult) => void,
  ) {}

  growTo(size: number): void {
    while (this.#workers.length + 1 <= size) {
      const worker = new Worker(this.url, { workerData: this.input });
      worker.on("message", this.onResult).on("error", (error) => (this.failure = errorMessage(error)));
      this.#workers.push(worker);
      this.#exits.push(new Promise((resolve) => worker.once("exit", resolve)));
    }
  }

  async finished(): Promise<void> {
    await Promise.all(this.#exits);
  }

  dismiss(): void {
    for (const worker of this.#workers) void worker.terminate();
  }
}

function resolvable(): { promise: Promise<void>; resolve: () => void } {
  let resolve!: () => void;
  const promise = new Promise<void>((fulfil) => (resolve = fulfil));
  return { promise, resolve };
}
