import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { Header } from "tar";
import { expect, test } from "vitest";
import { readArchive } from "./archive.js";
import { attempt, InputError } from "./input-error.js";

function tar(...entries) {
  const blocks = entries.flatMap(([path, text, type = "File"]) => {
    const header = new Header({
      path,
      type,
      size: text.length,
      ...(type === "SymbolicLink" && { linkpath: "/etc/hostname" }),
    });
    header.encode();
    return [header.block, Buffer.from(text.padEnd(Math.ceil(text.length / 512) * 512, "\0"))];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

test("gives regular files, and passes over links", () => {
  const files = readArchive(gzipSync(tar(["./a/b", "text"], ["a/empty", ""], ["a/link", "", "SymbolicLink"])));
  expect([...files].map(([path, bytes]) => [path, String(bytes)])).toEqual([
    ["a/b", "text"],
    ["a/empty", ""],
  ]);
});

test.each([
  ["leaves the archive's folder", () => gzipSync(tar(["a/../../b", "x"]))],
  ["leaves the archive's folder", () => gzipSync(tar(["/b", "x"]))],
  ["is not gzip", () => gzipSync(tar(["a", "x"])).subarray(0, 30)],
  ["no sound tar archive", () => gzipSync(tar(["a", "x".repeat(2000)]).subarray(0, 1024))],
  ["compressed twice", () => gzipSync(gzipSync(tar(["a", "x"])))],
  ["the limit of 256 MiB", () => Buffer.concat(Array.from({ length: 17 }, () => gzipSync(Buffer.alloc(2 ** 24))))],
])("refuses what %s", (reason, make) => expect(() => readArchive(make())).toThrow(reason));

test("a damaged archive gives files or our own error", () => {
  fc.assert(
    fc.property(fc.nat(1500), fc.nat(255), (offset, byte) => {
      const bytes = tar(["a/b", "text"], ["a/c", "more"]);
      bytes[offset] = byte;
      const result = attempt(() => readArchive(gzipSync(bytes)));
      return result instanceof Map || result instanceof InputError;
    }),
  );
});
