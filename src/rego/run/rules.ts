import { RegoError } from "../error.js";
import { asExhausted, tick } from "../meter.js";
import type { Clause, Definition, Node } from "../resolve/ir.js";
import { nameOf } from "../resolve/tree.js";
import { equal } from "../values/order.js";
import { SetBuilder } from "../values/sets.js";
import type { Value } from "../values/value.js";
import { compileCollector, compileResults, computeAll } from "./compiler.js";
import type { CompiledRule, Compiler, Compute, Frame } from "./compiler.js";
import { Draft } from "./draft.js";
import { rememberCalls } from "./remembered-calls.js";
import type { Scope } from "./scope.js";

/** All of a node's definitions, or for a test just one of them. */
export function compileRule(compiler: Compiler, node: Node, definitions: readonly Definition[]): CompiledRule {
  const site = definitions[0]?.site ?? { file: "", line: 0, column: 0 };
  const named =
    <Result>(run: (frame: Frame, scope: Scope) => Result): typeof run =>
    (frame, scope) => {
      try {
        tick();
        return run(frame, scope);
      } catch (error) {
        throw asExhausted(error)?.within(nameOf(node.path), site) ?? error;
      }
    };
  if (node.kind !== "dynamic") {
    const value = named(
      node.kind === "set" ? compileSet(compiler, definitions) : compileSingle(compiler, node, definitions),
    );
    return {
      value: node.kind === "function" ? rememberCalls(value, node) : value,
      draft: () => new Draft(site),
    };
  }
  const fillers = definitions.map((definition) => compileFiller(compiler, definition));
  const fill = named((frame, scope) => {
    const draft = new Draft(site);
    for (const filler of fillers) filler(draft, frame, scope);
    return draft;
  });
  return { value: () => undefined, draft: (scope) => fill([], scope) };
}

/** As `compileCollector`, for a clause, whose head is covered when it gives a result. */
function compileClause<Sink>(
  compiler: Compiler,
  { body, head }: Clause,
  add: (sink: Sink, value: Value, keys: Value[] | undefined) => boolean,
): (sink: Sink, frame: Frame, scope: Scope) => boolean {
  const { keys, value } = compileResults(compiler, body);
  const { covered } = compiler;
  return compileCollector<Sink>(compiler, body, (sink, frame, scope) => {
    covered?.add(head);
    return add(sink, value(frame, scope) ?? null, keys.length > 0 ? computeAll(keys, frame, scope) : undefined);
  });
}

function compileSet(compiler: Compiler, definitions: readonly Definition[]): Compute {
  const collectors = definitions.flatMap(({ clauses }) =>
    clauses.map((clause) =>
      compileClause<SetBuilder>(compiler, clause, (members, member) => {
        members.add(member);
        return false;
      }),
    ),
  );
  return (frame, scope) => {
    const members = new SetBuilder();
    for (let index = 0; index < collectors.length; index++) collectors[index]?.(members, frame, scope);
    return members.finish();
  };
}

function compileFiller(
  compiler: Compiler,
  { clauses: [clause], isMultiValue, site }: Definition,
): (draft: Draft, frame: Frame, scope: Scope) => boolean {
  if (!clause) return () => false;
  return compileClause<Draft>(compiler, clause, (draft, value, keys = []) => {
    if (isMultiValue) draft.at(keys, site).add(value);
    else draft.at(keys, site).set(value);
    return false;
  });
}

interface Answering {
  value: Value | undefined;
  /** Whether the definition that is running has given a value, so that its `else` does not apply. */
  isAnswered: boolean;
}

/** A complete rule or a function: every solution of every definition must give the same value. */
function compileSingle(compiler: Compiler, node: Node, definitions: readonly Definition[]): Compute {
  const ordinary = definitions.filter(({ isDefault }) => !isDefault);
  const cannotConflict = haveOneConstant(ordinary.flatMap(({ clauses }) => clauses));
  const compileChain = ({ clauses }: Definition): ((outcome: Answering, frame: Frame, scope: Scope) => boolean)[] =>
    clauses.map((clause) =>
      compileClause<Answering>(compiler, clause, (outcome, value) => {
        if (outcome.value === undefined) outcome.value = value;
        else if (!equal(outcome.value, value)) throw conflict(node, clause);
        outcome.isAnswered = true;
        return cannotConflict;
      }),
    );
  // In one list, where `next` is the place of the following definition, past any `else`.
  const tries: { run: ReturnType<typeof compileChain>[number]; next: number }[] = [];
  for (const chain of ordinary.map(compileChain)) {
    const next = tries.length + chain.length;
    for (const run of chain) tries.push({ run, next });
  }
  const [fallback] = definitions.filter(({ isDefault }) => isDefault).flatMap(compileChain);

  return (frame, scope) => {
    const { evaluation } = scope;
    const outcome: Answering = { value: undefined, isAnswered: false };
    const before = evaluation.unhandled;
    // A failure is handled if another clause gives the value. One in the clause that gives it may have changed it.
    let inAnswer = before;
    let elsewhere = before;
    for (let index = 0, clause = tries[0]; clause !== undefined; clause = tries[index]) {
      outcome.isAnswered = false;
      const isFinal = clause.run(outcome, frame, scope);
      if (outcome.isAnswered) inAnswer ??= evaluation.unhandled;
      else elsewhere ??= evaluation.unhandled;
      evaluation.unhandled = before;
      if (isFinal) return outcome.value;
      index = outcome.isAnswered ? clause.next : index + 1;
    }
    if (outcome.value === undefined) fallback?.(outcome, frame, scope);
    evaluation.unhandled = outcome.value === undefined ? elsewhere : inAnswer;
    return outcome.value;
  };
}

function haveOneConstant(clauses: readonly Clause[]): boolean {
  const [first, ...others] = clauses.map(({ body }) => body.results[0]);
  return (
    first?.type === "constant" && others.every((other) => other?.type === "constant" && equal(other.value, first.value))
  );
}

function conflict({ kind, path }: Node, { head }: Clause): RegoError {
  const reason = `${nameOf(path)} gives two different values${kind === "function" ? " for the same arguments" : ""}`;
  return new RegoError("eval_conflict_error", reason, head.site);
}
