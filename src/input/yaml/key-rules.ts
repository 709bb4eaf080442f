import type { Segment } from "../source.js";
import { skipBlanks } from "./engine.js";
import type { TreeNode } from "./tree-node.js";

const LONGEST_KEY = 1024;

function opensLine(text: string, offset: number): boolean {
  let lineStart = offset;
  while (lineStart > 0 && text[lineStart - 1] !== "\n" && text[lineStart - 1] !== "\r") lineStart--;
  return /^\s*(?:(?:\?|[&!][^\s"']*)\s+)*$/.test(text.slice(lineStart, offset));
}

/** Keys that js-yaml lets through, and that Kubernetes refuses or reads in another way. */
export class KeyRules {
  constructor(
    private readonly segment: Segment,
    private readonly text: string,
  ) {}

  followsQuestionMark({ start }: TreeNode): boolean {
    return /(?:^|[\s,[{])\?\s+(?:[&!]\S*\s+)*$/.test(this.text.slice(Math.max(0, start - 80), start));
  }

  /** The engine takes a key of any length, one that is only a tag, and one that follows a value on its line. */
  refuseOddKey(key: TreeNode, mustOpenLine: boolean): void {
    const { text, segment } = this;
    if (key.kind === "empty") {
      if (/[&!]/.test(text.charAt(skipBlanks(text, key.start))))
        throw segment.syntaxError("a key is null; quote it", key.start);
    } else if (key.end - key.start > LONGEST_KEY && !this.followsQuestionMark(key)) {
      throw segment.syntaxError("a key is longer than the 1,024 characters that Kubernetes reads", key.start);
    } else if (mustOpenLine && !opensLine(text, key.start)) {
      throw segment.syntaxError("this does not fit after the value before it", key.start);
    }
  }

  /** After an anchor or a tag, the engine lets `a: &x b: c` pass. */
  refuseMapAfterKey(key: TreeNode, { start, pairs: [first] }: TreeNode): void {
    if (!first || this.text[start] === "{" || /[\r\n]/.test(this.text.slice(key.start, first.key.start))) return;
    throw this.segment.syntaxError('a value that holds ": " must be quoted', start);
  }
}
