import { defineCheck } from "../../../core/check.js";
import type { Check, CheckInfo, Problem } from "../../../core/check.js";
import type { Severity } from "../../../core/finding.js";
import { quote } from "../../../core/words.js";
import { tryParseJson } from "../../../input/json.js";
import { findRemoval } from "../../../k8s/removals.js";
import { anything, decode, list, string, struct } from "../../../schema/shape.js";
import { compareVersions, parseTolerant, release } from "../../../version/semver.js";
import type { Bundle } from "../bundle.js";
import { csvAnnotation } from "../csv.js";

// A bundle with APIs that Kubernetes 1.22 removed must keep itself off OpenShift 4.9, which runs that release.

export type IndexFile = { file: string; text: string } | { file: string; problem: string };

declare module "../../../core/check.js" {
  interface Facts {
    /** The file named by the optional value `index-path`, or null. */
    indexFile: IndexFile | null;
  }
}

const FIRST_WITHOUT = release(4, 9);
const MAX_VERSION = "olm.maxOpenShiftVersion";
const LABEL = "com.redhat.openshift.versions";
const WHY = "The bundle uses APIs that were removed in Kubernetes 1.22, and so in OpenShift 4.9.";

type Fault =
  | "max-openshift-version-missing"
  | "max-openshift-version-invalid"
  | "max-openshift-version-has-patch"
  | "max-openshift-version-too-high"
  | "index-path-missing"
  | "index-path-unreadable"
  | "openshift-versions-label-invalid"
  | "openshift-versions-label-too-wide";

type Diagnosis = Problem & { fault: Fault };

function diagnoseMaxVersion({ csv }: Bundle): Diagnosis | undefined {
  const at = csv.at("metadata", "annotations", "olm.properties");
  // A number is taken as it is written, or 4.10 would be 4.1.
  const json = (csvAnnotation(csv, "olm.properties") || "[]").replaceAll(
    /("value"\s*:\s*)(\d[\d.]*)(?=[\s,}])/gi,
    '$1"$2"',
  );
  const parsed = tryParseJson(json);
  const properties =
    parsed === undefined ? undefined : decode(list(struct({ type: string, value: anything })), parsed).value;
  if (!properties)
    return {
      fault: "max-openshift-version-invalid",
      message: "olm.properties is not a JSON array of type and value",
      at,
    };

  const property = properties.find(({ type }) => type === MAX_VERSION);
  if (!property) return { fault: "max-openshift-version-missing", message: `${MAX_VERSION} is not set`, at };

  const text = typeof property.value === "string" ? property.value : "";
  const version = parseTolerant(text);
  const stated = `${MAX_VERSION} is ${quote(text)}`;
  if (!version) return { fault: "max-openshift-version-invalid", message: `${stated}, which is not a version`, at };
  if (version.patch > 0n || version.prerelease.length > 0) {
    return { fault: "max-openshift-version-has-patch", message: `${stated}, but only major and minor count`, at };
  }
  if (compareVersions(version, FIRST_WITHOUT) < 0) return undefined;
  return { fault: "max-openshift-version-too-high", message: `${stated}, but the bundle cannot run on 4.9`, at };
}

function diagnoseLabel(indexFile: IndexFile | null): Diagnosis | undefined {
  if (!indexFile)
    return { fault: "index-path-missing", message: `the label ${LABEL} was not checked, for want of index-path` };
  const { file } = indexFile;
  if ("problem" in indexFile)
    return { fault: "index-path-unreadable", message: `${file} cannot be read: ${indexFile.problem}`, at: { file } };

  const lines = indexFile.text.split("\n");
  const index = lines.findIndex((line) => line.includes(LABEL));
  const line = lines[index];
  if (line === undefined)
    return { fault: "openshift-versions-label-too-wide", message: `the label ${LABEL} is not set`, at: { file } };

  const column = line.indexOf(LABEL) + 1;
  const [written = "", value = ""] = /^[^=]*=("[^"]*"|'[^']*'|\S*)/.exec(line.slice(column - 1)) ?? [];
  const at = { file, locate: () => ({ line: index + 1, column, excerpt: written }) };
  const range = value.replaceAll(/["'v]/g, "");
  const invalid: Diagnosis = {
    fault: "openshift-versions-label-invalid",
    message: `${LABEL} has no range that can be read`,
    at,
  };
  const tooWide: Diagnosis = {
    fault: "openshift-versions-label-too-wide",
    message: `the range ${quote(range)} reaches OpenShift 4.9`,
    at,
  };
  if (range.length < 2) return invalid;

  const last = range.startsWith("=") ? range.slice(1) : range.split("-")[1];
  if (last === undefined) return tooWide;
  const version = parseTolerant(last);
  if (!version) return invalid;
  return compareVersions(version, FIRST_WITHOUT) >= 0 ? tooWide : undefined;
}

/** The property and the label each have one fault at most, so one diagnosis serves all of their checks. */
function openShiftCheck(fault: Fault, severity: Severity, words: Pick<CheckInfo, "summary" | "remedy">): Check<Bundle> {
  return defineCheck({
    id: `olm/${fault}`,
    severity,
    why: WHY,
    ...words,
    needs: ["indexFile"],
    *run(bundle: Bundle, { indexFile }) {
      if (!bundle.objects.some(({ ref }) => findRemoval(ref)?.removedIn === "1.22")) return;
      for (const diagnosis of [diagnoseMaxVersion(bundle), diagnoseLabel(indexFile)]) {
        if (diagnosis?.fault === fault) yield diagnosis;
      }
    },
  });
}

const SET_MAX_VERSION = `Move to the newer APIs, or set the annotation olm.properties to [{"type": "${MAX_VERSION}", "value": "4.8"}].`;
const SET_LABEL = `Move to the newer APIs, or write LABEL ${LABEL}="v4.6-v4.8".`;
const GIVE_PATH = "Name the bundle's Dockerfile, as in --optional-values index-path=bundle.Dockerfile.";

export const OPENSHIFT_CHECKS = [
  openShiftCheck("max-openshift-version-missing", "error", {
    summary: `Nothing stops a cluster with this operator from upgrading to OpenShift 4.9: ${MAX_VERSION} is not set.`,
    remedy: SET_MAX_VERSION,
  }),
  openShiftCheck("max-openshift-version-invalid", "error", {
    summary: `olm.properties, or the ${MAX_VERSION} in it, cannot be read.`,
    remedy: SET_MAX_VERSION,
  }),
  openShiftCheck("max-openshift-version-has-patch", "warning", {
    summary: `${MAX_VERSION} has a patch number or a pre-release.`,
    remedy: "Give major and minor only, 4.8 at most.",
  }),
  openShiftCheck("max-openshift-version-too-high", "error", {
    summary: `${MAX_VERSION} is 4.9 or later.`,
    remedy: SET_MAX_VERSION,
  }),
  openShiftCheck("index-path-missing", "warning", {
    summary: "The optional value index-path was not given.",
    remedy: GIVE_PATH,
  }),
  openShiftCheck("index-path-unreadable", "error", {
    summary: "The optional value index-path names no readable file.",
    remedy: GIVE_PATH,
  }),
  openShiftCheck("openshift-versions-label-invalid", "error", {
    summary: `The label ${LABEL} cannot be read.`,
    remedy: SET_LABEL,
  }),
  openShiftCheck("openshift-versions-label-too-wide", "error", {
    summary: `The label ${LABEL} is absent, or offers the bundle to OpenShift 4.9 or later.`,
    remedy: SET_LABEL,
  }),
];
