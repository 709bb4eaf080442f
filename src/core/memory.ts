import { getHeapStatistics } from "node:v8";
import { UsageError } from "./errors.js";
import { countValues } from "./value.js";
import type { Value } from "./value.js";

// A full heap aborts the process, with no verdict. So whatever grows with the input stops short of that.

const MOST_OF_HEAP = 0.8;
/** Other work goes on after a refusal, and takes a little between two weighings. From here on it gets nothing. */
const NEARLY_FULL = 0.87;
/** V8 counts it in its limit, but nothing that lasts can stay there. */
const YOUNG_GENERATION = 48 * 2 ** 20;
const BYTES_BETWEEN_WEIGHINGS = 2 * 2 ** 20;
/** About what a node of a document takes, or an entry of a map. */
const SMALL_THING = 100;

let unweighed = 0;

/** Within a subject it leaves that one unjudged. Anywhere else it ends the run. */
export class MemoryLimit extends UsageError {
  constructor(heapBytes: number) {
    const mebibytes = Math.round(heapBytes / 2 ** 20).toLocaleString("en-US");
    super(
      `the input needs more memory than Node's limit of ${mebibytes} MiB; ` +
        "split it, or raise the limit with NODE_OPTIONS=--max-old-space-size=MIB",
    );
  }
}

/** For a handler that blames the input, or goes on without it. A lack of memory says nothing about the input. */
export function isBadRequest(error: unknown): error is UsageError {
  return error instanceof UsageError && !(error instanceof MemoryLimit);
}

/** Call it before taking about that much of the heap. Throws a `MemoryLimit` if there is no room. */
export function reserve(bytes = SMALL_THING): void {
  if ((unweighed += bytes) < BYTES_BETWEEN_WEIGHINGS) return;
  const { used, limit } = weighHeap();
  if (used < limit * NEARLY_FULL) unweighed = 0;
  if (used + bytes > limit * MOST_OF_HEAP) throw new MemoryLimit(limit);
}

/** For work that takes about so many bytes for each map, list and scalar within a value. */
export function reserveForEach(value: Value | undefined, bytesEach: number): void {
  reserve(bytesEach * countValues(value));
}

/** In bytes. */
export function weighHeap(): { used: number; limit: number } {
  const { used_heap_size: used, heap_size_limit: whole } = getHeapStatistics();
  return { used, limit: Math.max(whole - YOUNG_GENERATION, whole / 2) };
}
