import { comparePairs, KUBERNETES_PRICES, LANGUAGE_PRICES, LIST_SCANS, makeList } from "../../../cel/prices.js";
import { isUnpricedIn, product, scan, search } from "../../../cel/prices.js";
import type { Node } from "../../../cel/syntax.js";
import type { CelType } from "../../../cel/types.js";
import { ESTIMATE_SINCE } from "./estimator-releases.js";

/** What the server knows of an argument before there is one. A size without a bound is infinite. */
export interface Argument {
  type: CelType;
  size: number;
  /** Of a list's items, by the schema. */
  itemSize: number;
  /** If it is written out. */
  literal: unknown;
}

/** Without a size, that of the result follows from its type. */
type CallCost = readonly [cost: number, size?: number];

const NOTHING: Argument = { type: { kind: "null_type", parameters: [] }, size: 0, itemSize: 0, literal: undefined };
/** A named format is priced as a pattern of 128 characters, and an address as one of 16 bytes. */
const [FORMAT_COST, ADDRESS_SIZE, FORMAT_NAME_SIZE] = [32, 16, 64];

/** The server reckons with the costliest of the functions that a `dyn` may lead to. */
const mayBe = ({ type }: Argument, kind: string): boolean => type.kind === kind || type.kind === "dyn";
const holdsText = ({ type }: Argument): boolean => ["string", "bytes"].includes(type.parameters[0]?.kind ?? "");

function numberIn({ literal }: Argument, otherwise: number): number {
  return typeof literal === "bigint" ? Math.max(Number(literal), 0) : otherwise;
}

/** The cost of a function or operator, without that of its arguments. A method's receiver is the first of them. */
export function costOfCall(node: Node<"call">, args: readonly Argument[], release: number): CallCost {
  const { name } = node;
  if (isUnpricedIn(release, name)) return [1];
  // Until then, == costs what != does for every type.
  const priced = name === "==" && release < ESTIMATE_SINCE.ownTypes ? { ...node, name: "!=" } : node;
  const [cost, size] = usualCost(priced, args);
  const sizedSince = name === "url" ? ESTIMATE_SINCE.ownTypes : ESTIMATE_SINCE.sizesOfResults;
  return [cost, release >= sizedSince || name === "+" ? size : undefined];
}

function usualCost({ name, isMethod }: Node<"call">, args: readonly Argument[]): CallCost {
  const [first = NOTHING, second = NOTHING, third = NOTHING] = args;
  if (isMethod ? name === "ip" : name === "matches") return [1];
  const price = KUBERNETES_PRICES.get(name) ?? LANGUAGE_PRICES.get(name);
  if (price) return [price(first.size, second.size), sizeOfText(name, first, second, third)];
  return costOfOperator(name, first, second) ?? costOnList(name, args) ?? costOnText(name, first, second) ?? [1];
}

function sizeOfText(name: string, { size }: Argument, second: Argument, third: Argument): number | undefined {
  if (name === "strings.quote") return 2 * size + 2;
  if (name === "split")
    return typeof third.literal === "bigint" && third.literal < 0n ? Infinity : numberIn(third, size);
  if (name !== "replace")
    return /^(?:lowerAscii|upperAscii|substring|trim|url|find|findAll)$/.test(name) ? size : undefined;
  const shortest = typeof second.literal === "string" ? second.size : 0;
  if (shortest === 0) return size + product(size + 1, third.size);
  return third.size <= shortest ? size : product(Math.ceil(size / shortest), third.size);
}

function costOfOperator(name: string, a: Argument, b: Argument): CallCost | undefined {
  const both = (kind: string): boolean => mayBe(a, kind) && mayBe(b, kind);
  const areText = both("string") || both("bytes");
  const comparing = scan(Math.min(a.size, b.size));
  // With two of `dyn`, the overloads for numbers fit too, and those cost one step.
  const least = a.type.kind === "dyn" && b.type.kind === "dyn" ? 1 : 0;
  switch (name) {
    case "==":
      return [(a.type.kind === b.type.kind ? costOfEqual(b) : undefined) ?? comparing];
    case "!=":
      return [comparing];
    case "<":
    case "<=":
    case ">":
    case ">=":
      return [areText ? Math.max(comparing, least) : 1];
    case "+":
      if (areText) return [Math.max(scan(a.size + b.size), least), a.size + b.size];
      return both("list") ? [1, a.size + b.size] : [1];
    case "in":
      return [mayBe(b, "list") ? Math.max(b.size, b.type.kind === "dyn" ? 1 : 0) : 1];
    default:
      return undefined;
  }
}

/** For Kubernetes' own types. */
function costOfEqual({ type, size }: Argument): number | undefined {
  if (type.kind === "format") return scan(FORMAT_NAME_SIZE);
  if (type.kind === "url") return size === Infinity ? 1 : scan(size);
  return ["ip", "cidr", "quantity", "semver"].includes(type.kind) ? 1 : undefined;
}

export function costOfSorting(items: number, areText: boolean): CallCost {
  return [makeList(Math.ceil(comparePairs(items, areText))), product(items, items)];
}

function costOnList(
  name: string,
  [list = NOTHING, second = NOTHING, third = NOTHING]: readonly Argument[],
): CallCost | undefined {
  const isList = list.type.kind === "list";
  if (LIST_SCANS.has(name)) {
    if (!isList && name !== "includes") return [scan(list.size)];
    return [product(list.size, 1 + (holdsText(list) ? scan(list.itemSize) : 0))];
  }
  const making = (size: number): CallCost => [makeList(size), size];
  switch (name) {
    case "join": {
      const size = product(list.size, isList ? list.itemSize : 0) + product(Math.max(0, list.size - 1), second.size);
      return [scan(size), size];
    }
    case "slice":
      return making(Math.max(numberIn(third, list.size) - numberIn(second, 0), 0));
    case "lists.range":
      return making(numberIn(list, Infinity));
    case "reverse":
      return making(list.size);
    case "flatten":
      return [makeList(product(list.size, second === NOTHING ? 1 : numberIn(second, Infinity))), list.size];
    case "distinct":
    case "sort":
      return costOfSorting(list.size, name === "sort" && holdsText(list));
    default:
      return undefined;
  }
}

function costOnText(name: string, text: Argument, other: Argument): CallCost | undefined {
  const least = text.type.kind === "dyn" ? 1 : 0;
  const parsing = mayBe(other, "string") ? scan(other.size) : 0;
  switch (name) {
    case "startsWith":
    case "endsWith":
      return [scan(other.size)];
    case "matches":
      return [search(text.size, other.size)];
    case "bytes":
      return mayBe(text, "string") ? [Math.max(scan(text.size), least), 4 * text.size] : undefined;
    case "string":
      return mayBe(text, "bytes") ? [Math.max(scan(text.size), least), text.size] : undefined;
    case "validate":
      return [scan(other.size) * FORMAT_COST];
    case "containsIP":
      return [scan(2 * ADDRESS_SIZE) + parsing];
    case "containsCIDR":
      return [scan(2 * ADDRESS_SIZE) + scan(ADDRESS_SIZE) + 1 + parsing];
    default:
      return undefined;
  }
}
