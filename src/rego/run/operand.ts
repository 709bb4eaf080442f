import type { Expr, Node } from "../resolve/ir.js";
import { lookupPath } from "../values/collections.js";
import type { Value } from "../values/value.js";
import type { Compiler, Compute, Frame } from "./compiler.js";
import { documentAt, ruleAlong } from "./data.js";
import type { Scope } from "./scope.js";

/**
 * An expression whose value a step or a call needs. A call from one closure to another costs more than most lookups,
 * so a constant, a variable, `input` and a rule are read in place, with the constant keys that follow them.
 */
export class Operand {
  private readonly slot: number = -1;
  private readonly constant: Value | undefined;
  private readonly rule: Node | undefined;
  private readonly compute: Compute | undefined;
  private readonly keys: readonly Value[] | undefined;

  constructor(
    private readonly compiler: Compiler,
    expr: Expr,
  ) {
    const { head, keys } = withoutConstantKeys(expr);
    if (head.type === "variable") this.slot = head.variable.slot;
    else if (head.type === "constant") this.constant = head.value;
    else if (head.type === "data" && keys.length > 0 && head === expr) this.rule = ruleAlong(compiler.tree, head.keys);

    const isInPlace = this.slot >= 0 || this.constant !== undefined || this.rule || head.type === "input";
    const rest = keys.slice(this.rule?.path.length);
    if (!isInPlace) this.compute = compiler.expr(expr);
    else if (rest.length > 0) this.keys = rest;
  }

  read(frame: Frame, scope: Scope): Value | undefined {
    const head =
      this.slot >= 0 ? frame[this.slot] : this.constant === undefined ? this.head(frame, scope) : this.constant;
    return this.keys === undefined ? head : lookupPath(head, this.keys);
  }

  private head(frame: Frame, scope: Scope): Value | undefined {
    if (this.compute !== undefined) return this.compute(frame, scope);
    return this.rule === undefined ? scope.input : documentAt(this.compiler, this.rule, scope);
  }
}

/** A reference with a computed key stays whole. So does one into `data`, whose first keys name the rule. */
function withoutConstantKeys(expr: Expr): { head: Expr; keys: Value[] } {
  if (expr.type !== "ref" && expr.type !== "data") return { head: expr, keys: [] };
  const keys = expr.keys.flatMap((key) => (key.type === "constant" ? [key.value] : []));
  if (keys.length < expr.keys.length) return { head: expr, keys: [] };
  return { head: expr.type === "ref" ? expr.head : expr, keys };
}
