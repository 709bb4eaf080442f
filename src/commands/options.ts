import { UsageError } from "../core/errors.js";
import { hideCredentials } from "../core/redact.js";
import { entryType } from "../input/files.js";
import { attempt } from "../input/input-error.js";
import { validatePolicyOptions } from "../policy/options.js";
import type { PolicyOptions } from "../policy/options.js";
import type { PreparedPolicy } from "../policy/prepare.js";
import type { GateOptions } from "../run/gate/conclude.js";
import { withDefaults } from "../run/gate/config.js";
import type { PoolOptions } from "../run/pool/pool.js";

/** What every judging function takes. */
export interface RunOptions extends PoolOptions, PolicyOptions, GateOptions {}

export function validateRequest(paths: readonly string[], { jobs }: RunOptions): void {
  if (paths.length === 0) throw new UsageError("no path was given");
  if (paths.includes("")) throw new UsageError("a path is empty; is a variable in the command not set?");
  // A path is a subject's id, which every format shows.
  const withPassword = paths.find(
    (path) => hideCredentials(path) !== path && attempt(() => entryType(path)) === "missing",
  );
  if (withPassword !== undefined)
    throw new UsageError(`${hideCredentials(withPassword)} holds a password; log in with docker or podman instead`);
  if (jobs !== undefined && !(Number.isInteger(jobs) && jobs >= 1))
    throw new UsageError("jobs must be a whole number, 1 or more");
}

/** The Rego compiler is loaded only when there is a policy. */
export async function preparePolicy(given: PolicyOptions & GateOptions): Promise<PreparedPolicy> {
  const options = withDefaults(given);
  validatePolicyOptions(options);
  if (options.policy?.length) return (await import("../policy/prepare.js")).openSitePolicy(options.policy, options);
  if (options.data?.length) throw new UsageError("data is for a policy to read, but no policy was given");
  return { seesWholeSubjects: false, withRemarks: (judgements) => judgements };
}
