import { expect, test } from "vitest";
import { brief, describeCheck, judge } from "../../../../test/support/bundle.js";

describeCheck("olm/removed-api", {
  fires: [
    [(b) => b.toBeta(), "apiextensions.k8s.io/v1beta1, deprecated in 1.16 and removed in 1.22", "apiVersion"],
    [(b) => b.add("extensions/v1beta1", "NetworkPolicy"), "removed in 1.16", "apiVersion"],
    [
      (b) => (b.owned[0].resources = [{ version: "batch/v1beta1", kind: "CronJob" }]),
      "creates a CronJob in batch/v1beta1",
      "spec.customresourcedefinitions.owned[0].resources[0].version",
    ],
  ],
  silent: [(b) => b.add("v1", "Endpoints"), (b) => (b.owned[0].resources = [{ version: "v1beta1", kind: "CronJob" }])],
});

const REMOVED_IN = {
  "1.22": ["rbac.authorization.k8s.io/v1beta1", "Role"],
  "1.25": ["policy/v1beta1", "PodDisruptionBudget"],
};

test.for([
  ["1.22", "1.22", "1.16.0", "error"],
  ["1.22", "1.21", "1.22.0", "error"],
  ["1.22", "1.21", "", "warning"],
  ["1.22", "", "1.22.0-0", "warning"],
  ["1.22", "", "", "error"],
  ["1.25", "", "", "warning"],
  ["1.25", "1.24.9", "1.20.0", "warning"],
  ["1.25", "v1.25", "", "error"],
])("removed in %s, target %j, minKubeVersion %j: %s", ([removal, target, minimum, severity]) => {
  const result = judge((b) => {
    b.add(...REMOVED_IN[removal]);
    b.values["k8s-version"] = target;
    b.spec.minKubeVersion = minimum;
  });
  expect(brief(result).filter((line) => line.includes("removed-api"))).toEqual([
    `${severity} olm/removed-api apiVersion`,
  ]);
});
