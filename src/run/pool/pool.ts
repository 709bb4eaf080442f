import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import { millisecondsUp } from "../../core/clock.js";
import { reserveFor } from "../../core/report.js";
import type { Judgement } from "../../core/report.js";
import { currentGuards } from "../../host/read-guard.js";
import type { Job } from "../../subjects/subject-type.js";
import { crashed, unjudged } from "../../subjects/unjudged.js";
import { findType, loadRules } from "../subject-types.js";
import { claimBatches, subjectsIn, toBatches } from "./batches.js";
import type { Task } from "./batches.js";
import { createJudge } from "./judge.js";
import type { JudgeObjects, Settings, Step } from "./judge.js";
import { Workers } from "./workers.js";

export interface PoolOptions {
  /** The most threads to use, this one included. By default one for each core, up to 8. */
  jobs?: number;
  /** Called after each subject. */
  onProgress?: (done: number, total: number) => void;
  onPrint?: (line: string) => void;
}

export interface PoolTuning {
  /** Takes the place of `judgeObjects`. The subjects that call it then stay on this thread. */
  judgeObjects?: JudgeObjects;
  /** The build puts the worker beside the file that holds this module. */
  workerUrl?: URL;
  /** How much work must be left for each new worker. It needs about this long to start and to warm up. */
  millisecondsPerWorker?: number;
}

const MOST_THREADS = 8;
/** With this many subjects a second thread pays, whatever their size, so it need not wait for the pace. */
const SURELY_LONG = 200;
/** Of the jobs that are quick, or wait for a program. */
const WAITING_AT_ONCE = 8;

/**
 * Judges every job and returns the results in their order. This thread starts at once and keeps working;
 * workers join it only when the pace so far shows that they will pay for their start.
 */
export async function runJobs(
  jobs: readonly Job[],
  settings: Settings,
  options: PoolOptions = {},
  tuning: PoolTuning = {},
): Promise<Judgement[]> {
  const { judgeObjects, workerUrl = new URL("worker.cjs", import.meta.url), millisecondsPerWorker = 400 } = tuning;
  // A worker hears no signal, so Ctrl-C would leave its copy of the policy behind. opa uses every core anyway.
  const isAlone = jobs.length === 1 || settings.policy?.engine === "opa";
  const threads = isAlone ? 1 : (options.jobs ?? Math.min(availableParallelism(), MOST_THREADS));
  const rulesFor = await loadRules(jobs);
  const tasks = jobs.map((job, index) => ({ index, job, size: rulesFor(job).sizeOf?.(job) ?? 1 }));
  const isThreaded = ({ job }: Task): boolean => {
    const type = findType(job.kind);
    return type?.isThreaded === true && !(judgeObjects && type.givesObjects);
  };
  const [threaded, local] = [tasks.filter(isThreaded), tasks.filter((task) => !isThreaded(task))];
  const [batches, claimed] = [toBatches(threaded, threads, rulesFor), new Int32Array(new SharedArrayBuffer(4))];

  const [total, threadedTotal] = [subjectsIn(tasks), subjectsIn(threaded)];
  const results = new Map<number, Judgement[]>();
  const threadedResults = resolvable();
  let done = 0;
  const record = ({ index, judgements, printed }: Step): void => {
    for (const line of printed) options.onPrint?.(line);
    if (judgements) results.set(index, judgements);
    done = results.size === jobs.length ? total : Math.min(total, done + 1);
    options.onProgress?.(done, total);
    if (results.size === threaded.length) threadedResults.resolve();
  };
  const workers = new Workers(workerUrl, { batches, claimed, settings, guards: currentGuards() }, (step) => {
    record(step);
    reserveFor(step.judgements ?? []);
  });

  let started = 0;
  async function onOwnStep(step: Step): Promise<void> {
    reserveFor(step.judgements ?? []);
    // A copy, because a string cut from a file keeps the whole file in memory.
    record(structuredClone(step));
    const remaining = ((millisecondsUp() - started) / done) * (threadedTotal - done);
    const unclaimed = batches.length - Atomics.load(claimed, 0);
    // The first subject runs cold and says little about the pace.
    if (done > 1) workers.growTo(Math.min(threads - 1, unclaimed, remaining / millisecondsPerWorker));
    await setImmediate();
  }

  if (threadedTotal >= SURELY_LONG) workers.growTo(Math.min(threads - 1, batches.length - 1, 1));
  const judge = await createJudge(settings, onOwnStep, judgeObjects);
  try {
    started = millisecondsUp();
    for (const batch of claimBatches(batches, claimed)) await judge.run(batch);
    await Promise.race([threadedResults.promise, workers.finished()]);
  } finally {
    workers.stop();
  }
  await pLimit(WAITING_AT_ONCE).map(local, (task) => judge.run([task]));
  await judge.close();

  const reason = `the thread that judged it died: ${workers.failure ?? "it ended early"}`;
  return jobs.flatMap((job, index) => results.get(index) ?? unjudged(job, crashed, { cause: "failed", reason }));
}

function resolvable(): { promise: Promise<void>; resolve: () => void } {
  let resolve!: () => void;
  const promise = new Promise<void>((fulfil) => (resolve = fulfil));
  return { promise, resolve };
}
