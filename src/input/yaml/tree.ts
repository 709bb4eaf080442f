import { pastLimit } from "../input-error.js";
import { LIMITS } from "../limits.js";
import type { Segment } from "../source.js";
import { inEngineDialect, withLineFeeds, withoutMarkers } from "./dialect.js";
import { contentStart, engineFault, runEngine, skipBlanks } from "./engine.js";
import type { ParserState } from "./engine.js";
import { KeyRules } from "./key-rules.js";
import { withSeparators } from "./separators.js";
import { Strictness } from "./strictness.js";
import { explainSyntaxError, MALFORMED_TAG } from "./syntax-errors.js";
import { TreeNode } from "./tree-node.js";

type Syntax = "yaml" | "json";

/** The general parser: js-yaml, watched through its listener. */
export function parseTree(segment: Segment, syntax: Syntax): TreeNode {
  const text = syntax === "json" ? segment.text : inEngineDialect(segment.text);
  const builder = new TreeBuilder(segment, text, syntax === "yaml" ? new KeyRules(segment, text) : undefined);
  const strictness =
    syntax === "json" ? undefined : new Strictness(segment.spelt(withLineFeeds(segment.text)), builder.opened);
  const listener = (event: string, state: ParserState): void => {
    if (event === "open") return builder.open(state);
    strictness?.closed(state);
    builder.close(state);
  };
  try {
    // The engine counts the innermost scalar, twice, as nesting too.
    runEngine(text, { listener, json: true, maxDepth: LIMITS.nesting + 3 });
  } catch (error) {
    const fault = engineFault(error);
    throw fault ? explainSyntaxError(segment, fault.reason, fault.offset) : error;
  }
  strictness?.finished();
  const [root, second] = builder.roots.filter(({ kind }) => kind !== "empty");
  if (second)
    throw segment.syntaxError("a second document starts without a separator at the left margin", second.start);
  return root ?? new TreeNode("empty", 0, 0);
}

class TreeBuilder {
  readonly opened: number[] = [0];
  readonly roots: TreeNode[] = [];
  readonly #children: TreeNode[][] = [this.roots];
  readonly #anchors = new Map<string, TreeNode>();
  /** The engine's own objects for anchored collections that have closed. */
  readonly #complete = new Set<unknown>();
  #addedByAliases = 0;

  constructor(
    private readonly segment: Segment,
    private readonly text: string,
    /** JSON needs none. */
    private readonly keys: KeyRules | undefined,
  ) {}

  open({ depth, position }: ParserState): void {
    this.opened[depth] = position;
    this.#children[depth] = [];
  }

  close(state: ParserState): void {
    const node = state.result instanceof TreeNode && state.kind !== null ? state.result : this.#nodeFor(state);
    if (state.tag !== null) node.tag = this.#checkedTag(state.tag, node);
    if (state.anchor !== null) this.#anchor(state.anchor, node, state.result);
    this.#children[state.depth - 1]?.push(node);
    // The engine now handles nodes, not values: it neither merges nor turns keys into strings.
    if (node.kind !== "empty" || node.tag !== null) state.result = node;
    if (state.tag !== null) state.tag = "!";
  }

