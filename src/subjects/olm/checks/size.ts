import { defineCheck } from "../../../core/check.js";
import { formatNumber } from "../../../core/words.js";
import type { Bundle } from "../bundle.js";
import { totalIfOver } from "../size/compressed-size.js";

const LIMIT = 1024 * 1024;
const NEAR_LIMIT = Math.floor(LIMIT * 0.85);
const REMEDY = "Shrink the largest files. Descriptions in CRD schemas and a large icon are the usual weight.";

function sizeIfLarge({ manifests }: Bundle): number {
  return (
    totalIfOver(
      manifests.map(({ size }) => size),
      NEAR_LIMIT,
    ) ?? 0
  );
}

function describe(size: number): string {
  return `the manifests take ${formatNumber(size)} bytes compressed, ${Math.floor((size * 100) / LIMIT)}% of OLM's limit`;
}

export const bundleTooLarge = defineCheck({
  id: "olm/bundle-too-large",
  severity: "error",
  summary: "The compressed manifests take more than 1 MiB.",
  why: "OLM unpacks a bundle into one ConfigMap, gzipped and in base64, and a ConfigMap holds no more.",
  remedy: REMEDY,
  *run(bundle: Bundle) {
    const size = sizeIfLarge(bundle);
    if (size > LIMIT) yield { message: describe(size), at: { file: bundle.manifestsPath } };
  },
});

export const bundleNearSizeLimit = defineCheck({
  id: "olm/bundle-near-size-limit",
  severity: "warning",
  summary: "The compressed manifests take more than 85% of OLM's limit of 1 MiB.",
  why: "A little more growth and the bundle cannot be installed.",
  remedy: REMEDY,
  *run(bundle: Bundle) {
    const size = sizeIfLarge(bundle);
    if (size > NEAR_LIMIT && size <= LIMIT) yield { message: describe(size), at: { file: bundle.manifestsPath } };
  },
});
