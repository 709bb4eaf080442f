import * as fc from "fast-check";
import { expect, test } from "vitest";
import { madeOf } from "../../test/support/text.js";
import { formatMinor } from "./kube-version.js";
import {
  inOpenShiftRange,
  kubernetesOf,
  parseOpenShiftRange,
  parseOpenShiftVersion,
  parseOpenShiftVersions,
} from "./openshift.js";

const SOME = parseOpenShiftVersions("5.0,4.9-4.11");

function selected(text) {
  const range = parseOpenShiftRange(text);
  return (
    range &&
    SOME.filter((version) => inOpenShiftRange(version, range))
      .map(formatMinor)
      .join(" ")
  );
}

test.for([
  ["", "4.9 4.10 4.11 5.0"],
  ["v4.10", "4.10 4.11 5.0"],
  ["=4.10.3", "4.10"],
  ["v4.10-v5.0", "4.10 4.11 5.0"],
  ["v4.11-v4.9", ""],
  ["v4.11, v4.10", "4.10 4.11 5.0"],
  ["=v4.9-v4.10", undefined],
  ["v4.9-", undefined],
  [">=4.9", undefined],
])("%j selects %j", ([text, versions]) => expect(selected(text)).toBe(versions));

test("each OpenShift has its Kubernetes", () => {
  const versions = ["4.2", "4.3", "4.9", "4.17", "4.22", "5.0", "6.0"].map((text) =>
    formatMinor(kubernetesOf(parseOpenShiftVersion(text))),
  );
  expect(versions).toEqual(["1.14", "1.16", "1.22", "1.30", "1.35", "1.36", "1.36"]);
});

test.for(["", "4.9-5.0", "4.11-4.9", "4.1-4.999", "new"])("%j is no list of versions", (text) =>
  expect(parseOpenShiftVersions(text)).toBeUndefined(),
);

test("any range selects neighbouring versions, or cannot be read", () => {
  fc.assert(
    fc.property(madeOf("v", "4.9", "4.10", "5", "-", ",", "=", " ", "."), (text) => {
      expect("4.9 4.10 4.11 5.0").toContain(selected(text) ?? "");
    }),
  );
});
