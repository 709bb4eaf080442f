import { isMap, listAt, stringAt, valueAtPath } from "../../core/value.js";
import type { Path, Value, ValueMap } from "../../core/value.js";
import type { Decoded } from "../request.js";
import { asCreated, withNulls } from "./as-created.js";
import { afterPlugins } from "./plugins.js";
import { withMetadata } from "./review.js";
import type { Review } from "./review.js";
import type { Surroundings } from "./surroundings.js";
import { GENERATED_SUFFIX, POD_TYPE, podMadeBy } from "./workloads.js";
import type { Pods } from "./workloads.js";

export function reviewOf(
  { type, value, stored }: Decoded,
  namespace: string | undefined,
  around: Surroundings,
  written?: Value,
): Review {
  const name = stringAt(value, "metadata", "name") || stringAt(value, "metadata", "generateName") + GENERATED_SUFFIX;
  const placed = (object: ValueMap): ValueMap => ({
    ...withMetadata(withNulls(type, object, written, around.target.kubeVersion.minor), {
      name,
      ...(namespace && { namespace }),
    }),
    apiVersion: type.apiVersion,
    kind: type.kind,
  });
  return {
    operation: stored ? "UPDATE" : "CREATE",
    type,
    name,
    namespace,
    object: stored ? placed(value) : asCreated(type, afterPlugins(type, placed(value), around)),
    oldObject: stored ? placed(stored) : null,
    namespaceObject: namespace === undefined ? undefined : around.namespaceObject(namespace),
  };
}

/** The request that a workload's controller will send for each Pod. */
export function reviewOfPods(workload: ValueMap, pods: Pods, namespace: string, around: Surroundings): Review {
  const value = podMadeBy(workload, pods, around.target);
  return { ...reviewOf({ type: POD_TYPE, value }, namespace, around), isFromTemplate: true };
}

/** A request that a part of an object leads to. */
export interface PlacedReview {
  review: Review;
  path: Path;
}

const CLAIM_TYPE = {
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  plural: "persistentvolumeclaims",
  isNamespaced: true,
};

/** The requests that controllers will send for a StatefulSet's claim templates, and for ephemeral volumes. */
export function reviewsOfClaims(
  workload: ValueMap,
  pods: Pods,
  namespace: string | undefined,
  around: Surroundings,
): PlacedReview[] {
  const volumes = [...pods.path, "spec", "volumes"];
  const paths = [
    ...listAt(workload, "spec", "volumeClaimTemplates").map((_, index) => ["spec", "volumeClaimTemplates", index]),
    ...(pods.template.spec.volumes ?? []).map((_, index) => [...volumes, index, "ephemeral", "volumeClaimTemplate"]),
  ];
  return paths.flatMap((path) => {
    const value = valueAtPath(workload, path);
    return isMap(value) ? [{ review: reviewOf({ type: CLAIM_TYPE, value }, namespace, around), path }] : [];
  });
}
