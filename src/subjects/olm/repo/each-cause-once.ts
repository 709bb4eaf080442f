import { groupBy } from "../../../core/collections.js";
import type { Finding } from "../../../core/finding.js";
import type { Judgement } from "../../../core/report.js";
import type { Path } from "../../../core/value.js";

// The bundle rules and the repository rules overlap, and some repository rules repeat themselves for every bundle.

/** Checks that judge the same fields. Of two findings on one field the more severe stays, or else the earlier here. */
const RIVALS: readonly (readonly string[])[] = [
  [
    "olm/csv-malformed",
    "olm/csv-field-missing",
    "olm/provider-missing",
    "olm/version-missing",
    "olm/maintainer-incomplete",
    "olm/link-incomplete",
    "olm/icon-missing",
    "olm/icon-incomplete",
    "olm/icon-media-type-invalid",
    "olm/capability-invalid",
    "olm/category-invalid",
    "olm/min-kube-version-invalid",
    "olm/annotation-required",
    "olm/annotation-value-invalid",
  ],
  [
    "catalog/required-field",
    "catalog/recommended-field",
    "catalog/min-kube-version-invalid",
    "catalog/package-name-missing",
  ],
  ["catalog/version-dir-mismatch"],
  ["catalog/update-graph-invalid"],
  ["catalog/ci-schema"],
  ["catalog/replaces-self", "catalog/skip-range-not-below", "catalog/replaces-malformed", "catalog/csv-name-invalid"],
  ["catalog/upgrade-loop", "olm/replaces-invalid", "olm/csv-name-invalid", "olm/csv-name-not-semver"],
];

const RANKS = new Map(RIVALS.flatMap((ids, rank) => ids.map((id) => [id, rank] as const)));

function overlaps(a: Path = [], b: Path = []): boolean {
  return a.every((step, index) => index >= b.length || step === b[index]);
}

function outranks(a: Finding, b: Finding): boolean {
  const order = (RANKS.get(a.check) ?? 0) - (RANKS.get(b.check) ?? 0);
  if (order === 0 || !overlaps(a.location?.path, b.location?.path)) return false;
  return a.severity === b.severity ? order < 0 : a.severity === "error";
}

/** `operator` is the operator's own judgement, and `bundles` those of its bundles. */
export function eachCauseOnce(operator: Judgement, bundles: readonly Judgement[]): Judgement[] {
  const all = [operator, ...bundles].flatMap(({ findings }) => findings);
  const dropped = new Set<Finding>();

  const rivals = all.filter(({ check, location }) => RANKS.has(check) && location?.path);
  for (const inFile of groupBy(rivals, ({ location }) => location?.file).values()) {
    for (const finding of inFile) if (inFile.some((other) => outranks(other, finding))) dropped.add(finding);
  }

  // That OLM cannot load a bundle already says what is wrong with its CSV.
  for (const { objects, findings } of bundles) {
    for (const finding of findings)
      if (objects === 0 && finding.check === "catalog/csv-unreadable") dropped.add(finding);
  }

  const mixedNames = all.filter(({ check }) => check === "catalog/name-history-mixed");
  for (const finding of mixedNames) dropped.add(finding);
  const saysCsvNamesDiffer = operator.findings.some(({ check }) => check === "catalog/csv-names-differ");
  const hoisted = [...groupBy(mixedNames, ({ message }) => message).values()]
    .map(([first]) => ({ ...first, subject: operator.id }))
    .filter(({ location }) => !(saysCsvNamesDiffer && location?.path?.[0] === "metadata"));

  return [{ ...operator, findings: [...operator.findings, ...hoisted] }, ...bundles].map((judgement) => ({
    ...judgement,
    findings: judgement.findings.filter((finding) => !dropped.has(finding)),
  }));
}
