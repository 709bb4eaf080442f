import { describeCheck } from "../../../../../test/support/catalog.js";

const entry = (schema, name?, message = "Move on.") => ({ reference: { schema, name }, message });
const deprecate = (c, ...entries) => c.documents.push({ schema: "olm.deprecations", package: "beacon", entries });

describeCheck("catalog/fbc-deprecation-invalid", {
  fires: [
    [(c) => [deprecate(c), deprecate(c)], "more than one", "package"],
    [(c) => deprecate(c, entry("olm.package"), entry("olm.package")), "listed twice", "entries[1].reference"],
    [(c) => deprecate(c, entry("olm.gvk", "a")), "is none of", "entries[0].reference"],
    [(c) => deprecate(c, entry("olm.package", "beacon")), "must have no name", "entries[0].reference"],
    [(c) => deprecate(c, entry("olm.channel", "fast")), "does not exist", "entries[0].reference"],
    [(c) => deprecate(c, entry("olm.bundle", "beacon.v1.0.0", "")), "has no message", "entries[0].message"],
  ],
  silent: [
    (c) => deprecate(c, entry("olm.package"), entry("olm.channel", "stable"), entry("olm.bundle", "beacon.v1.0.0")),
  ],
});
