import { once } from "../../../core/collections.js";
import { reserve } from "../../../core/memory.js";
import type { Value, ValueMap } from "../../../core/value.js";
import { resolvePlain } from "../scalars.js";
import type { Skim } from "../skim.js";
import { TreeNode } from "../tree-node.js";
import type { Pair } from "../tree-node.js";
import { Brackets } from "./brackets.js";
import { COLON, Cursor, DASH, DOUBLE_QUOTE, HASH, NEWLINE, NOT_ORDINARY, SINGLE_QUOTE, SPACE, TAB } from "./cursor.js";
import type { SeenBlocks } from "./seen-blocks.js";
import { Skimmer } from "./skimmer.js";
import { readBlock, readPlain, readQuoted } from "./strings.js";
import { readWord, readWordKey } from "./words.js";

// A shortcut, not a second reader. It takes the plain maps, lists and strings that generators and nearly all people
// write, several times as fast as js-yaml. It never reports an error: on an anchor, a tag, a repeated or odd key, or
// anything malformed, it gives up, and js-yaml reads the document. Property tests hold the two to the same result.

export interface Skimming {
  skim: Skim;
  /** Reads a skimmed block that this parser gives up on. */
  read: (block: string) => Value;
}

/** Where each long value starts, and where the line after it does. */
export type Spans = [start: number, next: number][];

/** Undefined when the document is not ordinary. */
export function quickValue(text: string, spans: Spans, skimming?: Skimming): Value | undefined {
  const unixText = text.includes("\r") ? text.replaceAll("\r\n", "\n") : text;
  return unixText.includes("\r") ? undefined : new QuickParser(unixText, { spans, skimming }).document();
}

/** For a text without carriage returns that `quickValue` took. A long value is parsed only when it is looked at. */
export function quickTree(text: string, spans: Spans): TreeNode {
  const parser = new QuickParser(text, { leaps: new Map(spans) });
  parser.document();
  return parser.node;
}

interface ParserOptions {
  spans?: Spans;
  skimming?: Skimming;
  leaps?: ReadonlyMap<number, number>;
  /** For a block that was skimmed: the values of earlier blocks, to be used again. */
  built?: SeenBlocks<Value>;
}

const DEEPEST = 200;
const LONG_VALUE = 1000;
/** go-yaml gives up on a key after 1,024 characters. */
const LONGEST_KEY = 250;
const INDICATORS = new Uint8Array(128);
for (const character of "\t!#%&*,:>?@[]`{|}") INDICATORS[character.charCodeAt(0)] = 1;

export class QuickParser {
  /** With `withTree`, the node of the value that was read last. */
  node = new TreeNode("empty", 0, 0);
  readonly cursor: Cursor;
  private readonly text: string;
  private readonly brackets: Brackets;
  private depth = 0;

  private readonly withTree: boolean;
  private readonly spans: Spans | undefined;
  private readonly skimming: Skimming | undefined;
  private readonly leaps: ReadonlyMap<number, number> | undefined;
  private readonly built: SeenBlocks<Value> | undefined;

  /** With `leaps` it builds the tree of a text that is known to be ordinary. */
  constructor(text: string, { spans, skimming, leaps, built }: ParserOptions) {
    this.built = built;
    built?.makeRoomFor(text);
    this.withTree = leaps !== undefined;
    this.spans = spans;
    this.skimming = skimming;
    this.leaps = leaps;
    skimming?.skim.seen.makeRoomFor(text);
    this.text = text.endsWith("\n") ? text : `${text}\n`;
    this.cursor = new Cursor(this.text, !this.withTree);
    this.brackets = new Brackets(this);
  }

  document(): Value | undefined {
    const { cursor, text } = this;
    try {
      if (text.startsWith("---")) cursor.offset = 3;
      cursor.toContent(cursor.offset > 0 ? cursor.restOfLine() : 0);
      const value = cursor.indent < 0 ? null : this.blockNode(-1);
      return cursor.indent < 0 ? value : undefined;
    } catch (error) {
      if (error === NOT_ORDINARY) return undefined;
      throw error;
    }
  }

  /** At the start of a line, or after the dash of a list item. */
  private blockNode(parentIndent: number): Value {
    if (this.atDash()) return this.sequence();
    const { offset, indent } = this.cursor;
    const key = this.key();
    if (key !== undefined) return this.mapping(key, offset, indent);
    this.cursor.offset = offset;
    return this.inlineNode(parentIndent);
  }

