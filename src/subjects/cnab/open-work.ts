import { findKind } from "../../cluster/discovery.js";
import { flattenKubeconfig } from "../../cluster/flatten.js";
import { LookupError } from "../../core/errors.js";
import { Redactor } from "../../core/redact.js";
import { countOf } from "../../core/words.js";
import { groupOf, secretData } from "../../k8s/resource.js";
import { digestOf } from "../../oci/content.js";
import { tryImageReference } from "../../oci/reference.js";
import { CHANGE_CHECKS } from "./checks/changes.js";
import type { Inputs } from "./inputs.js";
import { applyWithKubectl, requireProgram, runKapp } from "./installation/deployers.js";
import type { Deployment } from "./installation/deployers.js";
import { entryOf } from "./installation/history.js";
import type { History } from "./installation/history.js";
import { prune, surveyDepartures } from "./installation/prune.js";
import { surveyArrivals } from "./installation/survey.js";
import type { Target } from "./installation/target.js";
import { checkManifest } from "./judge-bundle.js";
import type { FinalManifest } from "./manifest/finish.js";
import { obtainManifest } from "./manifest/obtain.js";
import { networkFor } from "./opaque-work.js";
import { containerName } from "./runtime/engine.js";
import { payloadFor } from "./runtime/invocation.js";
import type { Session } from "./session.js";
import type { Work } from "./work.js";

export interface Situation {
  target: Target;
  history: History;
  stateNamespace: string;
  deployer: string;
}

/** For a bundle whose manifest can be seen. Undefined if a finding says why there is none. */
export async function judgeOpenWork(
  session: Session,
  inputs: Inputs,
  { target, history, stateNamespace, deployer }: Situation,
): Promise<Work | undefined> {
  const { action, request, name, namespace, ledger } = session.setting;
  const { owner } = session;
  const server = await target.server();
  const isUninstall = action === "uninstall";
  const isNamespaced = (ref: { apiVersion: string; kind: string }): boolean | undefined =>
    findKind(server, groupOf(ref.apiVersion), ref.kind)?.isNamespaced;
  const manifest = isUninstall
    ? undefined
    : await obtainManifest(session, inputs, { namespace, owner, isNamespaced, isForKapp: deployer === "kapp" });
  if (!isUninstall && !manifest) return undefined;
  if (manifest) checkManifest(manifest, server.version, ledger);

  const inventory = (manifest?.objects ?? []).map(({ ref }) => entryOf(ref));
  const records = isUninstall ? [] : [{ group: "", kind: "Secret", namespace: stateNamespace, name: "" }];
  // Another deployer writes under a name of its own, which would clash with a dry run under ours.
  const forcesConflicts = request.forceConflicts === true || deployer !== "kubectl";
  const [{ namespacesToCreate, ...surveyed }, departures] = await Promise.all([
    surveyArrivals(target, manifest, {
      ownNamespaces: isUninstall ? [] : [namespace, stateNamespace],
      createsNamespaces: request.createNamespace === true,
      forcesConflicts,
    }),
    surveyDepartures(target, history.inventory, {
      owner,
      prunesData: request.pruneData === true,
      staying: [...inventory, ...records],
    }),
  ]);
  ledger.run(CHANGE_CHECKS, { ...surveyed, departures, owner, adopts: request.adopt === true });

  const pruning = departures.filter(({ keptBecause }) => !keptBecause).map(({ entry }) => entry);
  const retained = departures.filter(({ keptBecause }) => keptBecause).map(({ entry }) => entry);
  const hide = secretsIn(manifest).hide;
  const deployment: Deployment = {
    target,
    name,
    namespace,
    forcesConflicts,
    timeoutSeconds: session.timeoutSeconds,
    signal: request.signal,
    onLine: (line) => session.log(hide(line)),
  };
  return {
    state: {
      inventory,
      retained,
      pruning,
      grants: [],
      ...(manifest && { manifestDigest: digestOf(manifest.foundation + manifest.rest) }),
    },
    objects: manifest?.objects ?? [],
    details: { prune: pruning },
    summary: `${isUninstall ? "" : `apply ${countOf(inventory.length, "object")} with ${deployer} and `}delete ${countOf(pruning.length, "object")}`,
    namespacesToCreate,
    async prepare() {
      const deploy = await prepareDeployer(session, deployer, manifest, deployment);
      return async () => {
        await deploy().catch((error: unknown) => {
          throw error instanceof LookupError ? new LookupError(hide(error.message)) : error;
        });
        await prune(target, pruning, owner, request.signal);
      };
    },
  };
}

/** A deployer may quote the object that it failed on. */
function secretsIn(manifest: FinalManifest | undefined): Redactor {
  const secrets = new Redactor();
  for (const { ref, typedValue } of manifest?.objects ?? [])
    if (ref.kind === "Secret")
      for (const text of Object.values(secretData(typedValue))) secrets.add(Buffer.from(text, "base64").toString());
  return secrets;
}

async function prepareDeployer(
  session: Session,
  deployer: string,
  manifest: FinalManifest | undefined,
  deployment: Deployment,
): Promise<() => Promise<void>> {
  if (deployer === "kapp") return requireProgram("kapp").then(() => () => runKapp(manifest, deployment));
  if (!manifest) return async () => {};
  if (deployer === "kubectl") return requireProgram("kubectl").then(() => () => applyWithKubectl(manifest, deployment));

  const { action, source, namespace, request, ledger } = session.setting;
  const reference = tryImageReference(deployer);
  if (!reference?.digest) throw new LookupError(`the deployer ${deployer} is not pinned by a digest`);
  const image = await session.pull(reference, reference.digest);
  return async () => {
    const credentials = await deployment.target.credentials();
    const kubeconfig = flattenKubeconfig(credentials, namespace);
    for (const secret of kubeconfig.secrets) ledger.secrets.add(secret);
    const payload = payloadFor(source, session.claimFor(action, {}), []);
    payload.files
      .set("cnab/app/manifest.yaml", Buffer.from(manifest.foundation + manifest.rest))
      .set("cnab/app/kubeconfig", Buffer.from(kubeconfig.text));
    const { failure } = await (
      await session.engine()
    ).run({
      ...payload,
      ...deployment,
      name: containerName(session.revision, "deploy"),
      image,
      network: networkFor(request, credentials),
      isConfined: false,
      wantsOutputs: false,
    });
    if (failure !== undefined) throw new LookupError(`the deployer ${failure}`);
  };
}
