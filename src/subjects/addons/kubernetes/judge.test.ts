import { expect, test } from "vitest";
import { FORBIDDEN, judgeMove, linesFor } from "../../../../test/support/addons.js";
import { object } from "../../../../test/support/objects.js";
import { readRequests } from "./gather.js";

const CRON = object("batch/v1beta1", "CronJob", "nightly");
const OLD = { gitVersion: "v1.24.3", served: ["batch/v1beta1 CronJob"] };
const written = (...names) => ({ writers: names.map((name) => ({ name, namespace: "prod", writers: ["old-tool"] })) });
const bounded = (bounds) => ({
  entries: [{ versions: { start: "0.1.0", end: "v1.0" }, compatible_k8s_versions: bounds }],
});

test.for<[string, any, ...string[]]>([
  ["1.35", {}],
  ["1.34", {}],
  ["1.33", {}, "error", "k8s/version-step", "below"],
  ["1.36", {}, "error", "k8s/version-step", "more than one"],
  ["1.99", { gitVersion: "v1.98.0" }, "warning", "k8s/target-beyond-data", "before 1.99"],
  [
    "1.25",
    { ...OLD, stored: [CRON], facts: written("nightly") },
    "error",
    "k8s/release-uses-removed-api",
    "CronJob prod/nightly uses batch/v1beta1",
  ],
  ["1.25", { ...OLD, hooks: [CRON] }, "warning", "k8s/release-uses-removed-api", "the hook"],
  ["1.24", { ...OLD, stored: [CRON] }, "warning", "k8s/api-deprecated", "CronJob prod/nightly"],
  [
    "1.25",
    { ...OLD, facts: written("a", "b") },
    "warning",
    "k8s/object-written-with-removed-api",
    "old-tool wrote 2 CronJob objects (prod/a and prod/b)",
  ],
  [
    "1.25",
    { ...OLD, facts: { writers: FORBIDDEN } },
    "failed",
    "k8s/object-written-with-removed-api",
    "the right is missing",
  ],
  [
    "1.25",
    { ...OLD, served: ["policy/v1beta1 PodSecurityPolicy"], facts: { writers: [{ name: "strict", writers: [] }] } },
    "error",
    "k8s/removed-kind-in-use",
    "PodSecurityPolicy strict",
  ],
  [
    "1.25",
    { ...OLD, facts: { requested: [{ apiVersion: "batch/v1beta1", plural: "cronjobs", removedIn: "1.25" }] } },
    "warning",
    "k8s/removed-api-requested",
    "cronjobs in batch/v1beta1",
  ],
  ["1.24", { ...OLD, facts: { requested: [{ apiVersion: "batch/v1beta1", plural: "cronjobs", removedIn: "1.25" }] } }],
  ["1.35", { facts: { requested: FORBIDDEN } }, "failed", "k8s/removed-api-requested", "the right is missing"],
  ["1.35", { installed: { kubeVersion: "<1.35.0-0" } }, "warning", "k8s/release-kube-version", "excludes 1.35"],
  ["1.35", { installed: { kubeVersion: ">=1.35.2" } }],
  ["1.35", bounded({ max: "1.34" }), "error", "k8s/addon-unsupported", "up to 1.34"],
  ["1.35", bounded({ min: "1.36" }), "error", "k8s/addon-unsupported", "from 1.36"],
  ["1.35", bounded({ min: "1.35.1", max: "1.35" })],
])("to %s: %j", async ([target, world, ...expected]) => {
  expect(await judgeMove(target, world)).toEqual(linesFor(...expected).map((line) => expect.stringMatching(line)));
});

test("the metric gives each API once", () => {
  const line = (subresource) =>
    `apiserver_requested_deprecated_apis{group="batch",removed_release="1.25",resource="cronjobs",subresource="${subresource}",version="v1beta1"} 1`;
  expect(readRequests(`# HELP x\n${line("")}\n${line("status")}\n`)).toEqual([
    { apiVersion: "batch/v1beta1", plural: "cronjobs", removedIn: "1.25" },
  ]);
});
