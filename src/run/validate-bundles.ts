import { unique } from "../core/collections.js";
import type { Report } from "../core/report.js";
import { entryType } from "../input/files.js";
import { attempt } from "../input/input-error.js";
import { isImageArgument } from "../oci/reference.js";
import type { RegistryOptions } from "../oci/registry.js";
import type { ExternalResult } from "../subjects/olm/checks/invocation.js";
import { gatherSettings, selectValidators } from "../subjects/olm/settings.js";
import { inspectsImages } from "../subjects/olm/steps.js";
import { labelsOf, OPTIONAL_KEYS, VALIDATORS } from "../subjects/olm/validators.js";
import { conclude } from "./gate/conclude.js";
import type { Job } from "./job.js";
import { parseTarget, preparePolicy, sitePolicyOf, toOptionalValues, validateRequest } from "./options.js";
import type { RunOptions } from "./options.js";
import { runJobs } from "./pool.js";

export interface ValidateBundlesOptions extends RunOptions, RegistryOptions {
  /** A label selector over the optional validators, such as "suite=operatorframework". */
  selectOptional?: string;
  /** Such as `{ "k8s-version": "1.29" }`. A key may have a validator or a suite as its prefix. */
  optionalValues?: Readonly<Record<string, string>>;
  /** Programs to run on each bundle, as operator-sdk's external validators. */
  externalValidators?: readonly string[];
  /** Receives what those programs write to their standard error. */
  onLog?: (text: string) => void;
}

/** `operator-sdk bundle validate`, for any number of folders and `docker://` images. Only a bad request throws, with a `UsageError`. */
export async function validateBundles(
  folders: readonly string[],
  options: ValidateBundlesOptions = {},
): Promise<Report> {
  validateRequest(folders, options);
  const validators = selectValidators(options.selectOptional ?? "");
  const { k8sVersion } = options.config ?? {};
  const target = k8sVersion === undefined ? {} : toOptionalValues(parseTarget(k8sVersion));
  const bundles = gatherSettings(validators, { ...target, ...options.optionalValues }, options.categoriesFile);

  const policy = await preparePolicy(options);
  const jobs: Job[] = [];
  const online = unique(folders).filter((id) => isImageArgument(id) || inspectsImages(bundles));
  for (const id of unique(folders).filter((one) => !online.includes(one)))
    jobs.push({ kind: "bundle", id, externalResults: await runExternalValidators(id, options) });
  const notes = bundles.validators.includes("community")
    ? ["operator-sdk has deprecated the validator community."]
    : [];
  const judgements = await runJobs(jobs, { bundles, policy: policy.source }, options);
  if (online.length > 0) {
    const { judgeOnline } = await import("./bundle-images.js");
    const sitePolicy = await sitePolicyOf(policy, options.onPrint);
    const runExternal = options.externalValidators?.length
      ? (folder: string): Promise<ExternalResult[] | undefined> => runExternalValidators(folder, options)
      : undefined;
    judgements.push(...(await judgeOnline(online, bundles, { ...options, sitePolicy, runExternal })));
  }
  return conclude(policy.withRemarks(judgements), options, { notes });
}

/** One at a time, as operator-sdk runs them: they may not expect company. */
async function runExternalValidators(
  folder: string,
  { externalValidators = [], onLog }: ValidateBundlesOptions,
): Promise<ExternalResult[] | undefined> {
  if (externalValidators.length === 0 || attempt(() => entryType(folder)) !== "folder") return undefined;
  const { runExternalValidator } = await import("../subjects/olm/external.js");
  const results: ExternalResult[] = [];
  for (const program of externalValidators) results.push(await runExternalValidator(program, folder, onLog));
  return results;
}

export interface OptionalValidator {
  name: string;
  /** What `selectOptional` is matched against. */
  labels: Record<string, string>;
  description: string;
  /** The optional values that it reads, each with its meaning. */
  keys: Record<string, string>;
  /** The ids of its checks. */
  checks: string[];
}

export function listOptionalValidators(): OptionalValidator[] {
  return VALIDATORS.map((validator) => ({
    name: validator.name,
    labels: labelsOf(validator),
    description: validator.description,
    keys: Object.fromEntries((validator.keys ?? []).map((key) => [key, OPTIONAL_KEYS[key]])),
    checks: validator.checks.map(({ id }) => id),
  }));
}
