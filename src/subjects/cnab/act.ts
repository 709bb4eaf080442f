import { countOf } from "../../core/words.js";
import { entryType } from "../../input/files.js";
import type { Registries } from "../../oci/registry.js";
import type { SitePolicy } from "../../policy/site-policy.js";
import type { KubeVersion } from "../../version/kube-version.js";
import type { Cleared } from "./carry-out.js";
import { claimTooLarge } from "./checks/events.js";
import { INSTALLATION_CHECKS } from "./checks/installation.js";
import { PERMISSION_CHECKS, rbacUndeclared } from "./checks/permissions.js";
import type { Requested } from "./checks/permissions.js";
import type { BundlePlan } from "./checks/plan.js";
import { gatherInputs, toBase64 } from "./inputs.js";
import type { Inputs } from "./inputs.js";
import { stateOf } from "./installation/history.js";
import type { History } from "./installation/history.js";
import { fitsInSecret, FORMAT_VERSION } from "./installation/record.js";
import type { ActionRecord } from "./installation/record.js";
import { RecordStore, withResult } from "./installation/store.js";
import type { Target } from "./installation/target.js";
import { checkDescriptor, checkManifest, requestedBy, skipManifest, UNSEEN } from "./judge-bundle.js";
import type { Ledger } from "./ledger.js";
import { obtainManifest } from "./manifest/obtain.js";
import { judgeOpaqueWork } from "./opaque-work.js";
import { judgeOpenWork } from "./open-work.js";
import { openSource, readPermissionFile, sourceOnRecord } from "./open.js";
import { applyPolicy } from "./policy-view.js";
import type { Action, BundleRequest } from "./request.js";
import { valuesOf } from "./runtime/parameters.js";
import { installationName, Session } from "./session.js";
import type { Source } from "./source.js";
import type { Work } from "./work.js";

// Judging an action, from the bundle to the record that would be written. Nothing here changes a cluster.

export interface Surroundings {
  request: BundleRequest;
  ledger: Ledger;
  registries: Registries;
  policy?: SitePolicy;
}

const OWN_IMAGE = "the bundle's image";

function planOf(source: Source, pattern: BundlePlan["pattern"], request: BundleRequest, hasRules: boolean): BundlePlan {
  const { allowUnpinned = false, unscopedCredentials = false, renderCredentials = [], kubeconfigCredential } = request;
  const run = {
    allowsUnpinned: allowUnpinned,
    hasOwnPermissions: hasRules || unscopedCredentials,
    renderCredentials,
    kubeconfigCredential,
  };
  return { bundle: source.bundle, source, pattern, run };
}

/** Whether an error has ended the judging. If so, the report says what was left. */
function isStopped(ledger: Ledger): boolean {
  if (ledger.isStopped) skipManifest({ cause: "failed", reason: "an error stands in the way of the manifest" }, ledger);
  return ledger.isStopped;
}

function detailsOf(
  { setting: { action, name, namespace, pattern } }: Session,
  { parameters }: Inputs,
): Work["details"] {
  return {
    action,
    installation: { name, namespace },
    pattern,
    parameters: valuesOf(
      parameters.filter(({ applies }) => applies),
      { hidesSecrets: true },
    ),
  };
}

/** The manifest that an install would deploy, with no cluster to ask. */
export async function judgeRender(
  given: string,
  kubeVersion: KubeVersion,
  { request, ledger, registries, policy }: Surroundings,
): Promise<string | undefined> {
  const source = await openSource(given, registries);
  const { bundle } = source;
  const { pattern } = bundle;
  checkDescriptor(planOf(source, pattern, request, true), requestedBy(bundle), ledger);
  if (isStopped(ledger)) return undefined;
  if (pattern === 3) {
    skipManifest({ cause: "failed", reason: UNSEEN[3] }, ledger);
    return undefined;
  }
  const { namespace = "default" } = request;
  const session = new Session({
    action: "install",
    request,
    source,
    pattern,
    name: installationName(request.name, bundle),
    namespace,
    ledger,
    registries,
  });
  const inputs = gatherInputs(session, undefined);
  if (isStopped(ledger)) return undefined;
  const manifest = await obtainManifest(session, inputs, {
    namespace,
    owner: session.owner,
    isForKapp: request.deployer === "kapp",
  });
  if (!manifest) return undefined;
  checkManifest(manifest, kubeVersion, ledger);
  applyPolicy(policy, bundle, manifest.objects, detailsOf(session, inputs), ledger);
  return manifest.foundation + manifest.rest;
}

