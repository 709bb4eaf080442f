import { defineCheck } from "../../../core/check.js";
import type { Path } from "../../../core/value.js";
import { quote } from "../../../core/words.js";
import { metadataProblems } from "../../../k8s/metadata.js";
import { DNS_1035_RULE, isDns1035Label, isDnsSubdomain } from "../../../k8s/names.js";
import { parseUrl } from "../../../schema/url.js";
import { forEachCrd, REFUSED } from "./crd-check.js";

const crdNameInvalid = defineCheck({
  id: "olm/crd-name-invalid",
  severity: "error",
  summary: "A CRD's name is not its plural and its group.",
  why: REFUSED,
  remedy: "Name the CRD PLURAL.GROUP, in lower case.",
  run: forEachCrd(function* ({ metadata: { name = "" }, names, group }) {
    const expected = `${names.plural}.${group}`;
    if (name !== expected) yield [["metadata", "name"], `the name must be ${quote(expected)}`];
    else if (!isDnsSubdomain(name)) yield [["metadata", "name"], "the name is not a DNS subdomain"];
  }),
});

const crdMetadataInvalid = defineCheck({
  id: "olm/crd-metadata-invalid",
  severity: "error",
  summary: "A CRD names a namespace, or has metadata that Kubernetes refuses.",
  why: REFUSED,
  remedy:
    "Delete metadata.namespace. Keep label values, and keys after their optional prefix/, to 63 letters, digits, -, _ and dots.",
  run: forEachCrd(function* ({ metadata }) {
    if (metadata.namespace) yield [["metadata", "namespace"], "a CRD belongs to no namespace"];
    for (const { path, problem } of metadataProblems(metadata))
      yield [["metadata", ...path], problem, { hideValue: true }];
  }),
});

const APPROVAL = "api-approved.kubernetes.io";

const crdApiApprovalMissing = defineCheck({
  id: "olm/crd-api-approval-missing",
  severity: "error",
  summary: "A CRD in one of Kubernetes' own groups has no API approval.",
  why: "The API server reserves k8s.io and kubernetes.io, and refuses CRDs there without the annotation.",
  remedy: `Move to a group of your own, or set the annotation ${APPROVAL} to the approval's URL or to "unapproved, REASON".`,
  run: forEachCrd(function* ({ group, metadata }) {
    if (!/(?:^|\.)(?:k8s|kubernetes)\.io$/.test(group)) return;
    const approval = metadata.annotations?.[APPROVAL] ?? "";
    const url = parseUrl(approval);
    if (approval.startsWith("unapproved") || (url?.scheme && url.host)) return;
    const state = approval ? 'neither a URL nor "unapproved"' : "not set";
    yield [["metadata", "annotations", APPROVAL], `the group is reserved, and ${APPROVAL} is ${state}`];
  }),
});

const crdGroupInvalid = defineCheck({
  id: "olm/crd-group-invalid",
  severity: "error",
  summary: "A CRD's group is not a domain name.",
  why: REFUSED,
  remedy: "Use a lower-case domain with at least one dot, such as example.com.",
  run: forEachCrd(function* ({ group }) {
    if (!isDnsSubdomain(group) || !group.includes("."))
      yield [["spec", "group"], `the group ${quote(group)} is not a domain name`];
  }),
});

const crdScopeInvalid = defineCheck({
  id: "olm/crd-scope-invalid",
  severity: "error",
  summary: "A CRD's scope is neither Namespaced nor Cluster.",
  why: REFUSED,
  remedy: "Set spec.scope to Namespaced or Cluster.",
  run: forEachCrd(function* ({ scope }) {
    if (scope === "Namespaced" || scope === "Cluster") return;
    yield [["spec", "scope"], scope ? `${quote(scope)} is not a scope` : "the scope is not set"];
  }),
});

const crdNamesInvalid = defineCheck({
  id: "olm/crd-names-invalid",
  severity: "error",
  summary: "One of a CRD's spec.names is absent or malformed.",
  why: REFUSED,
  remedy: `Give plural and kind. Use ${DNS_1035_RULE}; kind and listKind may also have capitals, and must differ.`,
  run: forEachCrd(function* ({ names: { plural, singular, kind, listKind, shortNames, categories } }) {
    const kindIsValid = isDns1035Label(kind.toLowerCase());
    // The defaults of singular and listKind are made from the kind, and repeat any fault in it.
    const checked: (readonly [Path, string, boolean])[] = [
      [["plural"], plural, isDns1035Label(plural)],
      [["kind"], kind, kindIsValid],
      [["singular"], singular, isDns1035Label(singular) || singular === kind.toLowerCase()],
      [["listKind"], listKind, isDns1035Label(listKind.toLowerCase()) || (!kindIsValid && listKind.startsWith(kind))],
      ...shortNames.map((name, index) => [["shortNames", index], name, isDns1035Label(name)] as const),
      ...categories.map((name, index) => [["categories", index], name, isDns1035Label(name)] as const),
    ];
    for (const [path, name, isValid] of checked) {
      if (!isValid)
        yield [
          ["spec", "names", ...path],
          name ? `${quote(name)} is not valid in ${path[0]}` : `${path[0]} is not set`,
        ];
    }
    if (kindIsValid && kind === listKind) yield [["spec", "names", "listKind"], "listKind is the same as kind"];
  }),
});

export const CRD_IDENTITY_CHECKS = [
  crdNameInvalid,
  crdMetadataInvalid,
  crdApiApprovalMissing,
  crdGroupInvalid,
  crdScopeInvalid,
  crdNamesInvalid,
];
