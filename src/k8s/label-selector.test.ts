import * as fc from "fast-check";
import { expect, test } from "vitest";
import { madeOf } from "../../test/support/text.js";
import { UsageError } from "../core/errors.js";
import { matchesSelector, parseLabelSelector } from "./label-selector.js";

const matches = (text) => matchesSelector({ tier: "web", "example.com/size": "3" }, parseLabelSelector(text));

test.for([
  "",
  "tier",
  "!zone",
  "tier=web",
  " tier == web ",
  "zone!=a",
  "tier in (db, web),zone notin (a)",
  "example.com/size>2",
])("%j matches", (text) => expect(matches(text)).toBe(true));

test.for([
  "zone",
  "constructor",
  "!tier",
  "tier=",
  "tier!=web",
  "tier notin (web)",
  "tier,zone in (a)",
  "example.com/size<3",
  "tier>1",
])("%j does not match", (text) => expect(matches(text)).toBe(false));

test.for(["=web", "tier=a b", "tier,", "tier in web", "tier in (a", "!tier=web", "tier>a", "-a=b", "tier=a/b"])(
  "%j is refused",
  (text) => expect(() => matches(text)).toThrow(UsageError),
);

test("any text is a selector or a usage error", () => {
  fc.assert(
    fc.property(madeOf("tier", "web", "=", "!", ",", " ", "(", ")", " in ", " notin ", "<", "1"), (text) => {
      let outcome;
      try {
        outcome = typeof matches(text);
      } catch (error) {
        outcome = error.name;
      }
      expect(["boolean", "UsageError"]).toContain(outcome);
    }),
  );
});
