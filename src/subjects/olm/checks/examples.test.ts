import { describeCheck, unchanged } from "../../../../test/support/bundle.js";

const EXAMPLES = "metadata.annotations.alm-examples";
const BEACON = { apiVersion: "lights.example.com/v1", kind: "Beacon" };
const examples = (b, value) => (b.notes["alm-examples"] = typeof value === "string" ? value : JSON.stringify(value));
const ownService = (b) => (b.spec.apiservicedefinitions = { owned: [{ group: "a.b", version: "v1", kind: "C" }] });

describeCheck("olm/examples-missing", {
  fires: [[(b) => delete b.notes["alm-examples"], "no alm-examples", EXAMPLES]],
  silent: [(b) => [(b.notes["olm.examples"] = "[]"), delete b.notes["alm-examples"]], (b) => examples(b, "")],
});

describeCheck("olm/examples-ambiguous", {
  fires: [[(b) => (b.notes["olm.examples"] = "broken"), "is ignored", 'metadata.annotations["olm.examples"]']],
  silent: [unchanged],
});

describeCheck("olm/examples-invalid", {
  fires: [
    [(b) => examples(b, "[\n{]"), "not valid JSON, at line 2 of its value", EXAMPLES],
    [(b) => examples(b, BEACON), "not a JSON array", EXAMPLES],
    [(b) => examples(b, [BEACON, null]), "example 2 in alm-examples has no kind", EXAMPLES],
  ],
  silent: [(b) => examples(b, "null"), (b) => examples(b, "")],
});

describeCheck("olm/owned-crd-name-invalid", {
  fires: [
    [
      (b) => (b.owned[0].name = "beacons"),
      '"beacons"',
      "spec.customresourcedefinitions.owned[0].name",
      "owned-crd-missing",
      "crd-not-owned",
      "example-api-not-provided",
    ],
  ],
  silent: [unchanged],
});

describeCheck("olm/example-api-not-provided", {
  fires: [
    [
      (b) => examples(b, [BEACON, { ...BEACON, apiVersion: "v2" }]),
      "but the CSV owns Beacon (lights.example.com/v1)",
      `${EXAMPLES}[1]`,
    ],
    [
      (b) => examples(b, [BEACON, { apiVersion: "v1", kind: "Pod" }, { apiVersion: "v1", kind: "Pod" }]),
      "example 2 is of Pod (v1)",
      `${EXAMPLES}[1]`,
    ],
  ],
  silent: [(b) => [ownService(b), examples(b, [{ apiVersion: "a.b/v1", kind: "C" }])]],
});

describeCheck("olm/api-example-missing", {
  fires: [
    [(b) => examples(b, []), "Beacon (lights.example.com/v1)", "spec.customresourcedefinitions.owned[0]"],
    [(b) => ownService(b), "C (a.b/v1)", "spec.apiservicedefinitions.owned[0]"],
  ],
  silent: [(b) => delete b.notes["alm-examples"], (b) => examples(b, "[{]")],
});
