import { groupBy } from "../core/collections.js";
import { LookupError, UsageError } from "../core/errors.js";
import { Recorder } from "../core/recorder.js";
import type { Report } from "../core/report.js";
import { stringAt } from "../core/value.js";
import { quote } from "../core/words.js";
import { isDnsLabel } from "../k8s/names.js";
import { NEWEST_RELEASE } from "../k8s/removals.js";
import type { TargetChoices } from "../objects/target.js";
import { tryImageReference } from "../oci/reference.js";
import { Registries } from "../oci/registry.js";
import type { PolicyOptions } from "../policy/options.js";
import type { GateOptions } from "../run/gate/conclude.js";
import { conclude } from "../run/gate/conclude.js";
import { withDefaults } from "../run/gate/config.js";
import { readGivenCrds } from "../run/target/crds.js";
import { openTarget } from "../run/target/target-settings.js";
import { judgeAction, judgeRender } from "../subjects/cnab/act.js";
import type { ActionContext } from "../subjects/cnab/act.js";
import { carryOut } from "../subjects/cnab/carry-out.js";
import { LiveCluster } from "../subjects/cnab/installation/live-cluster.js";
import { OWNER } from "../subjects/cnab/installation/marks.js";
import { listRecordSecrets, toHistory } from "../subjects/cnab/installation/store.js";
import { summarise } from "../subjects/cnab/installation/summary.js";
import type { Installation } from "../subjects/cnab/installation/summary.js";
import type { Action, BundleRequest } from "../subjects/cnab/request.js";
import { judgementOf, recordStop } from "../subjects/cnab/stops.js";
import { formatMinor, parseTarget } from "../version/kube-version.js";
import { preparePolicy, validateRequest } from "./options.js";

export interface CnabOptions extends BundleRequest, PolicyOptions, GateOptions {}

export interface RenderOptions extends CnabOptions {
  /** The Kubernetes release to judge for, such as "1.31". By default the newest known. */
  k8sVersion?: string;
  /** Files or folders with the CRDs that custom objects are validated against. */
  crds?: readonly string[];
}

export interface CnabReport extends Report {
  /** Present if the action was started. Without it, nothing in the cluster was changed. */
  installation?: Installation;
}

/** What holdshort.yaml says of objects holds for a bundle's too. Only the way of applying them is not for it to say. */
function choicesOf(options: CnabOptions): TargetChoices {
  const { podSecurity, skipKinds, rejectKinds, showValues, policyTimeoutSeconds } = withDefaults(options);
  return { podSecurity, skipKinds, rejectKinds, showValues, policyTimeoutSeconds };
}

async function withContext<Result>(
  subject: string,
  options: CnabOptions,
  work: (context: ActionContext, report: (notes?: string[]) => Report) => Promise<Result>,
): Promise<Result> {
  validateCnabRequest(subject, options);
  const prepared = await preparePolicy(options);
  const out = new Recorder(subject, "cnab");
  const [policy, onPrint] = [prepared.source, options.onPrint];
  const registries = new Registries(options);
  const report = (notes?: string[]): Report => conclude(prepared.withRemarks([judgementOf(out)]), options, { notes });
  return work({ request: options, out, registries, policy, onPrint, choices: choicesOf(options) }, report).finally(() =>
    registries.close(),
  );
}

function validateCnabRequest(
  subject: string,
  { namespace, stateNamespace, deployer, kustomize, rbac, unscopedCredentials, timeoutSeconds = 1 }: CnabOptions,
): void {
  validateRequest(
    [subject, kustomize, rbac].filter((path) => typeof path === "string"),
    {},
  );
  for (const name of [namespace, stateNamespace])
    if (name !== undefined && !isDnsLabel(name)) throw new UsageError(`${quote(name)} is not the name of a namespace`);
  if (deployer !== undefined && deployer !== "kubectl" && deployer !== "kapp" && !tryImageReference(deployer)?.digest)
    throw new UsageError(`${quote(deployer)} is no deployer; use kubectl, kapp, or an image pinned by its digest`);
  if (rbac !== undefined && unscopedCredentials)
    throw new UsageError("give --rbac or --unscoped-credentials, not both");
  if (!(timeoutSeconds > 0)) throw new UsageError("the time limit must be above zero");
}

