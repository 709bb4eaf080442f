import type {
  AuditAnnotation,
  MutatingAdmissionPolicy,
  MutatingAdmissionPolicyBinding,
  Mutation,
  ParamKind,
  ParamRef,
  ValidatingAdmissionPolicy,
  ValidatingAdmissionPolicyBinding,
  ValidatingAdmissionPolicySpec,
  Validation as PolicyValidation,
} from "../../../k8s/api/admissionregistration-v1.js";
import { isDns1035Label, isDnsSubdomain, isQualifiedName } from "../../../k8s/names.js";
import { splitApiVersion } from "../../../k8s/object.js";
import type { PolicyExpressions } from "../../admission/expressions.js";
import type { KindRules } from "../kind-rules.js";
import { validateLabelSelector } from "../labels.js";
import { eachOneOf } from "../lists.js";
import { nameOf } from "../metadata.js";
import { atMostBytes, DNS_SUBDOMAIN, PATH_SEGMENT, QUALIFIED_NAME } from "../text-rules.js";
import type { TextRule } from "../text-rules.js";
import type { Validation } from "../validation.js";
import { expressionsFor, validateExpression, validateMatchConditions } from "./expressions.js";
import { defaultMatchResources, validateMatchResources } from "./request-rules.js";

const MOST_AUDIT_ANNOTATIONS = 20;
const RESERVED_IN_CEL = new Set(
  "true false null in as break const continue else for function if import let loop package namespace return var void while".split(
    " ",
  ),
);

const VARIABLE_NAME: TextRule = {
  test: (name) => /^[a-z_]\w*$/i.test(name) && !RESERVED_IN_CEL.has(name),
  must: "must be a CEL identifier",
  fix: "Use letters, digits and _, with no digit first, and no reserved word.",
};

const MESSAGE: TextRule = {
  test: (text) => text.trim() !== "" && !/[\r\n]/.test(text.trim()),
  must: "must be one line of text",
  fix: "Remove the line breaks, as with >- in YAML.",
};

const API_VERSION: TextRule = {
  test(text) {
    const parts = splitApiVersion(text);
    return parts !== undefined && (parts.group === "" || isDnsSubdomain(parts.group)) && isDns1035Label(parts.version);
  },
  must: "must be a version, or a group and a version",
  fix: "Write it like v1 or example.com/v1.",
};

const KIND: TextRule = {
  test: (text) => isDns1035Label(text.toLowerCase()),
  must: "must be the name of a kind",
  fix: "Write it like ConfigMap.",
};

/** What validating and mutating policies share. */
type PolicySpec = Omit<ValidatingAdmissionPolicySpec, "validations" | "auditAnnotations">;

function defaultPolicy({ spec }: { spec: PolicySpec }): void {
  spec.failurePolicy ??= "Fail";
  defaultMatchResources(spec.matchConstraints);
}

function validatePolicy(spec: PolicySpec, v: Validation): PolicyExpressions {
  const { matchConstraints, matchConditions = [], paramKind } = spec;
  v.oneOf(spec, "failurePolicy", ["Fail", "Ignore"]);
  if (paramKind) validateParamKind(paramKind, v);
  if (matchConstraints) v.required(matchConstraints, "resourceRules");
  else v.required(spec, "matchConstraints");
  validateMatchResources(matchConstraints, v);

  const scope = expressionsFor(paramKind !== undefined, v);
  validateMatchConditions(matchConditions, scope, v);
  for (const variable of spec.variables ?? []) {
    v.text(variable, "name", VARIABLE_NAME);
    validateExpression(variable, "expression", (source) => scope.addVariable(variable.name, source), v);
  }
  return scope;
}

function validateParamKind(kind: ParamKind, v: Validation): void {
  if (v.required(kind, "apiVersion")) v.text(kind, "apiVersion", API_VERSION);
  if (v.required(kind, "kind")) v.text(kind, "kind", KIND);
}

export const VALIDATING_POLICY: KindRules<ValidatingAdmissionPolicy> = {
  allowsBareFinalizers: true,
  defaults: defaultPolicy,
  validate({ metadata, spec }, v) {
    const scope = validatePolicy(spec, v);
    if (!spec.auditAnnotations) v.required(spec, "validations", "unless there are auditAnnotations");
    for (const validation of spec.validations ?? []) validateValidation(validation, scope, v);
    v.atMostItems(spec.auditAnnotations, MOST_AUDIT_ANNOTATIONS);
    v.unique(spec.auditAnnotations, "key");
    for (const annotation of spec.auditAnnotations ?? []) validateAudit(annotation, nameOf(metadata), scope, v);
  },
};

