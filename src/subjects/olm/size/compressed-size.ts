import { gzipSync } from "node:zlib";
import { goGzipLength } from "./go-gzip.js";

// OLM unpacks a bundle into one ConfigMap, each file gzipped and then in base64.

const FASTEST_LEVEL = 1;
const GZIP_FRAME_BYTES = 32;
/** Go's default level does better than zlib's fastest on anything compressible, and as well on the rest. */
const SAFETY_FACTOR = 1.05;

/** The size of one file in that ConfigMap. Compressing costs as much as parsing, so cheaper bounds come first. */
export class CompressedSize {
  #fastest: number | undefined;
  #exact: number | undefined;

  constructor(private readonly bytes: Uint8Array) {}

  get looseBound(): number {
    return base64Length(this.bytes.length * SAFETY_FACTOR + GZIP_FRAME_BYTES);
  }

  /** A file that an earlier bundle also had may be measured already. */
  get hasTightBound(): boolean {
    return this.#fastest !== undefined;
  }

  tightBound(): number {
    this.#fastest ??= gzipSync(this.bytes, { level: FASTEST_LEVEL }).length;
    return base64Length(this.#fastest * SAFETY_FACTOR + GZIP_FRAME_BYTES);
  }

  exact(): number {
    this.#exact ??= base64Length(goGzipLength(this.bytes));
    return this.#exact;
  }
}

function base64Length(bytes: number): number {
  return Math.ceil(bytes / 3) * 4;
}

/** The exact total if it is over `threshold`, else undefined. */
export function totalIfOver(sizes: readonly CompressedSize[], threshold: number): number | undefined {
  let bound = sizes.reduce((sum, size) => sum + size.looseBound, 0);
  const cheapestFirst = sizes.toSorted(
    (a, b) => Number(b.hasTightBound) - Number(a.hasTightBound) || b.looseBound - a.looseBound,
  );
  for (const size of cheapestFirst) {
    if (bound <= threshold) break;
    bound += size.tightBound() - size.looseBound;
  }
  for (const size of cheapestFirst) {
    if (bound <= threshold) break;
    bound += size.exact() - size.tightBound();
  }
  return bound > threshold ? bound : undefined;
}
