import { describeCheck, unchanged } from "../../../../test/support/bundle.js";

describeCheck("olm/install-modes-missing", {
  fires: [[(b) => (b.spec.installModes = []), "absent or empty", "spec.installModes"]],
  silent: [unchanged],
});

describeCheck("olm/install-modes-none-supported", {
  fires: [[(b) => b.spec.installModes.pop(), "none of the install modes", "spec.installModes"]],
  silent: [(b) => delete b.spec.installModes],
});

describeCheck("olm/conversion-needs-all-namespaces", {
  given: (b) => (b.spec.webhookdefinitions = [{ conversionCRDs: ["beacons.lights.example.com"] }]),
  fires: [
    [(b) => (b.spec.installModes[0].supported = true), "OwnNamespace is supported", "spec.installModes[0].supported"],
    [
      (b) => (b.spec.installModes[1].supported = false),
      "AllNamespaces is not",
      "spec.installModes[1].supported",
      "install-modes-none-supported",
    ],
  ],
  silent: [unchanged],
});

describeCheck("olm/install-mode-duplicate", {
  fires: [[(b) => b.spec.installModes.push({ type: "OwnNamespace" }), '"OwnNamespace"', "spec.installModes[2].type"]],
  silent: [unchanged],
});
