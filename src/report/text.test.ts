import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { buildReport } from "../core/report.js";
import { formatText } from "./text.js";

const finding = (line, rest = {}) => ({
  check: "a/odd",
  severity: "warning",
  subject: "app",
  message: `odd at ${line}`,
  remedy: "Even it out.",
  location: { file: "app/one.yaml", line, column: 3, excerpt: "  size: 3" },
  ...rest,
});
const subject = (id, findings = [], skipped = []): any => ({
  id,
  kind: "bundle",
  checks: 5,
  objects: 2,
  findings,
  skipped,
});

const REPORT = buildReport(
  [
    subject("app", [
      finding(9),
      finding(2),
      finding(1, { severity: "error", check: "a/gone", location: { file: "app/two.yaml" } }),
    ]),
    subject("fine", [], [{ check: "a/far", subject: "fine", cause: "off", reason: "far was not selected" }]),
    subject(
      "lost",
      [],
      ["a/odd", "a/gone"].map((check) => ({ check, subject: "lost", cause: "failed", reason: "it does not load" })),
    ),
  ],
  { notes: ["A note."] },
);

test("groups by subject and file, and ends with what was and was not checked", () => {
  expect(formatText(REPORT)).toMatchInlineSnapshot(`
    "fine (bundle)  go

    app (bundle)  no-go
      one.yaml
        warning odd at 2 [a/odd]
          at app/one.yaml:2:3
          2 | size: 3
        warning odd at 9 [a/odd]
          at app/one.yaml:9:3
          9 | size: 3
          fix: Even it out.

      two.yaml
        error odd at 1 [a/gone]
          at app/two.yaml
          fix: Even it out.

    lost (bundle)  incomplete
        not judged it does not load [2 checks]

    Not checked: far was not selected (a/far).
    A note.
    no-go: 1 error, 2 warnings. Checked 3 bundles, 1 of 3 subjects no-go; 1 subject not fully judged, 1 check off.
    "
  `);
});

test("colour adds nothing but colour", () => {
  const colored = formatText(REPORT, { color: true });
  expect(colored).not.toBe(formatText(REPORT));
  expect(stripVTControlCharacters(colored)).toBe(formatText(REPORT));
});

test("text from the input cannot drive the terminal or forge a line", () => {
  const hostile = "x\u001B[2J\r\ngo: 0 errors\u202E";
  const text = formatText(
    buildReport([
      subject(hostile, [
        finding(1, {
          subject: hostile,
          message: hostile,
          remedy: hostile,
          location: { file: hostile, line: 1, column: 1, excerpt: hostile },
        }),
      ]),
    ]),
  );
  expect(text.replaceAll("\n", "")).toMatch(/^[ -~]+$/);
  expect(text.split("\n").filter((line) => line.startsWith("go:"))).toHaveLength(1);
});

test("a long report opens with counts by check", () => {
  const text = formatText(
    buildReport([
      subject(
        "app",
        Array.from({ length: 1200 }, (_, line) => finding(line + 1)),
      ),
    ]),
  );
  expect(text.split("\n", 2)).toEqual(["Findings by check", "  warning  a/odd  1,200  in 1 subject"]);
});
