import type { Recorder } from "../../core/recorder.js";
import { HIDDEN } from "../../core/redact.js";
import { isMap } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import type { KubeObject } from "../../k8s/object.js";
import type { SitePolicy } from "../../policy/site-policy.js";
import type { CnabBundle } from "./bundle.js";

function mapValues(map: Value | undefined, change: (value: Value) => Value): ValueMap {
  return Object.fromEntries(Object.entries(isMap(map) ? map : {}).map(([key, value]) => [key, change(value)]));
}

function withoutSecretDefaults({ document: { value } }: CnabBundle): Value {
  if (!isMap(value) || !isMap(value.definitions)) return value;
  const mask = (schema: Value): Value =>
    isMap(schema) && schema.writeOnly === true && "default" in schema ? { ...schema, default: HIDDEN } : schema;
  return { ...value, definitions: mapValues(value.definitions, mask) };
}

export interface PolicySubject {
  bundle: CnabBundle;
  /** A text says why they cannot be seen. */
  objects: readonly KubeObject[] | string;
  details: ValueMap;
}

export function applyPolicy(
  policy: SitePolicy | undefined,
  { bundle, objects, details }: PolicySubject,
  out: Recorder,
): void {
  if (!policy) return;
  const view = {
    id: out.subject,
    kind: "cnab" as const,
    objects: typeof objects === "string" ? [] : objects,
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
  policy.judge(view, out);
  if (typeof objects === "string" && policy.judgesObjects)
    policy.cannotJudge(`the policy has rules for objects, but ${objects}`, out);
}
