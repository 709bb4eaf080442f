import { describeCheck } from "../../../../../test/support/repo.js";

const TEMPLATE = "catalog_templates[0]";
const template = (rest = {}) => ({ template_name: "a.yaml", channels: ["Fast"], ...rest });
const release = (r, rest = {}) => r.release({ catalog_templates: [template(rest)] });
const given = (r) => r.useFbc();

describeCheck("catalog/release-config-schema", {
  given,
  fires: [
    [(r) => r.release({ merge: true }), "is required", "catalog_templates"],
    [(r) => r.release({ catalog_templates: [template()], other: 1 }), "not a known key", "other"],
    [
      (r) => r.release({ catalog_templates: [template(), { channels: ["Fast"], template_name: "a.yaml" }] }),
      "must not repeat",
      "catalog_templates",
    ],
    [(r) => release(r, { skips: [] }), "must not be empty", `${TEMPLATE}.skips`],
  ],
  silent: [(r) => release(r, { note: 1, replaces: "beacon.v1.1.0" }), (r) => r.release("---\n")],
});

describeCheck("catalog/release-config-without-fbc", {
  fires: [[release, "does not enable fbc", ""]],
  silent: [(r) => r.release("{}")],
});

describeCheck("catalog/release-template-unknown", {
  given,
  fires: [[(r) => release(r, { template_name: "b.yaml" }), '"b.yaml"', `${TEMPLATE}.template_name`]],
  silent: [release],
});

describeCheck("catalog/release-channel-invalid", {
  given: (r) => [given(r), release(r, { channels: ["Fast", "stable"] })],
  fires: [[() => {}, 'no channel "stable"', `${TEMPLATE}.channels`]],
  silent: [(r) => (r.ci.fbc.catalog_mapping[0].type = "olm.template.basic")],
});
