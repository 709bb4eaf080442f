import { describeCheck } from "../../../../test/support/bundle.js";

const APPROVAL = "api-approved.kubernetes.io";

function inGroup(b, group, annotations = {}) {
  b.crd.spec.group = group;
  b.crd.metadata = { name: `beacons.${group}`, annotations };
  b.owned[0].name = `beacons.${group}`;
  b.notes["alm-examples"] = JSON.stringify([{ apiVersion: `${group}/v1`, kind: "Beacon" }]);
}

describeCheck("olm/crd-name-invalid", {
  fires: [
    [(b) => (b.crd.metadata.name = "beacon.lights.example.com"), '"beacons.lights.example.com"', "metadata.name"],
  ],
  silent: [(b) => inGroup(b, "a.b")],
});

describeCheck("olm/crd-metadata-invalid", {
  fires: [
    [(b) => (b.crd.metadata.namespace = "system"), "no namespace", "metadata.namespace"],
    [(b) => (b.crd.metadata.labels = { tier: "-" }), "invalid value", "metadata.labels.tier"],
  ],
  silent: [(b) => (b.crd.metadata.labels = { tier: 1 })],
});

describeCheck("olm/crd-api-approval-missing", {
  fires: [
    [(b) => inGroup(b, "lights.k8s.io"), "is not set", `metadata.annotations["${APPROVAL}"]`],
    [
      (b) => inGroup(b, "kubernetes.io", { [APPROVAL]: "yes please" }),
      "neither a URL",
      `metadata.annotations["${APPROVAL}"]`,
    ],
  ],
  silent: [
    (b) => inGroup(b, "lights.x-k8s.io"),
    (b) => inGroup(b, "k8s.io", { [APPROVAL]: "unapproved, a trial" }),
    (b) => inGroup(b, "k8s.io", { [APPROVAL]: "https://example.com/pull/1#ok" }),
  ],
});

describeCheck("olm/crd-group-invalid", {
  fires: [[(b) => inGroup(b, "lights"), '"lights"', "spec.group"]],
  silent: [(b) => inGroup(b, "a.b")],
});

describeCheck("olm/crd-scope-invalid", {
  fires: [
    [(b) => delete b.crd.spec.scope, "not set", "spec.scope"],
    [(b) => (b.crd.spec.scope = "cluster"), '"cluster"', "spec.scope"],
  ],
  silent: [(b) => b.toBeta()],
});

describeCheck("olm/crd-names-invalid", {
  fires: [
    [(b) => (b.crd.spec.names.shortNames = ["bc", "BC"]), '"BC"', "spec.names.shortNames[1]"],
    [(b) => (b.crd.spec.names.singular = "1beacon"), '"1beacon"', "spec.names.singular"],
    [(b) => (b.crd.spec.names.listKind = "Beacon"), "same as kind", "spec.names.listKind"],
    [(b) => delete b.crd.spec.names.kind, "kind is not set", "spec.names.kind", "owned-crd-missing", "crd-not-owned"],
  ],
  silent: [(b) => Object.assign(b.crd.spec.names, { listKind: "Beacons", categories: ["all"] })],
});
