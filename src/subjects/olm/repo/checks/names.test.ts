import { expect, test } from "vitest";
import { key, unchanged } from "../../../../../test/support/bundle.js";
import { describeCheck, judgeRepo } from "../../../../../test/support/repo.js";

const PACKAGE = `annotations["${key("package")}"]`;
const all = (r) => Object.values<any>(r.bundles);
const inPackage = (bundle, name) => (bundle.annotations[key("package")] = name);
const rename = (bundle, name) => (bundle.csv.metadata.name = bundle.csv.metadata.name.replace("beacon", name));

describeCheck("catalog/package-name-missing", {
  fires: [[(r) => inPackage(r.b, ""), "not set", PACKAGE]],
  silent: [(r) => inPackage(r.first, "")],
});

describeCheck("catalog/csv-name-invalid", {
  fires: [[(r) => (r.b.csv.metadata.name = "beacon"), "holds no version", "metadata.name"]],
  silent: [(r) => (r.b.csv.metadata.name = "beacon.1.2.0")],
});

describeCheck("catalog/name-changed", {
  fires: [
    [
      (r) => rename(r.b, "tower"),
      'the CSV name is "tower", but "beacon"',
      "metadata.name",
      "csv-names-differ",
      "package-csv-name-mismatch",
    ],
    [
      (r) => inPackage(r.b, "tower"),
      "the package name",
      PACKAGE,
      "package-csv-name-mismatch",
      "package-dir-name-mismatch",
    ],
  ],
  silent: [(r) => inPackage(r.first, "tower")],
});

describeCheck("catalog/name-history-mixed", {
  fires: [[(r) => inPackage(r.first, "tower"), 'more than one package name: "beacon" and "tower"', PACKAGE]],
  silent: [(r) => inPackage(r.b, "tower")],
});

describeCheck("catalog/package-csv-name-mismatch", {
  fires: [
    [(r) => [all(r).map((bundle) => rename(bundle, "tower")), r.useFbc()], 'the CSV is named "tower"', "metadata.name"],
  ],
  silent: [unchanged],
});

describeCheck("catalog/package-dir-name-mismatch", {
  fires: [
    [
      (r) => all(r).map((bundle) => inPackage(bundle, "tower")),
      'its folder is "beacon"',
      PACKAGE,
      "package-csv-name-mismatch",
    ],
  ],
  silent: [unchanged],
});

test("a wrong folder is an error only for an operator's first bundle", () => {
  const severity = (change) =>
    judgeRepo((r) => [inPackage(r.b, "tower"), change(r)]).findings.find(
      ({ check }) => check === "catalog/package-dir-name-mismatch",
    ).severity;
  expect([severity(unchanged), severity((r) => (r.bundles = { "1.2.0": r.b }))]).toEqual(["warning", "error"]);
});

describeCheck("catalog/version-dir-mismatch", {
  fires: [[(r) => (r.b.spec.version = "1.2.1"), 'the folder is "1.2.0"', "spec.version"]],
  silent: [unchanged],
});

describeCheck("catalog/csv-names-differ", {
  fires: [[(r) => rename(r.first, "tower"), '"beacon" (2) and "tower" (1)', "metadata.name", "name-history-mixed"]],
  silent: [(r) => [rename(r.first, "tower"), r.useFbc()]],
});
