import type { Recorder } from "../../core/recorder.js";
import { countOf } from "../../core/words.js";
import { entryType } from "../../input/files.js";
import { judgeObjects } from "../../objects/judge-objects.js";
import type { Target, TargetChoices } from "../../objects/target.js";
import type { Registries } from "../../oci/registry.js";
import type { PolicySource } from "../../policy/source.js";
import type { Cleared } from "./carry-out.js";
import { claimTooLarge } from "./checks/events.js";
import { INSTALLATION_CHECKS } from "./checks/installation.js";
import { PERMISSION_CHECKS, rbacUndeclared } from "./checks/permissions.js";
import type { Requested } from "./checks/permissions.js";
import type { BundlePlan } from "./checks/plan.js";
import { gatherInputs, hasSecrets, toBase64 } from "./inputs.js";
import type { Inputs } from "./inputs.js";
import { stateOf } from "./installation/history.js";
import type { InstallationHistory } from "./installation/history.js";
import type { LiveCluster } from "./installation/live-cluster.js";
import { fitsInSecret, FORMAT_VERSION } from "./installation/record.js";
import type { ActionRecord } from "./installation/record.js";
import { RecordStore, withResult } from "./installation/store.js";
import { checkDescriptor, requestedBy } from "./judge-bundle.js";
import { judgeManifest, skipManifest, UNSEEN } from "./manifest/judge.js";
import { judgeDiscreetly, obtainManifest } from "./manifest/obtain.js";
import { judgeOpaqueWork } from "./opaque-work.js";
import { judgeOpenWork } from "./open-work.js";
import { openSource, readPermissionFile, sourceOnRecord } from "./open.js";
import { applyPolicy } from "./policy-view.js";
import type { PolicySubject } from "./policy-view.js";
import type { Action, BundleRequest } from "./request.js";
import { valuesOf } from "./runtime/parameters.js";
import { installationName, ActionSession } from "./session.js";
import type { BundleSource } from "./source.js";
import { isStopped, runAll } from "./stops.js";
import type { Work } from "./work.js";

// Judging an action, from the bundle to the record that would be written. Nothing here changes a cluster.

export interface ActionContext {
  request: BundleRequest;
  out: Recorder;
  registries: Registries;
  policy?: PolicySource;
  onPrint?: (line: string) => void;
  choices: TargetChoices;
}

const OWN_IMAGE = "the bundle's image";

