import { defineCheck, MissingFact } from "../../../core/check.js";
import type { Omission, Problem } from "../../../core/check.js";
import { groupBy, unique } from "../../../core/collections.js";
import type { Value } from "../../../core/value.js";
import { countOf, listSome } from "../../../core/words.js";
import { refOf } from "../../../k8s/object.js";
import { pointAt, qualifiedName } from "../../../k8s/resource.js";
import { prunesObjects } from "../../../k8s/structural/definition.js";
import { describeField, unknownFields } from "../../../k8s/structural/fields.js";
import { tightenings } from "../../../k8s/structural/tightening.js";
import { celRules, structuralValidator } from "../../../k8s/structural/validate.js";
import { SchemaError } from "../../../schema/json-schema/schema.js";
import type { CrdChange, Upgrade, VersionInUse } from "../plan.js";
import { arriving } from "./crds.js";
import { withLive } from "./live.js";

// The live objects of a CRD against its new schemas.

/** What is wrong, and with which object. */
type Harm = { cause: string; object: string };

type Judge = (version: VersionInUse, crd: CrdChange) => ((object: Value) => string[]) | Omission | undefined;

const invalidity: Judge = ({ now, next }, { resource }) => {
  if (!next?.schema) return undefined;
  const [before, after] = [
    structuralValidator(now.schema ?? { "x-kubernetes-preserve-unknown-fields": true }),
    structuralValidator(next.schema),
  ];
  if (after instanceof SchemaError || before instanceof SchemaError)
    return {
      cause: "failed",
      reason: `a schema of the CRD ${resource.ref.name} cannot be read: ${[after, before].find((one) => one instanceof SchemaError)?.message}`,
    };
  return (object) => {
    const faults = after(object);
    // One that is invalid already is no worse off.
    return faults.length === 0 || before(object).length > 0
      ? []
      : faults.map(({ path, problem }) => `${describeField(next.schema, path)}: ${problem}`);
  };
};

const pruning: Judge = ({ next }, { resource }) =>
  next?.schema && prunesObjects(resource.value)
    ? (object) => [...unknownFields(next.schema, object)].map((path) => describeField(next.schema, path))
    : undefined;

function* harmsTo(crd: CrdChange, judge: Judge): Generator<Harm | Omission> {
  for (const version of crd.versions) {
    const { objects } = version;
    const find = Array.isArray(objects) && objects.length === 0 ? undefined : judge(version, crd);
    if (!find) continue;
    if (objects instanceof MissingFact) yield { cause: "failed", reason: objects.reason };
    else if (typeof find !== "function") yield find;
    else
      for (const object of objects)
        for (const cause of find(object)) yield { cause, object: qualifiedName(refOf(object)) };
  }
}

/** One finding for each cause, however many objects it strikes. */
function reportHarms(
  crds: readonly CrdChange[],
  judge: Judge,
  word: (cause: string, objects: string) => string,
): Iterable<Problem | Omission> {
  return withLive(arriving(crds), function* (crd) {
    const all = [...harmsTo(crd, judge)];
    yield* all.filter((one) => "reason" in one);
    for (const [cause, harms] of groupBy(
      all.filter((one) => "object" in one),
      (harm) => harm.cause,
    )) {
      const names = unique(harms.map(({ object }) => object));
      yield {
        message: word(cause, `${countOf(names.length, "object")} of ${crd.resource.ref.name} (${listSome(names)})`),
        ...pointAt(crd.resource, "spec", "versions"),
      };
    }
  });
}

export const existingInvalid = defineCheck({
  id: "crd/existing-resource-invalid",
  severity: "error",
  summary: "Live custom objects fit their CRD's old schema, and not the new one.",
  why: "They can still be read, but no longer be created again from a backup or a manifest.",
  remedy: "Change those objects to fit the new schema before the upgrade.",
  needs: ["crds"],
  *run(_: Upgrade, { crds }) {
    yield* reportHarms(crds, invalidity, (cause, objects) => `${objects} would be invalid at ${cause}`);
    for (const { resource, versions } of arriving(crds)) {
      const added = versions
        .filter(({ objects }) => !Array.isArray(objects) || objects.length > 0)
        .flatMap(({ now, next }) => celRules(next?.schema).filter((rule) => !celRules(now.schema).includes(rule)));
      if (added.length > 0)
        yield {
          cause: "off",
          reason: `the CRD ${resource.ref.name} has ${countOf(unique(added).length, "new CEL rule")}, which holdshort does not evaluate`,
        };
    }
  },
});

export const existingPruned = defineCheck({
  id: "crd/existing-data-pruned",
  severity: "error",
  summary: "Live custom objects have a field that their CRD's new schema lacks.",
  why: "The field is hidden at once, and lost for good when the object is next written.",
  remedy: "Move the data to its new field, or save it, before the upgrade.",
  needs: ["crds"],
  run: (_: Upgrade, { crds }) => reportHarms(crds, pruning, (field, objects) => `${objects} would lose ${field}`),
});

export const schemaTightened = defineCheck({
  id: "crd/schema-tightened",
  severity: "info",
  summary: "A CRD's schema becomes stricter, and no live object is affected.",
  why: "Manifests that are kept elsewhere may no longer apply.",
  remedy: "Check those manifests against the new schema.",
  needs: ["crds"],
  *run(_: Upgrade, { crds }) {
    for (const crd of arriving(crds)) {
      const changes = unique(
        crd.versions.flatMap(({ now, next }) =>
          now.schema && next?.schema ? [...tightenings(now.schema, next.schema)] : [],
        ),
      );
      if (changes.length > 0 && [invalidity, pruning].every((judge) => harmsTo(crd, judge).next().done))
        yield {
          message: `the CRD ${crd.resource.ref.name} becomes stricter: ${listSome(changes)}`,
          ...pointAt(crd.resource, "spec", "versions"),
        };
    }
  },
});

export const CUSTOM_OBJECT_CHECKS = [existingInvalid, existingPruned, schemaTightened];
