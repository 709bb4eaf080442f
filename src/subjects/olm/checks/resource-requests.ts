import { defineCheck } from "../../../core/check.js";
import { listOf, quote } from "../../../core/words.js";
import type { Bundle } from "../bundle.js";
import { containers } from "../csv.js";

const WHY = "The scheduler cannot plan for the pod, and a namespace with a quota refuses it.";
const REMEDY = "Set resources.requests.cpu and resources.requests.memory.";

export const resourceRequestsMissing = defineCheck({
  id: "olm/resource-requests-missing",
  severity: "warning",
  summary: "A container of the operator requests no resources.",
  why: WHY,
  remedy: REMEDY,
  *run({ csv }: Bundle) {
    for (const { value, path } of containers(csv)) {
      if (value.resources?.requests) continue;
      yield {
        message: `the container ${quote(value.name ?? "")} has no resource requests`,
        at: csv.at(...path, "resources", "requests"),
      };
    }
  },
});

export const resourceRequestsPartial = defineCheck({
  id: "olm/resource-requests-partial",
  severity: "warning",
  summary: "A container of the operator has requests, but not for both CPU and memory.",
  why: WHY,
  remedy: REMEDY,
  *run({ csv }: Bundle) {
    for (const { value, path } of containers(csv)) {
      const requests = value.resources?.requests;
      const missing = ["cpu", "memory"].filter((resource) => requests && requests[resource] === undefined);
      if (missing.length === 0) continue;
      yield {
        message: `the container ${quote(value.name ?? "")} requests no ${listOf(missing, "or")}`,
        at: csv.at(...path, "resources", "requests"),
      };
    }
  },
});
