import { describeType } from "../../core/value.js";
import {
  anything,
  boolean,
  each,
  embedded,
  formatted,
  int64,
  integerProblem,
  list,
  map,
  scalar,
  string,
  stringMap,
  strings,
  struct,
} from "../../schema/shape.js";
import type { Decoded } from "../../schema/shape.js";
import { isRfc3339 } from "../../schema/timestamp.js";
import { isQuantity } from "../quantity.js";

// The types that Kubernetes' API groups share.

export const time = formatted("a time such as 2024-05-01T12:00:00Z", isRfc3339);

export const quantity = scalar<string | number | bigint>("0", (value) => {
  if (typeof value === "number" || typeof value === "bigint") return undefined;
  return typeof value === "string" && isQuantity(value) ? undefined : "is not a quantity such as 100m or 64Mi";
});

export const quantities = map(quantity);

export const intOrString = scalar<string | number>(0, (value) => {
  if (typeof value === "string") return undefined;
  const isNumber = typeof value === "number" || typeof value === "bigint";
  return isNumber ? integerProblem(value, 32) : `must be an integer or a string, not ${describeType(value)}`;
});

export const typeMeta = embedded(each(string, "apiVersion", "kind"));

export const objectMeta = struct({
  ...each(string, "name", "generateName", "namespace", "uid", "resourceVersion", "selfLink"),
  ...each(stringMap, "labels", "annotations"),
  ...each(time, "creationTimestamp", "deletionTimestamp"),
  ...each(int64, "generation", "deletionGracePeriodSeconds"),
  finalizers: strings,
  ownerReferences: list(
    struct({
      ...each(string, "apiVersion", "kind", "name", "uid"),
      ...each(boolean, "controller", "blockOwnerDeletion"),
    }),
  ),
  managedFields: list(
    struct({
      ...each(string, "apiVersion", "manager", "operation", "subresource", "fieldsType"),
      time,
      fieldsV1: anything,
    }),
  ),
});

export type ObjectMeta = Decoded<typeof objectMeta>;

export const selectorRequirements = list(struct({ ...each(string, "key", "operator"), values: strings }));

export const labelSelector = struct({ matchLabels: stringMap, matchExpressions: selectorRequirements });

export const named = struct({ name: string });

export const nameValuePairs = list(struct(each(string, "name", "value")));

export const policyRule = struct(each(strings, "apiGroups", "resources", "resourceNames", "nonResourceURLs", "verbs"));

export type PolicyRule = Decoded<typeof policyRule>;
