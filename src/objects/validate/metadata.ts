import { stringAt } from "../../core/value.js";
import type { ObjectMeta, OwnerReference } from "../../k8s/api/meta-v1.js";
import { splitApiVersion } from "../../k8s/object.js";
import type { OpenRule } from "../left-to-server.js";
import type { KindRules } from "./kind-rules.js";
import { validateAnnotations, validateLabels } from "./labels.js";
import { DNS_LABEL, DNS_SUBDOMAIN, PATH_SEGMENT, QUALIFIED_NAME } from "./text-rules.js";
import type { TextRule } from "./text-rules.js";
import type { Validation } from "./validation.js";

const OWN_FINALIZERS = ["kubernetes", "orphan", "foregroundDeletion"];
const COUNTS_GENERATIONS = new Set(
  `CronJob CustomResourceDefinition DaemonSet Deployment DeviceClass DeviceTaintRule EndpointSlice FlowSchema Ingress
  IngressClass Job MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration NetworkPolicy
  PodDisruptionBudget PodTemplate PriorityClass PriorityLevelConfiguration ReplicaSet ReplicationController
  ResourceSlice StatefulSet ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
  ValidatingWebhookConfiguration`.split(/\s+/),
);
const LONGEST_PREFIX = 58;

export const FINALIZER_DOMAIN: TextRule = {
  test: (name) => name.includes("/") || OWN_FINALIZERS.includes(name),
  must: "must have a domain",
  fix: "Write it like example.com/cleanup.",
};

type MetadataRules = Pick<KindRules, "name" | "allowsBareFinalizers">;

/** The metadata of an object itself, as opposed to that of a template in it. */
export function validateMetadata(metadata: ObjectMeta, rules: MetadataRules, v: Validation): void {
  const { name = DNS_SUBDOMAIN } = rules;
  validateName(metadata, typeof name === "function" ? name(v) : name, v);
  v.text(metadata, "namespace", DNS_LABEL);
  validateLabels(metadata.labels, v);
  validateAnnotations(metadata.annotations, v);
  validateOwners(metadata.ownerReferences, v);

  const { finalizers } = metadata;
  if (!finalizers) return;
  v.eachText(finalizers, QUALIFIED_NAME);
  if (!rules.allowsBareFinalizers) v.eachText(finalizers, FINALIZER_DOMAIN);
  if (finalizers.includes("orphan") && finalizers.includes("foregroundDeletion"))
    v.whole(finalizers, "must not have both orphan and foregroundDeletion", "Keep one of the two.");
}

/** For a new object of a built-in kind. Where the server counts generations, it starts afresh. */
export function validateGeneration(metadata: ObjectMeta, v: Validation): void {
  const kind = stringAt(v.root, "kind");
  if (kind === "Pod" ? !v.since(33) : !COUNTS_GENERATIONS.has(kind)) v.notNegative(metadata, "generation");
}

/** The name that the server would give an object, or one as good. */
export function nameOf({ name, generateName }: ObjectMeta): string {
  return name ?? (generateName === undefined ? "" : `${generateName.slice(0, LONGEST_PREFIX)}xxxxx`);
}

/** To judge the start of a name, Go puts one letter in place of a last hyphen and the character before it. */
export function asPrefix(text: string): string {
  return text.length > 1 && text.endsWith("-") ? `${text.slice(0, -2)}a` : text;
}

function validateName(metadata: ObjectMeta, rule: TextRule, v: Validation): void {
  const { name, generateName } = metadata;
  if (generateName !== undefined) {
    if (!rule.test(asPrefix(generateName)) || (name === undefined && !rule.test(nameOf(metadata))))
      v.invalid(metadata, "generateName", rule.must, rule.fix);
  }
  if (name === undefined && generateName === undefined) v.required(metadata, "name", "", "Give the object a name.");
  else if (v.text(metadata, "name", rule)) v.text(metadata, "name", PATH_SEGMENT);
}

function validateOwners(owners: OwnerReference[] | undefined, v: Validation): void {
  let controller: OwnerReference | undefined;
  for (const owner of owners ?? []) {
    if (v.required(owner, "apiVersion") && !splitApiVersion(owner.apiVersion)?.version)
      v.invalid(owner, "apiVersion", "must be a version, or a group and a version", "Write it like apps/v1.");
    for (const key of ["kind", "name", "uid"] as const) v.required(owner, key);
    if (owner.apiVersion === "v1" && owner.kind === "Event")
      v.invalid(owner, "kind", "must be a kind that can own objects", "Remove this owner reference.");
    if (!owner.controller) continue;
    // The server drops an exact repeat.
    if (controller && JSON.stringify(controller) !== JSON.stringify(owner))
      v.invalid(owner, "controller", "must be true for one owner at most", "Keep one controller.");
    controller ??= owner;
  }
}

export function validateMetadataUpdate(metadata: ObjectMeta, old: ObjectMeta, v: Validation): void {
  if (old.deletionTimestamp === undefined) {
    // A new object has these wiped, so a stored file says nothing about them.
    v.immutable(metadata, old, "deletionTimestamp", "deletionGracePeriodSeconds");
  } else if (v.isStoredFetched && metadata.finalizers?.some((name) => !old.finalizers?.includes(name))) {
    v.badChange(
      metadata,
      "finalizers",
      "cannot be added to while the object is being deleted",
      "Wait until it is gone.",
    );
  }
}

/** For old annotations whose JSON the server reads and validates as if it were fields. */
export function openAnnotations({ annotations }: ObjectMeta, keys: readonly string[]): OpenRule[] {
  const reason = "holds JSON that the server validates, and that was not read";
  return annotations
    ? keys.filter((key) => annotations[key]).map((key) => ({ path: ["metadata", "annotations", key], reason }))
    : [];
}
