import { key, unchanged } from "../../../../../test/support/bundle.js";
import { describeCheck, RANGE } from "../../../../../test/support/repo.js";

const SKIP_RANGE = 'metadata.annotations["olm.skipRange"]';
const range = (r, text) => (r.b.notes["olm.skipRange"] = text);

describeCheck("catalog/replaces-malformed", {
  fires: [[(r) => (r.b.spec.replaces = "beacon"), '"beacon" holds no version', "spec.replaces"]],
  silent: [(r) => (r.b.spec.replaces = "")],
});

describeCheck("catalog/skips-malformed", {
  fires: [[(r) => (r.b.spec.skips = ["beacon.v0.9.0", "old"]), '"old"', "spec.skips[1]"]],
  silent: [(r) => [(r.b.spec.skips = ["old"]), (r.ci.updateGraph = "semver-mode")]],
});

describeCheck("catalog/replaces-self", {
  fires: [
    [
      (r) => (r.b.spec.replaces = "beacon.v1.2.0"),
      "its own version",
      "spec.replaces",
      "upgrade-loop",
      "dangling-bundle",
    ],
  ],
  silent: [unchanged],
});

describeCheck("catalog/replaces-not-found", {
  fires: [
    [(r) => (r.b.spec.replaces = "bacon.v1.1.0"), "did you mean beacon.v1.1.0?", "spec.replaces"],
    [(r) => [delete r.bundles["1.1.0"], (r.ci.updateGraph = "semver-mode")], '"beacon.v1.1.0"', "spec.replaces"],
  ],
  silent: [(r) => (r.middle.annotations[key("channels")] = "fast"), (r) => [delete r.bundles["1.1.0"], r.useFbc()]],
});

describeCheck("catalog/replaces-not-available", {
  fires: [
    [(r) => (r.middle.annotations[RANGE] = "v4.12-v4.20"), "OpenShift 4.21 and 4.22", "spec.replaces"],
    [(r) => [delete r.b.annotations[RANGE], delete r.b.spec.minKubeVersion], "OpenShift 4.6, ", "spec.replaces"],
  ],
  silent: [
    (r) => (r.b.annotations[RANGE] = "=v4.13"),
    (r) => [(r.middle.annotations[RANGE] = "v4.12-v4.20"), (r.settings.catalogVersions = [{ major: 4, minor: 20 }])],
  ],
});

describeCheck("catalog/pruned-graph", {
  given: (r) => [range(r, "<1.2.0"), (r.ci.updateGraph = "semver-mode")],
  fires: [[(r) => delete r.b.spec.replaces, 'may prune channel "stable"', `${SKIP_RANGE}.stable`]],
  silent: [unchanged, (r) => [delete r.b.spec.replaces, (r.b.annotations[key("channels")] = "fast")]],
});

describeCheck("catalog/skip-range-invalid", {
  fires: [[(r) => range(r, "<v1.2.0"), '"<v1.2.0"', SKIP_RANGE]],
  silent: [(r) => range(r, "1.0.x || 1.1.x")],
});

describeCheck("catalog/skip-range-not-below", {
  fires: [
    [(r) => range(r, ">1.2.0"), "own version, 1.2.0", SKIP_RANGE],
    [(r) => range(r, "<1.0.0 || 2.x"), "does not end below", SKIP_RANGE],
    [(r) => range(r, "<=1.2.0"), "does not end below", SKIP_RANGE, "upgrade-loop"],
  ],
  silent: [
    (r) => range(r, ">=1.0.0 <1.2.0"),
    (r) => [(r.b.csv.metadata.name = "beacon.v1.2.0-rc.1"), range(r, "<1.2.0")],
  ],
});
