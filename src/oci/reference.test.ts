import * as fc from "fast-check";
import { expect, test } from "vitest";
import { madeOf } from "../../test/support/text.js";
import { parseImageReference } from "./reference.js";

const digest = `sha256:${"a".repeat(64)}`;

test.for([
  ["beacon", { path: "beacon" }],
  ["team/a__b--c.d:V1", { path: "team/a__b--c.d", tag: "V1" }],
  ["localhost/a", { host: "localhost", path: "a" }],
  [`Example.com:5000/a/b:1@${digest}`, { host: "Example.com:5000", path: "a/b", tag: "1", digest }],
])("reads %s", ([text, reference]: any) => expect(parseImageReference(text)).toEqual(reference));

test.for([
  ["Team/beacon", "path"],
  ["a___b", "path"],
  ["https://example.com/a", "host"],
  ["a:-1", "tag"],
  ["a@sha256:abc", "digest"],
  ["a".repeat(64), "image id"],
  ["z".repeat(238), "255"],
])("refuses %s", ([text, problem]) =>
  expect(parseImageReference(text)).toEqual({ problem: expect.stringContaining(problem) }),
);

test("the parts of a reference add up to its text", () => {
  fc.assert(
    fc.property(madeOf("a", "b1", "A", ".", "/", ":", "5000", "_", "-", `@${digest}`), (text) => {
      const parsed = parseImageReference(text);
      if ("problem" in parsed) return;
      const { host, path, tag } = parsed;
      expect(`${host ? `${host}/` : ""}${path}${tag ? `:${tag}` : ""}${parsed.digest ? `@${parsed.digest}` : ""}`).toBe(
        text,
      );
    }),
  );
});
