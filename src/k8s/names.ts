import { rememberRecent } from "../core/collections.js";

// The name grammars of Kubernetes.

const DNS_LABEL = /^[a-z\d](?:[-a-z\d]*[a-z\d])?$/;
const DNS_SUBDOMAIN = /^[a-z\d](?:[-a-z\d]*[a-z\d])?(?:\.[a-z\d](?:[-a-z\d]*[a-z\d])?)*$/;

export function isDnsSubdomain(text: string): boolean {
  return text.length <= 253 && DNS_SUBDOMAIN.test(text);
}

/** As the name of a namespace. */
export function isDnsLabel(text: string): boolean {
  return text.length <= 63 && DNS_LABEL.test(text);
}

export function isDns1035Label(text: string): boolean {
  return text.length <= 63 && /^[a-z](?:[-a-z\d]*[a-z\d])?$/.test(text);
}

export function isLabelValue(text: string): boolean {
  return text.length <= 63 && /^(?:[a-z\d](?:[-\w.]*[a-z\d])?)?$/i.test(text);
}

/** A label key, an annotation key or a finalizer: `name` or `example.com/name`. Most objects have the same few. */
export const isQualifiedName = rememberRecent((text) => {
  const slash = text.indexOf("/");
  const name = text.slice(slash + 1);
  return name !== "" && isLabelValue(name) && (slash < 0 || isDnsSubdomain(text.slice(0, slash)));
});

export const DNS_1035_RULE = "lower-case letters, digits and -, starting with a letter, 63 at most";
