// How many bits one block of DEFLATE (RFC 1951) takes, from how often each of its symbols occurs.

const END_OF_BLOCK = 256;
const LONGEST_CODE = 15;
const LONGEST_HEADER_CODE = 7;
const HEADER_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
/** The symbols of a header that repeat a code length, with their extra bits. */
const REPEATS = { same: [16, 2], fewZeros: [17, 3], manyZeros: [18, 7] } as const;

type Counts = readonly number[];

const zeros = (length: number): number[] => Array.from({ length }, () => 0);
const bitsOf = (counts: Counts, lengthOf: (symbol: number) => number | undefined): number =>
  counts.reduce((sum, count, symbol) => sum + count * (lengthOf(symbol) ?? 0), 0);

export class Block {
  symbols = 0;
  #bytes = 0;
  #extraBits = 0;
  readonly #literals = zeros(286).with(END_OF_BLOCK, 1);
  readonly #distances = zeros(30);

  addLiteral(byte: number): void {
    this.#add(byte, 1);
  }

  addMatch(length: number, distance: number): void {
    this.#add(length === 258 ? 285 : END_OF_BLOCK + 1 + this.#codeOf(length - 3, 2), length);
    increase(this.#distances, this.#codeOf(distance - 1, 1));
  }

  #add(symbol: number, bytes: number): void {
    increase(this.#literals, symbol);
    this.symbols++;
    this.#bytes += bytes;
  }

  /** A code tells the highest bit of a number and the `precision` bits below it. The rest are extra bits. */
  #codeOf(number: number, precision: number): number {
    const extra = Math.max(0, 31 - Math.clz32(number) - precision);
    this.#extraBits += extra;
    return (extra << precision) + (number >> extra);
  }

  /** Where it ends in the shortest of its three forms, if it starts at the bit `start`. */
  endFrom(start: number): number {
    const literals = codeLengths(this.#literals, LONGEST_CODE);
    // Go describes one distance even if none is used, and counts it when it chooses the form.
    const unused = this.#distances.some(Boolean) ? 0 : 1;
    const distances = unused ? [1] : codeLengths(this.#distances, LONGEST_CODE);
    const fixed = bitsOf(this.#literals, fixedLength) + bitsOf(this.#distances, () => 5);
    const dynamic =
      headerBits([...withoutLastZeros(literals), ...withoutLastZeros(distances)]) +
      bitsOf(this.#literals, (symbol) => literals[symbol]) +
      bitsOf(this.#distances, (symbol) => distances[symbol]);
    const [coded, allowance] = dynamic + unused < fixed + 5 * unused ? [dynamic, unused] : [fixed, 5 * unused];
    const bits = 3 + coded + this.#extraBits;
    return (this.#bytes + 5) * 8 < bits + allowance ? endOfStored(start, this.#bytes) : start + bits;
  }
}

export function endOfStored(start: number, bytes: number): number {
  return (Math.ceil((start + 3) / 8) + 4 + bytes) * 8;
}

function increase(counts: number[], symbol: number, by = 1): void {
  counts[symbol] = (counts[symbol] ?? 0) + by;
}

function fixedLength(symbol: number): number {
  if (symbol < 144 || symbol >= 280) return 8;
  return symbol < END_OF_BLOCK ? 9 : 7;
}

function withoutLastZeros(numbers: Counts): Counts {
  return numbers.slice(0, numbers.findLastIndex(Boolean) + 1);
}

/** A header lists the code lengths, with runs shortened, in a code of its own. */
function headerBits(lengths: Counts): number {
  const counts = zeros(HEADER_ORDER.length);
  let extraBits = 0;
  for (let at = 0; at < lengths.length;) {
    const length = lengths[at] ?? 0;
    const most = length === 0 ? 138 : lengths[at - 1] === length ? 6 : 1;
    let run = 1;
    while (run < most && lengths[at + run] === length) run++;
    const repeat = REPEATS[length > 0 ? "same" : run > 10 ? "manyZeros" : "fewZeros"];
    const [symbol, extra] = run < 3 ? [length, 0] : repeat;
    increase(counts, symbol, run < 3 ? run : 1);
    extraBits += extra;
    at += run;
  }
  const own = codeLengths(counts, LONGEST_HEADER_CODE);
  const listed = Math.max(4, withoutLastZeros(HEADER_ORDER.map((symbol) => own[symbol] ?? 0)).length);
  return 14 + 3 * listed + bitsOf(counts, (symbol) => own[symbol]) + extraBits;
}

/** The best prefix code with no code longer than `longest`, by package-merge. On a tie, a package goes first. */
function codeLengths(counts: Counts, longest: number): number[] {
  const leaves = counts
    .flatMap((weight, symbol) => (weight > 0 ? { weight, symbol } : []))
    .toSorted((a, b) => a.weight - b.weight);
  if (leaves.length <= 2) return counts.map((count) => Math.min(count, 1));

  // A row merges the leaves with the pairs of the row below. It is enough to know which of its places hold leaves.
  const weights = leaves.map(({ weight }) => weight);
  const rows = [weights.map(() => true)];
  for (let below = weights; rows.length < longest;) {
    const row: number[] = [];
    const isLeaf: boolean[] = [];
    for (let leaf = 0, pair = 0; leaf < weights.length || pair + 1 < below.length;) {
      const single = weights[leaf] ?? Infinity;
      const packed = pair + 1 < below.length ? (below[pair] ?? 0) + (below[pair + 1] ?? 0) : Infinity;
      row.push(Math.min(single, packed));
      isLeaf.push(single < packed);
      if (single < packed) leaf++;
      else pair += 2;
    }
    rows.unshift(isLeaf);
    below = row;
  }
  const lengths = zeros(counts.length);
  let wanted = 2 * leaves.length - 2;
  for (const isLeaf of rows) {
    const taken = isLeaf.slice(0, wanted).filter(Boolean).length;
    for (const { symbol } of leaves.slice(0, taken)) increase(lengths, symbol);
    wanted = 2 * (wanted - taken);
  }
  return lengths;
}
