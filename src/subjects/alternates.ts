import type { Finding } from "../core/finding.js";
import { Recorder } from "../core/recorder.js";
import { renderFailed } from "../helm/checks.js";
import type { KubeObject } from "../k8s/object.js";
import type { JudgeContext, SubjectInstall } from "./subject-type.js";

/** For what may come from a chart. `alternates` are the other forms that its objects take in an upgrade. */
export async function judgeRelease(
  install: SubjectInstall,
  alternates: readonly KubeObject[],
  context: JudgeContext,
  out: Recorder,
): Promise<void> {
  let isUpgrade = false;
  // A cluster may have a chart's CRDs from elsewhere.
  const onUpdate = ({ ref }: KubeObject): boolean => (isUpgrade ||= ref.kind !== "CustomResourceDefinition");
  await context.judgeObjects({ ...install, onUpdate }, out);
  if (alternates.length > 0) await judgeAlternates({ ...install, objects: alternates }, context, out);
  // A template that fails only in an upgrade is a warning for as long as this may be an install.
  for (const [index, finding] of isUpgrade ? out.findings.entries() : [])
    if (finding.check === renderFailed.id) out.findings[index] = { ...finding, severity: "error" };
}

/** For other forms of objects that were judged already. Adds only what is wrong with these forms alone. */
async function judgeAlternates(install: SubjectInstall, context: JudgeContext, out: Recorder): Promise<void> {
  const alternates = new Recorder(out.subject, out.kind);
  await context.judgeObjects({ ...install, isAlternate: true }, alternates);
  const keyOf = ({ check, object, location, message }: Finding): string =>
    JSON.stringify([check, object, location?.path, message]);
  const known = new Set(out.findings.map(keyOf));
  for (const finding of alternates.findings) if (!known.has(keyOf(finding))) out.findings.push(finding);
  const failed = new Set(out.skipped.filter(({ cause }) => cause === "failed").map(({ check }) => check));
  for (const skip of alternates.skipped) if (skip.cause === "failed" && !failed.has(skip.check)) out.skipped.push(skip);
}