  #nodeFor({ kind, result, position: end, depth }: ParserState): TreeNode {
    const opened = this.opened[depth] ?? 0;
    const start = Math.min(contentStart(this.text, opened), end);
    const children = this.#children[depth] ?? [];
    if (kind === "mapping") return this.#mapping(start, end, this.#pair(children));
    if (kind === "sequence") return this.#sequence(start, end, children, result);
    if (kind === null) {
      if (start === end || this.text[start] !== "*") return new TreeNode("empty", opened, opened);
      return children[0] ?? this.#alias(start, result);
    }
    const node = new TreeNode("scalar", start, end);
    node.text = withoutMarkers(
      withSeparators(String(result), this.segment.text.slice(start, end)),
      this.text[start] === '"',
    );
    return node;
  }

  /** A node is a value when a colon follows the one before it: in `{a, b: c}` keys and values do not alternate. */
  #pair(children: readonly TreeNode[]): { key: TreeNode; value?: TreeNode }[] {
    const pairs = [];
    for (let index = 0, key = children[0]; key; key = children[++index]) {
      const colon = skipBlanks(this.text, key.end);
      const hasValue = this.text[colon] === ":";
      // After `? key`, the engine needs no space there.
      if (hasValue && /\S/.test(this.text.charAt(colon + 1)) && this.keys?.followsQuestionMark(key))
        throw this.segment.syntaxError("a space must follow this colon", colon);
      pairs.push({ key, value: hasValue ? children[++index] : undefined });
    }
    return pairs;
  }

  #mapping(start: number, end: number, entries: readonly { key: TreeNode; value?: TreeNode }[]): TreeNode {
    const node = new TreeNode("mapping", start, end);
    node.pairs = entries
      // The engine looks for one more key before it ends a block.
      .filter(
        ({ key, value }) =>
          value ||
          key.kind !== "empty" ||
          key.tag !== null ||
          this.text[key.start - 1] === "?" ||
          this.text[skipBlanks(this.text, key.start)] === "&",
      )
      .map(({ key, value = new TreeNode("empty", key.end, key.end) }) => ({ key, value }));
    node.height = 1;
    for (const [index, { key, value }] of node.pairs.entries()) {
      this.keys?.refuseOddKey(key, index > 0 && this.text[start] !== "{");
      this.keys?.refuseMapAfterKey(key, value);
      this.#contain(node, key);
      this.#contain(node, value);
    }
    return node;
  }

  #sequence(start: number, end: number, children: readonly TreeNode[], engineItems: unknown): TreeNode {
    const node = new TreeNode("sequence", start, end);
    if (this.text[start] === "[") {
      const asked = children.find((child) => this.keys?.followsQuestionMark(child));
      if (asked) throw this.segment.syntaxError("within brackets, a value that holds a ? must be quoted", asked.start);
      node.items = this.#pair(children).map((pair) =>
        pair.value ? this.#mapping(pair.key.start, pair.value.end, [pair]) : pair.key,
      );
    } else if (Array.isArray(engineItems)) {
      // A dash with nothing after it opens no node.
      node.items = engineItems.map((item) => (item instanceof TreeNode ? item : new TreeNode("empty", start, start)));
    }
    node.height = 1;
    for (const item of node.items) this.#contain(node, item);
    return node;
  }

  #checkedTag(tag: string, { start }: TreeNode): string {
    if (tag === "?" || /^[\w;/?:@&=+$,.!~*'()[\]%-]*(?<!^tag:yaml\.org,2002:)$/.test(tag)) return tag;
    throw this.segment.syntaxError(MALFORMED_TAG, start);
  }

  #contain(parent: TreeNode, child: TreeNode): void {
    parent.size += child.size;
    parent.height = Math.max(parent.height, child.height + 1);
    if (parent.height > LIMITS.nesting) throw pastLimit("nesting", this.segment.positionOfFault(parent.start));
  }

  #anchor(name: string, node: TreeNode, engineValue: unknown): void {
    if (!/^[\w-]+$/.test(name)) {
      throw this.segment.syntaxError(
        "an anchor's name takes only letters, digits, - and _; quote a value that starts with &",
        node.start,
      );
    }
    // Of two with one name the later counts, though it closes first if it lies within the other.
    if ((this.#anchors.get(name)?.start ?? -1) <= node.start) this.#anchors.set(name, node);
    this.#complete.add(engineValue);
  }

  #alias(start: number, engineValue: unknown): TreeNode {
    const pattern = /[^\s,[\]{}]*/y;
    pattern.lastIndex = start + 1;
    const target = this.#anchors.get(pattern.exec(this.text)?.[0] ?? "");
    if (!target || !this.#complete.has(engineValue)) {
      throw this.segment.syntaxError("an alias refers to a node that contains it", start);
    }
    this.#addedByAliases += target.size;
    if (this.#addedByAliases > LIMITS.aliasNodes) throw pastLimit("aliasNodes", this.segment.positionOfFault(start));

    const node = new TreeNode("alias", start, pattern.lastIndex);
    node.target = target;
    node.size = target.size;
    node.height = target.height;
    return node;
  }
}