/**
 * The manifest that installing a CNAB bundle would deploy, and the verdict on it. No cluster is asked.
 * The manifest may hold secrets, so it is no part of the report. Only a bad request throws, with a `UsageError`.
 */
export async function renderBundle(
  bundle: string,
  options: RenderOptions = {},
): Promise<{ report: Report; manifest?: string }> {
  const { k8sVersion, crds = [] } = withDefaults(options);
  const kubeVersion = k8sVersion === undefined ? NEWEST_RELEASE : parseTarget(k8sVersion);
  const target = openTarget({ ...choicesOf(options), kubeVersion, givenCrds: await readGivenCrds(crds) });
  return withContext(bundle, options, async (context, report) => {
    const manifest = await judgeRender(bundle, target, context).catch((error: unknown) => {
      recordStop(error, context.out);
      return undefined;
    });
    const note = `The manifest was judged for Kubernetes ${formatMinor(NEWEST_RELEASE)}, the newest known. Choose another with --k8s-version.`;
    return {
      report: report(manifest !== undefined && k8sVersion === undefined ? [note] : []),
      ...(manifest !== undefined && { manifest }),
    };
  });
}

async function act(action: Action, bundle: string | undefined, options: CnabOptions): Promise<CnabReport> {
  if (bundle === undefined && options.name === undefined)
    throw new UsageError("name the installation with --name, or give its bundle");
  return withContext(bundle ?? options.name ?? "", options, async (context, report) => {
    const cluster = new LiveCluster(options);
    let intention = "";
    try {
      const cleared = await judgeAction(action, bundle, cluster, context);
      intention = cleared ? `The ${action} of ${cleared.session.owner} would ${cleared.work.summary}. ` : "";
      if (cleared && report().verdict === "go" && !options.dryRun) {
        const installation = summarise(await carryOut(cleared));
        const ending = installation.status === "canceled" ? "was cancelled" : installation.status;
        return {
          ...report([`The ${action} of ${cleared.session.owner} ${ending}. It was to ${cleared.work.summary}.`]),
          installation,
        };
      }
    } catch (error) {
      recordStop(error, context.out);
    } finally {
      await cluster.api.close();
    }
    return report([`${intention}Nothing was changed.`]);
  });
}

/** Judges a CNAB bundle, and on a go installs it. Only a bad request throws, with a `UsageError`. */
export function installBundle(bundle: string, options: CnabOptions = {}): Promise<CnabReport> {
  return act("install", bundle, options);
}

export function upgradeBundle(bundle: string, options: CnabOptions = {}): Promise<CnabReport> {
  return act("upgrade", bundle, options);
}

/** It goes by the record. `bundle` is needed only in place of `name`, or for the image of an opaque bundle from an archive. */
export function uninstallBundle(bundle: string | undefined, options: CnabOptions = {}): Promise<CnabReport> {
  return act("uninstall", bundle, options);
}

export interface ListOptions extends Pick<BundleRequest, "kubeconfig" | "context" | "namespace" | "onLog"> {
  allNamespaces?: boolean;
}

/** The installations whose records are in a namespace. It has no report, so it throws a `UsageError` if they cannot be read. */
export async function listInstallations(options: ListOptions = {}): Promise<Installation[]> {
  validateCnabRequest("list", options);
  const cluster = new LiveCluster(options);
  try {
    const secrets = await listRecordSecrets(
      cluster.api,
      options.allNamespaces ? undefined : (options.namespace ?? cluster.usualNamespace),
    );
    const byInstallation = groupBy(
      secrets,
      (secret) => `${stringAt(secret, "metadata", "namespace")}/${stringAt(secret, "metadata", "labels", OWNER)}`,
    );
    return [...byInstallation.values()].flatMap((same) => toHistory(same).records.slice(-1)).map(summarise);
  } catch (error) {
    throw error instanceof LookupError ? new UsageError(error.message) : error;
  } finally {
    await cluster.api.close();
  }
}
