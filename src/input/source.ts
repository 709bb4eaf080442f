import type { Position } from "../core/finding.js";
import { InputError } from "./input-error.js";

const LONGEST_EXCERPT = 160;

/** The text of a file, or of some whole lines of one. Turns offsets into lines, and does the counting only when first asked. */
export class Source {
  #lineStarts: Uint32Array | undefined;

  constructor(
    readonly text: string,
    private readonly firstLine = (): number => 1,
  ) {}

  lineAt(offset: number): number {
    return this.#lineOf(offset).line;
  }

  /** The position of `start`, with the text up to `end` as its excerpt. */
  positionOf(start: number, end: number): Position {
    const { line, lineStart } = this.#lineOf(start);
    const before = this.text.slice(Math.max(lineStart, start - LONGEST_EXCERPT), start);
    // Other fields on the same line are none of the finding's business.
    const lead = /^[\s-]*$/.test(before) ? before : "… ";
    const shown = this.text.slice(start, Math.min(end, start + LONGEST_EXCERPT)).split(/[\r\n]/, 1)[0];
    return { line, column: start - lineStart + 1, excerpt: `${lead}${shown}`.trimEnd() };
  }

  /** Shows only the key of the faulty line: in text that does not parse, any value could be a secret. */
  positionOfFault(offset: number): Position {
    const within = Math.max(0, Math.min(offset, this.text.length - 1));
    const { line, lineStart } = this.#lineOf(within);
    const key = /^[ \t-]*(["']?)[\w./-]+\1:(?=\s)/.exec(this.text.slice(lineStart, lineStart + LONGEST_EXCERPT));
    return { line, column: within - lineStart + 1, ...(key && { excerpt: `${key[0]} …` }) };
  }

  #lineOf(offset: number): { line: number; lineStart: number } {
    const starts = (this.#lineStarts ??= findLineStarts(this.text));
    const index = countUpTo(starts, offset) - 1;
    return { line: this.firstLine() + index, lineStart: starts[index] ?? 0 };
  }
}

/** How many of the ascending numbers are at most `limit`. */
function countUpTo(numbers: ArrayLike<number>, limit: number): number {
  let low = 0;
  let high = numbers.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((numbers[middle] ?? 0) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** In a typed array, since a file may have more lines than the heap has room for. */
function findLineStarts(text: string): Uint32Array {
  const unixText = text.includes("\r") ? text.replaceAll(/\r(?!\n)/g, "\n") : text;
  let starts = new Uint32Array(16);
  let count = 1;
  for (let end = unixText.indexOf("\n"); end >= 0; end = unixText.indexOf("\n", end + 1)) {
    if (count === starts.length) {
      const larger = new Uint32Array(count * 2);
      larger.set(starts);
      starts = larger;
    }
    starts[count++] = end + 1;
  }
  return starts.subarray(0, count);
}

/** The part of a file that holds one document. Offsets count from the start of the part. */
export class Segment {
  constructor(
    readonly source: Source,
    readonly start: number,
    readonly end: number,
    readonly text = source.text.slice(start, end),
    private readonly toFileOffset = (offset: number): number => start + offset,
  ) {}

  /** With `addition` put in at each of the ascending `offsets`. Positions still refer to the file. */
  inserting(addition: string, offsets: readonly number[]): Segment {
    if (offsets.length === 0) return this;
    const text = [0, ...offsets].map((from, index) => this.text.slice(from, offsets[index])).join(addition);
    const moved = offsets.map((offset, index) => offset + index * addition.length);
    return new Segment(this.source, this.start, this.end, text, (offset) =>
      this.toFileOffset(offset - countUpTo(moved, offset - 1) * addition.length),
    );
  }

  /** With another text of the same length. */
  spelt(text: string): Segment {
    return new Segment(this.source, this.start, this.end, text, this.toFileOffset);
  }

  positionOf(start: number, end: number): Position {
    return this.source.positionOf(this.toFileOffset(start), this.toFileOffset(end));
  }

  positionOfFault(offset: number): Position {
    return this.source.positionOfFault(this.toFileOffset(Math.min(offset, this.text.length - 1)));
  }

  syntaxError(message: string, offset: number): InputError {
    return new InputError("syntax", message, this.positionOfFault(offset));
  }
}
