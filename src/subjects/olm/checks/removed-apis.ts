import { defineCheck } from "../../../core/check.js";
import { adviseOnRemoval, describeRemoval, findRemoval } from "../../../k8s/removals.js";
import type { Bundle } from "../bundle.js";
import { crdDescriptions, located } from "../csv.js";
import { removalSeverity } from "./kube-versions.js";

export const removedApi = defineCheck({
  id: "olm/removed-api",
  severity: "error",
  summary: "The bundle uses an API version that Kubernetes has removed.",
  why:
    "It cannot be installed from that release on. This is an error when the target or spec.minKubeVersion has " +
    "reached the removal, or when neither is known and the removal came in 1.22 or before. Otherwise it is a warning.",
  remedy: "Move the object to the API version that the finding names.",
  needs: ["k8sVersionOption"],
  *run({ objects, csv }: Bundle, { k8sVersionOption }) {
    for (const object of objects) {
      const removal = findRemoval(object.ref);
      if (!removal?.removedIn) continue;
      yield {
        message: `${object.title} uses ${describeRemoval(removal)}`,
        severity: removalSeverity(removal.removedIn, csv, k8sVersionOption),
        remedy: adviseOnRemoval(removal),
        at: object.at("apiVersion"),
      };
    }

    for (const description of crdDescriptions(csv, "owned", "required")) {
      for (const {
        value: { version = "", kind = "" },
        path,
      } of located(description.value.resources, ...description.path, "resources")) {
        const removal = findRemoval({ apiVersion: version, kind });
        // operator-sdk holds these lists, which are only shown in consoles, to the removals of one release.
        if (removal?.removedIn !== "1.25") continue;
        yield {
          message: `${description.value.name} says that it creates a ${kind} in ${describeRemoval(removal)}`,
          severity: removalSeverity(removal.removedIn, csv, k8sVersionOption),
          remedy: adviseOnRemoval(removal),
          at: csv.at(...path, "version"),
        };
      }
    }
  },
});
