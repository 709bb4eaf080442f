import * as fc from "fast-check";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { madeOf } from "../../../../test/support/text.js";
import { Segment, Source } from "../../source.js";
import { fillEmptyItems } from "../dialect.js";
import { locate } from "../locate.js";
import { parseTree } from "../tree.js";
import { buildValue } from "../values.js";
import { quickTree, quickValue } from "./parser.js";

function* pathsIn(value, path = []) {
  yield path;
  if (value === null || typeof value !== "object") return;
  for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (child !== null) yield* pathsIn(child, [...path, step]);
  }
}

/** The value, and the line and column of everything in it. */
function byShortcut(text) {
  const spans = [];
  const value = quickValue(text, spans);
  const segment = new Segment(new Source(text), 0, text.length);
  return value === undefined ? undefined : describe(value, quickTree(text, spans), segment);
}

function byJsYaml(text) {
  const segment = fillEmptyItems(new Segment(new Source(text), 0, text.length));
  const tree = parseTree(segment, "yaml");
  return describe(buildValue(tree, segment).value, tree, segment);
}

function describe(value, tree, segment) {
  const positions = [...pathsIn(value)].map((path) => locate(tree, segment, path, "key"));
  return { value, positions: positions.map(({ line, column }) => [line, column]) };
}

const words = madeOf(
  "a",
  "word",
  " ",
  "  ",
  "\n",
  "\n\n",
  "'",
  '"',
  "\\",
  ": ",
  " #",
  "- ",
  "\t",
  "é",
  "1",
  "long ".repeat(120),
);
const data = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    words,
    fc.constantFrom(null, true, 7, 1.5),
    tie("map"),
    fc.array(tie("value"), { maxLength: 3 }),
  ),
  map: fc.dictionary(fc.stringMatching(/^k[a-z./-]{0,4}$/), tie("value"), { maxKeys: 3, noNullPrototype: true }),
})).map;
const style = fc.record({
  lineWidth: fc.constantFrom(-1, 12),
  indent: fc.constantFrom(2, 4),
  noArrayIndent: fc.boolean(),
  flowLevel: fc.constantFrom(-1, -1, 2),
  quotingType: fc.constantFrom('"', "'"),
});
const written = fc.tuple(data, style).map(([value, options]) => dump(value, options));

test("takes what generators and people write", () => {
  const text = `---
# A comment
a: plain text
  that goes on

  and on # note
b:
- "c": "\\u00e9 \\
  d"
`;
  const more =
    "e: |2-\n    f\n  g\nh: >+\n  i\n  j\n\nk: [l, {m: 'n''s'}, example.com/o:1]\n80:\n  - - on\n    -\n  -\n    p:\n";
  expect(byShortcut(text + more)).toEqual(byJsYaml(text + more));
  expect(quickValue((text + more).replaceAll("\n", "\r\n"), [])).toEqual(byJsYaml(text + more).value);
});

test("agrees with js-yaml on documents that were written by a program", () => {
  fc.assert(
    fc.property(written, (text) => {
      const result = byShortcut(text);
      fc.pre(result !== undefined);
      expect(result).toEqual(byJsYaml(text));
    }),
  );
});

test("agrees with js-yaml on damaged documents, or gives up", () => {
  const damage = fc.constantFrom("", ...Array.from(" \n\t:-#&*!|>'\"[]{},?\\a1"), ": ", "- ", "\n  ", "...");
  fc.assert(
    fc.property(written, fc.nat(), fc.nat(2), damage, (text, at, removed, added) => {
      const offset = at % text.length;
      const damaged = text.slice(0, offset) + added + text.slice(offset + removed);
      const result = byShortcut(damaged);
      fc.pre(result !== undefined && !/^---/m.test(damaged));
      expect(result).toEqual(byJsYaml(damaged));
    }),
  );
});
