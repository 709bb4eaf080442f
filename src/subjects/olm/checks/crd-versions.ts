import { isDeepStrictEqual } from "node:util";
import { defineCheck } from "../../../core/check.js";
import { repeats } from "../../../core/collections.js";
import { quote } from "../../../core/words.js";
import type { Crd, CrdVersion } from "../../../k8s/crd.js";
import { DNS_1035_RULE, isDns1035Label } from "../../../k8s/names.js";
import type { Bundle } from "../bundle.js";
import { forEachCrd, REFUSED } from "./crd-check.js";
import type { CrdProblem } from "./crd-check.js";
import { removalSeverity } from "./kube-versions.js";

export const crdVersionsInvalid = defineCheck({
  id: "olm/crd-versions-invalid",
  severity: "error",
  summary: "A CRD's list of versions breaks the API server's rules.",
  why: REFUSED,
  remedy: `Give each version its own name (${DNS_1035_RULE}), mark exactly one as storage, and mend what the finding names.`,
  run: forEachCrd(function* (crd) {
    const { versions } = crd;
    for (const version of versions) {
      const { name, path } = version;
      if (!isDns1035Label(name.value)) yield [name.path, `${quote(name.value)} is not a valid version name`];
      const warning = deprecationWarningProblem(version);
      if (warning) yield [[...path, "deprecationWarning"], `the deprecationWarning of ${name.value} ${warning}`];
    }
    for (const { name, path } of repeats(versions, (version) => version.name.value)) {
      yield [path, `the version ${quote(name.value)} is listed twice`];
    }
    const stored = versions.filter(({ storage }) => storage).length;
    if (stored !== 1) yield [["spec", "versions"], `exactly one version must have storage: true, not ${stored}`];
    yield* v1beta1Problems(crd);
  }),
});

function deprecationWarningProblem({ deprecated, deprecationWarning: warning }: CrdVersion): string | undefined {
  if (warning === undefined) return undefined;
  if (!deprecated) return "is set, but deprecated is not";
  if (warning === "" || Buffer.byteLength(warning) > 256) return "must have 1 to 256 bytes";
  return /^[\p{L}\p{M}\p{N}\p{P}\p{S} ]*$/u.test(warning)
    ? undefined
    : "holds a line break or another unprintable character";
}

function* v1beta1Problems({ shared, versions, firstVersion }: Crd): Generator<CrdProblem> {
  if (!shared) return;
  if (firstVersion && firstVersion !== versions[0]?.name.value)
    yield [["spec", "version"], "spec.version is not the first of spec.versions"];

  for (const field of ["validation", "subresources", "additionalPrinterColumns"] as const) {
    const perVersion = versions.map((version) => version[field]);
    const name = field === "validation" ? "schema" : field;
    if (isGiven(shared[field]) && perVersion.some(isGiven)) {
      yield [["spec", field], `spec.${field} and a version's own ${name} exclude each other`];
    } else if (isGiven(perVersion[0]) && perVersion.every((part) => isDeepStrictEqual(part, perVersion[0]))) {
      yield [["spec", "versions", 0, name], `every version has the same ${name}, which v1beta1 wants in spec.${field}`];
    }
  }
}

function isGiven(part: object | undefined): boolean {
  return Array.isArray(part) ? part.length > 0 : part !== undefined;
}

export const crdPreserveUnknownFields = defineCheck({
  id: "olm/crd-preserve-unknown-fields",
  severity: "error",
  summary: "A CRD has spec.preserveUnknownFields true, which is the default in v1beta1.",
  why: "From Kubernetes 1.22 on the API server refuses it. A v1beta1 CRD that is aimed at an older release passes.",
  remedy:
    "Delete spec.preserveUnknownFields, and set x-kubernetes-preserve-unknown-fields in the schema where it is needed.",
  needs: ["k8sVersionOption"],
  *run({ crds, csv }: Bundle, { k8sVersionOption }) {
    const isAimedBelowRemoval = removalSeverity("1.22", csv, k8sVersionOption) !== "error";
    for (const crd of crds) {
      const { isBeta, preserveUnknownFields } = crd.value;
      if (!preserveUnknownFields || (isBeta && isAimedBelowRemoval)) continue;
      yield {
        message: `${crd.ref.name} keeps unknown fields${isBeta ? ", as v1beta1 CRDs do by default" : ""}`,
        remedy: isBeta ? "Move it to apiextensions.k8s.io/v1, with a schema for each version." : undefined,
        at: crd.at("spec", "preserveUnknownFields"),
      };
    }
  },
});

export const crdSchemaMissing = defineCheck({
  id: "olm/crd-schema-missing",
  severity: "error",
  summary: "A version of a v1 CRD has no schema.",
  why: REFUSED,
  remedy:
    "Add schema.openAPIV3Schema. To accept anything, use `type: object` with `x-kubernetes-preserve-unknown-fields: true`.",
  run: forEachCrd(function* ({ isBeta, versions }) {
    for (const { name, path, validation } of isBeta ? [] : versions) {
      if (!validation?.openAPIV3Schema)
        yield [[...path, "schema", "openAPIV3Schema"], `the version ${quote(name.value)} has no schema`];
    }
  }),
});
