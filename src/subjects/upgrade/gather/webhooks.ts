import { METADATA_ONLY } from "../../../cluster/client.js";
import { outageOfService } from "../../../cluster/endpoints.js";
import { MissingFact } from "../../../core/check.js";
import type { ObjectRef } from "../../../core/finding.js";
import { isMap, listAt, stringAt, valueAt } from "../../../core/value.js";
import type { Value } from "../../../core/value.js";
import type { MatchCondition } from "../../../k8s/api/admissionregistration-v1.js";
import type { LabelSelector } from "../../../k8s/api/meta-v1.js";
import { withMetadata } from "../../../objects/admission/review.js";
import type { Review } from "../../../objects/admission/review.js";
import { conditionsTest } from "../../../objects/admission/webhooks.js";
import { POD_TYPE } from "../../../objects/admission/workloads.js";
import { UNKNOWN_VALUE } from "../../../objects/unknown-values.js";
import { selects } from "../../../objects/validate/labels.js";
import { joined, labelsOf, listFacts, selectorOf, SMALL_PAGE } from "./list.js";
import type { ClusterScope } from "./list.js";

interface ServiceName {
  namespace: string;
  name: string;
}

/** Why a webhook cannot answer, or null if it can. */
export type Outage = string | null | MissingFact;

interface ListedWebhook {
  ref: ObjectRef;
  name: string;
  /** Null if it is called by URL. */
  service: ServiceName | null;
  namespaceSelector: LabelSelector;
  objectSelector: LabelSelector;
  /** Present if it has match conditions, and is called for whole Pods only. */
  conditional?: { conditions: MatchCondition[]; operations: Review["operation"][] };
}

/** One that fails closed, and is called for Pods. */
export interface PodWebhook extends Pick<ListedWebhook, "ref" | "name"> {
  outage: Outage;
}

export interface CrdVersions {
  ref: ObjectRef;
  versions: string[];
  storage: string;
  stored: string[];
  /** Present if a webhook converts its objects. */
  conversion?: { service: ServiceName | null };
}

export interface ConvertedCrd extends CrdVersions {
  outage: Outage;
}

function serviceOf(clientConfig: Value | undefined): ServiceName | null {
  const [namespace, name] = [stringAt(clientConfig, "service", "namespace"), stringAt(clientConfig, "service", "name")];
  return name ? { namespace, name } : null;
}

async function outageOf({ cluster }: ClusterScope, service: ServiceName | null): Promise<Outage> {
  if (service) return outageOfService(cluster, service);
  return new MissingFact("off", "a webhook is called by its URL, and whether it answers cannot be seen");
}

/** Evicting a Pod and starting its successor take the Pod itself, and these subresources. */
const DRAIN_RESOURCES = /^(?:pods|\*)(?:\/(?:eviction|binding|\*))?$/;

function isAboutPods(rule: Value): boolean {
  const has = (key: string, isWanted: (text: string) => boolean): boolean =>
    listAt(rule, key).some((item) => typeof item === "string" && isWanted(item));
  return (
    stringAt(rule, "scope") !== "Cluster" &&
    has("apiGroups", (group) => group === "" || group === "*") &&
    has("operations", (operation) => operation !== "CONNECT") &&
    has("resources", (resource) => DRAIN_RESOURCES.test(resource))
  );
}

/** An eviction or a binding is another object than the Pod, so conditions on those are taken to be met. */
function conditionsOf(webhook: Value): Pick<ListedWebhook, "conditional"> {
  const rules = listAt(webhook, "rules").filter(isAboutPods);
  const named = (key: string): string[] => rules.flatMap((rule) => listAt(rule, key).map((item) => stringAt(item)));
  const conditions = listAt(webhook, "matchConditions").map((one) => ({
    name: stringAt(one, "name"),
    expression: stringAt(one, "expression"),
  }));
  const hasSubresources = named("resources").some((one) => one.includes("/") && DRAIN_RESOURCES.test(one));
  if (conditions.length === 0 || hasSubresources) return {};
  const operations = (["CREATE", "UPDATE", "DELETE"] as const).filter((operation) =>
    named("operations").some((one) => one === operation || one === "*"),
  );
  return { conditional: { conditions, operations } };
}

/** Makes a test of whether a Pod, or its successor, may meet the webhook's match conditions. */
function mayMeet({
  conditions,
  operations,
}: Required<ListedWebhook>["conditional"]): (pod: Value, ref: ObjectRef) => boolean {
  const test = conditionsTest(conditions);
  return (item, { name, namespace }) => {
    const pod = { ...(isMap(item) && item), apiVersion: "v1", kind: "Pod" };
    // A successor has no name, node or status yet.
    const successor = withMetadata(
      {
        ...pod,
        spec: { ...(isMap(item) && isMap(item.spec) && item.spec), nodeName: UNKNOWN_VALUE },
        status: UNKNOWN_VALUE,
      },
      { name: UNKNOWN_VALUE },
    );
    return operations.some((operation) => {
      const object = { CREATE: successor, UPDATE: pod, DELETE: null }[operation];
      const oldObject = operation === "CREATE" ? null : pod;
      return (
        test({ operation, type: POD_TYPE, name, namespace, object, oldObject, namespaceObject: undefined }) !== false
      );
    });
  };
}

