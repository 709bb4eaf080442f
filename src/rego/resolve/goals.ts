import { RegoError } from "../error.js";
import type { Site } from "../error.js";
import type { Condition, Expression, Modifier, Term } from "../syntax/ast.js";
import { arityOf } from "./globals.js";
import { constant, mapParts, named, withKeys } from "./ir.js";
import type { Body, Expr, Goal, Lines } from "./ir.js";
import { lowerModifier } from "./replacements.js";
import { composite, Terms, walkedBy } from "./terms.js";
import type { ClauseContext } from "./terms.js";

// From expressions to goals.

export function lowerClosure(
  context: ClauseContext,
  site: Site,
  expressions: readonly Expression[],
  results: readonly Term[],
  modifiers: readonly Modifier[] = [],
): Body {
  return context.locals.enter(site, expressions, (body) => {
    addExpressions(context, body, expressions);
    addResults(context, body, results, { site, last: site.line }, modifiers);
  });
}

export function addExpressions(context: ClauseContext, body: Body, expressions: readonly Expression[]): void {
  for (const { site, lastLine, condition, modifiers } of expressions) {
    const lines = { site, last: lastLine };
    if (condition.type !== "declare") context.facts.lines.push(lines);
    addGoals(context, body, lines, modifiers, (terms) => lowerCondition(condition, terms));
  }
}

/** What a head computes comes after the goals of the body, whose variables it sees. */
export function addResults(
  context: ClauseContext,
  body: Body,
  results: readonly Term[],
  lines: Lines,
  modifiers: readonly Modifier[] = [],
): void {
  addGoals(context, body, lines, modifiers, (terms) => {
    body.results = results.map((term) => terms.store(terms.outermost(term)));
  });
}

function addGoals(
  context: ClauseContext,
  body: Body,
  lines: Lines,
  modifiers: readonly Modifier[],
  lower: (terms: Terms) => void,
): void {
  const outside = new Terms(context, lines);
  const inside = new Terms(context, lines);
  const replacements = modifiers.map((modifier) => lowerModifier(modifier, outside));
  lower(inside);
  const goals: Goal[] =
    replacements.length > 0 ? [{ type: "with", replacements, goals: inside.goals, lines }] : inside.goals;
  for (const goal of [...outside.goals, ...goals]) body.goals.push(goal);
}

function lowerCondition(condition: Condition, terms: Terms): void {
  const { context, goals, lines } = terms;
  const { locals } = context;
  switch (condition.type) {
    case "term":
      return lowerStatement(condition.term, terms);
    case "unify":
      return terms.unify(terms.operand(condition.left), terms.operand(condition.right));
    case "assign": {
      // The right side cannot see the names that the left declares.
      const value = terms.outermost(condition.right);
      return terms.unify(terms.pattern(condition.left, ":="), value);
    }
    case "declare":
      for (const name of condition.names) locals.declare(name, "some");
      return;
    case "some-in": {
      const collection = terms.operand(condition.collection);
      const key = condition.key ? terms.pattern(condition.key, "some … in") : named(locals.fresh("_"));
      return terms.unify(terms.pattern(condition.value, "some … in"), withKeys(collection, [key]));
    }
    case "every": {
      const collection = terms.operand(condition.collection);
      const body = locals.enter(lines.site, condition.body, (inner) => {
        const key = condition.key ? locals.declare(condition.key, "every") : locals.fresh("_");
        inner.given = [key, locals.declare(condition.value, "every")];
        addExpressions(context, inner, condition.body);
      });
      return void goals.push({ type: "every", collection, body, lines });
    }
    case "not":
      return lowerNegation(condition.condition, terms);
    case "not-body":
      return void goals.push({ type: "none", body: context.closure(lines.site, condition.body, []), lines });
  }
}

/** A term that stands alone. A call may then have one more argument, for its result. */
function lowerStatement(term: Term, terms: Terms): void {
  const test = (value: Expr): void =>
    void terms.goals.push({ type: "test", value: walkedBy(value) ? terms.store(value) : value, lines: terms.lines });
  if (term.type !== "call") return test(terms.outermost(term));

  const { args, site } = term;
  const callee = terms.callee(term.callee, site);
  const name = callee.type === "builtin" ? callee.name : "";
  const [left, right, ...more] = args;
  if ((name === "eq" || name === "assign") && left && right && more.length === 0)
    return lowerCondition({ type: name === "eq" ? "unify" : "assign", left, right }, terms);
  if (name === "print") {
    const holes = composite(
      "array",
      args.map((arg) => terms.hole(arg)),
    );
    return test(terms.call(terms.context.globals.builtin("internal.print"), [holes], site));
  }
  const output = args.length === arityOf(callee) + 1 ? args.at(-1) : undefined;
  if (!output) return test(terms.callOf(callee, args, site));
  const result = terms.callOf(callee, args.slice(0, -1), site);
  return terms.unify(terms.operand(output), result);
}

/**
 * Only the last step is negated. Inner calls, arguments and keys are computed before it, and if one is undefined the
 * body fails. A reference that stands alone, or alone on one side of `=` or `==`, is part of the last step.
 */
function lowerNegation(condition: Condition, terms: Terms): void {
  const { context, goals, lines } = terms;
  if (condition.type === "assign")
    throw new RegoError("rego_compile_error", "an assignment cannot be negated", lines.site);
  lowerCondition(condition, terms);

  const before = (expr: Expr): Expr => {
    if (expr.type === "constant" || expr.type === "variable") return expr;
    const variable = context.locals.fresh();
    goals.push({ type: "define", variable, value: expr, lines });
    return named(variable);
  };
  const partsBefore = (expr: Expr): Expr => {
    if (expr.type === "ref") return { ...expr, keys: expr.keys.map(before) };
    const isEquality = expr.type === "call" && expr.callee.type === "builtin" && expr.callee.name === "equal";
    return mapParts(expr, isEquality ? partsBefore : before);
  };

  let goal = goals.pop() ?? { type: "test", value: constant(true), lines };
  if (goal.type === "test") goal = { ...goal, value: partsBefore(goal.value) };
  else if (goal.type === "unify") goal = { ...goal, left: partsBefore(goal.left), right: partsBefore(goal.right) };
  else if (goal.type === "walk") goal = { ...goal, root: before(goal.root) };
  goals.push({ type: "not", goal, lines });
}
