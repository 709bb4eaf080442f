import { millisecondsUp } from "../core/clock.js";
import { reserve } from "../core/memory.js";
import { EXPRESSION_COST_LIMIT } from "./cost.js";
import type { Cost, CostBudget } from "./cost.js";
import { CelError, CelStopped, CelTooCostly } from "./errors.js";

// Evaluation is synchronous, so one meter for each thread serves every loop.

const DEFAULT_SECONDS = 30;
const STEPS_BETWEEN_LOOKS = 1024;
const MOST_ITEMS = 10_000_000;
const BYTES_PER_ITEM = 64;

interface Meter extends Cost {
  budget: CostBudget | undefined;
  seconds: number;
  deadline: number;
  items: number;
  stepsLeft: number;
  /** Whether the server may never get to the work at hand. */
  isAvoidable: boolean;
}

const startMeter = (seconds: number, budget: CostBudget | undefined): Meter => ({
  budget,
  seconds,
  deadline: millisecondsUp() + seconds * 1000,
  least: 0,
  most: 0,
  items: 0,
  stepsLeft: STEPS_BETWEEN_LOOKS,
  isAvoidable: false,
});

export interface Limits {
  timeoutSeconds?: number | undefined;
  /** Is told what the evaluation cost. */
  budget?: CostBudget | undefined;
}

let meter: Meter | undefined;

/**
 * Work that is nested in other work, such as a policy's variable, shares its time but has a cost of its own.
 * The cost is judged at the end, since the turn that ends a loop over a map may come first on the server.
 */
export function withinLimits<Result>({ timeoutSeconds, budget }: Limits, work: () => Result): Result {
  const outer = meter;
  const own = startMeter(timeoutSeconds ?? DEFAULT_SECONDS, budget);
  if (outer) Object.assign(own, { seconds: outer.seconds, deadline: outer.deadline, isAvoidable: outer.isAvoidable });
  meter = own;
  try {
    const result = work();
    if (own.least <= EXPRESSION_COST_LIMIT) return result;
  } catch (error) {
    if (error instanceof RangeError) throw new CelStopped("built a value that is too large");
    if (!(error instanceof CelError) || own.least <= EXPRESSION_COST_LIMIT) throw error;
  } finally {
    meter = outer;
    budget?.add({ least: outer?.isAvoidable ? 0 : own.least, most: own.most });
  }
  throw new CelTooCostly("it costs more than the 1,000,000 steps that the API server allows");
}

export function charge(least: number, most = least): void {
  if (!meter) return;
  meter.least += least;
  meter.most += most;
}

/** For work that the server may leave out. A variable that is first read in it may then cost nothing. */
export function avoidably<Result>(work: () => Result): Result {
  const own = meter;
  if (!own || own.isAvoidable) return work();
  own.isAvoidable = true;
  try {
    return work();
  } finally {
    own.isAvoidable = false;
  }
}

export const meteredRelease = (): number => meter?.budget?.release ?? Infinity;

export const hasLibraryPrices = (): boolean => meter?.budget?.hasLibraryPrices ?? true;

export const costSoFar = (): Cost => ({ least: meter?.least ?? 0, most: meter?.most ?? 0 });

/** Called wherever an expression decides how much work there is. */
export function step(cost = 1): void {
  if (!meter || (meter.stepsLeft -= cost) > 0) return;
  meter.stepsLeft = STEPS_BETWEEN_LOOKS;
  if (millisecondsUp() > meter.deadline) throw new CelStopped(`did not finish within the limit of ${meter.seconds} s`);
}

/** Called before items are added to a list or a map, so that no expression fills the heap. */
export function allocate(count: number): void {
  if (meter && (meter.items += count) > MOST_ITEMS) throw new CelStopped("built more than 10,000,000 items");
  reserve(BYTES_PER_ITEM * count);
  step(count);
}
