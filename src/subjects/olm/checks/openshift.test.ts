import { expect, test } from "vitest";
import { describeCheck, judge, unchanged } from "../../../../test/support/bundle.js";

const PROPERTIES = 'metadata.annotations["olm.properties"]';
const ALSO = "properties-annotation";
const max = (b, json) =>
  (b.notes["olm.properties"] = `[{"type": "a", "value": {}}, {"type": "olm.maxOpenShiftVersion", "value": ${json}}]`);
const label = (b, rest) =>
  (b.settings.indexFile = {
    file: "Dockerfile",
    text: `FROM scratch\r\nLABEL com.redhat.openshift.versions${rest}\r\n`,
  });
const given = (b) => [b.toBeta(), (b.select = "name=community"), max(b, '"4.8"'), label(b, '="v4.6-v4.8"')];

describeCheck("olm/max-openshift-version-missing", {
  given,
  fires: [[(b) => delete b.notes["olm.properties"], "is not set", PROPERTIES]],
  silent: [unchanged],
});

describeCheck("olm/max-openshift-version-invalid", {
  given,
  fires: [
    [(b) => max(b, "soon"), "not a JSON array", PROPERTIES, ALSO],
    [(b) => max(b, '"soon"'), "not a version", PROPERTIES, ALSO],
  ],
  silent: [(b) => max(b, "4.8")],
});

describeCheck("olm/max-openshift-version-has-patch", {
  given,
  fires: [[(b) => max(b, '"4.8.1"'), "only major and minor", PROPERTIES, ALSO]],
  silent: [(b) => max(b, '"4.8.0"')],
});

describeCheck("olm/max-openshift-version-too-high", {
  given,
  fires: [
    [(b) => max(b, '"4.9"'), '"4.9"', PROPERTIES, ALSO],
    [(b) => max(b, "4.10"), '"4.10"', PROPERTIES, ALSO],
  ],
  silent: [unchanged],
});

describeCheck("olm/index-path-missing", {
  given,
  fires: [[(b) => delete b.settings.indexFile, "index-path", "", ALSO]],
  silent: [unchanged],
});

describeCheck("olm/index-path-unreadable", {
  given,
  fires: [
    [(b) => [delete b.settings.indexFile, (b.values["index-path"] = "no/such/file")], "does not exist", "", ALSO],
  ],
  silent: [unchanged],
});

describeCheck("olm/openshift-versions-label-invalid", {
  given,
  fires: [" v4.6", '="v4"', "=v4.6-latest"].map((rest) => [(b) => label(b, rest), "no range", "", ALSO]),
  silent: [(b) => label(b, "=v4.6-v4.8 \\")],
});

describeCheck("olm/openshift-versions-label-too-wide", {
  given,
  fires: [
    ...["=v4.6", "='v4.6-v4.10'", '="=v4.9"'].map((rest) => [(b) => label(b, rest), "reaches OpenShift 4.9", "", ALSO]),
    [(b) => (b.settings.indexFile.text = "FROM scratch"), "is not set", "", ALSO],
  ],
  silent: [(b) => label(b, '="=v4.8"')],
});

test("none of it applies to a bundle without the old APIs", () => {
  expect(judge((b) => (b.select = "name=community")).findings).toEqual([]);
});