function planOf(
  source: BundleSource,
  pattern: BundlePlan["pattern"],
  request: BundleRequest,
  hasRules: boolean,
): BundlePlan {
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
function endsHere(out: Recorder): boolean {
  if (isStopped(out)) skipManifest({ cause: "failed", reason: "an error stands in the way of the manifest" }, out);
  return isStopped(out);
}

function detailsOf(
  { setting: { action, name, namespace, pattern } }: ActionSession,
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

/** The Rego compiler is loaded only when there is a policy. */
async function runPolicy(subject: PolicySubject, inputs: Inputs, context: ActionContext): Promise<void> {
  const { policy, onPrint, request, out } = context;
  if (!policy) return;
  if (typeof subject.objects !== "string" && hasSecrets(inputs) && !request.showValues)
    return (await import("./discreet-policy.js")).applyPolicyDiscreetly(policy, subject, out, onPrint);
  const { SitePolicy } = await import("../../policy/site-policy.js");
  return applyPolicy(new SitePolicy(policy, onPrint), subject, out);
}

/** The manifest that an install would deploy, with no cluster to ask. */
export async function judgeRender(given: string, target: Target, context: ActionContext): Promise<string | undefined> {
  const { request, out, registries } = context;
  const source = await openSource(given, registries);
  const { bundle } = source;
  const { pattern } = bundle;
  checkDescriptor(planOf(source, pattern, request, true), requestedBy(bundle), out);
  if (endsHere(out)) return undefined;
  if (pattern === 3) {
    skipManifest({ cause: "failed", reason: UNSEEN[3] }, out);
    return undefined;
  }
  const { namespace = "default" } = request;
  const session = new ActionSession({
    action: "install",
    request,
    source,
    pattern,
    name: installationName(request.name, bundle),
    namespace,
    out,
    registries,
  });
  const inputs = gatherInputs(session, undefined);
  if (endsHere(out)) return undefined;
  const manifest = await obtainManifest(session, inputs, {
    namespace,
    owner: session.owner,
    isForKapp: request.deployer === "kapp",
  });
  if (!manifest) return undefined;
  const { objects } = manifest;
  await judgeDiscreetly(session, inputs, objects, (found) =>
    judgeManifest(objects, (install, to) => judgeObjects(install, target, to), found),
  );
  await runPolicy({ bundle, objects, details: detailsOf(session, inputs) }, inputs, context);
  return manifest.foundation + manifest.rest;
}

/** Undefined if a finding ended it early. Otherwise the verdict decides whether it may be carried out. */
export async function judgeAction(
  action: Action,
  given: string | undefined,
  cluster: LiveCluster,
  context: ActionContext,
): Promise<Cleared | undefined> {
  const { request, out, registries, choices } = context;
  const { namespace = cluster.usualNamespace, stateNamespace = namespace } = request;
  const isUninstall = action === "uninstall";
  // An uninstall must work when the bundle is long gone.
  const opened =
    given === undefined || (isUninstall && request.name !== undefined)
      ? undefined
      : await openSource(given, registries);
  const ownRules = request.rbac === undefined ? undefined : readPermissionFile(request.rbac);
  const name = installationName(request.name, opened?.bundle);
  const store = new RecordStore(cluster.api, stateNamespace, name);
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
  const recordedIn = history.latest ? [] : await store.otherPlaces(namespace);
  runAll(out, INSTALLATION_CHECKS, { action, name, namespace, history, recordedIn, request, next });
  if (!source || !pattern) return undefined;

  const fromUser = ownRules ?? (earlier && rulesOnRecord(earlier));
  const requested = fromUser ?? requestedBy(source.bundle);
  const plan = planOf(source, pattern, request, fromUser !== undefined);
  // What was good enough to install must be good enough to remove.
  if (!isUninstall) checkDescriptor(plan, requested, out);
  else if (ownRules) runAll(out, PERMISSION_CHECKS, ownRules);
  else out.run(rbacUndeclared, plan);
  if (endsHere(out)) return undefined;

  const session = new ActionSession({ action, request, source, pattern, name, namespace, out, registries });
  const inputs = gatherInputs(session, earlier);
  if (endsHere(out)) return undefined;
  const situation = { cluster, history, stateNamespace };
  const permissions = request.unscopedCredentials ? undefined : requested;
  const work = await (pattern === 3
    ? judgeOpaqueWork(session, inputs, { ...situation, permissions, arePermissionsFromUser: fromUser !== undefined })
    : judgeOpenWork(session, inputs, {
        ...situation,
        deployer,
        choices,
        mayHaveOtherRecords: recordedIn === undefined,
      }));
  if (!work) return undefined;
  const details = { ...detailsOf(session, inputs), ...work.details };
  await runPolicy({ bundle: source.bundle, objects: work.objects, details }, inputs, context);

  const record = recordFor(session, inputs, work, { history, earlier, deployer });
  if (!fitsInSecret(record))
    out.report(claimTooLarge, {
      message: `the record of ${countOf(work.state.inventory.length, "object")} and its inputs is over 1 MiB`,
    });
  else if (!isStopped(out) && !work.namespacesToCreate.includes(stateNamespace))
    await store.begin(record, { isTrial: true });
  return { session, cluster, store, history, work, record };
}

/** An opaque bundle that came in an archive has its image nowhere else. */
async function archiveFor(
  record: ActionRecord,
  given: string | undefined,
  registries: Registries,
): Promise<BundleSource | undefined> {
  return given !== undefined && stateOf(record).opaque && entryType(given) === "file"
    ? openSource(given, registries)
    : undefined;
}

function rulesOnRecord(record: ActionRecord): Requested | undefined {
  const rbac = stateOf(record).opaque?.rbac;
  return rbac && { ...rbac, faults: [], at: () => ({ file: "<recorded rules>" }) };
}

function recordFor(
  session: ActionSession,
  inputs: Inputs,
  work: Work,
  past: { history: InstallationHistory; earlier?: ActionRecord; deployer: string },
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
