import type { CheckInfo, Omission } from "../core/check.js";
import { formatPath } from "../core/value.js";
import type { Path } from "../core/value.js";
import type { KubeObject } from "../k8s/object.js";
import type { StageRecorder } from "./request.js";

export const leftToServer: CheckInfo = {
  id: "k8s/left-to-server",
  summary: "An object is subject to a rule that only the API server can apply, such as whether an address is free.",
  why: "The API server may still refuse the object.",
  remedy: "For the server's answer, run `kubectl apply --dry-run=server`.",
};

/** A rule that was not applied to an object. */
export interface OpenRule {
  path: Path;
  /** Follows the field's name: `must be free`. */
  reason: string;
  /** For a subject that applies the rule by itself. */
  variant?: string;
  remedy?: string;
}

export function recordOpenRule(object: KubeObject, rule: OpenRule, out: StageRecorder): void {
  const { path, reason, variant, remedy = leftToServer.remedy } = rule;
  const omission: Omission = {
    cause: "off",
    reason: `${object.title}: ${formatPath(path)} ${reason}`,
    at: object.atKey(...path),
    unchecked: "rule",
    remedy,
  };
  out.skip({ ...leftToServer, variant }, omission);
}
