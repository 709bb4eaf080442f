import { ANNOTATIONS, CSV } from "../../../../../test/support/bundle.js";
import { describeCheck, RANGE } from "../../../../../test/support/repo.js";

const AT_RANGE = `annotations["${RANGE}"]`;
const MINIMUM = "spec.minKubeVersion";

/** Both are written without quotes. */
function offer(r, minimum, range) {
  r.bundles = { "1.2.0": r.b };
  delete r.b.spec.replaces;
  r.b.edit(CSV, (text) => text.replace("1.21.0", minimum));
  r.b.edit(ANNOTATIONS, (text) => text.replace("v4.12", range));
}

describeCheck("catalog/min-kube-version-invalid", {
  fires: [[(r) => offer(r, "v1.21.0", "soon"), '"v1.21.0"', MINIMUM]],
  silent: [(r) => offer(r, "1.21-rc+b", "v4.12")],
});

describeCheck("catalog/openshift-versions-missing", {
  fires: [[(r) => offer(r, "1.21.0", ""), "is not", AT_RANGE]],
  silent: [(r) => offer(r, "", "")],
});

describeCheck("catalog/openshift-versions-invalid", {
  fires: [[(r) => offer(r, "1.21.0", "v4.12-latest"), '"v4.12-latest"', AT_RANGE]],
  silent: [(r) => offer(r, "1.21.0", "4.12.1 - 5.0")],
});

describeCheck("catalog/openshift-versions-comma", {
  fires: [[(r) => offer(r, "1.21.0", "v4.13,v4.12"), "its lowest version", AT_RANGE]],
  silent: [(r) => offer(r, "1.18.0", "v4.6,v4.5")],
});

describeCheck("catalog/min-kube-version-conflict", {
  fires: [
    [(r) => offer(r, "1.23", "4.9-4.15"), "Kubernetes 1.23, but is offered on OpenShift 4.9", MINIMUM],
    [(r) => offer(r, "1.30", "v4.15"), "Kubernetes 1.30, but is offered on OpenShift 4.15 and 4.16", MINIMUM],
    [(r) => offer(r, "1.32.0", "v4.18-v4.20"), "OpenShift 4.18", MINIMUM],
  ],
  silent: [(r) => offer(r, "1.23.0", "4.10"), (r) => offer(r, "1.32.0", "=v4.19"), (r) => offer(r, "1.99.0", "v5.1")],
});

describeCheck("catalog/min-kube-version-patch", {
  fires: [[(r) => offer(r, "1.21.1", "v4.8"), "OpenShift 4.8", MINIMUM]],
  silent: [(r) => offer(r, "1.21.1", "v4.9"), (r) => offer(r, "1.21.1", "v4.7")],
});