/** Undefined if a finding ended it early. Otherwise the verdict on the ledger decides whether it may be carried out. */
export async function judgeAction(
  action: Action,
  given: string | undefined,
  target: Target,
  surroundings: Surroundings,
): Promise<Cleared | undefined> {
  const { request, ledger, registries, policy } = surroundings;
  const { namespace = target.usualNamespace, stateNamespace = namespace } = request;
  const isUninstall = action === "uninstall";
  // An uninstall must work when the bundle is long gone.
  const opened =
    given === undefined || (isUninstall && request.name !== undefined)
      ? undefined
      : await openSource(given, registries);
  const ownRules = request.rbac === undefined ? undefined : readPermissionFile(request.rbac);
  const name = installationName(request.name, opened?.bundle);
  const store = new RecordStore(target.api, stateNamespace, name);
  const history = await store.history();
  const earlier = action === "install" ? undefined : history.latest;

  const source = isUninstall
    ? earlier && sourceOnRecord(earlier, opened ?? (await archiveFor(earlier, given, registries)))
    : opened;
  const recorded = earlier && stateOf(earlier);
  const pattern = isUninstall ? recorded?.pattern : (request.pattern ?? source?.bundle.pattern);
  const inherited = recorded && recorded.pattern !== 3 ? recorded.deployer : undefined;
  const deployer =
    pattern === 3 ? OWN_IMAGE : ((isUninstall ? inherited : (request.deployer ?? inherited)) ?? "kubectl");
  const next =
    source && pattern && !isUninstall ? { bundleName: source.bundle.value.name ?? "", pattern, deployer } : undefined;
  ledger.run(INSTALLATION_CHECKS, { action, name, namespace, history, request, next });
  if (!source || !pattern) return undefined;

  const fromUser = ownRules ?? (earlier && rulesOnRecord(earlier));
  const requested = fromUser ?? requestedBy(source.bundle);
  const plan = planOf(source, pattern, request, fromUser !== undefined);
  // What was good enough to install must be good enough to remove.
  if (!isUninstall) checkDescriptor(plan, requested, ledger);
  else if (ownRules) ledger.run(PERMISSION_CHECKS, ownRules);
  else ledger.run([rbacUndeclared], plan);
  if (isStopped(ledger)) return undefined;

  const session = new Session({ action, request, source, pattern, name, namespace, ledger, registries });
  const inputs = gatherInputs(session, earlier);
  if (isStopped(ledger)) return undefined;
  const situation = { target, history, stateNamespace };
  const permissions = request.unscopedCredentials ? undefined : requested;
  const work = await (pattern === 3
    ? judgeOpaqueWork(session, inputs, { ...situation, permissions, arePermissionsFromUser: fromUser !== undefined })
    : judgeOpenWork(session, inputs, { ...situation, deployer }));
  if (!work) return undefined;
  applyPolicy(policy, source.bundle, work.objects, { ...detailsOf(session, inputs), ...work.details }, ledger);

  const record = recordFor(session, inputs, work, { history, earlier, deployer });
  if (!fitsInSecret(record))
    ledger.report(claimTooLarge, {
      message: `the record of ${countOf(work.state.inventory.length, "object")} and its inputs is over 1 MiB`,
    });
  else if (!ledger.isStopped && !work.namespacesToCreate.includes(stateNamespace))
    await store.begin(record, { isTrial: true });
  return { session, target, store, history, work, record };
}

/** An opaque bundle that came in an archive has its image nowhere else. */
async function archiveFor(
  record: ActionRecord,
  given: string | undefined,
  registries: Registries,
): Promise<Source | undefined> {
  return given !== undefined && stateOf(record).opaque && entryType(given) === "file"
    ? openSource(given, registries)
    : undefined;
}

function rulesOnRecord(record: ActionRecord): Requested | undefined {
  const rbac = stateOf(record).opaque?.rbac;
  return rbac && { ...rbac, faults: [], at: () => ({ file: "<recorded rules>" }) };
}

function recordFor(
  session: Session,
  inputs: Inputs,
  work: Work,
  past: { history: History; earlier?: ActionRecord; deployer: string },
): ActionRecord {
  const { action, namespace, pattern, source } = session.setting;
  const { parameters, kustomization } = inputs;
  const { history, earlier, deployer } = past;
  // If nothing takes parameters in this action, those that were given earlier stay on record.
  const carried =
    parameters.length === 0 && earlier
      ? { values: earlier.claim.parameters, given: stateOf(earlier).given }
      : undefined;
  const holdshort = {
    formatVersion: FORMAT_VERSION,
    namespace,
    pattern,
    deployer,
    relocation: source.relocation,
    given: carried?.given ?? parameters.filter(({ isGiven }) => isGiven).map(({ input }) => input.name),
    ...(kustomization && { kustomization: toBase64(kustomization.files) }),
    ...work.state,
  } as const;
  const claim = {
    ...session.claimFor(action, carried?.values ?? valuesOf(parameters.filter(({ isKept }) => isKept))),
    custom: { holdshort },
  };
  return withResult(
    { number: (history.latest?.number ?? 0) + 1, claim, outputs: history.latest?.outputs ?? {} },
    "running",
  );
}
