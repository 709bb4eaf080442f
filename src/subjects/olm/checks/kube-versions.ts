import { defineCheck } from "../../../core/check.js";
import type { Severity } from "../../../core/finding.js";
import { quote } from "../../../core/words.js";
import { compareMinors, formatMinor, toKubeVersion } from "../../../version/kube-version.js";
import { compareVersions, parseStrict, parseTolerant, release } from "../../../version/semver.js";
import type { SemVer } from "../../../version/semver.js";
import type { Bundle } from "../bundle.js";
import type { CsvObject } from "../csv.js";

declare module "../../../core/check.js" {
  interface Facts {
    /** The optional value `k8s-version` as it was written, or "". */
    k8sVersionOption: string;
  }
}

function minKubeVersion(csv: CsvObject): string {
  return csv.value.spec?.minKubeVersion ?? "";
}

/** Removals up to this release are so old that a bundle which names no version at all is taken to meet them. */
const LONG_PAST = release(1, 22);

/** An error when every cluster that the bundle is meant for lacks the API, else a warning. */
export function removalSeverity(removedIn: string, csv: CsvObject, k8sVersionOption: string): Severity {
  const removal = parseTolerant(removedIn) ?? LONG_PAST;
  const known = [k8sVersionOption, minKubeVersion(csv)].flatMap((text): SemVer | [] => parseTolerant(text) ?? []);
  return (known.length > 0 ? known : [LONG_PAST]).some((version) => compareVersions(version, removal) >= 0)
    ? "error"
    : "warning";
}

export const minKubeVersionMissing = defineCheck({
  id: "olm/min-kube-version-missing",
  severity: "warning",
  summary: "The CSV does not say which Kubernetes it needs.",
  why: "OLM then offers the operator to every cluster, however old.",
  remedy: "Set spec.minKubeVersion to the oldest release that you test on, such as 1.29.0.",
  *run({ csv }: Bundle) {
    if (minKubeVersion(csv).trim() === "")
      yield { message: "spec.minKubeVersion is not set", at: csv.at("spec", "minKubeVersion") };
  },
});

export const minKubeVersionInvalid = defineCheck({
  id: "olm/min-kube-version-invalid",
  severity: "error",
  summary: "spec.minKubeVersion is not a semantic version.",
  why: "OLM compares it with the cluster's version before it starts the operator.",
  remedy: "Write three numbers and no v, such as 1.29.0.",
  *run({ csv }: Bundle) {
    const text = minKubeVersion(csv);
    if (text.trim() === "" || parseStrict(text)) return;
    yield {
      message: `spec.minKubeVersion reads as ${quote(text)}, which is not a semantic version`,
      at: csv.at("spec", "minKubeVersion"),
    };
  },
});

export const k8sVersionInvalid = defineCheck({
  id: "olm/k8s-version-invalid",
  severity: "error",
  summary: "The optional value k8s-version is not a version.",
  why: "The bundle would be judged without the target that was meant.",
  remedy: "Pass a version, as in --optional-values k8s-version=1.29.",
  needs: ["k8sVersionOption"],
  *run(_: Bundle, { k8sVersionOption }) {
    if (k8sVersionOption === "" || parseTolerant(k8sVersionOption)) return;
    yield { message: `k8s-version is ${quote(k8sVersionOption)}, which is not a version` };
  },
});

export const targetBelowMinKubeVersion = defineCheck({
  id: "olm/target-below-min-kube-version",
  severity: "error",
  summary: "The bundle needs a newer Kubernetes than the target runs.",
  why: "OLM leaves such an operator pending and never starts it.",
  remedy: "Upgrade the cluster first, or install an older bundle.",
  needs: ["kubeVersion"],
  *run({ csv }: Bundle, { kubeVersion }) {
    const minimum = parseTolerant(minKubeVersion(csv));
    if (!minimum || compareMinors(kubeVersion, toKubeVersion(minimum)) >= 0) return;
    yield {
      message: `the bundle needs Kubernetes ${minKubeVersion(csv)}, but the target is ${formatMinor(kubeVersion)}`,
      at: csv.at("spec", "minKubeVersion"),
    };
  },
});
