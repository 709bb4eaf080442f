import type { Value, ValueMap } from "../../../core/value.js";
import { resolvePlain } from "../scalars.js";
import type { Pair, TreeNode } from "../tree-node.js";
import { NOT_ORDINARY } from "./cursor.js";
import type { Cursor } from "./cursor.js";
import type { QuickParser } from "./parser.js";
import { readQuoted } from "./strings.js";

const FLOW_WORD = /(?!-[\s,\]}]|\.\.\.)[\w./$-][\w./$+=@-]*(?:(?::| +)[\w./$+=@-]+)*/y;

/** The shortcut's part for what stands in quotes or brackets. */
export class Brackets {
  private readonly cursor: Cursor;
  private readonly text: string;

  constructor(private readonly parser: QuickParser) {
    this.cursor = parser.cursor;
    this.text = parser.cursor.text;
  }

  node(): Value {
    const { cursor, text } = this;
    const start = cursor.offset;
    const character = text[start];
    if (character === '"' || character === "'") return this.parser.mark(readQuoted(cursor), "scalar", start);
    if (character === "[") return this.sequence();
    if (character === "{") return this.mapping();
    return this.parser.mark(this.parser.finite(resolvePlain(text.slice(start, this.wordEnd()))), "scalar", start);
  }

  private wordEnd(): number {
    const { cursor } = this;
    FLOW_WORD.lastIndex = cursor.offset;
    if (!FLOW_WORD.test(this.text)) throw NOT_ORDINARY;
    cursor.end = cursor.offset = FLOW_WORD.lastIndex;
    return cursor.end;
  }

  private sequence(): Value[] {
    const start = this.cursor.offset;
    const list: Value[] = [];
    const items: TreeNode[] | undefined = this.parser.enter();
    for (let separator = "["; this.toEntry(separator, "]"); separator = ",") {
      list.push(this.node());
      items?.push(this.parser.node);
    }
    return this.parser.leave(list, start, items, undefined);
  }

  private mapping(): ValueMap {
    const { cursor, text } = this;
    const start = cursor.offset;
    const map: ValueMap = {};
    const pairs: Pair[] | undefined = this.parser.enter();
    for (let separator = "{"; this.toEntry(separator, "}"); separator = ",") {
      const keyStart = cursor.offset;
      const isQuoted = text[keyStart] === '"' || text[keyStart] === "'";
      const key = isQuoted
        ? this.parser.quotedKey(readQuoted(cursor), keyStart)
        : this.parser.plainKey(keyStart, this.wordEnd());
      const hasColon = text[cursor.offset - 1] === ":" && (isQuoted || cursor.isBlankAt(cursor.offset));
      if (!hasColon || map[key] !== undefined) throw NOT_ORDINARY;
      const keyNode = this.parser.node;
      this.skipBlanks();
      map[key] = this.node();
      pairs?.push({ key: keyNode, value: this.parser.node });
    }
    return this.parser.leave(map, start, undefined, pairs);
  }

  /** Moves past the separator to the next entry, or else past the closing bracket. */
  private toEntry(separator: string, closing: string): boolean {
    const { cursor } = this;
    const hasSeparator = this.skipBlanks() === separator;
    if (hasSeparator) cursor.offset++;
    if (this.skipBlanks() !== closing) {
      if (!hasSeparator) throw NOT_ORDINARY;
      return true;
    }
    cursor.offset++;
    return false;
  }

  private skipBlanks(): string | undefined {
    const { cursor } = this;
    while (cursor.isBlankAt(cursor.offset)) cursor.offset++;
    return this.text[cursor.offset];
  }
}
