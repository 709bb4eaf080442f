import type { CheckInfo } from "../core/check.js";
import { isMap } from "../core/value.js";
import { apiDeprecated, apiRemoved } from "./api-lifecycle.js";
import { itemLost } from "./apply/lost-items.js";
import { applyRefused, fieldConflict } from "./apply/method-faults.js";
import { isRefused, underMethod } from "./apply/methods.js";
import { structOf } from "./decode/schema.js";
import { immutableField, invalidValue, reportFault, selectorMismatch, unknownField, wrongType } from "./fault.js";
import { leftToServer, recordOpenRule } from "./left-to-server.js";
import type { Decoded, Request, StageRecorder } from "./request.js";
import { findServedKind, typeNotServed } from "./served-types.js";
import { asLive, runStages } from "./stages.js";
import { unknownValuesIn, valueUnknown } from "./unknown-values.js";
import { rulesOf } from "./validate/registry.js";

const OF_TYPES = [apiRemoved, apiDeprecated, typeNotServed];
const OF_OBJECTS = [unknownField, wrongType, invalidValue, selectorMismatch, applyRefused];
const OF_UPDATES = [immutableField, fieldConflict, itemLost];

export const BUILT_IN_CHECKS: readonly CheckInfo[] = [
  ...OF_TYPES,
  ...OF_OBJECTS,
  ...OF_UPDATES,
  valueUnknown,
  leftToServer,
];

/** The server's stages up to admission, for a kind in a built-in group. Undefined if the object gets no further. */
export function judgeBuiltIn(request: Request, out: StageRecorder): Decoded | undefined {
  const { object, namespace, stored, target } = request;
  const { ref, value: written } = object;
  out.markRun(...OF_TYPES);
  const row = findServedKind(object, target, out);
  if (!row || !isMap(written)) return undefined;

  const isNamespaced = row.namespaced;
  const kind = {
    struct: structOf(row.type, target.kubeVersion.minor, target.cluster?.fields),
    rules: rulesOf(ref),
    isNamespaced,
  };
  const live = stored && asLive(stored, kind);
  const answer = underMethod(request, (method) =>
    runStages({ written, kind, namespace, live, held: target.held }, method),
  );

  out.markRun(...OF_OBJECTS);
  if (live) out.markRun(...OF_UPDATES);
  for (const fault of answer.faults) reportFault(object, fault, out);
  if (answer.unknown.length > 0) out.skip(valueUnknown, unknownValuesIn(object, answer.unknown));
  if (isRefused(answer)) return undefined;
  const open = kind.rules.open?.(answer.value, live?.value, target.held);
  if (open) for (const rule of open) recordOpenRule(object, rule, out);
  const type = { apiVersion: ref.apiVersion, kind: ref.kind, plural: row.plural, isNamespaced };
  return { type, value: answer.value, stored: live?.value };
}
