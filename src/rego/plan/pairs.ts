import { inPairs } from "../resolve/ir.js";
import type { Expr } from "../resolve/ir.js";
import { equal } from "../values/order.js";

/** Splits `[x, 1] = [2, y]` into `x = 2` and `1 = y`. Undefined unless the two sides have the same shape. */
export function pairUp(left: Expr, right: Expr): [Expr, Expr][] | undefined {
  if (!("items" in left) || !("items" in right) || left.type !== right.type || left.type === "set") return undefined;
  if (left.items.length !== right.items.length) return undefined;
  if (left.type === "array") return inPairs(left.items.flatMap((item, index) => [item, right.items[index] ?? item]));

  const others = inPairs(right.items);
  const pairs: [Expr, Expr][] = [];
  for (const [key, value] of inPairs(left.items)) {
    const other = others.find(([otherKey]) => isSameKey(key, otherKey));
    if (!other) return undefined;
    pairs.push([value, other[1]]);
  }
  return pairs;
}

function isSameKey(a: Expr, b: Expr): boolean {
  if (a.type === "constant" && b.type === "constant") return equal(a.value, b.value);
  return a.type === "variable" && b.type === "variable" && a.variable === b.variable;
}
