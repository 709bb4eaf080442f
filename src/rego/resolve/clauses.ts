import type { Site } from "../error.js";
import type { Body as Expressions, Clause as WrittenClause } from "../syntax/ast.js";
import type { Globals } from "./globals.js";
import { addExpressions, addResults, lowerClosure } from "./goals.js";
import { named } from "./ir.js";
import type { Body, Clause, Expr, Lines } from "./ir.js";
import { Locals } from "./locals.js";
import { composite, Terms } from "./terms.js";
import type { ClauseContext } from "./terms.js";
import type { PlacedRule } from "./tree.js";

export function lowerRuleClause(
  placed: PlacedRule,
  written: WrittenClause,
  globals: Globals,
  metadata: ClauseContext["metadata"],
): Clause {
  const { rule, computedKeys } = placed;
  // An argument may well be used by one clause of an `else` chain only, or by no default.
  const isStrict = globals.surroundings.isStrict && rule.clauses.length === 1 && !rule.isDefault;
  const locals = new Locals({ reservesRoots: globals.followsV1, isStrict });

  return lowerClause(written.site, written.body, { globals, locals, metadata }, (context, body, head) => {
    const terms = new Terms(context, head);
    // Arguments come first in the frame, where the caller puts them.
    const parameters = rule.parameters.map((term) => ({ term, variable: locals.fresh() }));
    for (const { term, variable } of parameters) {
      body.given.push(variable);
      const pattern =
        term.type === "name" ? named(locals.declare(term, "argument", variable)) : terms.pattern(term, "argument");
      if (pattern.type !== "variable" || pattern.variable !== variable) terms.unify(pattern, named(variable));
    }
    body.goals.push(...terms.goals);
    addExpressions(context, body, written.body);
    addResults(context, body, [...computedKeys, written.value], head);
    if (computedKeys.length > 0 && isTest(placed)) announceTestCase(placed, context, body, head);
    context.facts.lines.push(head);
  });
}

function isTest({ module, node }: PlacedRule): boolean {
  return node.path.slice(module.packagePath.length).some((key) => typeof key === "string" && key.startsWith("test_"));
}

/** A case whose body fails leaves no key behind, so the runner must hear of each as soon as its keys are known. */
function announceTestCase({ computedKeys }: PlacedRule, context: ClauseContext, body: Body, lines: Lines): void {
  const keys = computedKeys.map((key): Expr => ({
    type: "comprehension",
    of: "set",
    body: context.closure(key.site, [], [key]),
  }));
  const value = new Terms(context, lines).call(
    context.globals.builtin("internal.test_case"),
    [composite("array", keys)],
    lines.site,
  );
  body.goals.push({ type: "test", value, lines, isEager: true });
}

export function lowerQuery(site: Site, expressions: Expressions, globals: Globals): Clause {
  const locals = new Locals({ reservesRoots: false, isStrict: false });
  const metadata: ClauseContext["metadata"] = (name) => (name === "rego.metadata.rule" ? {} : []);
  return lowerClause(site, expressions, { globals, locals, metadata }, (context, body) =>
    addExpressions(context, body, expressions),
  );
}

function lowerClause(
  site: Site,
  expressions: Expressions,
  given: Omit<ClauseContext, "facts" | "closure">,
  fill: (context: ClauseContext, body: Body, head: Lines) => void,
): Clause {
  const context: ClauseContext = {
    ...given,
    facts: { lines: [], reads: [], varies: false },
    closure: (...args) => lowerClosure(context, ...args),
  };
  const head = { site, last: site.line, isHead: true };
  const body = context.locals.enter(site, expressions, (entered) => fill(context, entered, head));
  return { body, head, slots: context.locals.slots, ...context.facts };
}
