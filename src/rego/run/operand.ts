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
    const keys = "keys" in expr ? expr.keys.flatMap((key) => (key.type === "constant" ? [key.value] : [])) : [];
    const head = "keys" in expr && keys.length < expr.keys.length ? undefined : expr.type === "ref" ? expr.head : expr;
    this.rule = head === expr && expr.type === "data" ? ruleAlong(compiler.tree, expr.keys) : undefined;
    if (head?.type === "variable") this.slot = head.variable.slot;
    else if (head?.type === "constant") this.constant = head.value;
    else if (head?.type !== "input" && !this.rule) this.compute = compiler.expr(expr);
    const rest = keys.slice(this.rule?.path.length);
    if (!this.compute && rest.length > 0) this.keys = rest;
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
