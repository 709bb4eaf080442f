import * as fc from "fast-check";
import { expect, test } from "vitest";
import { brief, judge } from "../../../test/support/bundle.js";

test("the bundle that the other tests start from has no findings", () => {
  expect(judge()).toMatchObject({ findings: [], objects: 2 });
});

test("a finding names its object, file, line and source", () => {
  const [finding] = judge(
    (b) => (b.files["manifests/s.yaml"] = "kind: Service\nmetadata:\n  name: s\n  namespace: x\n"),
  ).findings;
  expect(finding).toMatchObject({
    subject: "bundle",
    object: { kind: "Service", name: "s", namespace: "x" },
    location: { file: "bundle/manifests/s.yaml", line: 4, column: 3, excerpt: "  namespace: x" },
  });
});

function* pathsIn(value, path = []) {
  if (path.length > 1) yield path;
  if (value && typeof value === "object")
    for (const name of Object.keys(value)) yield* pathsIn(value[name], [...path, name]);
}

test("whatever a field is set to, no check crashes, and findings stay told apart by check and path", () => {
  fc.assert(
    fc.property(
      fc.nat(),
      fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(null, [], {}, [null], [{}], "")),
      (pick, value) => {
        const result = judge((b) => {
          const paths = [...pathsIn(b.files)];
          const path = paths[pick % paths.length];
          path.slice(0, -1).reduce((parent, name) => parent[name], b.files)[path.at(-1)] = value;
        });
        expect(
          result.skipped.filter(({ cause, reason }) => cause === "failed" && reason !== "the bundle does not load"),
        ).toEqual([]);
        expect(result.objects > 0 || result.findings.length > 0).toBe(true);
        expect(new Set(brief(result)).size).toBe(result.findings.length);
      },
    ),
  );
});
