import type { Body, Clause, Rule, Term } from "./ast.js";
import type { Cursor } from "./cursor.js";
import type { ExpressionParser } from "./expression-parser.js";
import type { Token } from "./scanner.js";

/** One head with its bodies. In `p { a } { b }` each body makes a rule of its own. */
export function parseRules(cursor: Cursor, parser: ExpressionParser): Rule[] {
  const start = cursor.peek();
  const { site } = start;
  const isDefault = cursor.accept("default");
  if (cursor.peek().type !== "word") cursor.unexpected("a rule");
  const { name } = parser.name();
  const keys = parser.keys();
  const isFunction = cursor.touches("(");
  const parameters = isFunction ? parser.parenthesised() : [];
  const hasContains = cursor.accept("contains");
  if (hasContains && (isFunction || isDefault)) cursor.reject("only a multi-value rule can have contains", start);
  let value = hasContains || acceptAssignment(cursor) ? parser.value() : undefined;

  const head = { site, name, keys, parameters, isDefault, isMultiValue: hasContains, metadata: [] };
  if (isDefault)
    return [{ ...head, clauses: [{ site, value: defaultValue(cursor, start, parameters, value), body: [] }] }];

  if (!value && !isFunction && keys.length === 1 && !cursor.isKeyword("if")) {
    if (cursor.version === "v1") cursor.reject(`in Rego v1 this is written ${name} contains … if`, start);
    head.isMultiValue = true;
    value = keys.pop();
  }
  const body = parseBody(cursor, parser);
  if (!body && !value && !isFunction && keys.length === 0) cursor.unexpected(`:= or the body of ${name}`);

  const first: Clause = { site, value: value ?? truth(start), body: body ?? [] };
  const alternatives = body ? parseAlternatives(cursor, parser) : [];
  if (alternatives.length > 0 && (head.isMultiValue || keys.some(({ type }) => type !== "scalar")))
    cursor.reject("else cannot follow a rule that gives several values", start);

  const rules: Rule[] = [{ ...head, clauses: [first, ...alternatives] }];
  if (!body || alternatives.length > 0) return rules;
  while (cursor.isSymbol("{")) {
    const chained = { ...first, site: cursor.peek().site, body: parser.block() };
    rules.push({ ...head, site: chained.site, clauses: [chained] });
  }
  return rules;
}

function acceptAssignment(cursor: Cursor): boolean {
  return cursor.accept(":=") || cursor.accept("=");
}

function truth({ site }: Token): Term {
  return { type: "scalar", value: true, site };
}

function parseBody(cursor: Cursor, parser: ExpressionParser): Body | undefined {
  if (!cursor.accept("if")) {
    if (!cursor.isSymbol("{")) return undefined;
    return cursor.version === "v0" ? parser.block() : cursor.reject("in Rego v1, if must stand before a rule's body");
  }
  if (!cursor.isSymbol("{")) return [parser.expression()];
  // `if {1} == x` is one expression, but `if { x }` is no set.
  const single = cursor.attempt(() => {
    const expression = parser.expression();
    const { condition } = expression;
    return condition.type === "term" && condition.term.type === "set" ? undefined : expression;
  });
  return single ? [single] : parser.block();
}

function parseAlternatives(cursor: Cursor, parser: ExpressionParser): Clause[] {
  const clauses: Clause[] = [];
  while (cursor.accept("else")) {
    const keyword = cursor.peek(-1);
    const value = acceptAssignment(cursor) ? parser.value() : undefined;
    const body = parseBody(cursor, parser);
    if (!value && !body) cursor.unexpected("a value or a body after else");
    clauses.push({ site: keyword.site, value: value ?? truth(keyword), body: body ?? [] });
    if (!body) break;
  }
  return clauses;
}

function defaultValue(cursor: Cursor, start: Token, parameters: readonly Term[], value: Term | undefined): Term {
  if (!value) return cursor.unexpected(":= and the default value");
  if (!isSelfContained(value)) cursor.reject("a default value cannot hold a variable, a reference or a call", start);
  const names = parameters.map((parameter) => (parameter.type === "name" ? parameter.name : undefined));
  if (names.some((name, index) => name === undefined || (name !== "_" && names.indexOf(name) < index)))
    cursor.reject("the parameters of a default function must be distinct variables", start);
  return value;
}

function isSelfContained(term: Term): boolean {
  if (term.type === "array" || term.type === "set") return term.items.every(isSelfContained);
  if (term.type === "object") return term.entries.flat().every(isSelfContained);
  return term.type === "scalar" || term.type === "comprehension" || term.type === "template";
}
