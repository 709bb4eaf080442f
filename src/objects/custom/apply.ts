import { stringify } from "../../core/json.js";
import { isMap } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import type { Crd, CrdVersion } from "../../k8s/crd/model.js";
import type { KubeObject } from "../../k8s/object.js";
import { withoutNulls } from "../apply/merge.js";
import type { MergeRules } from "../apply/merge.js";
import { underMethod } from "../apply/methods.js";
import { mergeWithStored } from "../apply/stored.js";
import type { ApplyMethod } from "../choices.js";
import type { Request } from "../request.js";
import { mergeOnServer } from "./server-side-merge.js";
import { asStored, runCustomStages } from "./stages.js";
import type { CustomOutcome } from "./stages.js";

/** Below this many characters, kubectl's copy of an object is sure to fit in its annotation. */
const SURELY_SMALL = 20_000;

/** Without a schema for it, kubectl merges maps and replaces lists. */
const PLAIN_MERGE: MergeRules = { inner: () => PLAIN_MERGE };

/** What the server says to a custom object, for the way in which it is applied. */
export function applyCustom(request: Request, crd: Crd, version: CrdVersion): CustomOutcome & { stored?: ValueMap } {
  const { object, target } = request;
  const kind = { crd, version, release: target.kubeVersion.minor, timeoutSeconds: target.policyTimeoutSeconds };
  const written = isMap(object.typedValue) ? object.typedValue : {};
  const source = comparableStored(request, crd);
  const stored =
    source && asStored({ ...(isMap(source.typedValue) && source.typedValue), apiVersion: object.ref.apiVersion }, kind);

  function asSent(method: ApplyMethod): Value {
    if (!source || !stored) return method === "client-side" ? withoutNulls(written) : written;
    const update = { applied: written, stored: source, live: stored, method };
    return method === "server-side"
      ? mergeOnServer(update, version.schema ?? {})
      : mergeWithStored(update, PLAIN_MERGE);
  }

  const text = stringify(written, "");
  const isPlain = text.length < SURELY_SMALL && !text.includes("null");
  const outcome = underMethod(request, (method) => {
    const sent = asSent(method);
    const answer = runCustomStages({ written, sent: isMap(sent) ? sent : written, stored, method }, kind);
    return { ...answer, dependsOnMethod: !isPlain || answer.faults.length > 0 };
  });
  return { ...outcome, stored };
}

/** Only a conversion webhook knows what an object of another version looks like in this one. */
export function comparableStored({ object, stored }: Request, { conversion }: Crd): KubeObject | undefined {
  return stored?.ref.apiVersion !== object.ref.apiVersion && conversion?.strategy === "Webhook" ? undefined : stored;
}
