import * as fc from "fast-check";
import { expect, test } from "vitest";
import { unchanged } from "../../../../../test/support/bundle.js";
import { catalogText, describeCheck, judgeFbc } from "../../../../../test/support/catalog.js";

const asJsonStream = (c) =>
  (c.files["beacon/catalog.yaml"] = c.documents.map((document) => JSON.stringify(document, null, 2)).join("\n"));

describeCheck("catalog/fbc-malformed", {
  fires: [
    [(c) => (c.files["beacon/catalog.yaml"] = c.text().replace("entries:", "entries: [")), "cannot be read", ""],
    [(c) => (c.files["beacon/README.md"] = "Read me."), "not a map", ""],
    [(c) => (c.channel.entries = "none"), "must be a list", "entries"],
    [(c) => (c.channel.name = 4.1), "must be a string", "name"],
    [(c) => c.documents.push({ schema: "example.com/note", name: null }), "has no value", "name"],
    [(c) => (c.pkg.Name = "beacon"), "only in case", "Name"],
    [(c) => (c.pkg.icon = { base64data: "?" }), "not base64", "icon.base64data"],
  ],
  silent: [
    asJsonStream,
    (c) => c.documents.push({ schema: "example.com/note", entries: 1 }),
    (c) => Object.assign(c.files, { "beacon/README.md": "Read me.", ".indexignore": "*.md\n" }),
  ],
});

describeCheck("catalog/fbc-schema-missing", {
  fires: [
    [(c) => c.documents.push({ name: "a" }), "no schema", "schema"],
    [(c) => (c.files["beacon/catalog.yaml"] = `# Generated.\n${c.text()}`), "only comments or blank lines", ""],
    [(c) => (c.files["beacon/catalog.yaml"] = `${c.text()}---\n\n`), "only comments or blank lines", ""],
    [
      (c) =>
        Object.assign(c.files, {
          ".indexignore": "*.txt",
          "beacon/.indexignore": "!a.txt",
          "beacon/a.txt": "a: 1",
          "b.txt": "b: 1",
        }),
      "no schema",
      "schema",
    ],
  ],
  silent: [
    (c) => [(c.pkg.SCHEMA = c.pkg.schema), delete c.pkg.schema],
    (c) => (c.files["beacon/catalog.yaml"] = `${c.text()}---\n`),
    (c) => (c.files["beacon/catalog.yaml"] = `${c.text()}---\n---\nschema: example.com/note\n`),
    (c) => (c.files["beacon/nothing.yaml"] = ""),
  ],
});

describeCheck("catalog/fbc-name-missing", {
  fires: [
    [(c) => c.documents.push({ ...c.channel, name: "" }), "an olm.channel has no name", "name"],
    [(c) => c.entries.push({}), 'an entry of channel "stable"', "entries[3].name"],
  ],
  silent: [unchanged],
});

describeCheck("catalog/fbc-package-name-invalid", {
  fires: [[(c) => (c.files["other/catalog.yaml"] = catalogText(unchanged, "a.b")), '"a.b"', "name"]],
  silent: [(c) => (c.files["other/catalog.yaml"] = catalogText(unchanged, "3scale"))],
});

describeCheck("catalog/fbc-duplicate", {
  fires: [
    [(c) => (c.files["other/a.json"] = JSON.stringify(c.pkg)), 'olm.package "beacon"', "name"],
    [(c) => c.documents.push(c.channel), 'olm.channel "stable"', "name"],
    [(c) => c.documents.push(c.b), 'olm.bundle "beacon.v1.2.0"', "name"],
    [(c) => c.entries.push(c.entries[2]), "twice", "entries[3].name"],
  ],
  silent: [(c) => (c.files["other/catalog.yaml"] = catalogText(unchanged, "tower"))],
});

describeCheck("catalog/fbc-package-unknown", {
  fires: [
    [(c) => c.documents.push({ ...c.channel, package: "tower" }), 'no package "tower"', "package"],
    [(c) => c.documents.push({ schema: "olm.deprecations" }), "names no package", "package"],
  ],
  silent: [unchanged],
});

describeCheck("catalog/fbc-default-channel", {
  fires: [
    [(c) => delete c.pkg.defaultChannel, "has no defaultChannel", "defaultChannel"],
    [(c) => (c.pkg.defaultChannel = "fast"), 'beacon has "stable"', "defaultChannel"],
  ],
  silent: [unchanged],
});

describeCheck("catalog/fbc-entry-without-bundle", {
  fires: [
    [
      (c) => c.documents.splice(1, 0, { ...c.channel, name: "fast", entries: [{ name: "beacon.v2.0.0" }] }),
      '"beacon.v2.0.0"',
      "entries[0].name",
    ],
  ],
  silent: [(c) => (c.entries[0].replaces = "beacon.v0.9.0")],
});

describeCheck("catalog/fbc-bundle-without-entry", {
  fires: [[(c) => c.entries.pop(), '"beacon.v1.2.0" is in no channel', "name"]],
  silent: [(c) => c.documents.push({ ...c.channel, name: "fast", entries: [c.entries.pop()] })],
});

test("all problems come at once, each with its line", () => {
  const { findings } = judgeFbc((c) => [(c.pkg.defaultChannel = "fast"), (c.identity.version = "new")]);
  expect(findings.map(({ location }) => [location.line, location.excerpt.trim()])).toEqual([
    [4, "defaultChannel: fast"],
    [44, "version: new"],
  ]);
});

function* pathsIn(value, path = []) {
  if (path.length > 0) yield path;
  if (value && typeof value === "object")
    for (const name of Object.keys(value)) yield* pathsIn(value[name], [...path, name]);
}

test("whatever a field is set to, no check crashes", () => {
  fc.assert(
    fc.property(
      fc.nat(),
      fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(null, [], {}, [null], [{}], "")),
      (pick, value) => {
        const { skipped } = judgeFbc((c) => {
          const paths = [...pathsIn(c.documents)].filter((path) => path.length > 1);
          const path = paths[pick % paths.length];
          path.slice(0, -1).reduce((parent, name) => parent[name], c.documents)[path.at(-1)] = value;
        });
        expect(skipped).toEqual([]);
      },
    ),
  );
});
