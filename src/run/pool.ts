import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { errorMessage } from "../core/errors.js";
import type { Judgement } from "../core/report.js";
import { claimBatches, subjectsIn, toBatches } from "./batches.js";
import type { Batch } from "./batches.js";
import { crashed, unjudged } from "./job.js";
import type { Job, Settings } from "./job.js";
import { createJudge } from "./judge.js";
import type { Step } from "./judge.js";

export interface PoolOptions {
  /** The most threads to use, this one included. By default one for each core, up to 8. */
  jobs?: number;
  /** Called after each subject. */
  onProgress?: (done: number, total: number) => void;
  onPrint?: (line: string) => void;
}

export interface WorkerInput {
  batches: Batch[];
  claimed: Int32Array;
  settings: Settings;
}

export interface Hiring {
  /** The build puts the worker beside the file that holds this module. */
  workerUrl: URL;
  /** How much work must be left for each new worker. It needs about this long to start and to warm up. */
  millisecondsPerWorker: number;
}

const MOST_THREADS = 8;
const HIRING: Hiring = { workerUrl: new URL("worker.cjs", import.meta.url), millisecondsPerWorker: 400 };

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
  // A worker hears no signal, so Ctrl-C would leave its copy of the policy behind. opa uses every core anyway.
  const threads =
    settings.policy?.engine === "opa" ? 1 : (options.jobs ?? Math.min(availableParallelism(), MOST_THREADS));
  const input: WorkerInput = {
    batches: toBatches(jobs, threads),
    claimed: new Int32Array(new SharedArrayBuffer(4)),
    settings,
  };
  const total = subjectsIn(input.batches.flat());
  const results = new Map<number, Judgement[]>();
  const everyResult = resolvable();
  let done = 0;
  const record = ({ index, judgements, printed }: Step): void => {
    for (const line of printed) options.onPrint?.(line);
    if (judgements) results.set(index, judgements);
    done = results.size === jobs.length ? total : done + 1;
    options.onProgress?.(done, total);
    if (results.size === jobs.length) everyResult.resolve();
  };
  const crew = new Crew(hiring.workerUrl, input, record);

  try {
    const judge = await createJudge(settings, input.batches);
    const started = performance.now();
    for (const batch of claimBatches(input.batches, input.claimed)) {
      for (const step of judge(batch)) {
        // A copy, because a string cut from a file keeps the whole file in memory.
        record(structuredClone(step));

        const remaining = ((performance.now() - started) / done) * (total - done);
        const unclaimed = input.batches.length - Atomics.load(input.claimed, 0);
        // The first subject runs cold and says little about the pace.
        if (done > 1) crew.growTo(Math.min(threads - 1, unclaimed, remaining / hiring.millisecondsPerWorker));
        await setImmediate();
      }
    }
    await Promise.race([everyResult.promise, crew.finished()]);
  } finally {
    crew.dismiss();
  }

  const reason = `the thread that judged it died: ${crew.failure ?? "it ended early"}`;
  return jobs.flatMap((job, index) => results.get(index) ?? unjudged(job, crashed, { cause: "failed", reason }));
}

class Crew {
  failure: string | undefined;
  readonly #workers: Worker[] = [];
  readonly #exits: Promise<unknown>[] = [];

  constructor(
    private readonly url: URL,
    private readonly input: WorkerInput,
    private readonly onResult: (result: Step) => void,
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
