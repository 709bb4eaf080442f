import type { Builtin } from "../builtins/builtin.js";
import type { Site } from "../error.js";
import type { ValueMap } from "../values/value-map.js";
import type { Value } from "../values/value.js";

// A policy once every name has its meaning. `resolve/` makes the goals; `plan/` orders them into steps.

export interface Variable {
  /** `_` for a wildcard, and empty for one that the compiler made. */
  name: string;
  /** Its place in the frame of its rule. */
  slot: number;
}

export type Expr =
  | { type: "constant"; value: Value }
  | { type: "variable"; variable: Variable }
  | { type: "input" }
  | { type: "data"; keys: Expr[] }
  | { type: "ref"; head: Expr; keys: Expr[] }
  | { type: "array" | "set"; items: Expr[] }
  /** Keys and values take turns. */
  | { type: "object"; items: Expr[] }
  | { type: "call"; callee: Callee; args: Expr[]; site: Site }
  | { type: "comprehension"; of: "array" | "set" | "object"; body: Body };

export type Callee = { type: "builtin"; name: string; builtin: Builtin } | { type: "function"; node: Node };

/** What `with` replaces, and by what. */
export type Replacement =
  | { type: "input" | "data"; path: Value[]; value: Expr }
  | { type: "result"; callee: Callee; value: Expr }
  | { type: "callee"; callee: Callee; by: Callee };

/** The lines of one expression or rule head, which is the unit of coverage. */
export interface Lines {
  site: Site;
  last: number;
  isHead?: boolean;
}

/** Something that must hold. Which of its variables it binds depends on what comes before it. */
export type Goal = { lines: Lines; /** Runs as soon as it can, not in its turn. */ isEager?: boolean } & (
  | { type: "test"; value: Expr }
  | { type: "unify"; left: Expr; right: Expr }
  /** Like `unify`, but it may not iterate. */
  | { type: "define"; variable: Variable; value: Expr }
  | { type: "walk"; root: Expr; pair: Expr }
  /** Binds nothing. */
  | { type: "not"; goal: Goal }
  | { type: "none"; body: Body }
  | { type: "every"; collection: Expr; body: Body }
  | { type: "with"; replacements: Replacement[]; goals: Goal[] }
);

export type Pattern =
  | { type: "ignore" }
  | { type: "bind"; variable: Variable }
  | { type: "equal"; value: Expr }
  | { type: "array"; items: Pattern[] }
  | { type: "object"; entries: [key: Expr, value: Pattern][] };

/** One instruction. Its expressions have at most one value, and all their variables are bound. */
export type Step =
  | { type: "reach"; lines: Lines }
  | { type: "test"; value: Expr }
  | { type: "match"; pattern: Pattern; value: Expr }
  | { type: "each"; collection: Expr; key: Pattern; item: Pattern }
  /** Goes through the keys under `data` without computing the rules behind them. */
  | { type: "each-key"; path: Expr[]; key: Pattern }
  | { type: "walk"; root: Expr; pair: Pattern }
  | { type: "not"; steps: Step[] }
  | { type: "none"; body: Body }
  | { type: "every"; collection: Expr; body: Body }
  | { type: "with"; replacements: Replacement[]; steps: Step[]; site: Site };

/** Goals with a scope of their own: those of a rule, a comprehension, an `every` or a query. */
export interface Body {
  site: Site;
  /** Bound on entry: a function's arguments, or the key and item of `every`. */
  given: Variable[];
  goals: Goal[];
  /** What each solution gives. They are constants and variables. */
  results: Expr[];
  /** Those that it names itself, outside the bodies in it. */
  variables: Set<Variable>;
  nested: Body[];
  /** An argument of `print` or a part of a template, which may bind no variable. */
  isHole: boolean;
  /** Filled by the planner. */
  steps: Step[];
}

/** The outermost body of a rule, of one `else` or of a query, with what is known of all that is in it. */
export interface Clause {
  body: Body;
  head: Lines;
  /** The size of its frame. */
  slots: number;
  lines: Lines[];
  /** Paths under `data` that it reads or calls. A key that is not known yet is undefined. */
  reads: (Value | undefined)[][];
  /** Whether it reads `input` or calls a built-in that has a context. */
  varies: boolean;
}

export interface Definition {
  site: Site;
  isDefault: boolean;
  isMultiValue: boolean;
  /** Their results are the keys of the head that are not constant, then the value. */
  clauses: Clause[];
}

/**
 * A `namespace` is a package or a part of a dotted name. The heads of a `dynamic` rule go on with keys that are
 * computed, as in `p[x] := y`. Only those two kinds have children.
 */
export type NodeKind = "namespace" | "complete" | "set" | "dynamic" | "function";

/** A place under `data` that the policy defines. */
export interface Node {
  /** Counts up from 0. */
  id: number;
  path: Value[];
  parent: Node | undefined;
  children: ValueMap<Node>;
  kind: NodeKind;
  arity: number;
  definitions: Definition[];
  /** Whether its value may differ from one input to the next. */
  varies: boolean;
}

export function constant(value: Value): Expr {
  return { type: "constant", value };
}

export function named(variable: Variable): Expr {
  return { type: "variable", variable };
}

/** `head[keys…]`, as one reference. */
export function withKeys(head: Expr, keys: readonly Expr[]): Expr {
  if (keys.length === 0) return head;
  return "keys" in head ? { ...head, keys: [...head.keys, ...keys] } : { type: "ref", head, keys: [...keys] };
}

/** The expressions directly in one. A comprehension has none: its body is a scope apart. */
export function partsOf(expr: Expr): readonly Expr[] {
  if ("items" in expr) return expr.items;
  if (expr.type === "ref") return [expr.head, ...expr.keys];
  if (expr.type === "data") return expr.keys;
  return expr.type === "call" ? expr.args : [];
}

export function mapParts(expr: Expr, change: (part: Expr) => Expr): Expr {
  if ("items" in expr) return { ...expr, items: expr.items.map(change) };
  if (expr.type === "ref") return { ...expr, head: change(expr.head), keys: expr.keys.map(change) };
  if (expr.type === "data") return { ...expr, keys: expr.keys.map(change) };
  return expr.type === "call" ? { ...expr, args: expr.args.map(change) } : expr;
}

/** The values of the expressions, if all are constants. */
export function constantsOf(exprs: readonly Expr[]): Value[] | undefined {
  const values = exprs.flatMap((expr) => (expr.type === "constant" ? [expr.value] : []));
  return values.length === exprs.length ? values : undefined;
}

/** Turns `[k, v, k, v]` into pairs. */
export function inPairs<Item>(items: readonly Item[]): [Item, Item][] {
  const pairs: [Item, Item][] = [];
  for (let index = 0; index < items.length; index += 2) {
    const key = items[index];
    const value = items[index + 1];
    if (key !== undefined && value !== undefined) pairs.push([key, value]);
  }
  return pairs;
}
