import type { Problem } from "../../../core/check.js";
import type { Path } from "../../../core/value.js";
import type { Crd } from "../../../k8s/crd.js";
import type { Bundle } from "../bundle.js";

/** A problem with one CRD. Its message is led by the CRD's name. */
export type CrdProblem = [path: Path, problem: string, options?: { hideValue: true }];

export const REFUSED = "The API server refuses the CRD, and the install stops there.";

/** Applies a rule about one CRD to each in the bundle. */
export function forEachCrd(rule: (crd: Crd) => Iterable<CrdProblem>): (bundle: Bundle) => Generator<Problem> {
  return function* ({ crds }) {
    for (const crd of crds) {
      for (const [path, problem, options] of rule(crd.value)) {
        yield {
          message: `${crd.ref.name || "a CRD without a name"}: ${problem}`,
          at: options ? crd.atKey(...path) : crd.at(...path),
        };
      }
    }
  };
}
