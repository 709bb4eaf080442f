import { crc32 } from "node:zlib";

const BUDGET_BYTES = 16 * 1024 * 1024;
const SAMPLE_BYTES = 4096;

/**
 * Remembers what was made of a file's bytes, so that identical files are parsed once.
 * Most files of an operator repeat from one version to the next. The least recently used give way.
 */
export class ContentCache<Result> {
  readonly #entries = new Map<number, { bytes: Uint8Array; result: Result }>();
  #held = 0;

  constructor(
    private readonly compute: (bytes: Uint8Array) => Result,
    private readonly budget = BUDGET_BYTES,
  ) {}

  get(bytes: Uint8Array): Result {
    // The length and the start only pick the candidate. The bytes decide.
    const key = crc32(bytes.subarray(0, SAMPLE_BYTES), bytes.length);
    const candidate = this.#entries.get(key);
    const entry =
      candidate && Buffer.compare(candidate.bytes, bytes) === 0 ? candidate : { bytes, result: this.compute(bytes) };

    this.#forget(key);
    this.#entries.set(key, entry);
    this.#held += bytes.length;
    for (const oldest of this.#entries.keys()) {
      if (this.#held <= this.budget) break;
      this.#forget(oldest);
    }
    return entry.result;
  }

  #forget(key: number): void {
    this.#held -= this.#entries.get(key)?.bytes.length ?? 0;
    this.#entries.delete(key);
  }
}
