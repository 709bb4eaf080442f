import { UsageError } from "../core/errors.js";
import { buildReport } from "../core/report.js";
import type { Report } from "../core/report.js";
import { listOf, quote } from "../core/words.js";
import { judgeKubernetesUpgrade } from "../subjects/addons/kubernetes/judge.js";
import { parseBound } from "../subjects/addons/spec/entry.js";
import type { Bound } from "../subjects/addons/spec/entry.js";
import type { SpecFile } from "../subjects/addons/spec/read.js";
import { judgementOfSpec, readSpecs } from "./addon-specs.js";
import type { SpecOptions } from "./addon-specs.js";
import { Fleet } from "./fleet.js";
import type { ClusterOptions } from "./fleet.js";

export interface UpgradeOptions extends ClusterOptions, SpecOptions {
  /** The Kubernetes release to upgrade to, such as "1.31". */
  k8sVersion: string;
}

export interface UpgradeReport extends Report {
  /** The subject ids of the releases that must be upgraded before Kubernetes is. */
  upgradeFirst: string[];
}

/** Whether a cluster can move to another Kubernetes release. Only a bad request throws, with a `UsageError`. */
export async function checkUpgrade(options: UpgradeOptions): Promise<UpgradeReport> {
  const [target, specs] = [parseTarget(options.k8sVersion), await readSpecs(options)];
  return judgeFleetUpgrade(await Fleet.open(options), target, specs, options);
}

export function parseTarget(text: string): Bound {
  const target = parseBound(text);
  if (!target) throw new UsageError(`${quote(text)} is not a Kubernetes version; write it like 1.31 or v1.31.2`);
  return target;
}

export async function judgeFleetUpgrade(
  fleet: Fleet,
  target: Bound,
  specs: readonly SpecFile[],
  { namespace, failOnWarn }: ClusterOptions,
): Promise<UpgradeReport> {
  const entries = specs.flatMap((spec) => spec.entries);
  const judgements = await fleet.judge((cluster, policy) =>
    judgeKubernetesUpgrade(cluster, { target, namespace, entries, policy }),
  );
  const upgradeFirst = judgements
    .filter(({ kind, findings }) => kind === "release" && findings.some(({ severity }) => severity === "error"))
    .map(({ id }) => id);
  const notes = [
    ...(upgradeFirst.length > 0 ? [`Upgrade these releases before Kubernetes: ${listOf(upgradeFirst)}.`] : []),
    ...fleet.notes,
  ];
  return { ...buildReport([...specs.map(judgementOfSpec), ...judgements], { failOnWarn, notes }), upgradeFirst };
}
