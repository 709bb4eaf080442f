import { describeCheck, unchanged } from "../../../../test/support/bundle.js";

const DEPLOYMENTS = "spec.install.spec.deployments";

describeCheck("olm/csv-field-missing", {
  fires: [
    [(b) => delete b.csv.apiVersion, "apiVersion is absent", "apiVersion"],
    [(b) => (b.spec.displayName = ""), "spec.displayName", "spec.displayName"],
    [(b) => (b.spec.install = {}), "spec.install is", "spec.install"],
    [(b) => delete b.spec.install.strategy, "strategy", "spec.install.strategy"],
    [(b) => [delete b.install.deployments, (b.select = "")], "deployments", DEPLOYMENTS],
    [(b) => delete b.spec.install.spec, "deployments", DEPLOYMENTS],
    [
      (b) => [delete b.csv.metadata, (b.select = "")],
      "metadata is",
      "metadata",
      "csv-name-invalid",
      "examples-missing",
    ],
  ],
  silent: [(b) => (b.install.deployments = []), (b) => [delete b.spec.install.spec, (b.select = "")]],
});

describeCheck("olm/related-image-invalid", {
  fires: [
    [(b) => (b.spec.relatedImages = [{ name: "a" }]), "has no `image`", "spec.relatedImages[0].image"],
    [(b) => (b.spec.relatedImages = [{ image: "a@sha256:12" }]), '"a@sha256:12" is not', "spec.relatedImages[0].image"],
    [
      (b) => (b.spec.relatedImages = [{ image: "me:hunter2@example.com/a" }]),
      "me:***@example.com",
      "spec.relatedImages[0].image",
    ],
  ],
  silent: [(b) => (b.spec.relatedImages = [{ image: "example.com:5000/a/b:1" }])],
});

describeCheck("olm/annotation-wrong-case", {
  fires: [
    [(b) => (b.notes["olm.skiprange"] = "<1.0.0"), "spelt olm.skipRange", 'metadata.annotations["olm.skiprange"]'],
  ],
  silent: [(b) => (b.notes["olm.skipRange"] = "<1.0.0")],
});

describeCheck("olm/properties-annotation", {
  fires: [[(b) => (b.notes["olm.properties"] = ""), "CSV annotation", 'metadata.annotations["olm.properties"]']],
  silent: [unchanged],
});
