import type { Finding } from "../../core/finding.js";
import { Recorder } from "../../core/recorder.js";
import { keysIn, safeTextFilter } from "../../core/safe-text.js";
import { isMap } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import type { KubeObject } from "../../k8s/object.js";
import { excepted } from "../../policy/checks.js";
import { SitePolicy } from "../../policy/site-policy.js";
import type { PolicySource } from "../../policy/source.js";
import { toData } from "../../rego/values/json.js";
import { publicNames, publicRef, textsIn } from "./manifest/conceal.js";
import { FINAL_FILE } from "./manifest/finish.js";
import { applyPolicy } from "./policy-view.js";
import type { PolicySubject } from "./policy-view.js";

/**
 * For a manifest that a secret went into. The rules see it as it is, since they would misjudge a masked one, and no
 * search finds a secret in every spelling. What they say about it is hidden like the text of another program.
 */
export function applyPolicyDiscreetly(
  source: PolicySource,
  subject: PolicySubject,
  out: Recorder,
  onPrint?: (line: string) => void,
): void {
  const filter = ruleTextFilter(source, typeof subject.objects === "string" ? [] : subject.objects);
  const found = new Recorder(out.subject, out.kind);
  applyPolicy(new SitePolicy(source, onPrint && ((line) => onPrint(filter(line)))), subject, found);
  for (const finding of found.findings) out.findings.push(concealResult(finding, filter));
  for (const skip of found.skipped) out.skipped.push(skip);
  for (const id of found.ran) out.ran.add(id);
}

/** Keeps the words that stand in the policy or its data, and the names of objects and fields. */
function ruleTextFilter({ files, data }: PolicySource, objects: readonly KubeObject[]): (text: string) => string {
  const given = toData(data);
  const ofPolicy = [...Object.entries(files).flat(), ...keysIn(given), ...textsIn(given)];
  return safeTextFilter({ literals: [...ofPolicy, ...publicNames(objects), FINAL_FILE] });
}

function filtered(value: Value, filter: (text: string) => string): Value {
  if (Array.isArray(value)) return value.map((item) => filtered(item, filter));
  if (isMap(value)) return filteredMap(value, filter);
  if (value === null || typeof value === "boolean") return value;
  const shown = filter(String(value));
  return shown === String(value) ? value : shown;
}

function filteredMap(map: ValueMap, filter: (text: string) => string): ValueMap {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [filter(key), filtered(value, filter)]));
}

/** A rule's result, with `filter` applied to all that the rule may have filled in. */
function concealResult(finding: Finding, filter: (text: string) => string): Finding {
  const { rule, message, remedy, metadata, object, location } = finding;
  if (rule === undefined || finding.check === excepted.id) return finding;
  const { file = "" } = location ?? {};
  const namedFile = file === finding.subject ? file : filter(file);
  return {
    ...finding,
    message: filter(message),
    ...(metadata && { metadata: filteredMap(metadata, filter) }),
    ...(remedy && remedy === metadata?.remedy && { remedy: filter(remedy) }),
    ...(object && { object: publicRef(object) }),
    ...(location && { location: { ...location, file: namedFile, excerpt: undefined } }),
  };
}
