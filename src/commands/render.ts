import { UsageError } from "../core/errors.js";
import type { Report } from "../core/report.js";
import { isMap } from "../core/value.js";
import type { Value } from "../core/value.js";
import { mapAt } from "../gitops/fields.js";
import { objectsOf } from "../run/changes/yields.js";
import type { Addressed } from "../run/changes/yields.js";
import { conclude } from "../run/gate/conclude.js";
import { collectInstalls } from "../run/installs.js";
import { failIfNothingJudged, notesOnScope } from "../run/scope.js";
import { findType } from "../run/subject-types.js";
import { prepareCheck } from "./check/prepare.js";
import type { CheckOptions } from "./check/prepare.js";
import { secretHider } from "./render-secrets.js";

export type RenderOptions = Omit<
  CheckOptions,
  "changedSince" | "policy" | "data" | "baseline" | "failOnWarn" | "failOnUnchecked"
>;

export interface RenderedObject {
  /** The id of the subject that installs it. */
  subject: string;
  /** With the namespace that it goes to, where that is known. */
  value: Value;
}

export interface Rendered {
  objects: RenderedObject[];
  /** What stood in the way. The objects themselves are not judged, and the verdict is go only if none is missing. */
  report: Report;
}

/** The objects that the paths would install. Secrets are hidden unless `showValues` is set. Throws a `UsageError`. */
export async function render(paths: readonly string[], given: RenderOptions = {}): Promise<Rendered> {
  const { config } = given;
  // What decides a verdict has no say in what is installed.
  const settings = config && {
    file: config.file,
    k8sVersion: config.k8sVersion,
    against: config.against,
    exclude: config.exclude,
    charts: config.charts,
    targets: config.targets,
  };
  const { options, search, run } = await prepareCheck(paths, { ...given, config: settings, skipsTestValues: true });
  try {
    if (!search.jobs.some(({ kind }) => findType(kind)?.givesObjects))
      throw new UsageError("there is nothing to render: no manifest, chart, kustomization, helmfile or application");
    const { installs, judgements } = await collectInstalls(search.jobs, run);
    const whole = installs
      .filter(({ application }) => !application?.isLeftOut)
      .flatMap((install) =>
        objectsOf([install]).map((item) => ({ subject: install.subject, value: withNamespace(item) })),
      );
    const hide = options.showValues ? undefined : secretHider(whole.map(({ value }) => value));
    const objects = hide ? whole.map(({ subject, value }) => ({ subject, value: hide(value) })) : whole;
    const judged = failIfNothingJudged(judgements, search.found, false);
    return { objects, report: conclude(judged, { failOnUnchecked: true }, { notes: notesOnScope(search.found) }) };
  } finally {
    search.close();
  }
}

function withNamespace({ object, ref }: Addressed): Value {
  const value = object.typedValue;
  if (!isMap(value) || !ref.namespace) return value;
  return { ...value, metadata: { ...mapAt(value, "metadata"), namespace: ref.namespace } };
}
