import { defineCheck, MissingFact } from "../../../core/check.js";
import { unique } from "../../../core/collections.js";
import { listAt, stringAt } from "../../../core/value.js";
import { listOf, listSome } from "../../../core/words.js";
import { pointAt } from "../../../k8s/resource.js";
import { changedSpecKeys, versionsOf } from "../../../k8s/structural/definition.js";
import type { CrdChange, Upgrade } from "../plan.js";
import { withLive } from "./live.js";

// A CRD of the new chart against the live one.

const inFolder = (crds: readonly CrdChange[]): CrdChange[] => crds.filter(({ origin }) => origin === "crds");

/** Those under `crds/` count too, since the remedy for a stale one is to apply it. */
export const arriving = (crds: readonly CrdChange[]): CrdChange[] => crds.filter(({ origin }) => origin !== "leaving");

const APPLY_FIRST = "Apply the chart's CRDs first: `helm show crds CHART | kubectl apply --server-side -f -`.";

export const notUpgraded = defineCheck({
  id: "crd/not-upgraded",
  severity: "warning",
  summary: "A CRD in the chart's crds/ folder differs from the live one.",
  why: "Helm never upgrades those, so the new addon runs against the old CRD.",
  remedy: APPLY_FIRST,
  needs: ["crds"],
  run: (_: Upgrade, { crds }) =>
    withLive(inFolder(crds), function* ({ resource }, live) {
      const keys = changedSpecKeys(live, resource.value);
      if (keys.length > 0)
        yield {
          message: `the live CRD ${resource.ref.name} differs from the chart's in ${listOf(keys.map((key) => `spec.${key}`))}, and Helm will leave it so`,
          ...pointAt(resource, "spec"),
        };
    }),
});

export const notInstalled = defineCheck({
  id: "crd/not-installed",
  severity: "warning",
  summary: "A CRD in the chart's crds/ folder is not in the cluster.",
  why: "Only an install creates those. An upgrade never does.",
  remedy: APPLY_FIRST,
  needs: ["crds"],
  *run(_: Upgrade, { crds }) {
    yield* withLive(inFolder(crds), () => []);
    for (const { resource, live } of inFolder(crds))
      if (live === null)
        yield {
          message: `the CRD ${resource.ref.name} is not in the cluster, and Helm will not create it`,
          ...pointAt(resource),
        };
  },
});

export const storedVersionRemoved = defineCheck({
  id: "crd/stored-version-removed",
  severity: "error",
  summary: "A CRD drops a version that its status still lists as stored.",
  why: "Helm's dry run passes. The API server then refuses the CRD, even if it has no objects.",
  remedy:
    "Rewrite all its objects, so that they are stored in a version that stays. Then remove the version from the CRD's status.storedVersions.",
  needs: ["crds"],
  run: (_: Upgrade, { crds }) =>
    withLive(arriving(crds), function* ({ resource }, live) {
      const later = versionsOf(resource.value).map(({ name }) => name);
      for (const version of listAt(live, "status", "storedVersions"))
        if (typeof version === "string" && !later.includes(version))
          yield {
            message: `the CRD ${resource.ref.name} drops ${version}, in which objects may still be stored`,
            ...pointAt(resource, "spec", "versions"),
          };
    }),
});

export const scopeChanged = defineCheck({
  id: "crd/scope-changed",
  severity: "error",
  summary: "A CRD changes between Namespaced and Cluster.",
  why: "Helm's dry run passes. The API server then refuses the CRD.",
  remedy: "Back up its objects, delete the CRD, upgrade, and create them again.",
  needs: ["crds"],
  run: (_: Upgrade, { crds }) =>
    withLive(arriving(crds), function* ({ resource }, live) {
      const [now, next] = [live, resource.value].map((crd) => stringAt(crd, "spec", "scope") || "Namespaced");
      if (now !== next)
        yield {
          message: `the scope of the CRD ${resource.ref.name} changes from ${now} to ${next}`,
          ...pointAt(resource, "spec", "scope"),
        };
    }),
});

export const servedVersionRemoved = defineCheck({
  id: "crd/served-version-removed",
  severity: "warning",
  summary: "A CRD stops serving a version.",
  why: "Whatever still reads or writes that version breaks without a word from Helm.",
  remedy: "Move its clients and manifests to a version that stays, before the upgrade.",
  needs: ["crds"],
  run: (_: Upgrade, { crds }) =>
    withLive(arriving(crds), function* ({ resource, versions }, live) {
      const later = versionsOf(resource.value);
      for (const { name } of versionsOf(live).filter(
        (now) => now.isServed && !later.some((next) => next.name === now.name && next.isServed),
      )) {
        // One that is gone but still stored has an error already.
        if (listAt(live, "status", "storedVersions").includes(name) && !later.some((next) => next.name === name))
          continue;
        const objects = versions.find(({ now }) => now.name === name)?.objects ?? [];
        const entries =
          objects instanceof MissingFact
            ? []
            : objects.flatMap((object) => listAt(object, "metadata", "managedFields"));
        const writers = unique(
          entries
            .filter((entry) => stringAt(entry, "apiVersion").endsWith(`/${name}`))
            .map((entry) => stringAt(entry, "manager")),
        );
        const use =
          objects instanceof MissingFact
            ? `; its writers are not known, since ${objects.reason}`
            : writers.length > 0
              ? `, which ${listSome(writers)} wrote in`
              : "";
        yield {
          message: `the CRD ${resource.ref.name} stops serving ${name}${use}`,
          ...pointAt(resource, "spec", "versions"),
        };
      }
    }),
});

export const CRD_CHECKS = [notUpgraded, notInstalled, storedVersionRemoved, scopeChanged, servedVersionRemoved];
