import { expect, test } from "vitest";
import { CSV, describeCheck, judge } from "../../../../test/support/bundle.js";

const target = (b, version) => (b.values["k8s-version"] = version);

describeCheck("olm/min-kube-version-missing", {
  fires: [[(b) => (b.spec.minKubeVersion = " "), "is not set", "spec.minKubeVersion"]],
  silent: [(b) => b.edit(CSV, (text) => text.replace("minKubeVersion", "MinKubeVersion"))],
});

describeCheck("olm/min-kube-version-invalid", {
  fires: [
    [(b) => (b.spec.minKubeVersion = "v1.21.0"), '"v1.21.0"', "spec.minKubeVersion"],
    [(b) => b.edit(CSV, (text) => text.replace("1.21.0", "1.20")), 'reads as "1.2"', "spec.minKubeVersion"],
  ],
  silent: [(b) => (b.spec.minKubeVersion = "1.22.0-0"), (b) => delete b.spec.minKubeVersion],
});

describeCheck("olm/k8s-version-invalid", {
  fires: [
    [(b) => target(b, "soon"), '"soon"', ""],
    [(b) => [target(b, "soon"), (b.select = "name=extra")], '"soon"', ""],
  ],
  silent: [(b) => target(b, "v1.29"), (b) => target(b, "")],
});

describeCheck("olm/target-below-min-kube-version", {
  fires: [[(b) => target(b, "1.9"), "needs Kubernetes 1.21.0, but the target is 1.9", "spec.minKubeVersion"]],
  silent: [(b) => [target(b, "1.21"), (b.spec.minKubeVersion = "1.21.9")]],
});

test("the target check is skipped, not passed, without a target", () => {
  expect(judge().skipped).toContainEqual(
    expect.objectContaining({ check: "olm/target-below-min-kube-version", cause: "off" }),
  );
});
