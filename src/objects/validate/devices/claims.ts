import { compileCel, CelSyntaxError } from "../../../cel/cel.js";
import { BOOL, DYN, mapOf, objectWith, STRING, typeNamed } from "../../../cel/types.js";
import { valueAt } from "../../../core/value.js";
import type { Path } from "../../../core/value.js";
import { isMap } from "../../../core/value.js";
import type { ValueMap } from "../../../core/value.js";
import type {
  DeviceClaim,
  DeviceClass,
  DeviceClassConfiguration,
  DeviceRequest,
  DeviceSelector,
  DeviceToleration,
  ExactDeviceRequest,
  ResourceClaim,
  ResourceClaimTemplate,
} from "../../../k8s/api/resource-v1.js";
import type { OpenRule } from "../../left-to-server.js";
import { validateExpression } from "../extensions/expressions.js";
import type { KindRules } from "../kind-rules.js";
import { validateAnnotations, validateLabels } from "../labels.js";
import { isExtendedResource } from "../quantities.js";
import { atMostBytes, CSI_DRIVER_NAME, DNS_LABEL, DNS_SUBDOMAIN, LABEL_VALUE, QUALIFIED_NAME } from "../text-rules.js";
import type { Validation } from "../validation.js";
import { deviceEffects, FULL_ATTRIBUTE_NAME } from "./slices.js";

const MOST = { items: 32, alternatives: 8, bytes: 10 * 1024 };

function compileSelector(source: string, v: Validation): unknown {
  // Only device selectors have this macro, and our compiler lacks it.
  if (source.includes("cel.bind")) return undefined;
  const device = objectWith({
    driver: STRING,
    attributes: mapOf(STRING, mapOf(STRING, DYN)),
    capacity: mapOf(STRING, mapOf(STRING, typeNamed("quantity"))),
    ...(v.since(36) && { allowMultipleAllocations: BOOL }),
  });
  const program = compileCel(source, { variables: { device } });
  if (program instanceof CelSyntaxError || ["bool", "dyn"].includes(program.type.kind)) return program;
  return new CelSyntaxError("it must give a bool");
}

function validateSelectors(selectors: DeviceSelector[] | undefined, v: Validation): void {
  v.atMostItems(selectors, MOST.items);
  for (const selector of selectors ?? []) {
    const { cel } = selector;
    v.required(selector, "cel");
    if (cel && v.text(cel, "expression", atMostBytes(MOST.bytes)))
      validateExpression(cel, "expression", (source) => compileSelector(source, v), v);
  }
}

function validateConfigs(configs: DeviceClassConfiguration[] | undefined, v: Validation): void {
  v.atMostItems(configs, MOST.items);
  for (const config of configs ?? []) {
    const { opaque } = config;
    v.required(config, "opaque");
    if (!opaque) continue;
    v.text(opaque, "driver", CSI_DRIVER_NAME);
    const { parameters } = opaque;
    if (!isMap(parameters)) v.invalid(opaque, "parameters", "must be a map", "Write the driver's settings, or {}.");
    else if (
      Buffer.byteLength(
        JSON.stringify(parameters, (_, value: unknown) => (typeof value === "bigint" ? Number(value) : value)),
      ) > MOST.bytes
    )
      v.invalid(opaque, "parameters", "must take at most 10 KiB as JSON", "Shorten them.");
  }
}

export const DEVICE_CLASS: KindRules<DeviceClass> = {
  validate({ spec }, v) {
    validateSelectors(spec.selectors, v);
    validateConfigs(spec.config, v);
    v.text(spec, "extendedResourceName", {
      test: isExtendedResource,
      must: "must be the name of an extended resource",
      fix: "Write it like example.com/gpu.",
    });
  },
};

/** In v1beta1 a request without alternatives has the fields of `exactly` itself. */
function choicesOf(
  request: DeviceRequest & Partial<ExactDeviceRequest>,
  apiVersion: unknown,
): Partial<ExactDeviceRequest>[] {
  const { exactly, firstAvailable = [] } = request;
  const isFlat = apiVersion === "resource.k8s.io/v1beta1" && firstAvailable.length === 0;
  if (isFlat) return [request];
  return exactly ? [exactly, ...firstAvailable] : firstAvailable;
}

function defaultClaim({ requests = [] }: DeviceClaim, apiVersion: string | undefined): void {
  for (const choice of requests.flatMap((request) => choicesOf(request, apiVersion))) {
    choice.allocationMode ??= "ExactCount";
    if (choice.allocationMode === "ExactCount") choice.count ??= 1;
    for (const toleration of choice.tolerations ?? []) toleration.operator ??= "Equal";
  }
}