  atDash(): boolean {
    const { cursor } = this;
    return cursor.codes[cursor.offset] === DASH && cursor.isBlankAt(cursor.offset + 1);
  }

  /** Moves from a dash to what follows it. */
  toItem(): void {
    const { cursor } = this;
    const dash = cursor.offset++;
    const code = cursor.skipSpaces();
    if (code === NEWLINE || code === HASH) cursor.toContent(cursor.restOfLine());
    else cursor.indent += cursor.offset - dash;
  }

  private sequence(): Value[] {
    const { cursor } = this;
    const { offset: start, indent } = cursor;
    const list: Value[] = [];
    const items: TreeNode[] | undefined = this.enter();
    do {
      this.toItem();
      list.push(cursor.indent > indent ? this.blockNode(indent) : this.mark(null, "empty", start));
      items?.push(this.node);
    } while (cursor.indent === indent && this.atDash());
    if (cursor.indent > indent) throw NOT_ORDINARY;
    return this.leave(list, start, items, undefined);
  }

  private mapping(firstKey: string, start: number, indent: number): ValueMap {
    const { cursor } = this;
    const map: ValueMap = {};
    const pairs: Pair[] | undefined = this.enter();
    for (let key: string | undefined = firstKey, count = 1; ; key = this.key(), count++) {
      if (key === undefined) throw NOT_ORDINARY;
      if (pairs) pairs.push(this.pair(indent));
      else {
        if (key === "__proto__") throw NOT_ORDINARY;
        const { offset } = cursor;
        map[key] = this.valueAfterKey(key, indent);
        if (cursor.offset - offset > LONG_VALUE) this.spans?.push([offset, cursor.lineStart]);
      }
      if (cursor.indent === indent) continue;
      // Counting at the end finds a repeated key faster than looking up each new one.
      if (cursor.indent > indent || (count > 1 && !pairs && Object.keys(map).length < count)) throw NOT_ORDINARY;
      return this.leave(map, start, undefined, pairs);
    }
  }

  private pair(indent: number): Pair {
    const { cursor, node: key } = this;
    const { offset } = cursor;
    const read = (): TreeNode => {
      this.valueAfterKey("", indent);
      return this.node;
    };
    const next = this.leaps?.get(offset);
    if (next === undefined) return { key, value: read() };

    cursor.toContent(next);
    const later = once(() => {
      cursor.rewind(offset, indent);
      return read();
    });
    return {
      key,
      get value() {
        return later();
      },
    };
  }

  private valueAfterKey(key: string, indent: number): Value {
    const { cursor } = this;
    const code = cursor.skipSpaces();
    if (code !== NEWLINE && code !== HASH) return this.inlineNode(indent);
    const { offset } = cursor;
    const start = cursor.restOfLine();
    cursor.toContent(start);
    if (cursor.indent > indent && this.built) return this.sharedBlock(this.built, key, indent, start);
    if (cursor.indent > indent)
      return (key === this.skimming?.skim.key && this.skimmed(this.skimming, indent)) || this.blockNode(indent);
    return cursor.indent === indent && this.atDash() ? this.sequence() : this.mark(null, "empty", offset);
  }

  private sharedBlock(built: SeenBlocks<Value>, key: string, indent: number, start: number): Value {
    const { cursor, text } = this;
    const endsThere = (end: number): boolean => {
      cursor.toContent(end);
      return cursor.indent <= indent && cursor.lineStart === end;
    };
    const earlier = built.find(key, indent, text, start, (block) => endsThere(start + block.text.length));
    if (earlier) return earlier.known;
    cursor.toContent(start);
    const value = this.blockNode(indent);
    built.add(key, indent, value, text, start, cursor.lineStart);
    return value;
  }

  private skimmed({ skim, read }: Skimming, parentIndent: number): ValueMap | undefined {
    const { cursor, depth } = this;
    const { lineStart, offset, indent } = cursor;
    try {
      const keys = new Skimmer(this, skim.seen).passMapping(skim.shape);
      const block = this.text.slice(lineStart, cursor.lineStart);
      const build = (): Value => new QuickParser(block, { built: skim.built }).document() ?? read(block);
      if (cursor.indent <= parentIndent) return skim.standIn(keys, build);
    } catch (error) {
      if (error !== NOT_ORDINARY) throw error;
    }
    this.depth = depth;
    cursor.rewind(offset, indent);
    return undefined;
  }

