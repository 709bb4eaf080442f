import { dirname } from "node:path";
import { groupBy } from "../core/collections.js";
import type { Job } from "./job.js";

export interface Batch {
  /** Where each job's result belongs. */
  indexes: number[];
  jobs: Job[];
}

const LONGEST_BATCH = 32;

/** The versions of one operator sit side by side and repeat most of their files, so one thread takes them together. */
export function toBatches(jobs: readonly Job[], threads: number): Batch[] {
  const length = Math.min(LONGEST_BATCH, Math.ceil(jobs.length / threads));
  const siblings = groupBy(jobs.entries(), ([index, { kind, id }]) => (kind === "bundle" ? dirname(id) : index));
  const batches: Batch[] = [];
  for (const group of siblings.values()) {
    for (let start = 0; start < group.length; start += length) {
      const part = group.slice(start, start + length);
      batches.push({ indexes: part.map(([index]) => index), jobs: part.map(([, job]) => job) });
    }
  }
  return batches;
}

/** Hands out each batch once, to whichever thread asks first. */
export function* claimBatches(batches: readonly Batch[], claimed: Int32Array): Generator<Batch> {
  for (;;) {
    const batch = batches[Atomics.add(claimed, 0, 1)];
    if (!batch) return;
    yield batch;
  }
}
