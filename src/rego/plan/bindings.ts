import { partsOf } from "../resolve/ir.js";
import type { Body, Clause, Expr, Step, Variable } from "../resolve/ir.js";
import type { RuleTree } from "../resolve/tree.js";

/** The steps planned so far for one body, and the variables that they bind. */
export class Bindings {
  steps: Step[] = [];
  /** The variables of this body and of those around it. A body within must wait for those that it shares. */
  readonly visible: ReadonlySet<Variable>;
  readonly #bound: Set<Variable>;
  readonly #trail: Variable[] = [];
  readonly #shared = new Map<Body, Variable[]>();

  constructor(
    private readonly clause: Clause,
    readonly tree: RuleTree,
    outer: ReadonlySet<Variable>,
    body: Body,
  ) {
    this.visible = new Set([...outer, ...body.variables]);
    this.#bound = new Set([...outer, ...body.given]);
  }

  /** Grows with each variable that is bound. */
  get count(): number {
    return this.#trail.length;
  }

  add(step: Step): true {
    const last = this.steps.at(-1);
    if (step.type !== "reach" || last?.type !== "reach" || last.lines !== step.lines) this.steps.push(step);
    return true;
  }

  bind(variable: Variable): Variable {
    this.#bound.add(variable);
    this.#trail.push(variable);
    return variable;
  }

  temporary(): Variable {
    return this.bind({ name: "", slot: this.clause.slots++ });
  }

  /** Whether each has a value as it stands. */
  areGround(exprs: readonly Expr[]): boolean {
    return exprs.every((expr) => this.awaitedBy(expr).length === 0 && this.areGround(partsOf(expr)));
  }

  /** The unbound variables that the expression itself needs, apart from its parts. */
  awaitedBy(expr: Expr): Variable[] {
    if (expr.type === "variable") return this.#bound.has(expr.variable) ? [] : [expr.variable];
    return expr.type === "comprehension" ? this.#sharedWith(expr.body).filter((one) => !this.#bound.has(one)) : [];
  }

  #sharedWith(body: Body): Variable[] {
    const within = ({ variables, nested }: Body): Variable[] => [...variables, ...nested.flatMap(within)];
    const shared = this.#shared.get(body) ?? within(body).filter((variable) => this.visible.has(variable));
    this.#shared.set(body, shared);
    return shared;
  }

  /** Undoes all that `plan` did, if it gives false. */
  attempt(plan: () => boolean): boolean {
    const [steps, bound, slots] = [this.steps.length, this.#trail.length, this.clause.slots];
    if (plan()) return true;
    this.steps.length = steps;
    this.clause.slots = slots;
    for (const variable of this.#trail.splice(bound)) this.#bound.delete(variable);
    return false;
  }

  /** Gives the steps that `plan` adds as a list of their own. */
  apart(plan: () => boolean): Step[] | false {
    const outer = this.steps;
    const inner: Step[] = (this.steps = []);
    const isPlanned = plan();
    this.steps = outer;
    return isPlanned && inner;
  }
}
