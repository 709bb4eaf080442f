import { dirname } from "node:path";
import { groupBy } from "../core/collections.js";
import { sizeOf } from "./job.js";
import type { Job } from "./job.js";

/** Jobs for one thread, each with the place where its results belong. */
export type Batch = { index: number; job: Job }[];

const LONGEST_BATCH = 32;

/**
 * The versions of one operator sit side by side and repeat most of their files, so one thread takes them together.
 * The largest batches come first, so that no thread is left with one at the end.
 */
export function toBatches(jobs: readonly Job[], threads: number): Batch[] {
  const length = Math.min(LONGEST_BATCH, Math.ceil(jobs.length / threads));
  const numbered = jobs.map((job, index) => ({ index, job }));
  const batches: Batch[] = [];
  for (const group of groupBy(numbered, ({ index, job }) =>
    job.kind === "bundle" ? dirname(job.id) : index,
  ).values()) {
    for (let start = 0; start < group.length; start += length) batches.push(group.slice(start, start + length));
  }
  return batches.toSorted((a, b) => subjectsIn(b) - subjectsIn(a));
}

export function subjectsIn(batch: Batch): number {
  return batch.reduce((sum, { job }) => sum + sizeOf(job), 0);
}

/** Hands out each batch once, to whichever thread asks first. */
export function* claimBatches(batches: readonly Batch[], claimed: Int32Array): Generator<Batch> {
  for (;;) {
    const batch = batches[Atomics.add(claimed, 0, 1)];
    if (!batch) return;
    yield batch;
  }
}
