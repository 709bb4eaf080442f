import type { CheckInfo } from "../../core/check.js";
import { groupBy } from "../../core/collections.js";
import { toJudgement } from "../../core/report.js";
import type { Judgement, SubjectKind } from "../../core/report.js";
import { runCheck, toSkip } from "../../core/run-check.js";
import type { Outcome } from "../../core/run-check.js";
import type { ValueMap } from "../../core/value.js";
import { duplicateKey } from "../../input/checks.js";
import type { FileDocument } from "../../input/checks.js";
import { apiDeprecated, apiRemoved } from "../../k8s/checks/api-lifecycle.js";
import { customObjectInvalid } from "../../k8s/checks/custom-objects.js";
import type { KubeObject } from "../../k8s/object.js";
import { groupKindOf, groupOf, isBuiltIn } from "../../k8s/resource.js";
import { CrdIndex } from "../../k8s/structural/crd-index.js";
import type { Definition } from "../../k8s/structural/crd-index.js";
import { CRD_KIND } from "../../k8s/structural/definition.js";
import type { SitePolicy } from "../../policy/site-policy.js";
import { formatMinor } from "../../version/kube-version.js";
import type { KubeVersion } from "../../version/kube-version.js";
import { KnownCrds } from "./crds.js";

export interface ObjectContext {
  kubeVersion: KubeVersion;
  crds?: KnownCrds;
  policy?: SitePolicy;
}

/** What one document holds. */
export interface Part {
  documents: FileDocument[];
  objects: KubeObject[];
}

export const objectUntyped: CheckInfo = {
  id: "k8s/type-missing",
  summary: "A document has only one of apiVersion and kind, so it was not judged.",
  why: "kubectl refuses it, and without both nobody can tell what it is.",
  remedy: "Give it both apiVersion and kind, as strings, or leave the file out if it is no manifest.",
};

const CHECKS = [apiRemoved, apiDeprecated, duplicateKey];

export const OBJECT_CHECKS: readonly CheckInfo[] = [...CHECKS, customObjectInvalid, objectUntyped];

/** Each document is let go before the next is parsed. Only custom objects wait, since their CRD may come later. */
export function judgeObjects(
  { id, kind, details }: { id: string; kind: SubjectKind; details?: ValueMap },
  parts: Iterable<Part>,
  { kubeVersion, crds = new KnownCrds(), policy }: ObjectContext,
  outcome: Outcome,
): Judgement {
  const [own, custom]: [CrdIndex, KubeObject[]] = [new CrdIndex(), []];
  let count = 0;

  function* checkedObjects(): Generator<KubeObject> {
    for (const part of parts) {
      count += part.objects.length;
      for (const check of CHECKS) runCheck<Part>(check, part, { subject: id, facts: { kubeVersion }, outcome });
      for (const object of part.objects) {
        if (groupKindOf(object.ref) === CRD_KIND) own.add(object.typedValue);
        else if (!isBuiltIn(object.ref) && !groupOf(object.ref.apiVersion).endsWith(".config.k8s.io"))
          custom.push(object);
      }
      if (policy) yield* part.objects;
    }
  }

  const plan = (): ValueMap | undefined =>
    count > 0 ? { ...details, kubeVersion: formatMinor(kubeVersion) } : undefined;
  if (policy) policy.judge({ id, kind, objects: checkedObjects(), details: plan }, outcome);
  // With nobody to hand objects to, it runs to its end in one step.
  else checkedObjects().next();

  const definitionsOf = (ref: KubeObject["ref"]): readonly Definition[] =>
    own.definitionsOf(ref).length > 0 ? own.definitionsOf(ref) : crds.definitionsOf(ref);
  for (const [name, objects] of groupBy(custom, ({ ref }) => groupKindOf(ref))) {
    if (definitionsOf(objects[0].ref).length > 0)
      runCheck(customObjectInvalid, { objects, crds: { definitionsOf } }, { subject: id, outcome });
    else
      outcome.skipped.push(
        toSkip(customObjectInvalid, id, { cause: "off", reason: `no CRD for ${name} was found or given` }),
      );
  }
  return toJudgement({ id, kind, objects: count }, outcome);
}
