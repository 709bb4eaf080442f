import type { Expr, Lines, Node, Step } from "../resolve/ir.js";
import type { RuleTree } from "../resolve/tree.js";
import type { CompiledRule, Compiler, Compute, Search } from "./compiler.js";
import { compileExpr } from "./expressions.js";
import { compileRule } from "./rules.js";
import { compileSteps } from "./steps.js";

/** The closures of a policy. */
export class Program implements Compiler {
  readonly #rules: (CompiledRule | undefined)[];

  constructor(
    readonly tree: RuleTree,
    readonly covered: Set<Lines> | undefined,
  ) {
    this.#rules = tree.nodes.map(() => undefined);
  }

  expr(expr: Expr): Compute {
    return compileExpr(this, expr);
  }

  steps(steps: readonly Step[], next: Search): Search {
    return compileSteps(this, steps, next);
  }

  rule(node: Node): CompiledRule {
    return (this.#rules[node.id] ??= compileRule(this, node, node.definitions));
  }
}
