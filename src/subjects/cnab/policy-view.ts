import type { Place } from "../../core/finding.js";
import { HIDDEN } from "../../core/redact.js";
import { isMap } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import type { KubeObject } from "../../k8s/object.js";
import type { SitePolicy } from "../../policy/site-policy.js";
import type { Bundle } from "./bundle.js";
import type { Ledger } from "./ledger.js";

function mapValues(map: Value | undefined, change: (value: Value) => Value): ValueMap {
  return Object.fromEntries(Object.entries(isMap(map) ? map : {}).map(([key, value]) => [key, change(value)]));
}

function masked(value: Value, hide: (text: string) => string): Value {
  if (typeof value === "string") return hide(value);
  if (Array.isArray(value)) return value.map((item) => masked(item, hide));
  return isMap(value) ? mapValues(value, (item) => masked(item, hide)) : value;
}

function inputOf(object: KubeObject, hide: (text: string) => string): { value: Value; at: Place } {
  const value = masked(object.typedValue, hide);
  if (isMap(value) && object.ref.kind === "Secret")
    for (const key of ["data", "stringData"]) if (isMap(value[key])) value[key] = mapValues(value[key], () => HIDDEN);
  return { value, at: object.atKey() };
}

function withoutSecretDefaults({ document: { value } }: Bundle): Value {
  if (!isMap(value) || !isMap(value.definitions)) return value;
  const mask = (schema: Value): Value =>
    isMap(schema) && schema.writeOnly === true && "default" in schema ? { ...schema, default: HIDDEN } : schema;
  return { ...value, definitions: mapValues(value.definitions, mask) };
}

/** `objects` is a reason, if they cannot be seen. A policy gets no secret. */
export function applyPolicy(
  policy: SitePolicy | undefined,
  bundle: Bundle,
  objects: readonly KubeObject[] | string,
  details: ValueMap,
  ledger: Ledger,
): void {
  if (!policy) return;
  const view = {
    id: ledger.subject,
    kind: "cnab" as const,
    objects: typeof objects === "string" ? [] : objects.map((object) => inputOf(object, ledger.secrets.hide)),
    details: () => ({
      action: null,
      installation: null,
      parameters: {},
      rbac: null,
      prune: [],
      ...details,
      bundle: withoutSecretDefaults(bundle),
    }),
  };
  policy.judge(view, ledger.outcome);
  if (typeof objects === "string" && policy.judgesObjects)
    policy.cannotJudge(ledger.subject, `the policy has rules for objects, but ${objects}`, ledger.outcome);
}
