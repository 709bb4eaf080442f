import { unchanged } from "../../../../../test/support/bundle.js";
import { describeCheck } from "../../../../../test/support/catalog.js";

const add = (c, type, value?) => c.b.properties.push({ type, value });
const object = (c, text) => add(c, "olm.bundle.object", { data: btoa(text) });
const IDENTITY = "properties[0].value";

describeCheck("catalog/fbc-property-invalid", {
  fires: [
    [(c) => add(c, "example.com/note"), "is absent", "properties[1].value"],
    [(c) => add(c, "olm.gvk", "a/v1"), "must be a map", "properties[1].value"],
    [
      (c) => add(c, "olm.csv.metadata", { annotations: { certified: false } }),
      "must be a string",
      "properties[1].value.annotations.certified",
    ],
    [
      (c) => add(c, "olm.csv.metadata", { crdDescriptions: { owned: [{ version: 1 }] } }),
      "must be a string",
      "properties[1].value.crdDescriptions.owned[0].version",
    ],
    [(c) => add(c, "olm.gvk", { kind: "Beacon", Kind: 1 }), "must be a string", "properties[1].value.Kind"],
    [(c) => add(c, "olm.bundle.object", { data: "?" }), "not base64", "properties[1].value.data"],
    [(c) => object(c, "a: ["), "neither JSON nor YAML", "properties[1].value"],
  ],
  silent: [
    (c) => [
      add(c, "olm.maxOpenShiftVersion", 4.8),
      add(c, "olm.package.required", { packageName: "a", versionRange: "any" }),
    ],
    (c) => [object(c, '{"kind": "Role"}'), object(c, "kind: Role")],
    (c) => add(c, "example.com/note", null),
  ],
});

describeCheck("catalog/fbc-package-property", {
  fires: [
    [(c) => (c.b.properties = []), "has 0", "properties"],
    [(c) => add(c, "olm.package", c.identity), "has 2", "properties"],
    [(c) => (c.identity.packageName = "tower"), '"tower"', `${IDENTITY}.packageName`],
  ],
  silent: [unchanged],
});

describeCheck("catalog/fbc-version-invalid", {
  fires: [[(c) => (c.identity.version = "v1.2.0"), '"v1.2.0"', `${IDENTITY}.version`]],
  silent: [(c) => (c.identity.version = "1.2.0-rc.1+b")],
});

describeCheck("catalog/fbc-version-duplicate", {
  fires: [[(c) => (c.identity.version = "1.1.0"), "also has the version 1.1.0", `${IDENTITY}.version`]],
  silent: [(c) => (c.identity.version = "1.1.0+b")],
});

const release = (c, text, version = "1.2.0") => {
  Object.assign(c.identity, { release: text, version });
  c.entries[2].name = c.b.name = `beacon-v${version}-${text}`;
};

describeCheck("catalog/fbc-release-invalid", {
  fires: [
    [(c) => (c.identity.release = "2"), 'named "beacon-v1.2.0-2"', `${IDENTITY}.release`],
    [(c) => release(c, "a".repeat(21)), "over 20", `${IDENTITY}.release`],
    [(c) => release(c, "02"), "identifiers", `${IDENTITY}.release`],
    [(c) => release(c, "2", "1.2.0+b"), "build metadata", `${IDENTITY}.release`],
  ],
  silent: [(c) => release(c, "2", "1.1.0")],
});

describeCheck("catalog/fbc-image-missing", {
  given: (c) => delete c.b.image,
  fires: [[unchanged, "has no image", "image"]],
  silent: [(c) => object(c, "{}")],
});

describeCheck("catalog/fbc-image-invalid", {
  fires: [
    [(c) => (c.b.image = "example.com/Beacon"), "its path", "image"],
    [(c) => (c.b.relatedImages = [{ image: "a:" }]), "its tag", "relatedImages[0].image"],
  ],
  silent: [(c) => (c.b.relatedImages = [{ name: "a", image: "" }])],
});
