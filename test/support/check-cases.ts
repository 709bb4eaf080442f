import { describe, expect, test } from "vitest";
import { formatPath } from "../../src/core/value.js";

const title = (change) =>
  String(change)
    .replaceAll(/\s+/g, " ")
    .replace(/^\(\w\) => /, "")
    .slice(0, 140);

/**
 * Makes the `describeCheck` for one kind of subject. `judge` applies a change to a valid subject and judges it.
 * A firing case is the change, a part of the message, and the path of the finding. It must be the only finding,
 * but for those of the checks that follow, named without their area. A silent case must give none of this check.
 */
export const checkCases =
  (judge) =>
  (id, { given = (_: any): unknown => undefined, fires, silent }: { given?: any; fires: any[][]; silent: any[] }) => {
    const run = (change) => judge((draft) => [given(draft), change(draft)]);
    const [area] = id.split("/");
    describe(id, () => {
      test.for(fires.map(([change, ...rest]) => [title(change), change, ...rest]))(
        "fires on %s",
        async ([, change, message, path, ...others]) => {
          const { findings } = await run(change);
          const own = findings.filter(({ check }) => check === id);
          expect(own.map((finding) => [finding.message, formatPath(finding.location?.path ?? [])])).toEqual([
            [expect.stringContaining(message), path],
          ]);
          expect(new Set(findings.map(({ check }) => check))).toEqual(
            new Set([id, ...others.map((name) => `${area}/${name}`)]),
          );
        },
      );

      test.for(silent.map((change) => [title(change), change]))("is silent on %s", async ([, change]) => {
        const { findings, skipped } = await run(change);
        expect(findings.filter(({ check }) => check === id)).toEqual([]);
        expect(skipped.filter(({ cause }) => cause === "failed")).toEqual([]);
      });

      test("has cases of both kinds", () => expect(Math.min(fires.length, silent.length)).toBeGreaterThan(0));
    });
  };
