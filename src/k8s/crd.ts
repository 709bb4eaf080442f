import type { Path, Value } from "../core/value.js";
import { decode } from "../schema/shape.js";
import type { DecodeResult } from "../schema/shape.js";
import { crdV1, crdV1beta1 } from "./shapes/crd.js";
import type { CrdSchema, CrdServing, CrdV1, CrdV1beta1, WebhookClientConfig } from "./shapes/crd.js";
import type { ObjectMeta } from "./shapes/meta.js";

export const CRD_V1 = "apiextensions.k8s.io/v1";
export const CRD_V1BETA1 = "apiextensions.k8s.io/v1beta1";

/** A value with the path that it is written at, which differs between v1 and v1beta1. */
interface Written<T> {
  value: T;
  path: Path;
}

/** How a version is served. v1beta1 may also say it once for all versions. */
export interface CrdSection extends CrdServing {
  path: Path;
  validation?: { readonly openAPIV3Schema?: CrdSchema };
}

export interface CrdVersion extends CrdSection {
  name: Written<string>;
  storage: boolean;
  deprecated: boolean;
  deprecationWarning?: string;
}

export interface CrdConversion {
  strategy: string;
  client: Written<WebhookClientConfig | undefined>;
  reviewVersions: Written<readonly string[]>;
}

/** A CustomResourceDefinition of either API version, with the API server's defaults applied. */
export interface Crd {
  isBeta: boolean;
  metadata: ObjectMeta;
  group: string;
  scope: string;
  names: Required<NonNullable<NonNullable<CrdV1["spec"]>["names"]>>;
  versions: readonly CrdVersion[];
  /** v1beta1 only: `spec.version`, and what `spec` says for all versions. */
  firstVersion?: string;
  shared?: CrdSection;
  preserveUnknownFields: boolean;
  conversion?: CrdConversion;
}

/** Undefined for an apiVersion that CRDs never had. */
export function decodeCrd(apiVersion: string, value: Value): DecodeResult<Crd> | undefined {
  if (apiVersion === CRD_V1) {
    const { value: crd, mismatches } = decode(crdV1, value);
    return mismatches ? { mismatches } : { value: fromV1(crd) };
  }
  if (apiVersion !== CRD_V1BETA1) return undefined;
  const { value: crd, mismatches } = decode(crdV1beta1, value);
  return mismatches ? { mismatches } : { value: fromV1beta1(crd) };
}

function common({ metadata = {}, spec = {} }: CrdV1): Pick<Crd, "metadata" | "group" | "names" | "versions"> {
  const { kind = "", plural = "", singular, listKind, shortNames = [], categories = [] } = spec.names ?? {};
  return {
    metadata,
    group: spec.group ?? "",
    names: {
      kind,
      plural,
      singular: singular || kind.toLowerCase(),
      listKind: listKind || (kind && `${kind}List`),
      shortNames,
      categories,
    },
    versions: (spec.versions ?? []).map(({ name = "", storage = false, deprecated = false, ...version }, index) => ({
      ...serving(version),
      path: ["spec", "versions", index],
      name: { value: name, path: ["spec", "versions", index, "name"] },
      validation: version.schema,
      storage,
      deprecated,
      deprecationWarning: version.deprecationWarning,
    })),
  };
}

function serving({ additionalPrinterColumns, selectableFields, subresources }: CrdServing): CrdServing {
  return { additionalPrinterColumns, selectableFields, subresources };
}

function fromV1(crd: CrdV1): Crd {
  const { scope = "", preserveUnknownFields = false, conversion } = crd.spec ?? {};
  const path = ["spec", "conversion", "webhook"];
  return {
    ...common(crd),
    isBeta: false,
    scope,
    preserveUnknownFields,
    conversion: conversion && {
      strategy: conversion.strategy ?? "",
      client: { value: conversion.webhook?.clientConfig, path: [...path, "clientConfig"] },
      reviewVersions: {
        value: conversion.webhook?.conversionReviewVersions ?? [],
        path: [...path, "conversionReviewVersions"],
      },
    },
  };
}

function fromV1beta1(crd: CrdV1beta1): Crd {
  const { spec = {} } = crd;
  const { conversion, version } = spec;
  const base = common(crd);
  const onlyVersion = version && {
    path: ["spec"],
    name: { value: version, path: ["spec", "version"] },
    storage: true,
    deprecated: false,
  };
  const reviewVersions = conversion?.conversionReviewVersions ?? [];
  return {
    ...base,
    isBeta: true,
    scope: spec.scope || "Namespaced",
    preserveUnknownFields: spec.preserveUnknownFields ?? true,
    versions: base.versions.length === 0 && onlyVersion ? [onlyVersion] : base.versions,
    firstVersion: version,
    shared: { ...serving(spec), path: ["spec"], validation: spec.validation },
    conversion: conversion && {
      strategy: conversion.strategy ?? "",
      client: { value: conversion.webhookClientConfig, path: ["spec", "conversion", "webhookClientConfig"] },
      reviewVersions: {
        value: reviewVersions.length === 0 && conversion.strategy === "Webhook" ? ["v1beta1"] : reviewVersions,
        path: ["spec", "conversion", "conversionReviewVersions"],
      },
    },
  };
}

export function sectionsOf({ shared, versions }: Crd): readonly CrdSection[] {
  return shared ? [shared, ...versions] : versions;
}
