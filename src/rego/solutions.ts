import type { Evaluator, Policy } from "./policy.js";
import { arityOf } from "./resolve/globals.js";
import type { Globals } from "./resolve/globals.js";
import type { Body, Expression, Term } from "./syntax/ast.js";
import type { PlainObject } from "./values/value.js";

/** As `opa eval` gives it. */
export interface Solution {
  /** Each has its `value`, its `text` and its `location`. */
  expressions: PlainObject[];
  bindings: PlainObject;
}

/** No name in a query can start with it. */
const MARK = "$";

/** Solves a query and keeps the value of each of its expressions. */
export function solveWithValues(policy: Policy, text: string, evaluator: Evaluator): Solution[] {
  let written: Body = [];
  const query = policy.prepare(text, (body, globals) => {
    written = body;
    // A lone expression shows that it is false. Among others, or in a loop, it only selects.
    const showsFalse = body.length === 1;
    return body.flatMap((expression, index) => capture(expression, `${MARK}${index}`, globals, showsFalse));
  });
  const solutions = evaluator.solve(query).filter((solution) => !query.iterates || solution[`${MARK}0`] !== false);
  return solutions.map((solution) => ({
    expressions: written.map(({ site, span }, index) => {
      const value = solution[`${MARK}${index}`];
      return {
        value: value === undefined ? true : value,
        text: text.slice(...span),
        location: { row: site.line, col: site.column },
      };
    }),
    bindings: Object.fromEntries(Object.entries(solution).filter(([name]) => !name.startsWith(MARK))),
  }));
}

function capture(expression: Expression, name: string, globals: Globals, showsFalse: boolean): Expression[] {
  const { condition, site } = expression;
  if (condition.type !== "term" || !hasValue(condition.term, globals)) return [expression];
  const variable: Term = { type: "name", name, site };
  const captured: Expression = { ...expression, condition: { type: "unify", left: variable, right: condition.term } };
  return showsFalse
    ? [captured]
    : [captured, { ...expression, condition: { type: "term", term: variable }, modifiers: [] }];
}

/** `print(x)`, `eq(x, 1)` and `count(xs, n)` are statements. */
function hasValue(term: Term, globals: Globals): boolean {
  if (term.type !== "call") return true;
  const callee = globals.findCallee(term.callee);
  return (
    !["print", "eq", "assign"].includes(term.callee.join(".")) && (!callee || arityOf(callee) === term.args.length)
  );
}
