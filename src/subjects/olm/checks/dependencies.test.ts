import { expect, test } from "vitest";
import { describeCheck, judge } from "../../../../test/support/bundle.js";

const onPackage = (version) => ({ type: "olm.package", value: { packageName: "tower", version } });
const constraint = (value) => ({ type: "olm.constraint", value });

describeCheck("olm/dependency-type-unknown", {
  fires: [[(b) => b.depend({ type: "olm.crd", value: {} }), '"olm.crd"', "dependencies[0].type"]],
  silent: [(b) => b.depend(onPackage("1.0.0"), { type: "olm.label", value: { label: "a" } })],
});

describeCheck("olm/dependency-invalid", {
  fires: [
    [(b) => b.depend({ type: "olm.gvk", value: { group: "a.b" } }), "lacks version and kind", "dependencies[0].value"],
    [(b) => b.depend({ type: "olm.label" }), "lacks label", "dependencies[0].value"],
    [(b) => b.depend(onPackage(1.2)), "must be a string", "dependencies[0].value.version"],
    [(b) => b.depend(constraint({ cel: { rule: "" } })), "cel.rule is empty", "dependencies[0].value"],
    [(b) => b.depend(constraint({ failureMessage: "no" })), "has none of", "dependencies[0].value"],
    [(b) => b.depend(constraint("true")), "must be a map", "dependencies[0].value"],
  ],
  silent: [
    (b) => b.depend(constraint({ any: { constraints: [{ gvk: { group: "a.b", version: "v1", kind: "C" } }] } })),
  ],
});

describeCheck("olm/dependency-range-invalid", {
  fires: [[(b) => b.depend(onPackage("^1.2.0")), '"^1.2.0"', "dependencies[0].value.version"]],
  silent: [(b) => b.depend(onPackage(">= 1.2.0 <2.x || 3.0.0"))],
});

describeCheck("olm/dependencies-unreadable", {
  fires: [
    [(b) => (b.files["metadata/dependencies.yaml"] = "dependencies:\n- version: >=1.0.0"), "are ignored", ""],
    [(b) => (b.files["metadata/dependencies.yaml"] = "dependencies: {}"), "must be a list", ""],
    [(b) => (b.files["metadata/dependencies.yaml"] = "# licence\n---\ndependencies: []"), "first document", ""],
  ],
  silent: [(b) => (b.files["metadata/dependencies.yaml"] = "# none yet"), (b) => (b.files["metadata/notes.md"] = "[")],
});

test("a CEL rule is listed as not checked", () => {
  const { findings, skipped } = judge((b) => b.depend(constraint({ cel: { rule: "properties.size() > 0" } })));
  expect(findings).toEqual([]);
  expect(skipped).toContainEqual(expect.objectContaining({ check: "olm/dependency-invalid", cause: "off" }));
});
