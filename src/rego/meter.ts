import { millisecondsUp } from "../core/clock.js";
import { weighHeap } from "../core/memory.js";
import { RegoError } from "./error.js";
import type { Site } from "./error.js";

// Evaluation is synchronous, so one meter for each thread serves every loop, those inside built-ins too.

const TICKS_BETWEEN_LOOKS = 4096;
const MILLISECONDS_BETWEEN_WEIGHINGS = 20;
const MOST_OF_HEAP = 0.7;
const MOST_ITEMS = 10_000_000;

let ticksLeft = TICKS_BETWEEN_LOOKS;
let deadline = Infinity;
let allowedSeconds: number | undefined;
let nextWeighing = 0;

/** An evaluation went past a limit. `message` completes "RULE …". */
class Exhausted extends Error {
  /** The rules that were running, from the outermost in. */
  readonly #rules: { name: string; site: Site }[] = [];

  within(name: string, site: Site): this {
    this.#rules.unshift({ name, site });
    return this;
  }

  toRegoError(): RegoError {
    const [outermost, ...inner] = this.#rules;
    const innermost = inner.at(-1);
    const reason = `${outermost?.name ?? "the query"} ${this.message}${innermost ? `; it was in ${innermost.name}` : ""}`;
    return new RegoError("eval_cancel_error", reason, (innermost ?? outermost)?.site);
  }
}

/** The engine has limits too, on its stack and on the size of a string or an integer. */
export function asExhausted(error: unknown): Exhausted | undefined {
  if (error instanceof RangeError) return new Exhausted("built a value that is too large or nested too deeply");
  return error instanceof Exhausted ? error : undefined;
}

/** Called in every loop whose length a policy controls. */
export function tick(cost = 1): void {
  if ((ticksLeft -= cost) <= 0) look();
}

function look(): void {
  ticksLeft = TICKS_BETWEEN_LOOKS;
  if (allowedSeconds === undefined) return;
  const now = millisecondsUp();
  if (now > deadline) throw new Exhausted(`did not finish within the limit of ${allowedSeconds} s`);
  if (now < nextWeighing) return;
  nextWeighing = now + MILLISECONDS_BETWEEN_WEIGHINGS;
  // A full heap ends the process without a word of which rule filled it.
  const { used, limit } = weighHeap();
  if (used > limit * MOST_OF_HEAP) throw new Exhausted("ran out of memory");
}

/** Called before a collection grows to `size`. */
export function admit(size: number | bigint): void {
  if (size > MOST_ITEMS) throw new Exhausted("built a collection past the limit of 10,000,000 items");
}

/** When an evaluation must end. Several calls may share one. */
export class TimeLimit {
  readonly #deadline: number;

  constructor(private readonly seconds: number) {
    this.#deadline = millisecondsUp() + seconds * 1000;
  }

  enforce<Result>(work: () => Result): Result {
    const outerDeadline = deadline;
    const outerSeconds = allowedSeconds;
    deadline = this.#deadline;
    allowedSeconds = this.seconds;
    try {
      return work();
    } finally {
      deadline = outerDeadline;
      allowedSeconds = outerSeconds;
    }
  }
}
