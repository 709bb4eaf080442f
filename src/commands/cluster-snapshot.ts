import { clusterOf } from "../cluster/connect.js";
import type { ConnectOptions } from "../cluster/connect.js";
import { isConstraintWithPassword } from "../cluster/state/essentials.js";
import { readClusterState } from "../cluster/state/read-state.js";
import type { ClusterState, Unread } from "../cluster/state/read-state.js";
import { formatClusterState } from "../cluster/state/state-file.js";
import { MissingFact } from "../core/check.js";
import { UsageError } from "../core/errors.js";
import { listSome } from "../core/words.js";
import { writePrivately } from "../host/write-file.js";
import { refOf } from "../k8s/object.js";
import { groupKindOf } from "../k8s/resource.js";

export interface ClusterSnapshotOptions extends ConnectOptions {
  /** By default the current one. */
  context?: string;
}

export interface ClusterSnapshotSummary {
  context: string;
  gitVersion: string;
  /** How many types are served, and how many objects were saved. */
  types: number;
  objects: number;
  /** What is left out on purpose, though a verdict would depend on it. */
  leftOut: string[];
}

/**
 * Saves what decides a cluster's verdict, for the option `against` of `check`. It takes read access only.
 * Unless all of it can be read, it throws a `UsageError` and leaves the file as it was.
 */
export async function takeClusterSnapshot(
  file: string,
  options: ClusterSnapshotOptions = {},
): Promise<ClusterSnapshotSummary> {
  const cluster = clusterOf(options.context, options);
  const state = await readClusterState(cluster).finally(() => cluster.close());
  if (state instanceof MissingFact)
    throw new UsageError(`the cluster ${cluster.name} cannot be asked: ${state.reason}`);
  const failures = state.unread.filter(({ cause }) => cause === "failed").map(({ reason }) => reason);
  if (failures.length > 0) throw new UsageError(`nothing was saved, because ${listSome(failures.toSorted())}`);
  const saved = withoutPasswords(state);
  writePrivately(file, formatClusterState(saved));
  const { name: context, gitVersion, served, objects, unread } = saved;
  return {
    context,
    gitVersion,
    types: served.length,
    objects: objects.length,
    leftOut: unread.map(({ reason }) => reason),
  };
}

function withoutPasswords(state: ClusterState): ClusterState {
  const unsaved = state.objects.filter(isConstraintWithPassword);
  const unread = unsaved.map((object): Unread => {
    const ref = refOf(object);
    const reason = `the constraint ${ref.kind} ${ref.name} has a password in its parameters, so it was not saved`;
    return { groupKind: groupKindOf(ref), cause: "off", reason };
  });
  const objects = state.objects.filter((object) => !unsaved.includes(object));
  return { ...state, objects, unread: [...state.unread, ...unread] };
}
