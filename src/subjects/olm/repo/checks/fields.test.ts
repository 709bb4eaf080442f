import { CSV, unchanged } from "../../../../../test/support/bundle.js";
import { describeCheck } from "../../../../../test/support/repo.js";

describeCheck("catalog/required-field", {
  fires: [
    [(r) => (r.b.spec.displayName = "ab"), "is not valid", "spec.displayName"],
    [(r) => (r.b.spec.description = "Too short."), "is not valid", "spec.description"],
    [(r) => (r.b.spec.icon[0].base64data = "abcde"), "is not valid", "spec.icon"],
    [(r) => (r.b.spec.icon[0].mediatype = "image/webp"), "is not valid", "spec.icon"],
    [(r) => (r.b.spec.version = "1.2"), "is not valid", "spec.version", "version-dir-mismatch"],
    [(r) => (r.b.spec.maintainers = []), "is not valid", "spec.maintainers"],
    [(r) => (r.b.spec.provider = null), "is not set", "spec.provider.name"],
    [(r) => delete r.b.spec.links[0].url, "is not valid", "spec.links"],
  ],
  silent: [
    (r) => (r.b.spec.icon[0].base64data = "aG\n k="),
    (r) => (r.b.spec.maintainers[0].email = ""),
    (r) => (r.b.spec.displayName = 2048),
  ],
});

const invalid = {
  capabilities: "Basic",
  categories: "Observability",
  containerImage: "beacon:1",
  createdAt: "2024-05-01 12:00 UTC",
  repository: "example.com",
  support: "-",
  description: "Short.",
};
const createdAt = (r, source) => r.b.edit(CSV, (text) => text.replace(/createdAt: .*/, `createdAt: ${source}`));

describeCheck("catalog/recommended-field", {
  fires: [
    ...Object.entries(invalid).map(([name, value]) => [
      (r) => (r.b.notes[name] = value),
      "is not valid",
      `metadata.annotations.${name}`,
    ]),
    [(r) => delete r.b.spec.keywords, "is not set", "spec.keywords"],
    [(r) => createdAt(r, "'2024-5-1 1:00:00 -5'"), "is not valid", "metadata.annotations.createdAt"],
  ],
  silent: [
    (r) => createdAt(r, "2024-5-1 1:00:00 -5"),
    (r) => createdAt(r, "20240501"),
    (r) =>
      Object.assign(r.b.notes, { categories: "Drivers and plugins, Storage", containerImage: "a:5000/b/c@sha256:1" }),
  ],
});

describeCheck("catalog/display-name-too-long", {
  fires: [[(r) => (r.b.spec.displayName = "a".repeat(51)), "51 characters", "spec.displayName"]],
  silent: [(r) => (r.b.spec.displayName = "🚨".repeat(50))],
});

const page = (name) => `https://marketplace.redhat.com/en-us/operators/beacon/${name}?utm_source=openshift_console`;
const SUPPORT = "marketplace.openshift.io/support-workflow";

describeCheck("catalog/marketplace-annotation", {
  given: (r) => [
    (r.config.organization = "redhat-marketplace"),
    (r.b.notes["marketplace.openshift.io/remote-workflow"] = page("pricing")),
  ],
  fires: [
    [unchanged, "is not set", `metadata.annotations["${SUPPORT}"]`],
    [(r) => (r.b.notes[SUPPORT] = page("pricing")), "is wrong", `metadata.annotations["${SUPPORT}"]`],
  ],
  silent: [(r) => (r.b.notes[SUPPORT] = page("support")), (r) => (r.config.organization = "certified-operators")],
});
