import { reserve } from "../../core/memory.js";

export interface Pair {
  key: TreeNode;
  value: TreeNode;
}

/** A node of the syntax tree: what was written and where. `values.ts` says what it means. */
export class TreeNode {
  /** `?` marks a plain scalar. */
  tag: string | null = null;
  text = "";
  /** For an alias, the node that it stands for. */
  target: TreeNode | undefined;
  /** Both count aliases as expanded. */
  size = 1;
  height = 0;
  #items: readonly TreeNode[] = NONE;
  #pairs: readonly Pair[] = NONE;

  constructor(
    readonly kind: "empty" | "scalar" | "sequence" | "mapping" | "alias",
    readonly start: number,
    readonly end: number,
  ) {
    reserve();
  }

  // Accessors, so that a node of JSON can find its children when it is first asked.

  get items(): readonly TreeNode[] {
    return this.#items;
  }

  set items(items: readonly TreeNode[]) {
    this.#items = items;
  }

  get pairs(): readonly Pair[] {
    return this.#pairs;
  }

  set pairs(pairs: readonly Pair[]) {
    this.#pairs = pairs;
  }
}

const NONE: readonly never[] = [];