function validateValidation(validation: PolicyValidation, scope: PolicyExpressions, v: Validation): void {
  validateExpression(validation, "expression", (source) => scope.compile(source, "bool"), v);
  v.text(validation, "message", MESSAGE);
  v.oneOf(validation, "reason", ["Invalid", "Forbidden", "RequestEntityTooLarge"]);
  if (validation.messageExpression === undefined) return;
  const compile = (source: string): unknown => scope.compile(source, "string", { hasAuthorizer: false });
  validateExpression(validation, "messageExpression", compile, v);
}

function validateAudit(annotation: AuditAnnotation, policy: string, scope: PolicyExpressions, v: Validation): void {
  // The key is used after the policy's name, which has its own fault if it is no domain.
  if (isDnsSubdomain(policy))
    v.text(annotation, "key", { ...QUALIFIED_NAME, test: (key) => isQualifiedName(`${policy}/${key}`) });
  v.text(annotation, "valueExpression", atMostBytes(5 * 1024));
  validateExpression(annotation, "valueExpression", (source) => scope.compile(source, "string-or-null"), v);
}

export const MUTATING_POLICY: KindRules<MutatingAdmissionPolicy> = {
  allowsBareFinalizers: true,
  defaults: defaultPolicy,
  validate({ spec }, v) {
    const scope = validatePolicy(spec, v);
    for (const { operations = [] } of spec.matchConstraints?.resourceRules ?? [])
      eachOneOf(operations, ["CREATE", "UPDATE", "CONNECT", "*"], v);
    v.required(spec, "reinvocationPolicy", "", "Set it to Never or IfNeeded.");
    v.oneOf(spec, "reinvocationPolicy", ["Never", "IfNeeded"]);
    v.required(spec, "mutations");
    for (const mutation of spec.mutations ?? []) validateMutation(mutation, scope, v);
  },
};

function validateMutation(mutation: Mutation, scope: PolicyExpressions, v: Validation): void {
  if (!v.oneOf(mutation, "patchType", ["ApplyConfiguration", "JSONPatch"])) return;
  const [used, unused] =
    mutation.patchType === "JSONPatch"
      ? (["jsonPatch", "applyConfiguration"] as const)
      : (["applyConfiguration", "jsonPatch"] as const);
  const when = `when patchType is ${mutation.patchType}`;
  const patch = mutation[used];
  v.forbidden(mutation, unused, when);
  const compile = (source: string): unknown => scope.compile(source, used === "jsonPatch" ? "patches" : "object");
  if (patch) validateExpression(patch, "expression", compile, v);
  else v.required(mutation, used, when);
}

function validateBinding({ spec }: MutatingAdmissionPolicyBinding, v: Validation): void {
  if (v.required(spec, "policyName")) v.text(spec, "policyName", DNS_SUBDOMAIN);
  if (spec.paramRef) validateParamRef(spec.paramRef, v);
  validateMatchResources(spec.matchResources, v);
}

function validateParamRef(reference: ParamRef, v: Validation): void {
  v.exactlyOne(reference, ["name", "selector"]);
  v.text(reference, "name", PATH_SEGMENT);
  validateLabelSelector(reference.selector, v, true);
  v.required(reference, "parameterNotFoundAction", "", "Set it to Deny or Allow.");
  v.oneOf(reference, "parameterNotFoundAction", ["Deny", "Allow"]);
}

export const MUTATING_POLICY_BINDING: KindRules<MutatingAdmissionPolicyBinding> = {
  allowsBareFinalizers: true,
  defaults({ apiVersion, spec: { matchResources, paramRef } }) {
    defaultMatchResources(matchResources);
    if (paramRef && apiVersion?.endsWith("/v1alpha1")) paramRef.parameterNotFoundAction ??= "Deny";
  },
  validate(binding, v) {
    validateBinding(binding, v);
    for (const { operations } of binding.spec.matchResources?.resourceRules ?? [])
      eachOneOf(operations, ["CREATE", "UPDATE", "CONNECT", "*"], v);
  },
};

export const VALIDATING_POLICY_BINDING: KindRules<ValidatingAdmissionPolicyBinding> = {
  allowsBareFinalizers: true,
  defaults: ({ spec }) => defaultMatchResources(spec.matchResources),
  validate(binding, v) {
    validateBinding(binding, v);
    const actions = binding.spec.validationActions;
    v.required(binding.spec, "validationActions", "", "Set it to [Deny], for example.");
    eachOneOf(actions, ["Deny", "Warn", "Audit"], v);
    v.unique(actions);
    if (actions?.includes("Deny") && actions.includes("Warn"))
      v.whole(actions, "must not hold both Deny and Warn", "Keep one of the two.");
  },
};
