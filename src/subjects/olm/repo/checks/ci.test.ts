import { expect, test } from "vitest";
import { unchanged } from "../../../../../test/support/bundle.js";
import { describeCheck, judgeRepo } from "../../../../../test/support/repo.js";

describeCheck("catalog/update-graph-missing", {
  fires: [[(r) => (r.ci = ""), "replaces-mode applies", "updateGraph"]],
  silent: [(r) => [delete r.ci.updateGraph, r.useFbc()]],
});

describeCheck("catalog/update-graph-invalid", {
  fires: [[(r) => (r.ci.updateGraph = "semver"), '"semver"', "updateGraph", "ci-schema"]],
  silent: [(r) => (r.ci.updateGraph = "semver-mode")],
});

const MAPPING = "fbc.catalog_mapping[0]";

describeCheck("catalog/ci-schema", {
  given: (r) => r.useFbc(),
  fires: [
    [(r) => (r.ci = "a: ["), "cannot be read", ""],
    [(r) => (r.ci = "- a"), "not a map", ""],
    [(r) => (r.ci.reviewers = []), "must not be empty", "reviewers"],
    [(r) => (r.ci.reviewers = ["a", 7]), "must be a string", "reviewers[1]"],
    [(r) => (r.ci.merge = null), "true or false", "merge"],
    [(r) => (r.ci.fbc = []), "must be a map", "fbc"],
    [(r) => (r.ci.fbc.enable = true), "not a known key", "fbc.enable"],
    [(r) => (r.ci.fbc.version_promotion_strategy = "often"), "always or never", "fbc.version_promotion_strategy"],
    [(r) => delete r.ci.fbc.catalog_mapping[0].type, "is required", `${MAPPING}.type`],
    [
      (r) => r.ci.fbc.catalog_mapping[0].catalog_names.push("v4.17"),
      "must not repeat",
      `${MAPPING}.catalog_names`,
      "catalog-mapped-twice",
    ],
  ],
  silent: [(r) => [(r.ci.addReviewers = true), (r.ci.fbc.catalog_mapping[0].note = 1)], (r) => (r.ci = "# empty")],
});

const map = (r, catalog) => [
  r.useFbc(),
  r.ci.fbc.catalog_mapping.push({ template_name: "b.yaml", type: "olm.semver", catalog_names: [catalog] }),
];

describeCheck("catalog/catalog-mapped-twice", {
  fires: [
    [(r) => map(r, "v4.17"), 'v4.17 is mapped to "a.yaml" and "b.yaml"', "fbc.catalog_mapping[1].catalog_names[0]"],
  ],
  silent: [(r) => map(r, "v4.18")],
});

describeCheck("catalog/not-a-bundle", {
  fires: [[(r) => (r.files["operators/beacon/1.3.0/bundle/manifests/a.yaml"] = "a: 1"), "is no bundle", ""]],
  silent: [(r) => (r.files["operators/beacon/catalog-templates/a.yaml"] = "a: 1")],
});

test("catalog/not-fbc is the only finding on a valid operator, and goes with file-based catalogs", () => {
  const ids = (change) => judgeRepo(change, { withAdvice: true }).findings.map(({ check }) => check);
  expect([ids(unchanged), ids((r) => r.useFbc())]).toEqual([["catalog/not-fbc"], []]);
});
