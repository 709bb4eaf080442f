import { countOf } from "../../core/words.js";
import { RegoError } from "../error.js";
import type { Site } from "../error.js";
import type { Expression, Modifier, Term } from "../syntax/ast.js";
import { objectOf } from "../values/objects.js";
import { setOf } from "../values/sets.js";
import type { Value } from "../values/value.js";
import { arityOf } from "./globals.js";
import type { GlobalPath, Globals } from "./globals.js";
import { constant, constantsOf, inPairs, named, withKeys } from "./ir.js";
import type { Body, Callee, Clause, Expr, Goal, Lines } from "./ir.js";
import type { Declarer, Locals } from "./locals.js";
import { nameOf } from "./tree.js";

/** What the terms of one clause are lowered with. */
export interface ClauseContext {
  globals: Globals;
  locals: Locals;
  /** Filled in as the terms are met. */
  facts: Pick<Clause, "lines" | "reads" | "varies">;
  metadata: (name: "rego.metadata.rule" | "rego.metadata.chain") => Value;
  /** Lowers a body in a scope of its own. The modifiers are those of its results. */
  closure: (
    site: Site,
    expressions: readonly Expression[],
    results: readonly Term[],
    modifiers?: readonly Modifier[],
  ) => Body;
}

/**
 * Lowers the terms of one expression. A call inside another term becomes a goal of its own, as in OPA,
 * so that the planner can order it apart from what uses its result.
 */
export class Terms {
  readonly goals: Goal[] = [];

  constructor(
    readonly context: ClauseContext,
    readonly lines: Lines,
  ) {}

  /** Holds no call. */
  operand(term: Term): Expr {
    const expr = this.outermost(term);
    return expr.type === "call" ? this.store(expr) : expr;
  }

  /** A constant or a variable that has the value. */
  store(expr: Expr): Expr {
    if (expr.type === "constant" || expr.type === "variable") return expr;
    const temporary = named(this.context.locals.fresh());
    this.unify(temporary, expr);
    return temporary;
  }

  /** Either side may be a call. */
  unify(left: Expr, right: Expr): void {
    const { lines } = this;
    const root = walkedBy(right);
    if (root) this.goals.push({ type: "walk", root, pair: left.type === "call" ? this.store(left) : left, lines });
    else if (walkedBy(left)) this.unify(right, left);
    else this.goals.push({ type: "unify", left, right, lines });
  }

