import { findKind } from "../../cluster/discovery.js";
import { flattenKubeconfig } from "../../cluster/flatten.js";
import { LookupError } from "../../core/errors.js";
import type { Recorder } from "../../core/recorder.js";
import { countOf } from "../../core/words.js";
import { groupOf, identityOf } from "../../k8s/resource.js";
import type { TargetChoices } from "../../objects/target.js";
import { digestOf } from "../../oci/content.js";
import { tryImageReference } from "../../oci/reference.js";
import { CHANGE_CHECKS, installedUnrecorded } from "./checks/changes.js";
import type { Inputs } from "./inputs.js";
import { applyWithKubectl, requireProgram, runKapp } from "./installation/deployers.js";
import type { Deployment } from "./installation/deployers.js";
import { entryOf, keyOf } from "./installation/history.js";
import type { InstallationHistory } from "./installation/history.js";
import { judgeOnCluster } from "./installation/judge-on-cluster.js";
import type { KappIntent } from "./installation/kapp-app.js";
import type { LiveCluster } from "./installation/live-cluster.js";
import { prune, surveyDepartures } from "./installation/prune.js";
import { surveyArrivals } from "./installation/survey.js";
import type { FinalManifest } from "./manifest/finish.js";
import { judgeDiscreetly, obtainManifest } from "./manifest/obtain.js";
import { networkFor } from "./opaque-work.js";
import { containerName } from "./runtime/engine.js";
import { payloadFor } from "./runtime/invocation.js";
import type { ActionSession } from "./session.js";
import { runAll } from "./stops.js";
import type { Work } from "./work.js";

export interface Situation {
  cluster: LiveCluster;
  history: InstallationHistory;
  stateNamespace: string;
  deployer: string;
  choices: TargetChoices;
  /** It has no record in `stateNamespace`, and the other namespaces could not be searched. */
  mayHaveOtherRecords: boolean;
}

/** For a bundle whose manifest can be seen. Undefined if a finding says why there is none. */
export async function judgeOpenWork(
  session: ActionSession,
  inputs: Inputs,
  { cluster, history, stateNamespace, deployer, choices, mayHaveOtherRecords }: Situation,
): Promise<Work | undefined> {
  const { action, request, name, namespace, out } = session.setting;
  const { owner } = session;
  const server = await cluster.server();
  const isUninstall = action === "uninstall";
  const isNamespaced = (ref: { apiVersion: string; kind: string }): boolean | undefined =>
    findKind(server, groupOf(ref.apiVersion), ref.kind)?.isNamespaced;
  const manifest = isUninstall
    ? undefined
    : await obtainManifest(session, inputs, { namespace, owner, isNamespaced, isForKapp: deployer === "kapp" });
  if (!isUninstall && !manifest) return undefined;
  const objects = manifest?.objects ?? [];
  const safeText = session.textFilter(objects);

  const inventory = objects.map(({ ref }) => entryOf(ref));
  const records = isUninstall ? [] : [{ group: "", kind: "Secret", namespace: stateNamespace, name: "" }];
  // Another deployer writes under a name of its own, which would clash with a dry run under ours.
  const forcesConflicts = request.forceConflicts === true || deployer !== "kubectl";
  const [{ namespacesToCreate, lackingNamespaces, ...surveyed }, departures] = await Promise.all([
    surveyArrivals(cluster, manifest, {
      ownNamespaces: isUninstall ? [] : [namespace, stateNamespace],
      createsNamespaces: request.createNamespace === true,
      forcesConflicts,
      safeText,
    }),
    surveyDepartures(cluster, history.inventory, {
      owner,
      prunesData: request.pruneData === true,
      staying: [...inventory, ...records],
      showValues: request.showValues,
    }),
  ]);
  if (manifest) {
    const keptEarlier = new Set(history.retained.map(keyOf));
    const rollout = {
      objects,
      departures: departures.filter(({ entry }) => !keptEarlier.has(keyOf(entry))),
      lackingNamespaces,
      choices,
      prunesData: request.pruneData === true,
    };
    await judgeDiscreetly(session, inputs, objects, (found) => judgeOnCluster(cluster, rollout, found));
  }
  runAll(out, [...CHANGE_CHECKS, installedUnrecorded], {
    ...surveyed,
    departures,
    owner,
    adopts: request.adopt === true,
    mayHaveOtherRecords,
    faulty: faultyObjects(out),
  });

  const pruning = departures.filter(({ keptBecause }) => !keptBecause).map(({ entry }) => entry);
  const retained = departures.filter(({ keptBecause }) => keptBecause).map(({ entry }) => entry);
  const deployment: Deployment = {
    cluster,
    name,
    namespace,
    forcesConflicts,
    timeoutSeconds: session.timeoutSeconds,
    signal: request.signal,
    onLine: session.logger(objects),
    safeText,
  };
  return {
    state: {
      inventory,
      retained,
      pruning,
      grants: [],
      ...(manifest && { manifestDigest: digestOf(manifest.foundation + manifest.rest) }),
    },
    objects,
    details: { prune: pruning },
    summary: `${isUninstall ? "" : `apply ${countOf(inventory.length, "object")} with ${deployer} and `}delete ${countOf(pruning.length, "object")}`,
    namespacesToCreate,
    async prepare() {
      const deploy = await prepareDeployer(session, deployer, manifest, deployment, { inventory, retained, pruning });
      return async () => {
        await deploy();
        await prune(cluster, pruning, owner, request.signal);
      };
    },
  };
}

function faultyObjects({ findings }: Recorder): Set<string> {
  return new Set(
    findings.flatMap(({ severity, object }) => (severity === "error" && object ? [identityOf(object)] : [])),
  );
}

async function prepareDeployer(
  session: ActionSession,
  deployer: string,
  manifest: FinalManifest | undefined,
  deployment: Deployment,
  fates: Pick<KappIntent, "inventory" | "retained" | "pruning">,
): Promise<() => Promise<void>> {
  const { action, source, name, namespace, request } = session.setting;
  if (deployer === "kapp") {
    await requireProgram("kapp");
    const prunesData = request.pruneData === true;
    const intent = { ...fates, name, namespace, owner: session.owner, prunesData, isUninstall: !manifest };
    return () => runKapp(manifest, deployment, intent);
  }
  if (!manifest) return async () => {};
  if (deployer === "kubectl") return requireProgram("kubectl").then(() => () => applyWithKubectl(manifest, deployment));

  const reference = tryImageReference(deployer);
  if (!reference?.digest) throw new LookupError(`the deployer ${deployer} is not pinned by a digest`);
  const image = await session.pull(reference, reference.digest);
  return async () => {
    const credentials = await deployment.cluster.credentials();
    const kubeconfig = flattenKubeconfig(credentials, namespace);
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
