import { once } from "../../../core/collections.js";

export const TAB = 0x09;
export const NEWLINE = 0x0a;
export const SPACE = 0x20;
export const HASH = 0x23;
export const DASH = 0x2d;
export const COLON = 0x3a;
export const DOUBLE_QUOTE = 0x22;
export const SINGLE_QUOTE = 0x27;
export const NOT_ASCII = 0x80;
const DOT = 0x2e;

/** Thrown for anything that is not plainly well-formed. The general parser then decides what it is. */
export const NOT_ORDINARY = new Error("not ordinary YAML");

const WIDE = /[\u0100-\uFFFF]/;
const EACH_WIDE = new RegExp(WIDE, "g");
const LARGEST_SCRATCH = 2 ** 22;

/** To make a buffer takes as long as to read a document. Pages that are never written take no memory. */
const scratch = once(() => Buffer.allocUnsafeSlow(LARGEST_SCRATCH));

/** A place in a text that ends with a line break and holds no carriage return. */
export class Cursor {
  offset = 0;
  /** The column of `offset`, from 0, at the start of a node. -1 at the end of the text. */
  indent = 0;
  /** Where the last scalar ended. */
  end = 0;
  // Each of these characters is searched for once for all the lines up to it.
  #nextTab = -1;
  #nextHash = -1;
  #nextColon = -1;

  /** A byte for each character, which is quicker to read than the text. Only those of ASCII are exact. */
  readonly codes: Uint8Array;

  /** `isBrief` promises that it is done with before the next such cursor is made. */
  constructor(
    readonly text: string,
    isBrief: boolean,
  ) {
    const { length } = text;
    const space = isBrief && length <= LARGEST_SCRATCH ? scratch() : Buffer.allocUnsafeSlow(length);
    space.write(WIDE.test(text) ? text.replaceAll(EACH_WIDE, "\xFF") : text, "latin1");
    this.codes = new Uint8Array(space.buffer, 0, length);
  }

  /** Moves from the start of a line to the next content. Returns the blank lines passed, or -1 after a comment. */
  toContent(lineStart: number): number {
    const { text, codes } = this;
    let blanks = 0;
    for (let start = lineStart; start < text.length;) {
      let offset = start;
      let code = codes[offset];
      while (code === SPACE) code = codes[++offset];

      if (code === NEWLINE) {
        if (blanks >= 0) blanks++;
        start = offset + 1;
      } else if (code === HASH) {
        blanks = -1;
        start = text.indexOf("\n", offset) + 1;
      } else {
        if (code === TAB || (code === DOT && offset === start && this.isDocumentEnd(offset))) throw NOT_ORDINARY;
        this.offset = offset;
        this.indent = offset - start;
        return blanks;
      }
    }
    this.offset = text.length - 1;
    this.indent = -1;
    return -1;
  }

  /** At the start of a node that opens its line, or at the end of the text. */
  get lineStart(): number {
    return this.offset - this.indent;
  }

  rewind(offset: number, indent: number): void {
    this.#nextTab = this.#nextHash = this.#nextColon = -1;
    this.offset = offset;
    this.indent = indent;
  }

  isDocumentEnd(offset: number): boolean {
    return this.text.startsWith("...", offset);
  }

  /** Passes over spaces, and returns the code of what follows them. */
  skipSpaces(): number {
    const { codes } = this;
    while (codes[this.offset] === SPACE) this.offset++;
    return codes[this.offset] ?? 0;
  }

  /** The start of the next line, when only a comment is left on this one. */
  restOfLine(): number {
    const code = this.skipSpaces();
    if (code === NEWLINE) return this.offset + 1;
    if (code !== HASH || this.text.charCodeAt(this.offset - 1) !== SPACE) throw NOT_ORDINARY;
    return this.text.indexOf("\n", this.offset) + 1;
  }

  isBlankAt(offset: number): boolean {
    const code = this.codes[offset];
    return code === SPACE || code === NEWLINE;
  }

  /** Where the plain text from `offset` on stops: at a comment, or else at `lineEnd`. */
  plainEnd(lineEnd: number): number {
    const { text, offset } = this;
    if (this.#nextHash < offset) this.#nextHash = this.#find("#", offset);
    while (this.#nextHash < lineEnd && text.charCodeAt(this.#nextHash - 1) !== SPACE) {
      this.#nextHash = this.#find("#", this.#nextHash + 1);
    }
    const end = Math.min(lineEnd, this.#nextHash);

    if (this.#nextTab < offset) this.#nextTab = this.#find("\t", offset);
    if (this.#nextColon < offset) this.#nextColon = this.#find(":", offset);
    while (this.#nextColon < end && !this.isBlankAt(this.#nextColon + 1)) {
      this.#nextColon = this.#find(":", this.#nextColon + 1);
    }
    if (this.#nextTab < end || this.#nextColon < end) throw NOT_ORDINARY;
    return end;
  }

  #find(character: string, from: number): number {
    const offset = this.text.indexOf(character, from);
    return offset < 0 ? this.text.length : offset;
  }
}
