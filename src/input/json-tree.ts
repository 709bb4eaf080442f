import { closingQuote, measureJsonObject, tryParseJson } from "./json.js";
import type { LongValues } from "./json.js";
import { TreeNode } from "./yaml/tree-node.js";
import type { Pair } from "./yaml/tree-node.js";

const PUNCTUATION = /[ \t\r\n,:]*/y;
const WORD = /[^ \t\r\n,\]}]*/y;

function past(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  pattern.test(text);
  return pattern.lastIndex;
}

/** The tree of the value at `start`, in valid JSON. A map or list is opened only when it is looked into. */
export function jsonTree(text: string, start: number, long?: LongValues): TreeNode {
  const opening = text[start];
  if (opening === '"') return new TreeNode("scalar", start, closingQuote(text, start) + 1);
  if (opening !== "{" && opening !== "[") return new TreeNode("scalar", start, past(WORD, text, start));

  const end = long?.get(start) ?? measureJsonObject(text, start)?.end ?? text.length;
  return new JsonCollection(text, start, end, long);
}

class JsonCollection extends TreeNode {
  #children: TreeNode[] | undefined;
  #pairs: Pair[] | undefined;

  constructor(
    private readonly json: string,
    start: number,
    end: number,
    private readonly long: LongValues | undefined,
  ) {
    super(json[start] === "[" ? "sequence" : "mapping", start, end);
  }

  override get items(): readonly TreeNode[] {
    return this.kind === "sequence" ? this.#open() : [];
  }

  override get pairs(): readonly Pair[] {
    return this.kind === "mapping" ? (this.#pairs ??= pairUp(this.json, this.#open())) : [];
  }

  #open(): TreeNode[] {
    return (this.#children ??= childrenBetween(this.json, this.start + 1, this.end - 1, this.long));
  }
}

function childrenBetween(text: string, start: number, end: number, long?: LongValues): TreeNode[] {
  const children: TreeNode[] = [];
  for (let offset = past(PUNCTUATION, text, start); offset < end;) {
    const child = jsonTree(text, offset, long);
    children.push(child);
    offset = past(PUNCTUATION, text, child.end);
  }
  return children;
}

function pairUp(text: string, children: readonly TreeNode[]): Pair[] {
  return children.flatMap((value, index) => {
    const key = index % 2 === 1 ? children[index - 1] : undefined;
    if (!key) return [];
    const name = tryParseJson(text.slice(key.start, key.end));
    key.text = typeof name === "string" ? name : "";
    return [{ key, value }];
  });
}