function validateClaim({ requests = [], constraints, config }: DeviceClaim, v: Validation): void {
  v.atMostItems(requests, MOST.items);
  v.unique(requests, "name");
  for (const request of requests) validateRequest(request, v);

  const names = requests.flatMap(({ name, firstAvailable = [] }) => [
    name,
    ...firstAvailable.map((alternative) => `${name}/${alternative.name}`),
  ]);
  for (const user of [...(constraints ?? []), ...(config ?? [])]) {
    v.atMostItems(user.requests, MOST.items);
    v.unique(user.requests);
    v.eachText(user.requests, {
      test: (name) => names.includes(name),
      must: "must name a request of this claim",
      fix: "Write the name of a request, or request/alternative.",
    });
  }
  v.atMostItems(constraints, MOST.items);
  for (const constraint of constraints ?? []) {
    const key =
      constraint.matchAttribute === undefined && constraint.distinctAttribute !== undefined
        ? "distinctAttribute"
        : "matchAttribute";
    if (v.required(constraint, key)) v.text(constraint, key, FULL_ATTRIBUTE_NAME);
  }
  validateConfigs(config, v);
}

function validateRequest(request: DeviceRequest, v: Validation): void {
  const { firstAvailable } = request;
  v.text(request, "name", DNS_LABEL);
  if (v.root.apiVersion !== "resource.k8s.io/v1beta1") v.exactlyOne(request, ["exactly", "firstAvailable"]);
  v.atMostItems(firstAvailable, MOST.alternatives);
  v.unique(firstAvailable, "name");
  for (const alternative of firstAvailable ?? []) v.text(alternative, "name", DNS_LABEL);

  for (const choice of choicesOf(request, v.root.apiVersion)) {
    if (v.required(choice, "deviceClassName")) v.text(choice, "deviceClassName", DNS_SUBDOMAIN);
    validateSelectors(choice.selectors, v);
    v.oneOf(choice, "allocationMode", ["ExactCount", "All"]);
    if (choice.allocationMode === "All") v.forbidden(choice, "count", "when allocationMode is All");
    v.range(choice, "count", 1);
    for (const toleration of choice.tolerations ?? []) validateToleration(toleration, v);
  }
}

function validateToleration(toleration: DeviceToleration, v: Validation): void {
  v.text(toleration, "key", QUALIFIED_NAME);
  v.oneOf(toleration, "operator", ["Equal", "Exists"]);
  v.oneOf(toleration, "effect", deviceEffects(v));
  if (toleration.operator === "Exists") v.forbidden(toleration, "value", "when the operator is Exists");
  v.text(toleration, "value", LABEL_VALUE);
}

/** Before v1beta2, a request has the field itself. */
function openAdminAccess({ requests = [] }: DeviceClaim, spec: Path): OpenRule[] {
  const reason = "asks for admin access, which needs the label resource.kubernetes.io/admin-access on the namespace";
  return requests.flatMap((request, index) =>
    valueAt(request.exactly ?? request, "adminAccess") === true
      ? [{ path: [...spec, "devices", "requests", index], reason }]
      : [],
  );
}

export const RESOURCE_CLAIM: KindRules<ResourceClaim> = {
  defaults: ({ apiVersion, spec }) => defaultClaim(spec.devices, apiVersion),
  validate: ({ spec }, v) => validateClaim(spec.devices, v),
  update: (claim, stored, v) => v.immutable(claim, stored, "spec"),
  open: ({ spec }, stored) => (stored ? [] : openAdminAccess(spec.devices, ["spec"])),
};

export const RESOURCE_CLAIM_TEMPLATE: KindRules<ResourceClaimTemplate> = {
  defaults: ({ apiVersion, spec }) => defaultClaim(spec.spec.devices, apiVersion),
  open: ({ spec }, stored) => (stored ? [] : openAdminAccess(spec.spec.devices, ["spec", "spec"])),
  validate({ spec: { metadata, spec } }, v) {
    const { labels, annotations, ...others } = metadata;
    validateLabels(labels, v);
    validateAnnotations(annotations, v);
    for (const key of Object.keys(others))
      v.forbidden<ValueMap>(metadata, key, "in a template, which takes only labels and annotations");
    validateClaim(spec.devices, v);
  },
  update: (template, stored, v) => v.immutable(template, stored, "spec"),
};
