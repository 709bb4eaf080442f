import type { Reported } from "../../core/check.js";
import type { Place } from "../../core/finding.js";

/** A finding after which nothing more can be judged or done. */
export class Refusal extends Error {
  constructor(
    readonly check: Reported,
    message: string,
    readonly at?: Place,
  ) {
    super(message);
  }
}
