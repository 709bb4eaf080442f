import { setTimeout as sleep } from "node:timers/promises";
import type { Access } from "../../../cluster/cluster.js";
import { describeServer, findServed } from "../../../cluster/discovery.js";
import { LookupError } from "../../../core/errors.js";
import { NOT_FOUND, runProgram } from "../../../host/program.js";
import { CRD_KIND, readCrd } from "../../../k8s/crd/model.js";
import { groupKindOf } from "../../../k8s/resource.js";
import type { FinalManifest } from "../manifest/finish.js";
import { LineLog } from "../runtime/line-log.js";
import { shieldFromKapp } from "./kapp-app.js";
import type { KappIntent } from "./kapp-app.js";
import type { LiveCluster } from "./live-cluster.js";
import { FIELD_MANAGER } from "./survey.js";

// The programs that can deploy a manifest. Each gets the objects that were judged, and no others.

export interface Deployment {
  cluster: LiveCluster;
  name: string;
  namespace: string;
  forcesConflicts: boolean;
  timeoutSeconds: number;
  signal?: AbortSignal;
  onLine: (line: string) => void;
  safeText: (text: string) => string;
}

const CRD_SECONDS = 60;

/** Before the go, so that a missing program changes nothing. */
export async function requireProgram(program: "kubectl" | "kapp"): Promise<void> {
  const { failure } = await runProgram(program, program === "kapp" ? ["version"] : ["version", "--client"], {
    timeoutSeconds: 60,
  });
  if (failure === NOT_FOUND) throw new LookupError(`deploying needs ${program} on PATH`);
}

function accessFlags({ kubeconfig, context }: Access, contextFlag: string): string[] {
  return [...(kubeconfig ? [`--kubeconfig=${kubeconfig}`] : []), ...(context ? [`--${contextFlag}=${context}`] : [])];
}

async function call(
  program: string,
  args: readonly string[],
  stdin: string,
  { timeoutSeconds, signal, onLine, safeText }: Deployment,
): Promise<void> {
  const [out, err] = [new LineLog(onLine), new LineLog(onLine)];
  const { failure } = await runProgram(program, args, {
    stdin,
    timeoutSeconds,
    signal,
    onOutput: out.write,
    onLog: err.write,
  });
  for (const log of [out, err]) log.flush();
  if (failure !== undefined) throw new LookupError(`${program} ${failure}${err.last && `: ${safeText(err.last)}`}`);
}

/** Throws a `LookupError`. */
export async function applyWithKubectl(manifest: FinalManifest, deployment: Deployment): Promise<void> {
  const { cluster, forcesConflicts } = deployment;
  const args = [
    "apply",
    "--server-side",
    `--field-manager=${FIELD_MANAGER}`,
    ...(forcesConflicts ? ["--force-conflicts"] : []),
    ...accessFlags(cluster.access, "context"),
    "-f",
    "-",
  ];
  if (manifest.foundation) await call("kubectl", args, manifest.foundation, deployment);
  await untilServed(manifest, deployment);
  if (manifest.rest) await call("kubectl", args, manifest.rest, deployment);
}

/** A CRD shows in discovery once it is established, and that is where kubectl looks. */
async function untilServed({ objects }: FinalManifest, { cluster, signal }: Deployment): Promise<void> {
  const crds = objects.filter(({ ref }) => groupKindOf(ref) === CRD_KIND).map(({ typedValue }) => readCrd(typedValue));
  for (const deadline = Date.now() + CRD_SECONDS * 1000; crds.length > 0; await sleep(100)) {
    const server = await describeServer(cluster.api);
    const waiting = crds.find(({ group, names: { kind }, versions }) =>
      versions.some(({ name, isServed }) => isServed && !findServed(server, { apiVersion: `${group}/${name}`, kind })),
    );
    if (!waiting) return;
    if (signal?.aborted || Date.now() > deadline)
      throw new LookupError(`the CRD ${waiting.name} was not established within ${CRD_SECONDS} s`);
  }
}

/** Without a manifest it deletes the app. Throws a `LookupError`. */
export async function runKapp(
  manifest: FinalManifest | undefined,
  deployment: Deployment,
  intent: KappIntent,
): Promise<void> {
  const { cluster, name, namespace } = deployment;
  const extras = await shieldFromKapp(cluster, intent);
  const args = [
    manifest ? "deploy" : "delete",
    "-a",
    name,
    "-n",
    namespace,
    ...(manifest ? ["-f", "-"] : []),
    ...extras.args,
    "-y",
    ...accessFlags(cluster.access, "kubeconfig-context"),
  ];
  return call("kapp", args, manifest ? manifest.foundation + manifest.rest + extras.config : "", deployment);
}
