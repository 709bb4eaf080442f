import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { describeCheck } from "../../../../test/support/bundle.js";
import { CompressedSize, totalIfOver } from "../size/compressed-size.js";

// Base64 of noise gzips back to about the noise, so it takes about 4/3 of `bytes` in the ConfigMap.
const noise = (bytes) => createHash("shake256", { outputLength: bytes }).digest("base64");
const weigh = (b, text) => b.add("v1", "ConfigMap", { data: { text } });

describeCheck("olm/bundle-too-large", {
  fires: [[(b) => weigh(b, noise(820_000)), "% of OLM's limit", ""]],
  silent: [(b) => weigh(b, noise(750_000)), (b) => weigh(b, "the same words ".repeat(200_000))],
});

describeCheck("olm/bundle-near-size-limit", {
  fires: [[(b) => weigh(b, noise(700_000)), "% of OLM's limit", ""]],
  silent: [(b) => weigh(b, noise(640_000)), (b) => weigh(b, noise(820_000))],
});

test("the cheap bounds never hide a total that is over the threshold", () => {
  const file = fc.tuple(fc.uint8Array({ maxLength: 400, size: "max" }), fc.integer({ min: 1, max: 40 }));
  fc.assert(
    fc.property(fc.array(file, { minLength: 1, maxLength: 4 }), (parts) => {
      const files = parts.map(([piece, times]) => Buffer.concat(Array(times).fill(piece)));
      const total = files.reduce((sum, bytes) => sum + new CompressedSize(bytes).exact(), 0);
      const sizes = files.map((bytes) => new CompressedSize(bytes));
      expect([totalIfOver(sizes, total - 1), totalIfOver(sizes, total)]).toEqual([total, undefined]);
    }),
  );
});
