import { describeCheck, unchanged } from "../../../../test/support/bundle.js";

const named = (b, name) => (b.csv.metadata.name = name);

describeCheck("olm/csv-name-invalid", {
  fires: [
    [(b) => named(b, "Beacon.v1.4.0"), '"Beacon.v1.4.0"', "metadata.name"],
    [(b) => named(b, "beacon.v1.4.0+build"), "not a valid CSV name", "metadata.name"],
    [(b) => named(b, ".v1.4.0".padStart(64, "a")), "not a valid CSV name", "metadata.name"],
  ],
  silent: [(b) => named(b, ".v1.4.0".padStart(63, "a"))],
});

describeCheck("olm/replaces-invalid", {
  fires: [[(b) => (b.spec.replaces = "beacon_v1"), '"beacon_v1"', "spec.replaces"]],
  silent: [(b) => (b.spec.replaces = ""), (b) => (b.spec.replaces = "beacon.v1.3.0")],
});

describeCheck("olm/release-name-mismatch", {
  fires: [[(b) => (b.spec.release = "2"), '"beacon-v1.4.0-2"', "metadata.name"]],
  silent: [(b) => [Object.assign(b.spec, { version: "v1.4", release: "rc.2" }), named(b, "beacon-v1.4.0-rc.2")]],
});

describeCheck("olm/csv-name-not-semver", {
  fires: [
    [(b) => named(b, "beacon.v1.4"), "does not end in a semantic version", "metadata.name"],
    [(b) => named(b, "beacon.v01.4.0"), "does not end in a semantic version", "metadata.name"],
  ],
  silent: [(b) => named(b, "beacon.v1.4.0-rc.1")],
});

describeCheck("olm/csv-name-unconventional", {
  fires: [
    [(b) => named(b, "beacon-v1.4.0"), "NAME.vVERSION", "metadata.name"],
    [(b) => named(b, "beacon.vault.v1.4.0"), "NAME.vVERSION", "metadata.name"],
  ],
  silent: [unchanged, (b) => [(b.spec.release = "2"), named(b, "beacon-v1.4.0-2")]],
});
