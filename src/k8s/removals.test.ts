import { expect, test } from "vitest";
import { kubeVersion } from "../version/kube-version.js";
import { adviseOnRemoval, describeRemoval, findRemoval, statusAt } from "./removals.js";
import table from "./removals.json" with { type: "json" };

test.for([
  ["batch/v1beta1", "CronJob", "1.25", "Move it to batch/v1."],
  ["batch/v2alpha1", "CronJob", "1.20", "Move it to batch/v1beta1, and to batch/v1 from 1.21 on."],
  ["extensions/v1beta1", "Ingress", "1.15", "Move it to networking.k8s.io/v1, which is served from 1.19 on."],
  [
    "extensions/v1beta1",
    "PodSecurityPolicy",
    "1.30",
    "No successor kind; use Pod Security admission or a policy webhook.",
  ],
  ["settings.k8s.io/v1alpha1", "PodPreset", "1.30", "It has no successor. Stop installing this object."],
  ["v1", "Endpoints", "1.33", "Move it to EndpointSlice in discovery.k8s.io/v1."],
])("%s %s on %s: %s", ([apiVersion, kind, target, advice]) => {
  expect(adviseOnRemoval(findRemoval({ apiVersion, kind }), kubeVersion(target))).toBe(advice);
});

test("minor versions compare as numbers", () => {
  const removal = findRemoval({ apiVersion: "apps/v1beta2", kind: "Deployment" });
  expect(["1.8", "1.9", "1.15", "1.16", "2.0"].map((target) => statusAt(removal, kubeVersion(target))).join(" ")).toBe(
    "current deprecated deprecated removed removed",
  );
});

test("a removal that is only planned says so", () => {
  expect(describeRemoval(table.apis.find(({ planned }: any) => planned))).toContain("due to be removed");
});

test("the advice never leads to an API that the target has removed", () => {
  for (const row of table.apis) {
    for (let minor = 8; minor <= 44; minor++) {
      const target = kubeVersion(`1.${minor}`);
      const apiVersion = /^Move it to (\S+?)[.,](?: |$)/.exec(adviseOnRemoval(row, target))?.[1];
      const next = findRemoval({ apiVersion, kind: row.kind });
      expect(next && statusAt(next, target)).not.toBe("removed");
    }
  }
});
