import { Block, endOfStored } from "./block.js";

// OLM and operator-sdk compress with Go's gzip. It finds other matches than zlib, and on real bundles the two differ
// by up to 7%. This works out the length that Go 1.26 reaches at its default level, without writing any output.

const FRAME_BYTES = 18;
const WINDOW = 32_768;
const IN_WINDOW = WINDOW - 1;
const SHORTEST = 4;
const LONGEST = 258;
/** A match of the shortest length does not pay from further away. */
const REACH_OF_SHORTEST = 4096;
/** A match of this length is taken without trying the next position. */
const TAKEN_AT_ONCE = 16;
/** A match of this length ends the search. */
const GOOD_ENOUGH = 128;
const MOST_CANDIDATES = 128;
const SYMBOLS_PER_BLOCK = 16_384;
const HASH_BITS = 17;
const HASH_SHIFT = 32 - HASH_BITS;
const HASH_FACTOR = 0x1e_35_a7_bd;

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

function commonLength(view: DataView, a: number, b: number, most: number): number {
  let length = 0;
  while (length + 4 <= most && view.getInt32(a + length, true) === view.getInt32(b + length, true)) length += 4;
  while (length < most && view.getUint8(a + length) === view.getUint8(b + length)) length++;
  return length;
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
    const view = this.#view;
    const earlier = this.#earlier;
    const most = Math.min(LONGEST, bytes.length - position);
    if (most < SHORTEST) return undefined;
    this.#chainUpTo(position);
    const oldest = Math.max(position - WINDOW, this.#bufferStart(position));
    const enough = Math.min(most, GOOD_ENOUGH);
    let best = SHORTEST - 1;
    let distance = 0;
    let candidate = earlier[position & IN_WINDOW] ?? -1;
    for (let left = MOST_CANDIDATES; left > 0 && candidate >= oldest && best < enough; left--) {
      // To be longer than the best, it must have the same four bytes where that one ends.
      if (view.getInt32(candidate + best - 3, true) === view.getInt32(position + best - 3, true)) {
        const length = commonLength(view, candidate, position, most);
        if (length > best && (length > SHORTEST || position - candidate <= REACH_OF_SHORTEST)) {
          best = length;
          distance = position - candidate;
        }
      }
      candidate = candidate === oldest ? -1 : (earlier[candidate & IN_WINDOW] ?? -1);
    }
    return distance > 0 ? { length: best, distance } : undefined;
  }

  #chainUpTo(position: number): void {
    const view = this.#view;
    const newest = this.#newest;
    const earlier = this.#earlier;
    for (let next = this.#chained; next <= position; next++) {
      const hash = Math.imul(view.getInt32(next), HASH_FACTOR) >>> HASH_SHIFT;
      earlier[next & IN_WINDOW] = newest[hash] ?? -1;
      newest[hash] = next;
    }
    this.#chained = Math.max(this.#chained, position + 1);
  }

  /** Go holds two windows, and drops the older one a little early if there is more to read. */
  #bufferStart(position: number): number {
    const reached = Math.min(position + SHORTEST + LONGEST, this.bytes.length);
    return Math.max(0, Math.ceil(reached / WINDOW) - 2) * WINDOW;
  }
}
