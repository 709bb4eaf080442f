import { describeCheck, unchanged } from "../../../../test/support/bundle.js";

const WARNING = "spec.versions[0].deprecationWarning";
const status = { status: {} };
const two = (first, second) => [
  { name: "v1", storage: true, ...first },
  { name: "v2", ...second },
];

describeCheck("olm/crd-versions-invalid", {
  fires: [
    [(b) => (b.version.storage = false), "not 0", "spec.versions"],
    [(b) => b.crd.spec.versions.push({ ...b.version, name: "V2", storage: false }), '"V2"', "spec.versions[1].name"],
    [(b) => b.crd.spec.versions.push({ ...b.version, storage: false }), "twice", "spec.versions[1]", "crd-duplicate"],
    [(b) => (b.version.deprecationWarning = "old"), "deprecated is not", WARNING],
    [(b) => Object.assign(b.version, { deprecated: true, deprecationWarning: "old\n" }), "unprintable", WARNING],
    [(b) => Object.assign(b.version, { deprecated: true, deprecationWarning: "é".repeat(129) }), "256 bytes", WARNING],
    [(b) => b.toBeta({ version: "v2", versions: two({}, {}) }), "not the first", "spec.version", "removed-api"],
    [
      (b) => b.toBeta({ subresources: status, versions: two({ subresources: status }, {}) }),
      "exclude",
      "spec.subresources",
      "removed-api",
    ],
    [(b) => b.toBeta({ versions: [b.version] }), "the same schema", "spec.versions[0].schema", "removed-api"],
  ],
  silent: [
    (b) => Object.assign(b.version, { deprecated: true, deprecationWarning: "Use v2, s'il vous plaît." }),
    (b) => b.toBeta({ versions: two({ subresources: status }, {}) }),
  ],
});

describeCheck("olm/crd-preserve-unknown-fields", {
  fires: [
    [(b) => (b.crd.spec.preserveUnknownFields = true), "keeps unknown fields", "spec.preserveUnknownFields"],
    [
      (b) => [b.toBeta(), (b.values["k8s-version"] = "1.22")],
      "by default",
      "spec.preserveUnknownFields",
      "removed-api",
    ],
    [
      (b) => [b.toBeta(), (b.values["extra:k8s-version"] = "1.22")],
      "by default",
      "spec.preserveUnknownFields",
      "removed-api",
    ],
  ],
  silent: [
    (b) => b.toBeta(),
    (b) => [b.toBeta({ preserveUnknownFields: false }), (b.values["k8s-version"] = "1.22")],
    (b) => [b.toBeta(), Object.assign(b.values, { "extra:k8s-version": "1.22", "operatorhub:k8s-version": "1.21" })],
  ],
});

describeCheck("olm/crd-schema-missing", {
  fires: [[(b) => (b.version.schema = {}), '"v1" has no schema', "spec.versions[0].schema.openAPIV3Schema"]],
  silent: [unchanged, (b) => b.toBeta()],
});
