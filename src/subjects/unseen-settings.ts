import { groupBy } from "../core/collections.js";
import type { Finding } from "../core/finding.js";
import type { Recorder } from "../core/recorder.js";
import { formatPath, valueAtPath } from "../core/value.js";
import { mapTexts } from "../gitops/fields.js";
import { KubeObject } from "../k8s/object.js";
import { annotationOf } from "../k8s/resource.js";
import { UNKNOWN_VALUE, valueUnknown } from "../objects/unknown-values.js";

// For objects that will get variables or values which were not seen. What those may fill in is counted, and is no error.

/** Those of Flux and envsubst, of Argo CD's plugins, and of argocd-vault-plugin. */
const PLACEHOLDER = /(?<!\$)\$\{\w+[^{}]*\}|\$ARGOCD_\w+|<path:[^<>]+>/g;

export function withPlaceholdersUnknown(object: KubeObject): KubeObject {
  const hasVaultPath = annotationOf(object.value, "avp.kubernetes.io/path") !== "";
  const value = mapTexts(object.value, (written) => {
    const text = written.replaceAll(PLACEHOLDER, UNKNOWN_VALUE);
    return hasVaultPath ? text.replaceAll(/<[^<>]+>/g, UNKNOWN_VALUE) : text;
  });
  return new KubeObject(value, object.ref, object.origin);
}

/** What a template leaves of a text such as `app.{{ .Values.domain }}` if the value is empty. */
const LACKS_A_PART = /^$|^[-.:@]|[-.:@/]$|\.\./;

const ABOUT_A_VALUE = new Set(["k8s/invalid-value", "k8s/wrong-type", "k8s/custom-object-invalid"]);

/** Turns the errors that were found in blank fields of a chart's objects into skips. */
export function excuseBlanks(objects: readonly KubeObject[], out: Recorder): void {
  const byName = groupBy(objects, ({ ref }) => `${ref.kind} ${ref.name}`);
  function isBlank({ check, severity, object, location }: Finding): boolean {
    const path = location?.path ?? [];
    if (severity !== "error" || path.length === 0 || !ABOUT_A_VALUE.has(check)) return false;
    return (byName.get(`${object?.kind} ${object?.name}`) ?? []).some(({ value }) => {
      const content = valueAtPath(value, path) ?? "";
      return typeof content === "string" && LACKS_A_PART.test(content);
    });
  }
  for (const finding of out.findings.splice(0)) {
    const { object, location } = finding;
    if (!isBlank(finding)) out.findings.push(finding);
    else {
      const reason = `${formatPath(location?.path ?? [])} of ${object?.kind} ${object?.name} may be set by values that were not seen`;
      out.skip(valueUnknown, { cause: "off", reason, at: { file: location?.file }, unchecked: "value" });
    }
  }
}