function listWebhooks(scope: ClusterScope, kind: string): Promise<ListedWebhook[][] | MissingFact> {
  return listFacts(scope, { what: "Pod webhooks", group: "admissionregistration.k8s.io", kind }, (item, ref) =>
    listAt(item, "webhooks")
      .filter(
        (webhook) => stringAt(webhook, "failurePolicy") !== "Ignore" && listAt(webhook, "rules").some(isAboutPods),
      )
      .map((webhook) => ({
        ref,
        name: stringAt(webhook, "name"),
        service: serviceOf(valueAt(webhook, "clientConfig")),
        namespaceSelector: selectorOf(valueAt(webhook, "namespaceSelector")),
        objectSelector: selectorOf(valueAt(webhook, "objectSelector")),
        ...conditionsOf(webhook),
      })),
  );
}

/** Some installers leave a webhook behind with a selector or a condition that nothing meets. In doubt it is in use. */
async function isInUse(
  scope: ClusterScope,
  { ref, name, namespaceSelector, objectSelector, conditional }: ListedWebhook,
): Promise<boolean> {
  const what = `matches for ${ref.kind} ${ref.name} ${name}`;
  function matching(kind: string, selector: LabelSelector): Promise<string[] | MissingFact> {
    const meets = kind === "Pod" && conditional ? mayMeet(conditional) : undefined;
    return listFacts(scope, { what, group: "", kind, ...(!meets && { accept: METADATA_ONLY }) }, (item, one) =>
      selects(selector, labelsOf(item)) && meets?.(item, one) !== false ? (one.namespace ?? one.name) : undefined,
    );
  }
  const namespaces = await matching("Namespace", namespaceSelector);
  if (namespaces instanceof MissingFact) return true;
  if (namespaces.length === 0 || (selects(objectSelector) && !conditional)) return namespaces.length > 0;
  const homesOfPods = await matching("Pod", objectSelector);
  return homesOfPods instanceof MissingFact || homesOfPods.some((home) => namespaces.includes(home));
}

export async function gatherPodWebhooks(scope: ClusterScope): Promise<PodWebhook[] | MissingFact> {
  const kinds = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
  const listed = joined(await Promise.all(kinds.map((kind) => listWebhooks(scope, kind))));
  if (listed instanceof MissingFact) return listed;
  const found = listed.flat().map(async (webhook): Promise<PodWebhook[]> => {
    const outage = await outageOf(scope, webhook.service);
    const isIdle = typeof outage === "string" && !(await isInUse(scope, webhook));
    return isIdle ? [] : [{ ref: webhook.ref, name: webhook.name, outage }];
  });
  return (await Promise.all(found)).flat();
}

/** The CRDs that have a conversion webhook, or objects in more than their storage version. */
export function gatherCrdVersions(scope: ClusterScope): Promise<CrdVersions[] | MissingFact> {
  const listing = {
    what: "versions",
    group: "apiextensions.k8s.io",
    kind: "CustomResourceDefinition",
    pageSize: SMALL_PAGE,
  };
  return listFacts(scope, listing, (crd, ref) => {
    const versions = listAt(crd, "spec", "versions");
    const storage = stringAt(
      versions.find((version) => valueAt(version, "storage") === true),
      "name",
    );
    const stored = listAt(crd, "status", "storedVersions").filter((name) => typeof name === "string");
    const conversion = valueAt(crd, "spec", "conversion");
    const hasWebhook = stringAt(conversion, "strategy") === "Webhook";
    if (!hasWebhook && stored.every((name) => name === storage)) return undefined;
    return {
      ref,
      versions: versions.map((version) => stringAt(version, "name")),
      storage,
      stored,
      ...(hasWebhook && { conversion: { service: serviceOf(valueAt(conversion, "webhook", "clientConfig")) } }),
    };
  });
}

export async function gatherConversions(
  scope: ClusterScope,
  crds: readonly CrdVersions[] | MissingFact,
): Promise<ConvertedCrd[] | MissingFact> {
  if (crds instanceof MissingFact) return crds;
  const found = crds.map(async (crd) =>
    crd.conversion ? [{ ...crd, outage: await outageOf(scope, crd.conversion.service) }] : [],
  );
  return (await Promise.all(found)).flat();
}
