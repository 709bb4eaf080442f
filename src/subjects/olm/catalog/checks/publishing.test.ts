import { unchanged } from "../../../../../test/support/bundle.js";
import { describeCheck } from "../../../../../test/support/catalog.js";

describeCheck("catalog/image-registry-not-allowed", {
  fires: [
    [
      (c) => (c.facts.allowedRegistries = ["other.example.com/"]),
      "outside other.example.com/, as do 2 other bundles",
      "image",
    ],
  ],
  silent: [unchanged, (c) => (c.facts.allowedRegistries = ["other.example.com/", "registry.example.com/"])],
});

describeCheck("catalog/bundle-object-property", {
  given: (c) => c.b.properties.push({ type: "olm.bundle.object", value: { data: "e30=" } }),
  fires: [[(c) => (c.facts.catalogVersion = { major: 5, minor: 0 }), '"beacon.v1.2.0"', "properties[1].type"]],
  silent: [unchanged, (c) => (c.facts.catalogVersion = { major: 4, minor: 16 })],
});
