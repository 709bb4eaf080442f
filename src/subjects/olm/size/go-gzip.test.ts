import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { goGzipLength } from "./go-gzip.js";

const noise = (bytes) => createHash("shake256", { outputLength: bytes }).digest();
const words = (count) => [...noise(count)].map((byte) => `${"word".repeat(byte % 5)}${byte}`).join(" ");

// The lengths are those of compress/gzip in Go 1.26.3.
test.for([
  ["nothing", "", 23],
  ["a short line", "kind: Service\n", 38],
  ["one letter", "a".repeat(100_000), 137],
  ["noise", noise(70_000), 70_048],
  ["noise in base64", noise(70_000).toString("base64"), 70_331],
  ["words", words(60_000), 120_310],
  ["a repeat at the edge of the window", Buffer.concat(Array(6).fill(noise(32_700))), 34_053],
] as const)("%s takes as many bytes as in Go", ([, content, length]) => {
  expect(goGzipLength(Buffer.from(content))).toBe(length);
});
