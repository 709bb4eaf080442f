import type { PodSpec, ResourceRequirements } from "../../../k8s/api/core-v1.js";
import { formatAmount, ONE, quantityValue } from "../../../k8s/quantity.js";
import { canOvercommit, exceeds, isHugePages, validateResourceAmount, validateResourceName } from "../quantities.js";
import { DNS_LABEL, DNS_SUBDOMAIN } from "../text-rules.js";
import type { Validation } from "../validation.js";
import { totalOf } from "./containers-of.js";
import { validateReference } from "./pod-context.js";

type ResourceList = Record<string, string>;
type Names = ReadonlySet<string>;

const NO_NAMES: Names = new Set();

export function validateResources(resources: ResourceRequirements, spec: PodSpec, v: Validation): void {
  const { limits, requests, claims } = resources;
  const badLimits = validateAmounts(limits, NO_NAMES, v);
  // A Pod's requests are copied from its limits, so a fault in one would be found twice.
  const badRequests = validateAmounts(requests, badLimits, v);

  for (const name in requests) {
    const limit = limits?.[name];
    if (badRequests.has(name) || badLimits.has(name)) continue;
    if (canOvercommit(name)) {
      if (exceeds(requests[name], limit))
        v.conflict(
          requests,
          name,
          `must not be more than the limit of ${limit}`,
          "Lower the request, or raise the limit.",
        );
    } else if (quantityValue(requests[name]) !== quantityValue(limit)) {
      v.conflict(
        requests,
        name,
        "must have a limit of the same amount, since it cannot be overcommitted",
        `Set limits.${name} to the same amount.`,
      );
    }
  }
  if ((requests?.memory ?? limits?.memory) === undefined && hasHugePagesAlone({ ...limits, ...requests }))
    v.whole(resources, "must have cpu or memory beside huge pages", "Add a request or a limit for memory.");
  if (claims) validateClaims(claims, spec, v);
}

/** Returns the names that have a fault. */
function validateAmounts(list: ResourceList | undefined, passedOver: Names, v: Validation): Names {
  let bad: Set<string> | undefined;
  for (const name in list) {
    if (passedOver.has(name)) continue;
    const isValid = validateResourceName(list, name, "container", v) && validateResourceAmount(list, name, v);
    if (!isValid || (isHugePages(name) && !validateHugePages(list, name, v))) (bad ??= new Set()).add(name);
  }
  return bad ?? NO_NAMES;
}

function validateHugePages(list: ResourceList, name: string, v: Validation): boolean {
  const pageSize = quantityValue(name.slice("hugepages-".length)) ?? 0n;
  if (pageSize <= 0n || pageSize % ONE !== 0n)
    return v.badKey(list, name, "must end in the size of a page", "Write it like hugepages-2Mi.");
  const bytes = ((quantityValue(list[name]) ?? 0n) + ONE - 1n) / ONE;
  if (bytes % (pageSize / ONE) === 0n) return true;
  return v.invalid(list, name, "must be a whole number of pages", `Use a multiple of ${formatAmount(pageSize)}.`);
}

function hasHugePagesAlone(list: ResourceList): boolean {
  return list.cpu === undefined && list.memory === undefined && Object.keys(list).some(isHugePages);
}

function validateClaims(claims: NonNullable<ResourceRequirements["claims"]>, spec: PodSpec, v: Validation): void {
  const names = (spec.resourceClaims ?? []).map(({ name }) => name);
  const requestsByName = new Map<string, Set<string>>();
  for (const claim of claims) {
    validateReference(claim, "name", { names, what: "one of the Pod's resourceClaims", lists: ["resourceClaims"] }, v);
    v.text(claim, "request", DNS_LABEL);
    // No request stands for the whole claim.
    const { name, request = "" } = claim;
    const earlier = requestsByName.get(name) ?? new Set();
    const overlaps = earlier.size > 0 && (request === "" || earlier.has("") || earlier.has(request));
    requestsByName.set(name, earlier.add(request));
    if (overlaps) v.invalid(claim, "name", "must not claim what an earlier item claims", "Remove the repeat.");
  }
}

export function validateResourceClaims({ resourceClaims }: PodSpec, v: Validation): void {
  v.unique(resourceClaims, "name");
  for (const claim of resourceClaims ?? []) {
    v.text(claim, "name", DNS_LABEL);
    const source = v.exactlyOne(claim, ["resourceClaimName", "resourceClaimTemplateName"]);
    if (source) v.text(claim, source, DNS_SUBDOMAIN);
  }
}

export function validateOverhead({ overhead }: PodSpec, v: Validation): void {
  if (!overhead) return;
  validateAmounts(overhead, NO_NAMES, v);
  if (hasHugePagesAlone(overhead)) v.whole(overhead, "must have cpu or memory beside huge pages", "Add memory.");
}

/** Those of the Pod as a whole. */
export function validatePodResources(spec: PodSpec, v: Validation): void {
  const { resources } = spec;
  if (!resources) return;
  if (v.asWritten(resources, "claims")) {
    const path = [...v.pathOf(resources), "claims"];
    v.add({
      path,
      problem: "must not be set for a whole Pod",
      fix: "Move the claims to the containers that use them.",
    });
  }
  const { limits = {}, requests = {} } = resources;
  for (const name of Object.keys({ ...limits, ...requests })) {
    if (name === "cpu" || name === "memory" || isHugePages(name)) continue;
    v.badKey(
      name in limits ? limits : requests,
      name,
      "must be cpu, memory or huge pages for a whole Pod",
      "Move it to a container.",
    );
  }
  validateResources(resources, spec, v);

  for (const [listName, list] of [
    ["requests", requests],
    ["limits", limits],
  ] as const) {
    for (const [name, total] of totalOf(spec, listName)) {
      if ((listName === "limits" && !isHugePages(name)) || total <= (quantityValue(list[name]) ?? total)) continue;
      v.conflict(
        list,
        name,
        `must be at least the containers' total of ${formatAmount(total)}`,
        `Raise it, or lower the containers' ${listName}.`,
      );
    }
  }
  for (const container of spec.containers ?? []) {
    const own = container.resources.limits;
    for (const name in own)
      if (exceeds(own[name], limits[name]))
        v.conflict(
          own,
          name,
          `must not be more than the Pod's limit of ${limits[name]}`,
          "Lower it, or raise the Pod's limit.",
        );
  }
}
