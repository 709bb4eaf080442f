import { MissingFact } from "../core/check.js";
import type { CheckInfo } from "../core/check.js";
import type { ObjectRef } from "../core/finding.js";
import { reserve } from "../core/memory.js";
import type { Recorder } from "../core/recorder.js";
import { countValues } from "../core/value.js";
import type { ValueMap } from "../core/value.js";
import { indexObjects, joinIndexes } from "../k8s/object-index.js";
import type { ObjectIndex } from "../k8s/object-index.js";
import type { KubeObject } from "../k8s/object.js";
import { isBuiltIn } from "../k8s/resource.js";
import { isNamespacedByName } from "../k8s/scope.js";
import { formatMinor } from "../version/kube-version.js";
import type { KubeVersion } from "../version/kube-version.js";
import { ADMISSION_CHECKS, startAdmission } from "./admission/admission.js";
import { BUILT_IN_CHECKS, judgeBuiltIn } from "./built-in.js";
import type { ApplyMethod } from "./choices.js";
import { CUSTOM_CHECKS, judgeCustom } from "./custom/judge.js";
import { isFilteredOut, KIND_FILTER_CHECKS } from "./kind-filter.js";
import { isRecreated } from "./recreated.js";
import type { Installer } from "./recreated.js";
import { underOwnIds } from "./request.js";
import type { OwnIds, Request } from "./request.js";
import { definitionsIn } from "./target.js";
import type { Target } from "./target.js";

/** What a subject would install, and how. */
export interface Install {
  /** With `among`, they are read once, in turn, and each is let go before the next. */
  objects: Iterable<KubeObject>;
  /** All that is installed together with them, themselves included. Its CRDs, Namespaces and policies count. */
  among?: ObjectIndex;
  /** For the objects that name none. */
  namespace?: string;
  method: ApplyMethod | "unknown";
  installer?: Installer;
  /** What the package `subject` of a policy sees beside the objects. `null` keeps the policy out. */
  details?: ValueMap | null;
  /** The release that it is meant for, where the subject knows better than a target that is no real cluster. */
  kubeVersion?: KubeVersion;
  ids?: OwnIds;
  /** Tells several installs of one subject apart, such as a chart's with each of its test values. */
  variant?: string;
  /** Other forms of objects that the subject has handed in already. They are not counted, nor seen as a whole. */
  isAlternate?: boolean;
  /** Is called for each object that the target has already. */
  onUpdate?: (object: KubeObject) => void;
}

/** Each stage copies the object, and any value may have a fault under each way of applying. */
const BYTES_TO_JUDGE_VALUE = 1500;

const storedUnknown: CheckInfo = {
  id: "k8s/stored-object-unknown",
  summary: "What the cluster holds under an object's name could not be read, so it was judged as a new object.",
  why: "The API server refuses many changes to an object that it would take as a new one.",
  remedy: "Get the right to read it, and run again.",
};

const clusterUnread: CheckInfo = {
  id: "k8s/cluster-unread",
  summary: "Some of what decides the cluster's verdict could not be read, such as its admission policies.",
  why: "The cluster may refuse an object by a rule that was not seen.",
  remedy: "Get the right to read it, and run again.",
};

export const OBJECT_CHECKS: readonly CheckInfo[] = [
  ...BUILT_IN_CHECKS,
  ...CUSTOM_CHECKS,
  ...ADMISSION_CHECKS,
  ...KIND_FILTER_CHECKS,
  storedUnknown,
  clusterUnread,
];

/** Takes each object through the API server's stages, in its order, and then through the user's policy. */
export async function judgeObjects(install: Install, given: Target, out: Recorder): Promise<void> {
  const { objects, among } = withIndex(install, given.fetchStored !== undefined);
  const ownDefinitions = definitionsIn(among);
  const target: Target = {
    ...given,
    kubeVersion: given.cluster ? given.kubeVersion : (install.kubeVersion ?? given.kubeVersion),
    held: joinIndexes(among, given.held),
    definitionsOf(ref) {
      const own = ownDefinitions(ref);
      return own.length > 0 ? own : given.definitionsOf(ref);
    },
  };
  const addressOf = ({ ref }: KubeObject): ObjectRef => ({
    ...ref,
    namespace: isNamespaced(ref, target) ? (ref.namespace ?? install.namespace ?? "default") : undefined,
  });
  if (given.fetchStored) await given.fetchStored([...objects].map(addressOf));

  const stages = install.ids ? underOwnIds(out, install.ids) : out;
  const admission = await startAdmission(
    target,
    { among, namespace: install.namespace ?? "default", nearby: target.nearby },
    stages,
  );
  const method = target.method ?? install.method;
  let count = 0;

  function judge(object: KubeObject): KubeObject {
    count++;
    if (isFilteredOut(object, target, stages)) return object;
    // To count a CRD would build the schemas that were only skimmed.
    if (object.ref.kind !== "CustomResourceDefinition") reserve(BYTES_TO_JUDGE_VALUE * countValues(object.value));
    const address = addressOf(object);
    const held = target.stored(address, object);
    const stored = held && !isRecreated(object, install.installer, method !== "unknown") ? held : undefined;
    if (stored instanceof MissingFact)
      stages.skip(storedUnknown, { cause: stored.cause, reason: stored.reason, at: object.atKey() });
    else if (stored) install.onUpdate?.(object);
    const { namespace } = address;
    const request: Request = {
      object,
      namespace,
      stored: stored instanceof MissingFact ? undefined : stored,
      method,
      target,
    };
    const decoded = isBuiltIn(object.ref) ? judgeBuiltIn(request, stages) : judgeCustom(request, stages);
    admission.admit(request, decoded);
    return object;
  }

  function* judged(): Generator<KubeObject> {
    for (const object of objects) yield judge(object);
  }

  const { policy, kubeVersion } = target;
  if (policy && install.details !== null) {
    const details = (): ValueMap | undefined =>
      count > 0 && !install.isAlternate ? { kubeVersion: formatMinor(kubeVersion), ...install.details } : undefined;
    policy.judge({ id: out.subject, kind: out.kind, objects: judged(), details }, out);
  } else {
    for (const object of objects) judge(object);
  }
  if (install.isAlternate) return;
  out.objects += count;
  for (const { cause, reason } of count > 0 ? (target.cluster?.unread ?? []) : [])
    stages.skip(clusterUnread, { cause, reason, unchecked: "admission" });
}

function withIndex(install: Install, isReadTwice: boolean): Required<Pick<Install, "objects" | "among">> {
  if (install.among && !isReadTwice) return { objects: install.objects, among: install.among };
  const objects = [...install.objects];
  return { objects, among: install.among ?? indexObjects(objects) };
}

function isNamespaced(ref: ObjectRef, target: Target): boolean {
  return isNamespacedByName(ref) ?? target.definitionsOf(ref)[0]?.isNamespaced ?? true;
}
