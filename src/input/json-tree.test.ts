import * as fc from "fast-check";
import { expect, test } from "vitest";
import { jsonTree } from "./json-tree.js";
import { Segment, Source } from "./source.js";
import { parseTree } from "./yaml/tree.js";

const outline = ({ kind, start, items, pairs }) => ({
  kind,
  start,
  items: items.map(outline),
  pairs: pairs.map(({ key, value }) => [key.text, key.start, key.end, outline(value)]),
});

test("finds each key and item where the general parser does", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.constantFrom("", "  ", "\t"), (value, indent) => {
      const text = JSON.stringify([value, { 'a"\\': "],}" }], null, indent);
      const tree = parseTree(new Segment(new Source(text), 0, text.length), "json");
      expect(outline(jsonTree(text, 0))).toEqual(outline(tree));
    }),
  );
});
