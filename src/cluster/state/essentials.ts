import { HIDDEN, hideUrlPasswords } from "../../core/redact.js";
import { isMap, listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import { holdsCredential, looksSecret, namesPassword } from "../../k8s/secret-words.js";
import { standInFor } from "../../k8s/withheld.js";

// What is kept of a cluster's objects: all that decides a verdict, and nothing that is secret or changes by itself.

export type Reducer = (object: ValueMap) => ValueMap;

function pick(value: Value | undefined, ...keys: string[]): ValueMap {
  return Object.fromEntries(Object.entries(isMap(value) ? value : {}).filter(([key]) => keys.includes(key)));
}

function omit(value: Value | undefined, ...keys: string[]): ValueMap {
  return Object.fromEntries(Object.entries(isMap(value) ? value : {}).filter(([key]) => !keys.includes(key)));
}

function headOf(object: ValueMap, keep: (key: string, text: string) => string | undefined = () => undefined): ValueMap {
  const all = valueAt(object, "metadata", "annotations");
  const annotations = Object.keys(isMap(all) ? all : {}).flatMap((key): [string, string][] => {
    const kept = keep(key, stringAt(all, key));
    return kept === undefined ? [] : [[key, kept]];
  });
  const metadata = pick(object.metadata, "name", "namespace", "labels");
  return {
    ...pick(object, "apiVersion", "kind"),
    metadata: annotations.length > 0 ? { ...metadata, annotations: Object.fromEntries(annotations) } : metadata,
  };
}

/** A policy that reads such a value is skipped. Without the key, it would give a wrong answer. */
const NOT_SAVED = standInFor("0".repeat(16));

/** Tools such as kubectl and kapp keep a copy of the whole object in an annotation. */
function unlessSecret(key: string, text: string): string {
  return text.startsWith("{") || looksSecret(key) || holdsCredential(text) ? NOT_SAVED : text;
}

function withoutSecrets(value: Value, isSecret = false): Value {
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item, isSecret));
  if (typeof value === "string") return isSecret || holdsCredential(value) ? HIDDEN : value;
  if (!isMap(value)) return isSecret && typeof value === "number" ? HIDDEN : value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, withoutSecrets(inner, isSecret || looksSecret(key))]),
  );
}

export const namespaceOnly: Reducer = (object) => headOf(object, unlessSecret);

export const withSpec: Reducer = (object) => ({ ...headOf(object), ...pick(object, "spec") });

/** A class's parameters may name a Secret or a host. */
export const classOnly: Reducer = (object) => ({
  ...headOf(object, (key, text) => (key.endsWith("/is-default-class") ? text : undefined)),
  ...pick(object, "globalDefault", "value", "preemptionPolicy", "allowVolumeExpansion"),
});

export const webhookRules: Reducer = (object) => ({
  ...headOf(object),
  webhooks: listAt(object, "webhooks").map((webhook) => ({
    ...omit(webhook, "clientConfig"),
    clientConfig: pick(valueAt(webhook, "clientConfig"), "service"),
  })),
});

const MATCHING = ["name", "match", "exclude", "matchConstraints", "matchConditions", "failurePolicy"];
const KYVERNO_ACTIONS = ["validate", "mutate", "generate", "verifyImages"];

/** For a policy that we do not run. What it would write into objects is not ours to keep. */
export const matchingOnly: Reducer = (object) => {
  const rules = listAt(object, "spec", "rules").map((rule) => ({
    ...pick(rule, ...MATCHING),
    ...Object.fromEntries(Object.keys(pick(rule, ...KYVERNO_ACTIONS)).map((action) => [action, {}])),
  }));
  const spec = pick(object.spec, ...MATCHING, "applyTo", "validationFailureAction");
  return { ...headOf(object), spec: rules.length > 0 ? { ...spec, rules } : spec };
};

export const asParameter: Reducer = (object) => ({
  ...headOf(object, unlessSecret),
  ...Object.fromEntries(
    Object.entries(omit(object, "apiVersion", "kind", "metadata")).map(([key, value]) => [
      key,
      key === "status" ? HIDDEN : withoutSecrets(value, key === "binaryData" || looksSecret(key)),
    ]),
  ),
});

/** Whether a Gatekeeper constraint has a password among its parameters. Rego cannot work with a value that is hidden. */
export function isConstraintWithPassword(object: ValueMap): boolean {
  const holdsPassword = (value: Value, key: string): boolean => {
    if (typeof value === "string") return (value !== "" && namesPassword(key)) || hideUrlPasswords(value) !== value;
    if (Array.isArray(value)) return value.some((item) => holdsPassword(item, key));
    return isMap(value) && Object.entries(value).some(([name, inner]) => holdsPassword(inner, name));
  };
  const isConstraint = stringAt(object, "apiVersion").startsWith("constraints.gatekeeper.sh/");
  return isConstraint && holdsPassword(valueAt(object, "spec", "parameters") ?? null, "");
}

export const definitionOnly: Reducer = (object) => {
  const versions = listAt(object, "spec", "versions").map((version) => {
    const schema = valueAt(version, "schema", "openAPIV3Schema");
    return { ...omit(version, "schema"), ...(isMap(schema) && { schema: { openAPIV3Schema: withoutProse(schema) } }) };
  });
  const { webhook, ...conversion } = omit(valueAt(object, "spec", "conversion"));
  const client = omit(valueAt(webhook, "clientConfig"), "caBundle");
  return {
    ...headOf(object, (key, text) => (key === "api-approved.kubernetes.io" ? text : undefined)),
    spec: {
      ...omit(object.spec),
      versions,
      conversion: webhook ? { ...conversion, webhook: { ...omit(webhook), clientConfig: client } } : conversion,
    },
    status: pick(object.status, "storedVersions"),
  };
};

/** Descriptions are most of a schema's bytes. */
function withoutProse(schema: Value): Value {
  if (!isMap(schema)) return schema;
  const kept = omit(schema, "description", "example", "externalDocs", "title");
  if (isMap(kept.properties))
    kept.properties = Object.fromEntries(
      Object.entries(kept.properties).map(([key, inner]) => [key, withoutProse(inner)]),
    );
  for (const keyword of ["items", "additionalProperties"])
    if (isMap(kept[keyword])) kept[keyword] = withoutProse(kept[keyword]);
  return kept;
}
