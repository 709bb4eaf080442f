import { expect, test } from "vitest";
import { unchanged } from "../../../../../test/support/bundle.js";
import { describeCheck, judgeFbc } from "../../../../../test/support/catalog.js";

describeCheck("catalog/fbc-channel-empty", {
  fires: [
    [
      (c) => c.documents.push({ ...c.channel, name: "fast", entries: [] }),
      'channel "fast" of beacon has no entries',
      "entries",
    ],
  ],
  silent: [unchanged],
});

describeCheck("catalog/fbc-no-head", {
  fires: [[(c) => (c.entries[0].skips = ["beacon.v1.2.0"]), "has no head", "entries"]],
  silent: [unchanged],
});

describeCheck("catalog/fbc-multiple-heads", {
  given: (c) => delete c.entries[2].replaces,
  fires: [[(c) => (c.entries[2].skipRange = "<1.2.0"), "2 heads: beacon.v1.1.0 and beacon.v1.2.0", "entries"]],
  silent: [(c) => (c.entries[2].skips = ["beacon.v1.0.0", "beacon.v1.1.0"])],
});

describeCheck("catalog/fbc-replaces-cycle", {
  given: (c) => (c.entries[0].replaces = "beacon.v1.1.0"),
  fires: [[unchanged, "leads back to beacon.v1.1.0", "entries[0].replaces"]],
  silent: [(c) => (c.entries[2].skips = ["beacon.v1.0.0"])],
});

describeCheck("catalog/fbc-stranded", {
  fires: [[(c) => (c.entries[2].skips = ["beacon.v1.1.0"]), "no way from beacon.v1.0.0", "entries[0].name"]],
  silent: [(c) => (c.entries[2].skips = ["beacon.v1.0.0"])],
});

describeCheck("catalog/fbc-skip-empty", {
  fires: [[(c) => (c.entries[2].skips = ["gone", ""]), "empty item", "entries[2].skips[1]"]],
  silent: [(c) => (c.entries[2].skips = [])],
});

test("an invalid skipRange is an error in a catalog", () => {
  const { findings } = judgeFbc((c) => (c.entries[2].skipRange = "^1.0.0"));
  expect(findings).toMatchObject([
    { check: "catalog/skip-range-invalid", severity: "error", location: { path: ["entries", 2, "skipRange"] } },
  ]);
});
