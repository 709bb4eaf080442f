import { RegoError } from "../error.js";
import type { Site } from "../error.js";
import { hex, wellFormed } from "../values/text.js";

export interface Token {
  /** A template is `$"`, then its `string` pieces and its holes between `{` and `}`, then `"$`. */
  type: "word" | "number" | "string" | "symbol" | "end";
  /** For a string, its value. */
  text: string;
  site: Site;
  start: number;
  end: number;
  lastLine: number;
  /** What stands between it and the token before. */
  gap: "none" | "space" | "newline";
}

export interface Comment {
  site: Site;
  /** Without the `#`. */
  text: string;
}

export interface Scanned {
  tokens: Token[];
  comments: Comment[];
}

const BLANKS = /[ \t\r\n]+/y;
const COMMENT = /#[^\n]*/y;
const WORD = /[A-Za-z_]\w*/y;
const NUMBER = /(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d*)?\w*/y;
const VALID_NUMBER = /^(?:(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?$/;
const SYMBOL = /:=|==|!=|<=|>=|[-+*/%&|=<>.,:;()[\]{}]/y;
const QUOTED_TEXT = /[^"\\\n]*(?:\\.[^"\\\n]*)*/y;
const RAW_TEXT = /[^`]*/y;
const QUOTED_TEMPLATE_TEXT = /[^"\\\n{]*(?:\\.[^"\\\n{]*)*/y;
const RAW_TEMPLATE_TEXT = /[^`{]*(?:(?<=\\)\{[^`{]*)*/y;
const ESCAPES = new Map(Array.from('"\\/bfnrt', (from, index) => [from, '"\\/\b\f\n\r\t'.charAt(index)]));

/** A no-break space, pasted from a web page, looks like any other. */
function describe(character: string): string {
  return /[!-~]/.test(character) ? character : `U+${hex(character.codePointAt(0) ?? 0, 4).toUpperCase()}`;
}

export function scan(text: string, file: string): Scanned {
  return new Scanner(text, file).scan();
}

class Scanner {
  readonly #tokens: Token[] = [];
  readonly #comments: Comment[] = [];
  /** For each open brace: the quotation mark of the template to go back to, if it opened a hole. */
  readonly #braces: (string | undefined)[] = [];
  #offset = 0;
  #line = 1;
  #lineStart = 0;
  #gap: Token["gap"] = "newline";

  constructor(
    private readonly text: string,
    private readonly file: string,
  ) {}

  scan(): Scanned {
    while (this.#offset < this.text.length) this.#next();
    this.#push("end", 0);
    return { tokens: this.#tokens, comments: this.#comments };
  }

  #next(): void {
    const blanks = this.#match(BLANKS);
    if (blanks) {
      this.#gap = blanks.includes("\n") || this.#gap === "newline" ? "newline" : "space";
      return this.#advance(blanks.length);
    }
    const comment = this.#match(COMMENT);
    if (comment) {
      this.#comments.push({ site: this.#site(), text: comment.slice(1) });
      return this.#advance(comment.length);
    }
    const word = this.#match(WORD);
    if (word) return this.#push("word", word.length);
    const number = this.#match(NUMBER);
    if (number)
      return VALID_NUMBER.test(number) ? this.#push("number", number.length) : this.#fail("a number is malformed");
    const symbol = this.#match(SYMBOL);
    if (symbol) return this.#symbol(symbol);

    const [first = "", second] = this.text.slice(this.#offset, this.#offset + 2);
    if (first === '"' || first === "`") return this.#string(first);
    if (first !== "$" || (second !== '"' && second !== "`"))
      this.#fail(`the character ${describe(first)} has no meaning outside a string`);
    this.#push("symbol", 2, '$"');
    return this.#templateText(second);
  }

  #symbol(symbol: string): void {
    this.#push("symbol", symbol.length);
    if (symbol === "{") this.#braces.push(undefined);
    const mark = symbol === "}" ? this.#braces.pop() : undefined;
    if (mark) this.#templateText(mark);
  }

  #string(mark: string): void {
    const written = this.#match(mark === "`" ? RAW_TEXT : QUOTED_TEXT, 1);
    if (this.text[this.#offset + 1 + written.length] !== mark) this.#fail("a string is not closed");
    this.#push("string", written.length + 2, mark === "`" ? written : this.#unescape(written, false));
  }

  #templateText(mark: string): void {
    const written = this.#match(mark === "`" ? RAW_TEMPLATE_TEXT : QUOTED_TEMPLATE_TEXT);
    this.#push("string", written.length, mark === "`" ? written.replaceAll("\\{", "{") : this.#unescape(written, true));
    const next = this.text[this.#offset];
    if (next === mark) return this.#push("symbol", 1, '"$');
    if (next !== "{") this.#fail("a template string is not closed");
    this.#braces.push(mark);
    return this.#push("symbol", 1);
  }

  #unescape(written: string, isTemplate: boolean): string {
    // oxlint-disable-next-line no-control-regex -- as in JSON, they must be escaped
    if (/[\0-\x1f]/.test(written)) this.#fail("a string holds a tab or another control character; escape it");
    const value = written.replaceAll(/\\(?:u([\da-fA-F]{4})|(.))/g, (escape, code?: string, letter: string = "") => {
      if (code) return String.fromCharCode(Number.parseInt(code, 16));
      if (isTemplate && letter === "{") return letter;
      return ESCAPES.get(letter) ?? this.#fail(`${escape} is no escape; for a pattern, use a raw string in backticks`);
    });
    return wellFormed(value);
  }

  #match(pattern: RegExp, ahead = 0): string {
    pattern.lastIndex = this.#offset + ahead;
    return pattern.exec(this.text)?.[0] ?? "";
  }

  #push(type: Token["type"], length: number, text = this.text.slice(this.#offset, this.#offset + length)): void {
    const site = this.#site();
    const start = this.#offset;
    this.#advance(length);
    this.#tokens.push({ type, text, site, start, end: this.#offset, lastLine: this.#line, gap: this.#gap });
    this.#gap = "none";
  }

  #advance(length: number): void {
    for (const end = this.#offset + length; this.#offset < end; this.#offset++) {
      if (this.text[this.#offset] !== "\n") continue;
      this.#line++;
      this.#lineStart = this.#offset + 1;
    }
  }

  #site(): Site {
    return { file: this.file, line: this.#line, column: this.#offset - this.#lineStart + 1 };
  }

  #fail(reason: string): never {
    throw new RegoError("rego_parse_error", reason, this.#site());
  }
}
