import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isIsoTimestamp, isRfc3339, isYamlTimestamp } from "./timestamp.js";

test.for([
  "2024",
  "2024-02",
  "2024-02-29",
  "20240229T1200",
  "2024-02-29 12",
  "2024-02-29_12:00:00,5+0530",
  "2024-02-29T24:00",
])("%j is ISO 8601", (text) => expect(isIsoTimestamp(text)).toBe(true));

test.for([
  "2023-02-29",
  "2024-13",
  "202402",
  "29/02/2024",
  "2024-02-29T25:00",
  "2024-02-29T12:00:00 UTC",
  "2024-02-29T12:0000",
  "",
])("%j is not ISO 8601", (text) => expect(isIsoTimestamp(text)).toBe(false));

test("every real moment passes all three, and a day that the month lacks passes none", () => {
  fc.assert(
    fc.property(fc.date({ min: new Date(0), max: new Date("9999-01-01"), noInvalidDate: true }), (date) => {
      const verdicts = (text) => [isIsoTimestamp(text), isRfc3339(text), isYamlTimestamp(text)];
      expect(verdicts(date.toISOString())).toEqual([true, true, true]);
      expect(verdicts(date.toISOString().replace(/-\d\d-\d\d/, "-04-31"))).toEqual([false, false, false]);
    }),
  );
});
