import * as fc from "fast-check";
import { expect, test } from "vitest";
import { madeOf } from "../../test/support/text.js";
import { meetsHelmConstraint, parseHelmConstraint, parseHelmVersion } from "./helm-constraint.js";
import { inOlmRange, parseOlmRange } from "./olm-range.js";
import { parseStrict } from "./semver.js";

const olm = (range, version) => parseOlmRange(range) && inOlmRange(parseStrict(version), parseOlmRange(range));
const helm = (range, version) =>
  parseHelmConstraint(range) && meetsHelmConstraint(parseHelmVersion(version), parseHelmConstraint(range));

// Undefined is an invalid range.
test.for([
  [">=1.0.0 <2.0.0", "1.5.0-rc.1", true, false],
  [">=1.0.0 <2.0.0", "2.0.0-rc.1", true, false],
  [">=1.21.0-0", "1.29.3-eks-adc7111", true, true],
  [">=1.21.0", "1.29.3-eks-adc7111", true, false],
  [">= 1.0.0", "1.0.0", true, true],
  ["!=1.2.0", "1.3.0", true, true],
  [">=1.0.0 !1.2.0", "1.2.0", false, undefined],
  [">=1.0.0, <2.0.0", "1.5.0", undefined, true],
  ["<1.0.0 || >=2.0.0", "2.1.0", true, true],
  ["1.2.x", "1.2.9", true, true],
  ["1.x", "2.0.0", false, false],
  [">1.2.x", "1.2.9", false, false],
  ["<=1.2.x", "1.2.9", true, true],
  ["!=1.2.x", "1.3.0", false, true],
  ["1.0.0 - 2.0.0", "1.5.0", false, true],
  ["^1.2.0", "1.5.0", undefined, true],
  ["^0.2.3", "0.3.0", undefined, false],
  ["^0.0.3", "0.0.4", undefined, false],
  ["~1.2.3", "1.3.0", undefined, false],
  ["~1", "1.9.0", undefined, true],
  [">=1.2", "1.5.0", undefined, true],
  [">=v1.0.0", "1.5.0", undefined, true],
  ["*", "3.0.0", undefined, true],
  ["1.0.0 ||", "1.0.0", undefined, undefined],
  ["", "1.0.0", undefined, undefined],
])("%j and %s: OLM says %s, Helm %s", ([range, version, byOlm, byHelm]) => {
  expect([olm(range, version), helm(range, version)]).toEqual([byOlm, byHelm]);
});

const release = fc.tuple(fc.nat(3), fc.nat(3), fc.nat(3)).map((numbers) => numbers.join("."));

test("the dialects agree on plain comparisons of releases", () => {
  const term = fc.tuple(fc.constantFrom("", "=", "!=", "<", "<=", ">", ">="), release).map((parts) => parts.join(""));
  const range = fc.array(fc.array(term, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(range, release, (alternatives, version) => {
      const text = alternatives.map((terms) => terms.join(" ")).join(" || ");
      expect(olm(text, version)).toBeTypeOf("boolean");
      expect(helm(text, version)).toBe(olm(text, version));
    }),
  );
});

test("any text is a range that answers, or is none", () => {
  fc.assert(
    fc.property(
      madeOf("1.2.3", "1", ".", "x", "*", "-", "<", ">", "=", "!", "~", "^", " ", ",", "||"),
      release,
      (text, version) => {
        expect([true, false, undefined]).toEqual(expect.arrayContaining([olm(text, version), helm(text, version)]));
      },
    ),
  );
});
