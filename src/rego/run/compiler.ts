import type { Body, Expr, Lines, Node, Step } from "../resolve/ir.js";
import type { RuleTree } from "../resolve/tree.js";
import type { Value } from "../values/value.js";
import type { Draft } from "./draft.js";
import type { Scope } from "./scope.js";

// Steps become closures that call each other, once for all inputs. No source code is ever generated.

/** The variables of one rule or call, by their slots. A function's arguments come first. */
export type Frame = (Value | undefined)[];

export type Compute = (frame: Frame, scope: Scope) => Value | undefined;

/** Calls what follows it once for each solution. True stops the whole search, since no more are wanted. */
export type Search = (frame: Frame, scope: Scope) => boolean;

/** The definitions of one node. */
export interface CompiledRule {
  /** Of a complete rule or a set; or of a function, whose arguments are in the frame. */
  value: Compute;
  /** Of a rule with computed keys. */
  draft: (scope: Scope) => Draft;
}

/** Expressions hold bodies, bodies hold expressions, and both use rules. They reach each other through this. */
export interface Compiler {
  readonly tree: RuleTree;
  /** If set, it gets the lines of each expression that runs and of each rule head that succeeds. */
  readonly covered: Set<Lines> | undefined;
  expr(expr: Expr): Compute;
  steps(steps: readonly Step[], next: Search): Search;
  /** Compiled when it is first needed. */
  rule(node: Node): CompiledRule;
}

/** Puts each solution of the body into a sink. `add` says, as a `Search` does, whether to stop. */
export function compileCollector<Sink>(
  compiler: Compiler,
  body: Body,
  add: (sink: Sink, frame: Frame, scope: Scope) => boolean,
): (sink: Sink, frame: Frame, scope: Scope) => boolean {
  let current: Sink;
  const search = compiler.steps(body.steps, (frame, scope) => add(current, frame, scope));
  return (sink, frame, scope) => {
    // Rego has no recursion, but a replacement function can lead back to a body that is running.
    const outer = current;
    current = sink;
    const isStopped = search(frame, scope);
    current = outer;
    return isStopped;
  };
}

/** Undefined if any one is. */
export function computeAll(parts: readonly Compute[], frame: Frame, scope: Scope): Value[] | undefined {
  const values: Value[] = [];
  for (const part of parts) {
    const value = part(frame, scope);
    if (value === undefined) return undefined;
    values.push(value);
  }
  return values;
}

/** The last of a body's results is its value, and any before it are keys. */
export function compileResults(compiler: Compiler, { results }: Body): { keys: Compute[]; value: Compute } {
  const keys = results.map((result) => compiler.expr(result));
  return { value: keys.pop() ?? (() => true), keys };
}

/** One frame serves all the definitions of a rule in turn. */
export function frameSize({ definitions }: Node): number {
  return definitions.flatMap(({ clauses }) => clauses).reduce((most, { slots }) => Math.max(most, slots), 0);
}

export function newFrame(size: number): Frame {
  // oxlint-disable-next-line unicorn/no-new-array -- an array that grows is copied, and frames are made all the time
  return new Array<Value | undefined>(size);
}
