import { Block, endOfStored } from "./block.js";

// OLM and operator-sdk compress with Go's gzip. It finds other matches than zlib, and on real bundles the two differ
// by up to 7%. This works out the length that Go 1.26 reaches at its default level, without writing any output.

const FRAME_BYTES = 18;
const WINDOW = 32_768;
const [SHORTEST, LONGEST] = [4, 258];
/** A match of the shortest length does not pay from further away. */
const REACH_OF_SHORTEST = 4096;
/** A match of this length is taken without trying the next position. */
const TAKEN_AT_ONCE = 16;
/** A match of this length ends the search. */
const GOOD_ENOUGH = 128;
const MOST_CANDIDATES = 128;
const SYMBOLS_PER_BLOCK = 16_384;
const [HASH_BITS, HASH_FACTOR] = [17, 0x1e_35_a7_bd];

interface Match {
  length: number;
  distance: number;
}

export function goGzipLength(bytes: Uint8Array): number {
  const matches = new MatchFinder(bytes);
  let [block, bits] = [new Block(), 0];
  let match: Match | undefined;
  for (let at = 0; at < bytes.length;) {
    match ??= matches.at(at);
    const next = match && match.length < TAKEN_AT_ONCE ? matches.at(at + 1) : undefined;
    if (match && match.length >= (next?.length ?? 0)) {
      block.addMatch(match.length, match.distance);
      at += match.length;
      match = undefined;
    } else {
      block.addLiteral(bytes[at++] ?? 0);
      match = next;
    }
    if (block.symbols === SYMBOLS_PER_BLOCK || at === bytes.length) [block, bits] = [new Block(), block.endFrom(bits)];
  }
  // Go ends each stream with an empty stored block.
  return FRAME_BYTES + endOfStored(bits, 0) / 8;
}

/** Keeps a chain of the earlier positions for each hash of four bytes. It must be asked in ascending order. */
class MatchFinder {
  readonly #newest = new Int32Array(1 << HASH_BITS).fill(-1);
  readonly #earlier = new Int32Array(WINDOW);
  readonly #view: DataView;
  #chained = 0;

  constructor(private readonly bytes: Uint8Array) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  at(position: number): Match | undefined {
    const { bytes } = this;
    const most = Math.min(LONGEST, bytes.length - position);
    if (most < SHORTEST) return undefined;
    this.#chainUpTo(position);
    const oldest = Math.max(position - WINDOW, this.#bufferStart(position));
    let [best, distance] = [SHORTEST - 1, 0];
    let candidate = this.#before(position);
    for (let left = MOST_CANDIDATES; left > 0 && candidate >= oldest && best < Math.min(most, GOOD_ENOUGH); left--) {
      let length = 0;
      if (bytes[candidate + best] === bytes[position + best])
        while (length < most && bytes[candidate + length] === bytes[position + length]) length++;
      if (length > best && (length > SHORTEST || position - candidate <= REACH_OF_SHORTEST)) {
        best = length;
        distance = position - candidate;
      }
      candidate = candidate === oldest ? -1 : this.#before(candidate);
    }
    return distance > 0 ? { length: best, distance } : undefined;
  }

  #before(position: number): number {
    return this.#earlier[position % WINDOW] ?? -1;
  }

  #chainUpTo(position: number): void {
    for (; this.#chained <= position; this.#chained++) {
      const hash = Math.imul(this.#view.getUint32(this.#chained), HASH_FACTOR) >>> (32 - HASH_BITS);
      this.#earlier[this.#chained % WINDOW] = this.#newest[hash] ?? -1;
      this.#newest[hash] = this.#chained;
    }
  }

  /** Go holds two windows, and drops the older one a little early if there is more to read. */
  #bufferStart(position: number): number {
    const reached = Math.min(position + SHORTEST + LONGEST, this.bytes.length);
    return Math.max(0, Math.ceil(reached / WINDOW) - 2) * WINDOW;
  }
}
