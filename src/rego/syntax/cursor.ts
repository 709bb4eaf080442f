import { RegoError } from "../error.js";
import type { RegoVersion } from "./ast.js";
import type { Token } from "./scanner.js";

const KEYWORDS = ["as", "default", "else", "false", "import", "not", "null", "package", "some", "true", "with"];
/** Plain names in v0 until they are imported. */
export const FUTURE_KEYWORDS = ["contains", "every", "if", "in"];
const DEEPEST_NESTING = 200;

/** A way of reading that did not work out. The parser may try another, so it is cheaper than an `Error`. */
class Mismatch {
  constructor(
    readonly reason: string,
    readonly token: Token,
    readonly isFinal = false,
  ) {}
}

/** A place in the tokens of one file, and the dialect that the file has chosen so far. */
export class Cursor {
  index = 0;
  readonly keywords = new Set(KEYWORDS);
  /** Set by `import future.keywords.not`. */
  negatesBodies = false;
  #depth = 0;
  #furthest: Mismatch | undefined;

  constructor(
    private readonly tokens: readonly Token[],
    public version: RegoVersion,
  ) {
    if (version === "v1") this.useV1();
  }

  useV1(): void {
    this.version = "v1";
    for (const keyword of FUTURE_KEYWORDS) this.keywords.add(keyword);
  }

  peek(ahead = 0): Token {
    const token = this.tokens[Math.max(0, Math.min(this.index + ahead, this.tokens.length - 1))];
    if (!token) throw new Error("the scanner always gives an end token");
    return token;
  }

  take(): Token {
    this.index++;
    return this.peek(-1);
  }

  isSymbol(symbol: string, ahead = 0): boolean {
    const { type, text } = this.peek(ahead);
    return type === "symbol" && text === symbol;
  }

  /** The symbol, with no space before it. */
  touches(symbol: string, ahead = 0): boolean {
    return this.isSymbol(symbol, ahead) && this.peek(ahead).gap === "none";
  }

  /** A keyword that a dot follows is the start of a reference, as in `else.x`. */
  isKeyword(keyword: string): boolean {
    const { type, text } = this.peek();
    return type === "word" && text === keyword && this.keywords.has(keyword) && !this.touches(".", 1);
  }

  /** Takes the symbol or keyword if it is next. */
  accept(text: string): boolean {
    const isNext = this.isSymbol(text) || this.isKeyword(text);
    if (isNext) this.index++;
    return isNext;
  }

  expect(text: string, wanted = text): void {
    if (!this.accept(text)) this.unexpected(wanted);
  }

  unexpected(wanted: string): never {
    const { type, text } = this.peek();
    const found = { end: "the end of the text", string: "a string", number: "a number", word: text, symbol: text }[
      type
    ];
    return this.mismatch(`expected ${wanted}, but found ${found}`);
  }

  /** This way of reading fails. */
  mismatch(reason: string, token = this.peek()): never {
    const mismatch = new Mismatch(reason, token);
    if (!this.#furthest || token.start >= this.#furthest.token.start) this.#furthest = mismatch;
    throw mismatch;
  }

  /** The file is wrong, whichever way it is read. */
  reject(reason: string, token = this.peek()): never {
    throw new Mismatch(reason, token, true);
  }

  /** Goes back and gives undefined if `parse` does not match. */
  attempt<Result>(parse: () => Result | undefined): Result | undefined {
    const { index } = this;
    const depth = this.#depth;
    try {
      const result = parse();
      if (result !== undefined) return result;
    } catch (error) {
      if (!(error instanceof Mismatch) || error.isFinal) throw error;
    }
    this.index = index;
    this.#depth = depth;
    return undefined;
  }

  /** Every later stage recurses over the tree, so its depth is bounded here. */
  nested<Result>(parse: () => Result): Result {
    if (++this.#depth > DEEPEST_NESTING)
      this.reject(`the text is nested deeper than the limit of ${DEEPEST_NESTING} levels`);
    const result = parse();
    this.#depth--;
    return result;
  }

  /** Of the ways of reading that failed, the one that got furthest is most likely what was meant. */
  parse<Result>(parse: () => Result): Result {
    try {
      return parse();
    } catch (error) {
      if (!(error instanceof Mismatch)) throw error;
      const { reason, token } = error.isFinal ? error : (this.#furthest ?? error);
      throw new RegoError("rego_parse_error", reason, token.site);
    }
  }
}
