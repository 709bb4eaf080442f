import { contains, formatAddress, isIPv4, overlap, readAddress, readCidr } from "../../schema/ip.js";
import type { Range } from "../../schema/ip.js";
import { fail } from "../error.js";
import { admit, tick } from "../meter.js";
import { someEntry } from "../values/collections.js";
import { setOf } from "../values/sets.js";
import { BOOLEAN, isArray, SET } from "../values/value.js";
import type { Collection, Value } from "../values/value.js";
import { anything, collection, either, pure, string, strings } from "./builtin.js";
import type { Builtins } from "./builtin.js";

const cidr = (text: string): Range => readCidr(text) ?? fail("a text is no CIDR block");

function containsText(outer: string, inner: string): boolean {
  return contains(cidr(outer), readAddress(inner) ?? cidr(inner));
}

/** Each block with its key. An item may also be an array that starts with its block. */
function keyedBlocks(operand: string | Collection): [key: Value, text: string][] {
  if (typeof operand === "string") return [[operand, operand]];
  const blocks: [Value, string][] = [];
  someEntry(operand, (item, key) => {
    const text = isArray(item) ? item[0] : item;
    blocks.push([
      key,
      typeof text === "string" ? text : fail("an item must be a string, or an array that starts with one"),
    ]);
    return false;
  });
  return blocks;
}

/** An IPv4 address without a prefix stands for its class A, B or C network. */
function withClassPrefix(text: string): string {
  const octet = Number.parseInt(text, 10);
  return isIPv4(text) ? `${text}/${octet < 128 ? 8 : octet < 192 ? 16 : 24}` : text;
}

function mergeRanges(ranges: readonly Range[]): Range[] {
  const merged: Range[] = [];
  for (const range of ranges.toSorted((a, b) => a.bits - b.bits || Number(a.first - b.first))) {
    const previous = merged.at(-1);
    if (previous?.bits !== range.bits || range.first > previous.last + 1n) merged.push({ ...range });
    else if (range.last > previous.last) previous.last = range.last;
  }
  return merged;
}

/** The fewest blocks that cover the range exactly. */
function toCidrs({ bits, first, last }: Range): string[] {
  const blocks: string[] = [];
  for (let start = first; start <= last;) {
    let hostBits = BigInt(bits);
    while (start % (1n << hostBits) !== 0n || start + (1n << hostBits) - 1n > last) hostBits--;
    blocks.push(`${formatAddress(bits, start)}/${BigInt(bits) - hostBits}`);
    start += 1n << hostBits;
  }
  return blocks;
}

export const overlapsAddress = pure([string, string], BOOLEAN, (outer, inner) =>
  contains(cidr(outer), readAddress(inner) ?? fail("argument 2 is no IP address")),
);

export const NET: Builtins = {
  "net.cidr_is_valid": pure([anything], BOOLEAN, (text) => typeof text === "string" && readCidr(text) !== undefined),
  "net.cidr_contains": pure([string, string], BOOLEAN, containsText),
  "net.cidr_intersects": pure([string, string], BOOLEAN, (a, b) => overlap(cidr(a), cidr(b))),
  "net.cidr_contains_matches": pure([either(string, collection), either(string, collection)], SET, (outers, inners) =>
    setOf(
      keyedBlocks(outers).flatMap(([outerKey, outer]) =>
        keyedBlocks(inners).flatMap(([innerKey, inner]) => (containsText(outer, inner) ? [[outerKey, innerKey]] : [])),
      ),
    ),
  ),
  "net.cidr_expand": pure([string], SET, (text) => {
    const { bits, first, last } = cidr(text);
    admit(last - first);
    return setOf(
      Array.from({ length: Number(last - first) + 1 }, (_, index) => {
        tick();
        return formatAddress(bits, first + BigInt(index));
      }),
    );
  }),
  "net.cidr_merge": pure([strings], SET, (texts) =>
    setOf(mergeRanges(texts.map((text) => cidr(withClassPrefix(text)))).flatMap(toCidrs)),
  ),
};
