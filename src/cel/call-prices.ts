import { charge, hasLibraryPrices, meteredRelease } from "./limits.js";
import { comparePairs, isUnpricedIn, KUBERNETES_PRICES, LANGUAGE_PRICES, LIST_SCANS } from "./prices.js";
import { makeList, scan, search } from "./prices.js";
import { isConstant } from "./syntax.js";
import type { Node } from "./syntax.js";
import { CelList, CelMap, Opaque, Optional } from "./values.js";
import type { CelValue } from "./values.js";

// What the API server charges for a call that it has made, apart from its arguments.

/** Before these minor releases, an optional has the size 1, and Kubernetes' own types are compared by their sizes. */
const [OPTIONAL_HAS_SIZE_SINCE, OWN_EQUALITY_SINCE] = [33, 32];

/** An argument or a result that is an error is undefined. */
type Operand = CelValue | undefined;
type Charge = (args: readonly Operand[], result: Operand) => void;

const isText = (value: Operand): value is string | Uint8Array =>
  typeof value === "string" || value instanceof Uint8Array;

function sizeOf(value: Operand): number {
  if (typeof value === "string") return /[\ud800-\udbff]/.test(value) ? Array.from(value).length : value.length;
  if (typeof value !== "object") return 1;
  if (value instanceof Uint8Array) return value.length;
  if (value instanceof CelList) return value.items.length;
  if (value instanceof CelMap) return value.keys().length;
  if (value instanceof Optional) return meteredRelease() < OPTIONAL_HAS_SIZE_SINCE ? 1 : sizeOf(value.value);
  if (!(value instanceof Opaque)) return 1;
  // An address counts its bytes, and a block those of its prefix.
  if (value.kind === "ip") return value.identity.includes(":") ? 16 : 4;
  return value.kind === "cidr" ? Math.ceil(Number(value.identity.split("/")[1]) / 8) : 1;
}

function walk(value: Operand): number {
  if (isText(value)) return Math.floor(Buffer.byteLength(value) * 0.1);
  if (value instanceof CelList) return value.items.reduce<number>((total, item) => total + walk(item), 0);
  if (value instanceof CelMap) return value.entries().reduce((total, [key, item]) => total + walk(key) + walk(item), 0);
  return 1;
}

const PATTERN_LENGTHS: Readonly<Record<string, number>> = {
  dns1123Subdomain: 60,
  dns1123SubdomainPrefix: 60,
  qualifiedName: 60,
  labelValue: 40,
  uri: 1103,
  byte: 84,
  uuid: 70,
  date: 71,
  datetime: 71,
};
const LABEL_PATTERN_LENGTH = 30;

/** A named format is priced as a pattern of this length. */
function patternLengthOf(format: Operand): number {
  return (format instanceof Opaque ? PATTERN_LENGTHS[format.identity] : undefined) ?? LABEL_PATTERN_LENGTH;
}

/** Kubernetes goes by a function's name, so its prices hold whatever the checker knew of the types. */
function kubernetesPrice(node: Node<"call">): ((args: readonly Operand[], result: Operand) => number) | undefined {
  const { name, isMethod, isResolved } = node;
  if (name === "ip" && isMethod) return undefined;
  const price = KUBERNETES_PRICES.get(name);
  if (price) return ([first, second]) => price(sizeOf(first), sizeOf(second));
  if (LIST_SCANS.has(name)) return ([list]) => walk(list);
  if (name === "join") return (_, result) => scan(2 * sizeOf(result));
  if (name === "validate") return ([format, text]) => search(sizeOf(text), patternLengthOf(format));
  if (name !== "containsIP" && name !== "containsCIDR") return undefined;
  return ([block, other]) => {
    const masking = name === "containsCIDR" ? scan(sizeOf(block)) + 1 : 0;
    return scan(2 * sizeOf(block)) + masking + (isResolved && isText(other) ? scan(sizeOf(other)) : 0);
  };
}

export function sortingCost(list: Operand): number {
  const [first] = list instanceof CelList ? list.items : [];
  return makeList(Math.floor(comparePairs(sizeOf(list), isText(first))));
}

const oneStep: Charge = () => charge(1);
const comparing: Charge = ([a, b]) => charge(scan(Math.min(sizeOf(a), sizeOf(b))));
const equating: Charge = (args, result) =>
  args[0] instanceof Opaque && meteredRelease() >= OWN_EQUALITY_SINCE ? charge(1) : comparing(args, result);

/** The server turns a constant list of plain values into a set, in which it looks for free. */
function isSet({ args: [, list] }: Node<"call">): boolean {
  if (list?.type !== "list" || !isConstant(list)) return false;
  return list.items.every(({ value }) =>
    value.type === "literal"
      ? value.value !== null && !(value.value instanceof Uint8Array)
      : value.type === "call" && !["bytes", "duration", "timestamp"].includes(value.name),
  );
}

function languageCharge(node: Node<"call">): Charge {
  const price = LANGUAGE_PRICES.get(node.name);
  if (price) return ([first, second]) => charge(price(sizeOf(first), sizeOf(second)));
  switch (node.name) {
    case "<":
    case "<=":
    case ">":
    case ">=":
      return comparing;
    case "+":
      return ([a, b]) => charge(isText(a) || isText(b) ? scan(sizeOf(a) + sizeOf(b)) : 1);
    case "in":
      return isSet(node) ? () => charge(0) : ([, list]) => charge(list instanceof CelList ? list.items.length : 1);
    case "startsWith":
    case "endsWith":
      return ([text]) => charge(scan(sizeOf(text)));
    case "matches":
      return node.isMethod ? ([text, pattern]) => charge(search(sizeOf(text), sizeOf(pattern))) : oneStep;
    case "bytes":
      return ([value]) => charge(typeof value === "string" ? scan(sizeOf(value)) : 1);
    case "string":
      return ([value]) => charge(value instanceof Uint8Array ? scan(value.length) : 1);
    case "slice":
    case "reverse":
    case "lists.range":
      return (_, result) => charge(makeList(sizeOf(result)));
    case "flatten":
      return ([list, depth = 1n]) => charge(makeList(sizeOf(list) * Math.max(Number(depth), 0)));
    case "sort":
    case "distinct":
      return ([list]) => charge(sortingCost(list));
    default:
      return oneStep;
  }
}

export function chargeOf(node: Node<"call">): Charge {
  if (isConstant(node)) return () => charge(0);
  if (node.name === "==") return equating;
  if (node.name === "!=") return comparing;
  const price = kubernetesPrice(node);
  const isPriced = (): boolean => hasLibraryPrices() && !isUnpricedIn(meteredRelease(), node.name);
  if (price) return (args, result) => charge(isPriced() ? price(args, result) : 1);
  // The language prices an overload, so a call that is only resolved when it runs costs one step.
  return node.isResolved ? languageCharge(node) : oneStep;
}