  /** May be a call, but holds none. */
  outermost(term: Term): Expr {
    const { globals, closure } = this.context;
    const { site } = term;
    switch (term.type) {
      case "scalar":
        return constant(term.value);
      case "name":
        return this.#reference(term, []);
      case "ref":
        return this.#reference(term.head, term.keys);
      case "array":
      case "set":
        return composite(term.type, this.#operands(term.items));
      case "object":
        return composite(term.type, this.#operands(term.entries.flat()));
      case "operator":
        return this.call(globals.builtin(term.builtin), this.#operands(term.args), site);
      case "call":
        return this.callOf(this.callee(term.callee, site), term.args, site);
      case "comprehension":
        return { type: "comprehension", of: term.of, body: closure(site, term.body, term.heads) };
      case "template": {
        const parts = term.parts.map((part) =>
          typeof part === "string" ? constant(part) : this.hole(part.term, part.modifiers),
        );
        return this.call(globals.builtin("internal.template_string"), [composite("array", parts)], site);
      }
    }
  }

  #operands(terms: readonly Term[]): Expr[] {
    return terms.map((term) => this.operand(term));
  }

  /** The set of the term's value, which is empty where the term is undefined. */
  hole(term: Term, modifiers: readonly Modifier[] = []): Expr {
    const body = this.context.closure(term.site, [], [term], modifiers);
    body.isHole = true;
    return { type: "comprehension", of: "set", body };
  }

  /** Declares the names in it. */
  pattern(term: Term, by: Declarer): Expr {
    if (term.type === "name") return named(this.context.locals.declare(term, by));
    if (term.type === "array")
      return composite(
        "array",
        term.items.map((item) => this.pattern(item, by)),
      );
    if (term.type === "object")
      return composite(
        "object",
        term.entries.flatMap(([key, value]) => [this.operand(key), this.pattern(value, by)]),
      );
    if (by === ":=")
      throw new RegoError(
        "rego_compile_error",
        "only a variable, or an array or object of variables, can be assigned to",
        term.site,
      );
    return this.operand(term);
  }

  callee(names: readonly [string, ...string[]], site: Site): Callee {
    const { globals, locals } = this.context;
    if (locals.isDeclared(names[0]))
      throw new RegoError(
        "rego_compile_error",
        `${names.join(".")} cannot be called, since ${names[0]} is a variable here`,
        site,
      );
    return globals.callee(names, site);
  }

  callOf(callee: Callee, args: readonly Term[], site: Site): Expr {
    const name = callee.type === "builtin" ? callee.name : nameOf(callee.node.path);
    const arity = arityOf(callee);
    if (name === "print") throw new RegoError("rego_type_error", "print gives no value", site);
    if (args.length !== arity)
      throw new RegoError("rego_type_error", `${name} takes ${countOf(arity, "argument")}, not ${args.length}`, site);
    if (name === "rego.metadata.rule" || name === "rego.metadata.chain") return constant(this.context.metadata(name));
    if (callee.type === "function" && arity === 0) return this.#data(callee.node.path.map(constant), site);
    return this.call(callee, this.#operands(args), site);
  }

  call(callee: Callee, args: Expr[], site: Site): Expr {
    this.dependOn(callee);
    return { type: "call", callee, args, site };
  }

  dependOn(callee: Callee): void {
    const { facts } = this.context;
    if (callee.type === "function") facts.reads.push(callee.node.path);
    else if (callee.builtin.isContextual) facts.varies = true;
  }

  /** The rule, import or root that the names lead to, unless a variable hides it. */
  global(names: readonly [string, ...string[]]): GlobalPath | undefined {
    const { globals, locals } = this.context;
    const [first] = names;
    const isHidden = first === "input" || first === "data" ? locals.isDeclared(first) : locals.hides(first);
    return isHidden ? undefined : globals.find(names);
  }

  #reference(head: Term, keys: readonly Term[]): Expr {
    if (head.type !== "name") return withKeys(this.operand(head), this.#operands(keys));
    const global = this.global([head.name]);
    if (!global) return withKeys(named(this.context.locals.use(head.name)), this.#operands(keys));
    const allKeys = [...global.path.map(constant), ...this.#operands(keys)];
    if (global.root === "data") return this.#data(allKeys, head.site);
    this.context.facts.varies = true;
    return withKeys({ type: "input" }, allKeys);
  }

  #data(keys: Expr[], site: Site): Expr {
    const path = keys.map((key) => (key.type === "constant" ? key.value : undefined));
    const known = path.slice(0, [...path, undefined].indexOf(undefined)).map((key) => key ?? null);
    const node = this.context.globals.surroundings.tree.deepest(known);
    if (node.kind === "function")
      throw new RegoError("rego_type_error", `${nameOf(node.path)} is a function, and must be called`, site);
    this.context.facts.reads.push(path);
    return { type: "data", keys };
  }
}

/** The argument, if it is a call of `walk`: the one built-in with many results. */
export function walkedBy(expr: Expr): Expr | undefined {
  return expr.type === "call" && expr.callee.type === "builtin" && expr.callee.name === "walk"
    ? expr.args[0]
    : undefined;
}

export function composite(type: "array" | "set" | "object", items: Expr[]): Expr {
  const values = constantsOf(items);
  if (!values) return { type, items };
  if (type === "array") return constant(values);
  return constant(type === "set" ? setOf(values) : objectOf(inPairs(values)));
}
