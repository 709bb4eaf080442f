import { describeCheck, unchanged } from "../../../../test/support/bundle.js";

describeCheck("olm/provider-missing", {
  fires: [[(b) => (b.spec.provider.name = "  "), "not set", "spec.provider.name"]],
  silent: [unchanged],
});

describeCheck("olm/maintainer-incomplete", {
  fires: [[(b) => b.spec.maintainers.push(null), "lacks name and email", "spec.maintainers[1]"]],
  silent: [(b) => delete b.spec.maintainers],
});

describeCheck("olm/maintainer-email-invalid", {
  fires: [
    [(b) => (b.spec.maintainers[0].email = "beacon at example.com"), "not an e-mail", "spec.maintainers[0].email"],
  ],
  silent: [(b) => (b.spec.maintainers[0].email = "")],
});

describeCheck("olm/link-incomplete", {
  fires: [[(b) => delete b.spec.links[0].url, "lacks url", "spec.links[0]"]],
  silent: [(b) => delete b.spec.links],
});

describeCheck("olm/link-url-invalid", {
  fires: [[(b) => (b.spec.links[0].url = "example.com"), '"example.com"', "spec.links[0].url"]],
  silent: [(b) => (b.spec.links[0].url = "/docs")],
});

describeCheck("olm/version-missing", {
  fires: [
    [(b) => delete b.spec.version, "not set", "spec.version"],
    [(b) => (b.spec.version = "0.0"), "is 0.0.0", "spec.version"],
  ],
  silent: [(b) => (b.spec.version = "0.0.0-dev")],
});

describeCheck("olm/icon-missing", {
  fires: [[(b) => (b.spec.icon = []), "not set", "spec.icon"]],
  silent: [unchanged],
});

describeCheck("olm/icon-multiple", {
  fires: [[(b) => b.spec.icon.push({}), "2 entries", "spec.icon[1]"]],
  silent: [unchanged],
});

describeCheck("olm/icon-incomplete", {
  fires: [[(b) => (b.spec.icon[0].mediatype = ""), "lacks mediatype", "spec.icon[0]"]],
  silent: [(b) => (b.spec.icon[0].base64data = "not base64")],
});

describeCheck("olm/icon-media-type-invalid", {
  fires: [[(b) => (b.spec.icon[0].mediatype = "image/webp"), '"image/webp"', "spec.icon[0].mediatype"]],
  silent: [(b) => (b.spec.icon[0].mediatype = "image/gif")],
});

describeCheck("olm/capability-invalid", {
  fires: [[(b) => (b.notes.capabilities = "basic install"), '"basic install"', "metadata.annotations.capabilities"]],
  silent: [(b) => delete b.notes.capabilities],
});

const CATEGORIES = "metadata.annotations.categories";

describeCheck("olm/category-invalid", {
  fires: [
    [
      (b) => (b.notes.categories = "Databases,Storage,"),
      '"Databases" ("Database"?) and an empty entry are not',
      CATEGORIES,
    ],
    [(b) => (b.settings.categories = ["Lights"]), '"Monitoring" is not', CATEGORIES],
  ],
  silent: [(b) => (b.notes.categories = " Storage , Security"), (b) => delete b.notes.categories],
});
