import { isTypeName } from "./values.js";
import type { CelValue } from "./values.js";

interface Nodes {
  literal: { value: CelValue };
  name: { name: string };
  /** `a.b`, or `a.?b`. */
  select: { operand: Expression; field: string; isOptional: boolean; isQuoted?: boolean };
  /** `a[b]`, or `a[?b]`. */
  index: { operand: Expression; key: Expression; isOptional: boolean };
  has: { operand: Expression; field: string; isQuoted?: boolean };
  /** Operators too, under their signs. A method's receiver is the first argument. */
  call: {
    name: string;
    isMethod: boolean;
    args: Expression[];
    /** From the checker: the first function of this name that fits the types. An empty list does not show its own. */
    likely?: unknown;
    /** From the checker, if it has settled what a list holds. The server tests the first item for that. */
    itemKind?: string | undefined;
    /** From the checker: whether only one function fits the types. */
    isResolved?: boolean;
  };
  logic: { operator: "&&" | "||"; operands: Expression[] };
  choice: { condition: Expression; whenTrue: Expression; whenFalse: Expression };
  list: { items: { value: Expression; isOptional: boolean }[] };
  map: { entries: { key: Expression; value: Expression; isOptional: boolean }[] };
  /** `Object.spec{replicas: 1}`, which only a mutating policy may build. */
  object: { name: string; fields: { name: string; value: Expression; isOptional: boolean }[] };
  /** A macro that binds names, such as `range.all(x, body)` or `range.map(x, filter, body)`. */
  comprehension: {
    macro: Macro;
    range: Expression;
    names: string[];
    filter?: Expression;
    body: Expression;
    /** From the checker: whether the type of the body is only known when it runs. */
    isBodyLoose?: boolean;
  };
}

export type Node<Type extends keyof Nodes> = { type: Type; offset: number } & Nodes[Type];
export type Expression = { [Type in keyof Nodes]: Node<Type> }[keyof Nodes];

export type Macro =
  | "all"
  | "exists"
  | "existsOne"
  | "filter"
  | "map"
  | "transformMap"
  | "transformMapEntry"
  | "sortBy"
  | "optMap"
  | "optFlatMap";

/** By the method's name and its number of arguments: the macro, and how many of those are names. */
export const MACROS: Readonly<Record<string, readonly [Macro, number]>> = {
  "all/2": ["all", 1],
  "all/3": ["all", 2],
  "exists/2": ["exists", 1],
  "exists/3": ["exists", 2],
  "exists_one/2": ["existsOne", 1],
  "exists_one/3": ["existsOne", 2],
  "existsOne/3": ["existsOne", 2],
  "filter/2": ["filter", 1],
  "map/2": ["map", 1],
  "map/3": ["map", 1],
  "transformList/3": ["map", 2],
  "transformList/4": ["map", 2],
  "transformMap/3": ["transformMap", 2],
  "transformMap/4": ["transformMap", 2],
  "transformMapEntry/3": ["transformMapEntry", 2],
  "transformMapEntry/4": ["transformMapEntry", 2],
  "sortBy/2": ["sortBy", 1],
  "optMap/2": ["optMap", 1],
  "optFlatMap/2": ["optFlatMap", 1],
};

export const RESERVED_WORDS: ReadonlySet<string> = new Set(
  "as break const continue else false for function if import in let loop namespace null package return true var void while".split(
    " ",
  ),
);

const CONVERSIONS = new Set([
  "bool",
  "bytes",
  "double",
  "duration",
  "dyn",
  "int",
  "string",
  "timestamp",
  "type",
  "uint",
]);

/** `x in []`, in which the server does not evaluate `x`. */
export function isSearchOfNothing(node: Expression): boolean {
  const list = node.type === "call" && node.name === "in" ? node.args[1] : undefined;
  return list?.type === "list" && list.items.length === 0;
}

/** Whether the server works it out ahead of any evaluation. */
export function isConstant(node: Expression): boolean {
  if (node.type === "list") return node.items.every(({ value }) => isConstant(value));
  if (node.type === "map") return node.entries.every(({ key, value }) => isConstant(key) && isConstant(value));
  if (isSearchOfNothing(node)) return true;
  if (node.type === "call") return CONVERSIONS.has(node.name) && node.args.every(isConstant);
  return node.type === "literal" || isTypeName(dottedName(node) ?? "");
}

/** The server compiles such a pattern ahead of any evaluation. */
export function constantPatternOf({ name, args: [, pattern] }: Node<"call">): Expression | undefined {
  return pattern && ["matches", "find", "findAll"].includes(name) && isConstant(pattern) ? pattern : undefined;
}

/** `a.b.c`, if the expression is no more than that. */
export function dottedName(expression: Expression): string | undefined {
  if (expression.type === "name") return expression.name;
  if (expression.type !== "select" || expression.isOptional) return undefined;
  const start = dottedName(expression.operand);
  return start && `${start}.${expression.field}`;
}
