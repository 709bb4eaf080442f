import { UsageError } from "../core/errors.js";
import type { Place, Position } from "../core/finding.js";
import { PAST_LIMIT } from "./limits.js";

/** `syntax` is a fault in the content. With `access` and `limit` the content may well be fine. */
export type InputFault = "access" | "syntax" | "limit";

/** Input that could not be read. It names no file, because identical files share one reading. */
export class InputError extends Error {
  override readonly name = "InputError";

  constructor(
    readonly fault: InputFault,
    message: string,
    readonly position?: Position,
  ) {
    super(message);
  }

  /** For a file without which the request makes no sense. */
  asUsageError(file: string): UsageError {
    return new UsageError(`${file}${this.position ? `:${this.position.line}` : ""} cannot be read: ${this.message}`);
  }

  placeIn(file: string): Place {
    return { file, locate: () => this.position };
  }
}

export function pastLimit(limit: keyof typeof PAST_LIMIT, position?: Position): InputError {
  return new InputError("limit", PAST_LIMIT[limit], position);
}

/** Returns bad input as a value. Any other error is a bug and stays an exception. */
export function attempt<Result>(read: () => Result): Result | InputError {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}
