import type { Segment } from "../source.js";
import { withLineFeeds } from "./dialect.js";
import { contentStart, skipBlanks } from "./engine.js";
import type { ParserState } from "./engine.js";

// Text that js-yaml lets through and Kubernetes refuses. To accept it would be a false go.

/* oxlint-disable no-control-regex -- control characters are what these look for */
const NOTEWORTHY = /[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\u2028\u2029\uFFFE\uFFFF]/;
const FORBIDDEN = /[\0-\x08\v\f\x0e-\x1f\x7f-\x84\x86-\x9f\uFFFE\uFFFF]/;
/* oxlint-enable no-control-regex */
/** Running over these is faster than searching for the others. */
const PRINTABLE_ASCII = /[\n -~]*/y;

/** Refuses control characters, and tells whether there are line breaks that only go-yaml knows. */
export function inspectCharacters(segment: Segment): { hasUnicodeBreaks: boolean } {
  PRINTABLE_ASCII.lastIndex = 0;
  PRINTABLE_ASCII.test(segment.text);
  if (!NOTEWORTHY.test(segment.text.slice(PRINTABLE_ASCII.lastIndex))) return { hasUnicodeBreaks: false };
  const offset = segment.text.search(FORBIDDEN);
  if (offset < 0) return { hasUnicodeBreaks: true };
  const code = segment.text.charCodeAt(offset);
  if (code === 0)
    throw segment.syntaxError("it holds a zero byte: binary data, or UTF-16 without a byte order mark", offset);
  const name = `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
  throw segment.syntaxError(`the control character ${name} is not allowed in YAML`, offset);
}

/** Past the end of any document, and still a small integer to V8. */
const NO_TAB = 2 ** 30 - 1;

const FOREIGN_ESCAPE = /\\(?:\/|u[dD][89a-fA-F]|U|\r?\n[ \t]*\r?\n)/;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|U([\da-fA-F]{8})|(\r?\n[ \t]*\r?\n)|.)/g;

/** These look at the text before a value, which has only its anchor, its tag and blanks. */
const SECOND_PROPERTY = /\S[ \t]*[\r\n]\s*[&!]/;
const SECOND_PROPERTY_ALONE = /\S[ \t]*[\r\n]\s*[&!]\S*[ \t]*[\r\n]/;

/** Watches nodes close, for tabs used as indentation, JSON's escapes in quotes, and ? and : within brackets. */
export class Strictness {
  readonly #text: string;
  readonly #hasEscapes: boolean;
  #nextTab: number;
  /** The last scalar if it was plain: a blank line after it may hold a tab, once indented as its text would be. */
  #plain: { end: number; opened: number[] } | undefined;

  /** `opened` is kept up to date by the caller: by depth, the offset at which each open node began. */
  constructor(
    private readonly segment: Segment,
    private readonly opened: readonly number[],
  ) {
    this.#text = withLineFeeds(segment.text);
    this.#hasEscapes = segment.text.includes("\\") && FOREIGN_ESCAPE.test(segment.text);
    this.#nextTab = this.#tabFrom(0);
  }

  closed({ kind, tag, anchor, result, position, depth }: ParserState): void {
    const text = this.#text;
    const opened = this.opened[depth] ?? 0;
    const hasProperties = anchor !== null || (tag !== null && tag !== "?");
    if (hasProperties) this.#refuseOddProperties(opened, position, kind);
    // The engine forgets them when a block of text starts on the next line.
    else if (kind === "scalar" && tag === null && /[&!]/.test(text.charAt(skipBlanks(text, opened))))
      throw this.segment.syntaxError(
        "an anchor or a tag must stand on the line of its | or >",
        skipBlanks(text, opened),
      );
    const isPlain =
      tag === "?" || (kind === "scalar" && hasProperties && !/["'|>]/.test(text.charAt(contentStart(text, opened))));
    if (isPlain && typeof result === "string") this.#plainClosed(result, position, depth);
    if (kind === "scalar") this.#scalarClosed(position, depth);
    else if (this.#nextTab < position && this.#inBrackets(depth)) {
      this.#refuseTabsBefore(contentStart(text, this.opened[depth] ?? 0), depth - 1);
      this.#nextTab = this.#tabFrom(position);
    }
  }

  finished(): void {
    this.#refuseTabsBefore(this.#text.length, 0);
  }

  #refuseOddProperties(opened: number, end: number, kind: ParserState["kind"]): void {
    const text = this.#text;
    const start = contentStart(text, opened);
    const written = text.slice(opened, start).replaceAll(/(?:^|\s)#.*/g, " ");
    if (/&\S+$/.test(written) && /[[{]/.test(text.charAt(start)))
      throw this.segment.syntaxError("a space must follow this anchor", start);
    if (
      kind !== "sequence" &&
      text[start] === ":" &&
      /[\s,\]}]/.test(text.charAt(start + 1)) &&
      !/[\r\n][^&!]*$/.test(written)
    )
      throw this.segment.syntaxError("a key is null; quote it", opened);
    // Those of a map's first key stand there too.
    if (kind === "mapping" && text[start] !== "{")
      return this.#refuseSplitProperties(SECOND_PROPERTY_ALONE, written, opened);
    if (text[start] === "*" && start < end)
      throw this.segment.syntaxError("an alias cannot have an anchor or a tag", start);
    if (/(?:^|\s)([&!])\S*\s(?:[^]*\s)?\1/.test(written))
      throw this.segment.syntaxError("a value has two anchors or two tags", start);
    return this.#refuseSplitProperties(SECOND_PROPERTY, written, opened);
  }

  /** The engine gives the second to the same value however it is indented, and go-yaml may give it to the next. */
  #refuseSplitProperties(pattern: RegExp, written: string, opened: number): void {
    if (pattern.test(written))
      throw this.segment.syntaxError("an anchor and a tag of one value must stand on one line", opened);
  }

  /** To go-yaml, `[:8080]`, `[http://host?a=b]` and `{a:[b]}` are all malformed, and `[a :]` holds no map. */
  #plainClosed(value: string, end: number, depth: number): void {
    const text = this.#text;
    const lacksBlank = text[end] === ":" && (text[end + 1] === "[" || text[end + 1] === "{");
    if (lacksBlank) throw this.segment.syntaxError("a space must follow this colon", end);
    // go-yaml looks for more of the value on the next line, so that must be indented even within brackets.
    const toTab = this.#nextTab === NO_TAB ? undefined : /^\s*?[\r\n](?=\t)/.exec(text.slice(end, end + 80))?.[0];
    if (toTab && this.#inBrackets(depth - 1) && !this.#inBrackets(1)) throw this.#tabError(end + toTab.length);
    const endsInColon = /^[ \t]*:[,\]}]/.test(text.slice(end, end + 80));
    if ((value.startsWith(":") || value.includes("?") || endsInColon) && this.#inBrackets(depth - 1)) {
      const message = "within brackets, a value that starts or ends with : or holds a ? must be quoted";
      throw this.segment.syntaxError(message, contentStart(text, this.opened[depth] ?? 0));
    }
  }

  #scalarClosed(end: number, depth: number): void {
    const text = this.#text;
    const mayHoldEscape = this.#hasEscapes && text[end - 1] === '"';
    const tabIsNear = this.#nextTab < end || this.#onlyBlanksBeforeTab(end);
    if (!mayHoldEscape && !tabIsNear) return;

    const start = contentStart(text, this.opened[depth] ?? 0);
    const style = text[start] ?? "";
    if (style === '"' && mayHoldEscape) this.#refuseForeignEscapes(start, end);
    this.#refuseTabsBefore(start, depth - 1);
    if (this.#nextTab < end) {
      // Without an explicit width, the first line sets the indentation of a block, and a tab cannot be part of that.
      const firstLineTab = /^[|>][+-]?(?:[ \t][^\r\n]*)?[\r\n][ \r\n]*\t/.exec(text.slice(start, end));
      if (firstLineTab) throw this.#tabError(start + firstLineTab[0].length - 1);
      const inPlain = "\"'|>".includes(style) ? -1 : text.slice(start, end).search(/[\r\n]\t/);
      // Within a block, that tab stands where the line's indentation must.
      if (inPlain >= 0 && !this.#inBrackets(1) && this.#column(start) > 0) throw this.#tabError(start + inPlain + 1);
      this.#nextTab = this.#tabFrom(end);
    }
    this.#plain = "\"'|>".includes(style) ? undefined : { end, opened: this.opened.slice(1, depth + 1) };
  }

  #onlyBlanksBeforeTab(offset: number): boolean {
    const text = this.#text;
    if (this.#nextTab === NO_TAB) return false;
    let index = offset;
    while (text[index] === " " || text[index] === "\n" || text[index] === "\r") index++;
    return index === this.#nextTab;
  }

  #refuseTabsBefore(limit: number, depth: number): void {
    for (; this.#nextTab < limit; this.#nextTab = this.#tabFrom(this.#nextTab + 1)) {
      const tab = this.#nextTab;
      if (this.#indents(tab) && !this.#inBrackets(depth, tab) && !this.#trailsPlainScalar(tab))
        throw this.#tabError(tab);
    }
  }

  /** Whether only spaces and indicators such as list dashes stand before the tab on its line. */
  #indents(tab: number): boolean {
    const text = this.#text;
    let index = tab - 1;
    while (text[index] === " " || (/[-?:]/.test(text.charAt(index)) && /\s/.test(text.charAt(index + 1)))) index--;
    return index < 0 || text[index] === "\n" || text[index] === "\r";
  }

  #inBrackets(depth: number, offset = Infinity): boolean {
    const text = this.#text;
    return this.opened.slice(1, depth + 1).some((opened) => {
      const start = contentStart(text, opened);
      return start < offset && (text[start] === "[" || text[start] === "{");
    });
  }

  #trailsPlainScalar(tab: number): boolean {
    const text = this.#text;
    if (!this.#plain || text.slice(this.#plain.end, tab).trim() !== "") return false;
    const starts = this.#plain.opened.map((opened) => contentStart(text, opened));
    const parent = starts.findLast((start) => start !== starts.at(-1));
    return parent === undefined || this.#column(tab) > this.#column(parent);
  }

  #column(offset: number): number {
    const text = this.#text;
    const line = text.slice(text.lastIndexOf("\n", offset) + 1, offset);
    return line.length - line.lastIndexOf("\r") - 1;
  }

  #tabFrom(offset: number): number {
    const tab = this.#text.indexOf("\t", offset);
    return tab < 0 ? NO_TAB : tab;
  }

  #tabError(offset: number): Error {
    return this.segment.syntaxError("a tab is used as indentation; YAML takes only spaces", offset);
  }

  #refuseForeignEscapes(start: number, end: number): void {
    for (const escape of this.#text.slice(start, end).matchAll(ESCAPE)) {
      const code = Number.parseInt(escape[1] ?? escape[2] ?? "0", 16);
      // The engine drops that line, and go-yaml makes a line break of it.
      if (escape[3])
        throw this.segment.syntaxError("a blank line follows a backslash; write \\n instead", start + escape.index);
      if (escape[0] === "\\/") {
        throw this.segment.syntaxError(
          "Kubernetes' YAML parser has no escape \\/; write a plain /",
          start + escape.index,
        );
      }
      if ((code >= 0xd800 && code <= 0xdfff) || code > 0x10ffff) {
        throw this.segment.syntaxError(
          "the escape is not a whole character; write the character itself",
          start + escape.index,
        );
      }
    }
  }
}
