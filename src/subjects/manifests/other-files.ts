import { isMap, stringAt, valueAt } from "../../core/value.js";
import type { Value } from "../../core/value.js";
import { roughText } from "../../input/sniff.js";
import { isBuiltIn } from "../../k8s/resource.js";

// A repository holds many YAML and JSON files that are no manifests. A search must tell those from broken manifests.

const VERSION = String.raw`(?:[a-z\d.-]+/)?v\d+(?:(?:alpha|beta)\d+)?`;
const API_VERSION = new RegExp(`^${VERSION}$`, "i");
const KIND = /^[A-Z][A-Za-z\d]+$/;
const ENCRYPTED = /^ENC\[/;

/** Other tools' own files, which borrow apiVersion and kind and are never sent to a cluster. */
const OF_OTHER_TOOLS = new RegExp(
  [
    String.raw`^v\d+(?:alpha|beta)\d+$`,
    String.raw`^(?:skaffold|config\.porter|audit\.k8s\.io|kubeadm\.k8s\.io|client\.authentication\.k8s\.io)/`,
    String.raw`(?:^|\.)config\.(?:k8s\.io|kubernetes\.io|x-k8s\.io)/`,
    String.raw`^(?:kind\.x-k8s\.io|k3d\.io|k0sctl\.k0sproject\.io|eksctl\.io|ctlptl\.dev|kpt\.dev|kuttl\.dev)/`,
    String.raw`^(?:backstage\.io|scaffolder\.backstage\.io|scorecard\.operatorframework\.io|test\.gatekeeper\.sh)/`,
    String.raw`^(?:cli|chainsaw)\.kyverno\.io/`,
    String.raw`^(?:kbld|vendir|imgpkg|kapp)\.(?:k14s\.io|carvel\.dev)/`,
  ].join("|"),
);

function keyInAnyCase(value: Value, key: string): Value | undefined {
  if (isMap(value))
    for (const name in value) if (name.length === key.length && name.toLowerCase() === key) return value[name];
  return undefined;
}

/** Whether a document is meant as a Kubernetes object or a list of them, however it is spoilt. */
export function isMeantAsObject(value: Value): boolean {
  if (Array.isArray(value)) return value.some((item) => !Array.isArray(item) && isMeantAsObject(item));
  const version = stringAt(keyInAnyCase(value, "apiversion"));
  const name = stringAt(keyInAnyCase(value, "kind"));
  const metadata = keyInAnyCase(value, "metadata");
  if (isOfAnotherTool(value)) return false;
  if (ENCRYPTED.test(version) && ENCRYPTED.test(name)) return true;
  if (version !== "" && name !== "" && (API_VERSION.test(version) || isMap(metadata))) return true;
  const hasBody = isMap(metadata) || isMap(valueAt(value, "spec"));
  return (API_VERSION.test(version) && (hasBody || version.includes("/"))) || (KIND.test(name) && hasBody);
}

function isOfAnotherTool(value: Value): boolean {
  const [apiVersion, kind] = [stringAt(value, "apiVersion"), stringAt(value, "kind")];
  if (apiVersion === "" || kind === "") return false;
  const isBare =
    !isBuiltIn({ apiVersion }) && ["metadata", "spec", "items"].every((key) => valueAt(value, key) === undefined);
  return (
    OF_OTHER_TOOLS.test(apiVersion) ||
    (apiVersion === "v1" && kind === "Config") ||
    (isBare && API_VERSION.test(apiVersion) && !kind.endsWith("List")) ||
    stringAt(value, "metadata", "annotations", "config.kubernetes.io/local-config") === "true"
  );
}

const TYPE_IN_TEXT = new RegExp(String.raw`\bapiVersion["']?\s*:\s*["']?(?:${VERSION}\b|\{\{)`, "i");
const KIND_IN_TEXT = /\b[Kk]ind["']?\s*:\s*["']?[A-Z]/;

/** For a file that does not parse. */
export function looksLikeManifest(bytes: Uint8Array): boolean {
  const text = roughText(bytes);
  return TYPE_IN_TEXT.test(text) || (KIND_IN_TEXT.test(text) && /\bmetadata["']?\s*:/.test(text));
}
