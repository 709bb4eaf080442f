import { expect, test } from "vitest";
import { ContentCache } from "./content-cache.js";

function computedFor(budget, ...texts) {
  const computed = [];
  const cache = new ContentCache((bytes) => computed.push(String(bytes)) && String(bytes), budget);
  expect(texts.map((text) => cache.get(Buffer.from(text)))).toEqual(texts);
  return computed;
}

test("identical bytes are worked on once", () => expect(computedFor(100, "a", "b", "a", "b")).toEqual(["a", "b"]));

test("bytes with the same CRC-32 are told apart", () => {
  expect(computedFor(100, "plumless", "buckeroo")).toEqual(["plumless", "buckeroo"]);
});

test("files that differ only at the far end are told apart", () => {
  const texts = ["a", "b"].map((end) => end.padStart(10_000, "#"));
  expect(computedFor(100_000, ...texts)).toEqual(texts);
});

test("the least recently used give way", () => {
  expect(computedFor(2, "a", "b", "a", "c", "a", "b")).toEqual(["a", "b", "c", "b"]);
});
