import { RegoError } from "../error.js";
import type { Site } from "../error.js";
import { named, partsOf } from "../resolve/ir.js";
import type { Body, Clause, Expr, Goal, Step, Variable } from "../resolve/ir.js";
import type { RuleTree } from "../resolve/tree.js";
import { Bindings } from "./bindings.js";
import { expand, toPattern } from "./iteration.js";
import { pairUp } from "./pairs.js";

// Rego's bodies have no order. The planner finds one in which each variable is bound before it is used, and keeps
// the written order where it can. That also decides, for each mention of a variable, whether it binds or compares.

export function planClause(clause: Clause, tree: RuleTree): void {
  const plan = (body: Body, outer: ReadonlySet<Variable>): void => {
    const bindings = new Bindings(clause, tree, outer, body);
    if (body.isHole) refuseNewVariables(body, outer);
    const stuck = order(body.goals, bindings);
    if (stuck.length > 0)
      throw unsafe(
        stuck.map((goal) => ({ site: goal.lines.site, exprs: exprsOf(goal) })),
        bindings,
      );
    if (!bindings.areGround(body.results)) throw unsafe([{ site: body.site, exprs: body.results }], bindings);
    body.steps = bindings.steps;
    for (const nested of body.nested) plan(nested, bindings.visible);
  };
  plan(clause.body, new Set());
}

/** Adds steps for the goals, and gives those that can never run. */
function order(goals: readonly Goal[], bindings: Bindings): Goal[] {
  const attempt = (goal: Goal): boolean => bindings.attempt(() => addSteps(goal, bindings));
  let eager = goals.filter(({ isEager }) => isEager);
  let waiting = goals.filter(({ isEager }) => !isEager);
  const runEager = (): void => void (eager = eager.filter((goal) => !attempt(goal)));
  runEager();
  for (let before = Infinity; waiting.length > 0 && waiting.length < before;) {
    before = waiting.length;
    waiting = waiting.filter((goal) => {
      if (!attempt(goal)) return true;
      runEager();
      return false;
    });
  }
  return [...waiting, ...eager];
}

/** False if the goal must wait for a variable. */
function addSteps(goal: Goal, bindings: Bindings): boolean {
  const add = (step: Step, ...inputs: Expr[]): boolean => bindings.areGround(inputs) && bindings.add(step);
  bindings.add({ type: "reach", lines: goal.lines });
  switch (goal.type) {
    case "test": {
      const [value] = expand([goal.value], bindings);
      return add({ type: "test", value }, value);
    }
    case "unify":
      return unify(goal, bindings);
    case "define":
      return bindings.areGround([goal.value]) && match(named(goal.variable), goal.value, bindings);
    case "walk": {
      const [root, expanded] = expand([goal.root, goal.pair], bindings);
      const pair = bindings.areGround([root]) && toPattern(expanded, bindings);
      return pair ? add({ type: "walk", root, pair }) : false;
    }
    case "not": {
      const steps = bindings.areGround(exprsOf(goal)) && bindings.apart(() => addSteps(goal.goal, bindings));
      return steps && add({ type: "not", steps });
    }
    case "none":
      return add({ type: "none", body: goal.body }, ...exprsOf(goal));
    case "every": {
      const [collection] = expand([goal.collection], bindings);
      return add({ type: "every", collection, body: goal.body }, collection, closureOf(goal.body));
    }
    case "with": {
      const steps =
        bindings.areGround(valuesOf(goal)) && bindings.apart(() => order(goal.goals, bindings).length === 0);
      return steps && add({ type: "with", replacements: goal.replacements, steps, site: goal.lines.site });
    }
  }
}

function unify(goal: Goal & { type: "unify" }, bindings: Bindings): boolean {
  const [left, right] = expand([goal.left, goal.right], bindings);
  if (bindings.areGround([right])) return match(left, right, bindings);
  if (bindings.areGround([left])) return match(right, left, bindings);
  const goals = pairUp(left, right)?.map(([one, other]): Goal => ({ ...goal, left: one, right: other }));
  return goals !== undefined && order(goals, bindings).length === 0;
}

function match(target: Expr, value: Expr, bindings: Bindings): boolean {
  const pattern = toPattern(target, bindings);
  if (!pattern) return false;
  // In `x := xs[_]` the loop can bind x itself.
  const last = bindings.steps.at(-1);
  const isItem =
    last?.type === "each" &&
    last.item.type === "bind" &&
    value.type === "variable" &&
    last.item.variable === value.variable;
  if (!isItem || value.variable.name !== "" || pattern.type !== "bind")
    return bindings.add({ type: "match", pattern, value });
  last.item = pattern;
  return true;
}

function closureOf(body: Body): Expr {
  return { type: "comprehension", of: "set", body };
}

function valuesOf({ replacements }: Goal & { type: "with" }): Expr[] {
  return replacements.flatMap((replacement) => ("value" in replacement ? [replacement.value] : []));
}

/** What a goal computes comes before what it binds. */
function exprsOf(goal: Goal): Expr[] {
  switch (goal.type) {
    case "test":
    case "define":
      return [goal.value];
    case "unify":
      return [goal.right, goal.left];
    case "walk":
      return [goal.root, goal.pair];
    case "not":
      return exprsOf(goal.goal);
    case "none":
      return [closureOf(goal.body)];
    case "every":
      return [goal.collection, closureOf(goal.body)];
    case "with":
      return [...valuesOf(goal), ...goal.goals.flatMap(exprsOf)];
  }
}

function unsafe(places: readonly { site: Site; exprs: readonly Expr[] }[], bindings: Bindings): RegoError {
  const unbound = (expr: Expr): Variable[] => [...bindings.awaitedBy(expr), ...partsOf(expr).flatMap(unbound)];
  const culprits = places.flatMap(({ site, exprs }) => exprs.flatMap(unbound).map(({ name }) => ({ name, site })));
  const { name = "a variable", site = places[0]?.site } = culprits.find((culprit) => culprit.name !== "") ?? {};
  return new RegoError(
    "rego_unsafe_var_error",
    `${name} is unsafe: nothing gives it a value, and no rule or import has that name`,
    site,
  );
}

function refuseNewVariables({ variables, site }: Body, outer: ReadonlySet<Variable>): void {
  for (const variable of variables) {
    if (variable.name !== "" && !outer.has(variable))
      throw new RegoError(
        "rego_compile_error",
        `${variable.name} has no value here: print and templates cannot bind a variable`,
        site,
      );
  }
}
