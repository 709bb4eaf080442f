import { UsageError } from "../core/errors.js";
import type { PoolOptions } from "./pool.js";

/** What every judging function takes. */
export interface RunOptions extends PoolOptions {
  /** Let warnings block too. */
  failOnWarn?: boolean;
  /** A JSON file `{"categories": [...]}` that replaces OperatorHub's standard categories. */
  categoriesFile?: string;
}

export function validateRequest(paths: readonly string[], { jobs }: RunOptions): void {
  if (paths.length === 0) throw new UsageError("no path was given");
  if (paths.includes("")) throw new UsageError("a path is empty; is a variable in the command not set?");
  if (jobs !== undefined && !(Number.isInteger(jobs) && jobs >= 1))
    throw new UsageError("jobs must be a whole number, 1 or more");
}
