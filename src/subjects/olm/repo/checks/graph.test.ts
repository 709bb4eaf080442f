import { expect, test } from "vitest";
import { key, unchanged } from "../../../../../test/support/bundle.js";
import { describeCheck, judgeRepo } from "../../../../../test/support/repo.js";

const CHANNEL = `annotations["${key("channels")}"].stable`;
const SKIP_RANGE = 'metadata.annotations["olm.skipRange"].stable';
const jump = (r) => (r.b.spec.replaces = "beacon.v1.0.0");
const range = (bundle, text) => (bundle.notes["olm.skipRange"] = text);

describeCheck("catalog/dangling-bundle", {
  given: jump,
  fires: [
    [unchanged, 'in channel "stable", nothing upgrades 1.1.0; the head is 1.2.0', CHANNEL],
    [(r) => range(r.b, "^1.1.0"), "1.1.0", CHANNEL, "skip-range-invalid"],
    [(r) => [range(r.b, "<1.2.0"), (r.settings.strictGraph = true)], "1.1.0", CHANNEL],
  ],
  silent: [
    (r) => (r.b.spec.skips = ["renamed.1.1.0"]),
    (r) => range(r.b, ">= 1.1.0 <1.2.0"),
    (r) => (r.ci.updateGraph = "semver-mode"),
    (r) => r.useFbc(),
    (r) => [(r.b.annotations[key("channels")] = "fast"), (r.middle.spec.replaces = "")],
  ],
});

describeCheck("catalog/upgrade-loop", {
  fires: [
    [
      (r) => (r.first.spec.replaces = "beacon.v1.2.0"),
      "in a circle through 1.0.0, 1.1.0 and 1.2.0",
      "spec.replaces.stable",
    ],
    [(r) => (r.middle.spec.skips = ["beacon.v1.2.0"]), "through 1.1.0 and 1.2.0", "spec.skips[0].stable"],
    [(r) => range(r.middle, "<=1.1.0"), "1.1.0 can be upgraded to itself", SKIP_RANGE],
  ],
  silent: [
    (r) => range(r.middle, "<1.1.0"),
    (r) => [(r.b.csv.metadata.name = "beacon.v1.2.0-rc.1"), range(r.b, "<1.2.0")],
    (r) => Object.assign(r.first.spec, { replaces: "", skips: null }),
  ],
});

describeCheck("catalog/skip-range-only", {
  given: jump,
  fires: [[(r) => range(r.b, "<1.2.0"), "only a skipRange upgrades 1.1.0", CHANNEL]],
  silent: [unchanged, (r) => [range(r.b, "<1.2.0"), (r.b.spec.skips = ["beacon.v1.1.0"])]],
});

test.for([
  [(r) => (r.ci.updateGraph = "magic"), "updateGraph is"],
  [(r) => (r.first.spec.skips = ["beacon"]), "holds no version"],
  [(r) => (r.first.spec.skips = "beacon.v0.1.0"), "is not a list"],
  [(r) => (r.first.csv.metadata.name = "beacon"), "holds no version"],
  [(r) => (r.first.files["metadata/annotations.yaml"] = "["), "cannot be read"],
  [(r) => (r.ci = "a: ["), "cannot be read"],
])("a graph that cannot be built is not passed (%#)", ([change, reason]: any) => {
  const stops = judgeRepo(change).skipped.filter(({ check }) =>
    ["catalog/dangling-bundle", "catalog/upgrade-loop"].includes(check),
  );
  const failed = { cause: "failed", reason: expect.stringContaining(reason) };
  expect(stops).toMatchObject([failed, failed]);
});