  /** Moves past `key:` and returns the key, if that is what stands here. */
  key(): string | undefined {
    const { cursor, text } = this;
    const start = cursor.offset;
    let code = cursor.codes[start] ?? 0;
    if (code === DOUBLE_QUOTE || code === SINGLE_QUOTE) {
      const key = readQuoted(cursor);
      const isKey = text.charCodeAt(cursor.offset) === COLON && cursor.isBlankAt(cursor.offset + 1);
      return isKey ? this.quotedKey(key, start) : undefined;
    }
    if (this.atIndicator(code)) return undefined;
    const word = readWordKey(cursor);
    if (word !== undefined) return this.markKey(word, start, cursor.offset - 1);

    for (let offset = start; code !== NEWLINE; code = text.charCodeAt(++offset)) {
      if (code > COLON) continue;
      if (code === COLON && cursor.isBlankAt(offset + 1)) return this.plainKey(start, offset);
      if (code === TAB || (code === HASH && text.charCodeAt(offset - 1) === SPACE)) return undefined;
    }
    return undefined;
  }

  private atIndicator(code: number): boolean {
    return (code < INDICATORS.length && INDICATORS[code] === 1) || (code === DASH && this.atDash());
  }

  quotedKey(key: string, start: number): string {
    const { cursor, text } = this;
    if (cursor.offset - start > LONGEST_KEY || text.slice(start, cursor.offset).includes("\n")) throw NOT_ORDINARY;
    return this.markKey(key, start, cursor.offset);
  }

  plainKey(start: number, colon: number): string {
    const key = this.text.slice(start, colon);
    if (key.length > LONGEST_KEY || key === "<<" || this.text.charCodeAt(colon - 1) === SPACE) throw NOT_ORDINARY;
    const resolved = resolvePlain(key);
    if (typeof resolved === "string") return this.markKey(key, start, colon);
    if (typeof resolved !== "boolean" && !/^[1-9]\d{0,14}$/.test(key)) throw NOT_ORDINARY;
    return this.markKey(String(resolved), start, colon);
  }

  markKey(key: string, start: number, colon: number): string {
    this.cursor.offset = colon + 1;
    if (this.withTree) {
      this.node = new TreeNode("scalar", start, colon);
      this.node.text = key;
    }
    return key;
  }

  /** A scalar, or a collection in brackets. */
  inlineNode(parentIndent: number): Value {
    const { cursor, text } = this;
    const start = cursor.offset;
    const code = cursor.codes[start] ?? 0;
    const isQuoted = code === DOUBLE_QUOTE || code === SINGLE_QUOTE;
    if (!isQuoted && !this.atIndicator(code)) {
      const word = readWord(cursor, parentIndent);
      const value = word === undefined ? resolvePlain(readPlain(cursor, parentIndent)) : word;
      return this.mark(this.finite(value), "scalar", start);
    }
    if (!isQuoted && (text[start] === "|" || text[start] === ">"))
      return this.mark(readBlock(cursor, parentIndent), "scalar", start);
    const value = isQuoted ? this.mark(readQuoted(cursor), "scalar", start) : this.brackets.node();
    cursor.toContent(cursor.restOfLine());
    return value;
  }

  finite(value: Value): Value {
    if (typeof value === "number" && !Number.isFinite(value)) throw NOT_ORDINARY;
    return value;
  }

  /** Opens a collection. With `withTree`, returns the list for its child nodes. */
  enter(): never[] | undefined {
    if (++this.depth > DEEPEST && !this.withTree) throw NOT_ORDINARY;
    return this.withTree ? [] : undefined;
  }

  leave<T extends Value>(value: T, start: number, items: TreeNode[] | undefined, pairs: Pair[] | undefined): T {
    this.depth--;
    this.mark(value, items ? "sequence" : "mapping", start);
    if (items) this.node.items = items;
    if (pairs) this.node.pairs = pairs;
    return value;
  }

  mark(value: Value, kind: TreeNode["kind"], start: number): Value {
    reserve();
    if (this.withTree) this.node = new TreeNode(kind, start, kind === "empty" ? start : this.cursor.end);
    return value;
  }
}
