import { statSync } from "node:fs";
import { once } from "../core/collections.js";
import { whenNeeded } from "../core/libraries.js";

const MANY_SUBJECTS = 20;
const LARGE_FILE_BYTES = 2 * 2 ** 20;
/** Later V8s lack some of these flags, and have one more compiler. */
const IS_NODE_20 = process.versions.node.startsWith("20.");

const v8 = whenNeeded<{ setFlagsFromString: (flags: string) => void }>("node:v8");

const tune = once(() => {
  // With memory to spare, V8 lets the heap grow to four times what is live before it collects.
  v8().setFlagsFromString("--heap-growing-percent=80");
  // Each thread optimises for itself, and the recursive parsers are costly to inline.
  v8().setFlagsFromString("--max-inlined-bytecode-size-cumulative=200");
  if (!IS_NODE_20) return;
  // The threads that optimise compete with those that judge, so they wait for hotter code.
  v8().setFlagsFromString("--interrupt-budget=400000");
  // The young generation reaches its full size anyway. The other cores are busy, and cannot help to collect it.
  v8().setFlagsFromString("--semi-space-growth-factor=16");
  v8().setFlagsFromString("--no-parallel-scavenge");
});

/** Only a long run gains: once a flag has changed, Node compiles its own modules afresh. */
export function tuneFor(subjects: number): void {
  if (subjects >= MANY_SUBJECTS) tune();
}

/** One large file is judged on one thread, in about a second. Code that is optimised sooner and less then pays. */
export function tuneForFiles(paths: readonly string[]): void {
  if (!IS_NODE_20 || paths.length >= MANY_SUBJECTS || !paths.some(isLarge)) return;
  v8().setFlagsFromString("--max-inlined-bytecode-size-cumulative=200");
  v8().setFlagsFromString("--interrupt-budget=20000");
}

function isLarge(path: string): boolean {
  try {
    return statSync(path).size >= LARGE_FILE_BYTES;
  } catch {
    // Whoever reads it says what is wrong.
    return false;
  }
}
