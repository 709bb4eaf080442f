import { CRD, describeCheck, unchanged } from "../../../../test/support/bundle.js";

const OWNED = "spec.customresourcedefinitions.owned";

describeCheck("olm/crd-duplicate", {
  fires: [[(b) => (b.files["manifests/copy.yaml"] = b.crd), "Beacon (lights.example.com/v1)", "spec.versions[0].name"]],
  silent: [(b) => b.toBeta({ versions: [{ name: "v1", storage: true }] })],
});

describeCheck("olm/owned-crd-missing", {
  fires: [
    [(b) => delete b.files[CRD], "no CRD in the bundle declares it", `${OWNED}[0]`],
    [(b) => (b.version.name = "v2"), "Beacon (lights.example.com/v1)", `${OWNED}[0]`, "crd-not-owned"],
    [(b) => b.owned.push(b.owned[0]), "twice", `${OWNED}[1]`],
  ],
  silent: [(b) => (b.owned[0].name = "other.lights.example.com"), (b) => b.toBeta()],
});

describeCheck("olm/crd-not-owned", {
  fires: [
    [
      (b) => [b.owned.pop(), (b.notes["alm-examples"] = "[]")],
      "no version of Beacon.lights.example.com",
      "metadata.name",
    ],
  ],
  silent: [(b) => b.crd.spec.versions.push({ ...b.version, name: "v2", storage: false })],
});

describeCheck("olm/crd-description-missing", {
  fires: [
    [(b) => delete b.owned[0].description, "the owned CRD", `${OWNED}[0].description`],
    [
      (b) => (b.spec.customresourcedefinitions.required = [{ name: "a.b.c" }]),
      'the required CRD "a.b.c"',
      "spec.customresourcedefinitions.required[0].description",
    ],
  ],
  silent: [unchanged],
});
