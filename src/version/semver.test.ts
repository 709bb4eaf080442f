import * as fc from "fast-check";
import { expect, test } from "vitest";
import { madeOf } from "../../test/support/text.js";
import { parseKubeVersion } from "./kube-version.js";
import { compareVersions, formatVersion, parseStrict, parseTolerant } from "./semver.js";

test.for([
  "1.2",
  "v1.2.3",
  " 1.2.3",
  "01.2.3",
  "1.2.3-",
  "1.2.3-01",
  "1.2.3+",
  "1.2.3-a..b",
  "18446744073709551616.0.0",
])("%j is not strict", (text) => expect(parseStrict(text)).toBeUndefined());

test.for([
  [" v1.2 ", "1.2.0"],
  ["1", "1.0.0"],
  ["01.002.00-rc.1+b", "1.2.0-rc.1+b"],
  ["1.0.20240101120000000", "1.0.20240101120000000"],
  ["1.2-rc", undefined],
  ["", undefined],
  ["1.2.3.4", undefined],
])("read tolerantly, %j is %j", ([text, normal]) => {
  const version = parseTolerant(text);
  expect(version && formatVersion(version)).toBe(normal);
});

test("precedence is SemVer's", () => {
  const ordered = [
    "1.0.0-2",
    "1.0.0-10",
    "1.0.0-a",
    "1.0.0-a.1",
    "1.0.0-a.b",
    "1.0.0",
    "1.9.0",
    "1.10.0",
    "1.10.9007199254740992",
    "1.10.9007199254740993",
  ].map(parseStrict);
  for (const [i, a] of ordered.entries())
    for (const [j, b] of ordered.entries()) expect(compareVersions(a, b)).toBe(Math.sign(i - j));
  expect(compareVersions(parseStrict("1.0.0+a"), parseStrict("1.0.0+b"))).toBe(0);
});

test("whatever is read is written back as a strict version, and a strict one unchanged", () => {
  fc.assert(
    fc.property(madeOf("1.2.3", "0", "1", ".", "-", "+", "v", "a", " "), (text) => {
      const version = parseTolerant(text);
      if (version) expect(parseStrict(formatVersion(version))).toEqual(version);
      if (parseStrict(text)) expect(formatVersion(version)).toBe(text);
    }),
  );
});

test.for([
  ["1.20", { major: 1, minor: 20, patch: 0 }],
  ["v1.29.3-eks-adc7111", { major: 1, minor: 29, patch: 3 }],
  ["1.30.1+k3s1", { major: 1, minor: 30, patch: 1 }],
  ["1", undefined],
  ["1.2.3.4", undefined],
  ["one.twenty", undefined],
])("the Kubernetes version %j", ([text, version]: any) => expect(parseKubeVersion(text)).toEqual(version));
