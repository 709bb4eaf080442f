interface Block {
  indent: number;
  shape: unknown;
  text: string;
}

const SHORTEST = 600;
const MOST_FOR_A_KEY = 12;
/** A block keeps its whole file in memory. */
const MOST_CHARACTERS = 16 * 1024 * 1024;

/** Blocks that are known to fit a shape. Generated schemas repeat them, within a file and from version to version. */
export class SeenBlocks {
  readonly #byKey = new Map<string, Block[]>();
  #characters = 0;

  /** To be called before each file. */
  makeRoomFor(text: string): void {
    this.#characters += text.length;
    if (this.#characters <= MOST_CHARACTERS) return;
    this.#byKey.clear();
    this.#characters = text.length;
  }

  add(key: string, indent: number, shape: unknown, file: string, start: number, end: number): void {
    if (end - start < SHORTEST) return;
    const blocks = this.#byKey.get(key) ?? [];
    this.#byKey.set(key, blocks);
    if (blocks.unshift({ indent, shape, text: file.slice(start, end) }) > MOST_FOR_A_KEY) blocks.pop();
  }

  /** The length of a known block that stands at `start`, or 0. */
  lengthAt(key: string, indent: number, shape: unknown, file: string, start: number): number {
    for (const block of this.#byKey.get(key) ?? []) {
      const { length } = block.text;
      if (block.indent === indent && block.shape === shape && file.slice(start, start + length) === block.text)
        return length;
    }
    return 0;
  }
}
