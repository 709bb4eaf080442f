import { isOpen } from "../resolve/dependencies.js";
import { constantsOf, inPairs, mapParts, named, withKeys } from "../resolve/ir.js";
import type { Expr, Pattern } from "../resolve/ir.js";
import type { RuleTree } from "../resolve/tree.js";
import type { Bindings } from "./bindings.js";

/** Adds a loop for each key that is not bound yet, as in `xs[i]`, and gives what is left of the expressions. */
export function expand<const Exprs extends readonly Expr[]>(
  exprs: Exprs,
  bindings: Bindings,
): { [Index in keyof Exprs]: Expr };
export function expand(exprs: readonly Expr[], bindings: Bindings): readonly Expr[] {
  const before = bindings.count;
  const expanded = exprs.map((expr) => expandOne(expr, bindings));
  // A loop on the right may have bound the head of a reference on the left.
  return bindings.count > before ? expand(expanded, bindings) : expanded;
}

function expandOne(expr: Expr, bindings: Bindings): Expr {
  if (expr.type !== "ref" && expr.type !== "data") return mapParts(expr, (part) => expandOne(part, bindings));
  let reached: Expr = expr.type === "ref" ? expandOne(expr.head, bindings) : { type: "data", keys: [] };
  for (const written of expr.keys) {
    const key = expandOne(written, bindings);
    const iterates = !bindings.areGround([key]) && bindings.areGround([reached]);
    reached = (iterates && iterate(reached, key, bindings)) || withKeys(reached, [key]);
  }
  return reached;
}

function iterate(collection: Expr, key: Expr, bindings: Bindings): Expr | undefined {
  let pattern: Pattern | undefined;
  bindings.attempt(() => (pattern = toPattern(key, bindings)) !== undefined);
  if (!pattern) return undefined;
  const temporary = bindings.temporary();
  if (collection.type !== "data" || !mayBeNamespace(collection.keys, bindings.tree)) {
    bindings.add({ type: "each", collection, key: pattern, item: { type: "bind", variable: temporary } });
    return named(temporary);
  }
  // `data[x].p` must compute p alone, and not all the rules beside it.
  bindings.add({ type: "each-key", path: collection.keys, key: { type: "bind", variable: temporary } });
  bindings.add({ type: "match", pattern, value: named(temporary) });
  return withKeys(collection, [named(temporary)]);
}

function mayBeNamespace(keys: readonly Expr[], tree: RuleTree): boolean {
  const firstComputed = keys.findIndex(({ type }) => type !== "constant");
  const known = constantsOf(firstComputed < 0 ? keys : keys.slice(0, firstComputed)) ?? [];
  const node = tree.deepest(known);
  return node.path.length === known.length && (node.kind === "namespace" || (isOpen(node) && node.children.size > 0));
}

/** Marks the variables in it as bound. Undefined if matching a value against it could not bind them all. */
export function toPattern(expr: Expr, bindings: Bindings): Pattern | undefined {
  if (bindings.areGround([expr])) return { type: "equal", value: expr };
  if (expr.type === "variable") {
    const variable = bindings.bind(expr.variable);
    return variable.name === "_" ? { type: "ignore" } : { type: "bind", variable };
  }
  if (expr.type === "array") {
    const items = expr.items.flatMap((item) => toPattern(item, bindings) ?? []);
    return items.length === expr.items.length ? { type: "array", items } : undefined;
  }
  if (expr.type !== "object") return undefined;
  const entries: [Expr, Pattern][] = [];
  for (const [key, value] of inPairs(expr.items)) {
    const pattern = bindings.areGround([key]) && toPattern(value, bindings);
    if (!pattern) return undefined;
    entries.push([key, pattern]);
  }
  return { type: "object", entries };
}
