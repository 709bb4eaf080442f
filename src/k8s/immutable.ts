import { isMap, listAt, stringAt, valueAt } from "../core/value.js";
import type { Value } from "../core/value.js";
import { covers, isSame } from "./compare.js";
import { quantityValue } from "./quantity.js";

/** One object three times over. `before` is undefined when the release is about to adopt it. */
export interface Versions {
  before: Value | undefined;
  after: Value;
  live: Value;
}

interface Fixed {
  /** What an absent field stands for. */
  usual?: Value;
  tidy?: (value: Value) => Value;
  unless?: (versions: Versions) => boolean;
}

const isFrozen = ({ live }: Versions): boolean => valueAt(live, "immutable") === true;
const whenFrozen: Fixed = { unless: (versions) => !isFrozen(versions) };
const SELECTOR = { "spec.selector": {} };
const ROLE_REF = { roleRef: { tidy: (ref: Value) => ({ kind: stringAt(ref, "kind"), name: stringAt(ref, "name") }) } };

function tidyClaims(claims: Value): Value {
  return listAt(claims).map((claim) => {
    const spec = valueAt(claim, "spec");
    return {
      metadata: valueAt(claim, "metadata") ?? null,
      spec: { volumeMode: "Filesystem", ...(isMap(spec) && spec) },
    };
  });
}

/** By group and kind, then by field. */
const FIXED_FIELDS = new Map(
  Object.entries<Record<string, Fixed>>({
    "Deployment.apps": SELECTOR,
    "DaemonSet.apps": SELECTOR,
    "ReplicaSet.apps": SELECTOR,
    "StatefulSet.apps": {
      ...SELECTOR,
      "spec.serviceName": {},
      "spec.podManagementPolicy": { usual: "OrderedReady" },
      "spec.volumeClaimTemplates": { tidy: tidyClaims },
    },
    "Job.batch": {
      "spec.template": {},
      "spec.completionMode": { usual: "NonIndexed" },
      "spec.completions": { usual: 1, unless: ({ live }) => stringAt(live, "spec", "completionMode") === "Indexed" },
    },
    Service: {
      "spec.clusterIP": {
        unless: ({ after, live }) => [after, live].some((service) => stringAt(service, "spec", "clusterIP") === ""),
      },
      // It may be set or cleared along with the type.
      "spec.loadBalancerClass": {
        unless: ({ after, live }) =>
          [after, live].some((service) => stringAt(service, "spec", "type") !== "LoadBalancer"),
      },
    },
    PersistentVolumeClaim: {
      "spec.storageClassName": { unless: ({ live }) => valueAt(live, "spec", "storageClassName") === undefined },
      "spec.accessModes": {},
      "spec.volumeMode": { usual: "Filesystem" },
    },
    Secret: { type: { usual: "Opaque" }, data: whenFrozen, immutable: whenFrozen },
    ConfigMap: { data: whenFrozen, binaryData: whenFrozen, immutable: whenFrozen },
    "RoleBinding.rbac.authorization.k8s.io": ROLE_REF,
    "ClusterRoleBinding.rbac.authorization.k8s.io": ROLE_REF,
    "StorageClass.storage.k8s.io": {
      provisioner: {},
      parameters: {},
      reclaimPolicy: { usual: "Delete" },
      volumeBindingMode: { usual: "Immediate" },
    },
    "CSIDriver.storage.k8s.io": {
      "spec.attachRequired": { usual: true },
      "spec.volumeLifecycleModes": { usual: ["Persistent"] },
    },
    "IngressClass.networking.k8s.io": { "spec.controller": {} },
    "PriorityClass.scheduling.k8s.io": { value: {}, preemptionPolicy: { usual: "PreemptLowerPriority" } },
    "RuntimeClass.node.k8s.io": { handler: {} },
    // Its scope has a check of its own.
    "CustomResourceDefinition.apiextensions.k8s.io": { "spec.names.kind": {} },
  }),
);

/** The fields that an update would change and the API server does not let change. Without `live`, those that might be. */
export function changedFixedFields(
  groupKind: string,
  { before, after, live }: Omit<Versions, "live"> & { live?: Value },
): string[][] {
  return Object.entries(FIXED_FIELDS.get(groupKind) ?? {}).flatMap(([field, { usual, tidy, unless }]) => {
    const path = field.split(".");
    const read = (object: Value | undefined): Value | undefined => {
      const value = valueAt(object, ...path) ?? usual;
      return value !== undefined && tidy ? tidy(value) : value;
    };
    const [old, next, now] = [read(before), read(after), read(live)];
    if (before !== undefined && isSame(old, next)) return [];
    if (live === undefined) return [path];
    // Spelling out what the server had filled in changes nothing.
    const isThereAlready = isSame(now, next) || (covers(now, next) && covers(next, old));
    return isThereAlready || unless?.({ before, after, live }) ? [] : [path];
  });
}

export const CLAIM_SIZE = ["spec", "resources", "requests", "storage"];

/** What an update does to the size of a PersistentVolumeClaim. */
export function resizing({ before, after, live }: Versions): "none" | "unbound" | "shrinks" | "grows" {
  const [old, next, now] = [before, after, live].map((claim) => quantityValue(valueAt(claim, ...CLAIM_SIZE)));
  if (next === undefined || next === old || next === now) return "none";
  if (stringAt(live, "status", "phase") !== "Bound") return "unbound";
  if (next > (now ?? 0n)) return "grows";
  return next <= (quantityValue(valueAt(live, "status", "capacity", "storage")) ?? 0n) ? "shrinks" : "none";
}
