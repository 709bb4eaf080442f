import { reserve } from "../core/memory.js";
import { chargeOf } from "./call-prices.js";
import { runComprehension } from "./comprehensions.js";
import { CelError, CelUnknown, fail } from "./errors.js";
import { asBool, asOptional, decide } from "./frame.js";
import type { Evaluator, Frame } from "./frame.js";
import { overloadsOf } from "./library/library.js";
import { charge, meteredRelease } from "./limits.js";
import { LIST_COST, MAP_COST } from "./prices.js";
import { constantPatternOf, dottedName, isConstant, isSearchOfNothing } from "./syntax.js";
import type { Expression, Node } from "./syntax.js";
import { BuiltMap, CelList, CelMap, isTypeName, kindOf, Optional, typeValue, wholeNumberOf } from "./values.js";
import type { CelValue } from "./values.js";

/** The one minor release that charges a step for `has` itself. */
const HAS_COSTS_IN = 28;

/** Turns an expression into a closure, once. `locals` are the names that the comprehensions around it bind. */
export function evaluatorOf(node: Expression, locals: readonly string[] = []): Evaluator {
  const evaluate = bareEvaluatorOf(node, locals);
  const cost = startingCostOf(node);
  if (cost === 0) return evaluate;
  return (frame) => {
    charge(cost);
    return evaluate(frame);
  };
}

/** The server takes a name or a choice, with the fields and indexes after it, as one path. */
const isPath = ({ type }: Expression): boolean => ["name", "select", "index", "has", "choice"].includes(type);

const startsAtChoice = (node: Expression): boolean =>
  "operand" in node ? startsAtChoice(node.operand) : node.type === "choice";

/** A path costs one step as a whole, and one more for each field or index that is read. */
function startingCostOf(node: Expression): number {
  if (node.type === "list" || node.type === "map") {
    if (isConstant(node)) return 0;
    return node.type === "list" ? LIST_COST : MAP_COST;
  }
  if (!isPath(node) || isConstant(node)) return 0;
  return (startsAtChoice(node) ? 0 : 1) - (node.type === "has" ? 1 : 0);
}

function bareEvaluatorOf(node: Expression, locals: readonly string[]): Evaluator {
  const inner = (child: Expression): Evaluator => evaluatorOf(child, locals);
  const partOfPath = (child: Expression): Evaluator => (isPath(child) ? bareEvaluatorOf(child, locals) : inner(child));
  switch (node.type) {
    case "literal":
      return () => node.value;
    case "name":
      return variable(node.name, locals);
    case "select": {
      const name = dottedName(node) ?? "";
      if (isTypeName(name)) return () => typeValue(name);
      const operand = partOfPath(node.operand);
      const { field, isOptional } = node;
      const problem = `there is no key ${field}`;
      return (frame) => present(read(operand(frame), field, isOptional, frame), problem);
    }
    case "index": {
      const [operand, key] = [partOfPath(node.operand), partOfPath(node.key)];
      // A key that was worked out may come from the data, so only a literal one is named, or traced when it is absent.
      const written = node.key.type === "literal" && typeof node.key.value === "string" ? node.key.value : undefined;
      const problem = written === undefined ? "there is no such key or index" : `there is no key ${written}`;
      return (frame) => {
        const container = operand(frame);
        const value = read(container, key(frame), node.isOptional, frame);
        const isAbsent = value === undefined || (value instanceof Optional && value.value === undefined);
        const map = container instanceof Optional ? container.value : container;
        if (isAbsent && written === undefined && map instanceof CelMap && map.trail) frame.trace.field = map.trail;
        return present(value, problem);
      };
    }
    case "has": {
      const operand = partOfPath(node.operand);
      return (frame) => {
        const container = operand(frame);
        if (!(container instanceof Optional) || container.value !== undefined) charge(1);
        if (meteredRelease() === HAS_COSTS_IN) charge(1);
        return lookUp(container, node.field, frame) !== undefined;
      };
    }
    case "call":
      return isSearchOfNothing(node) ? () => false : call(node, node.args.map(inner));
    case "logic": {
      const operands = node.operands.map(inner);
      return (frame) => decide(node.operator === "||", operands, (operand) => operand(frame), frame.trace);
    }
    case "choice": {
      const [condition, whenTrue, whenFalse] = [
        inner(node.condition),
        partOfPath(node.whenTrue),
        partOfPath(node.whenFalse),
      ];
      return (frame) => (asBool(condition(frame)) ? whenTrue(frame) : whenFalse(frame));
    }
    case "list": {
      const items = node.items.map(({ value, isOptional }) => item(inner(value), isOptional));
      return (frame) => new CelList(items.map((one) => one(frame)).filter((value) => value !== undefined));
    }
    case "map":
      return mapLiteral(node, inner);
    case "object":
      return () => fail("a mutation is compiled, but never run");
    case "comprehension": {
      const inLoop = (child: Expression): Evaluator => evaluatorOf(child, [...locals, ...node.names]);
      const loop = {
        macro: node.macro,
        firstLocal: locals.length,
        hasTwoNames: node.names.length === 2,
        range: inner(node.range),
        filter: node.filter && inLoop(node.filter),
        body: inLoop(node.body),
        isBodyConstant: isConstant(node.body),
        isBodyLoose: node.isBodyLoose === true,
      };
      return (frame) => runComprehension(loop, frame);
    }
  }
}

function variable(name: string, locals: readonly string[]): Evaluator {
  const slot = locals.lastIndexOf(name);
  if (slot >= 0) return (frame) => frame.locals[slot] ?? null;
  return ({ bindings }) => {
    const binding = Object.hasOwn(bindings, name) ? bindings[name] : undefined;
    if (binding === undefined) return isTypeName(name) ? typeValue(name) : fail(`${name} has no value`);
    return typeof binding === "function" ? binding() : binding;
  };
}

/** Undefined if it is not there. What is no list or map, null included, has no fields. */
function lookUp(container: CelValue, key: CelValue, frame: Frame): CelValue | undefined {
  if (container instanceof CelMap) {
    if (container.trail && typeof key === "string") frame.trace.field = { parent: container.trail, step: key };
    return container.get(key);
  }
  if (container instanceof CelList)
    return container.items[Number(wholeNumberOf(key) ?? fail(`a list cannot be indexed with ${kindOf(key)}`))];
  if (container instanceof Optional && container.value !== undefined) return lookUp(container.value, key, frame);
  return undefined;
}

function read(container: CelValue, key: CelValue, isOptional: boolean, frame: Frame): CelValue | undefined {
  if (!isOptional && !(container instanceof Optional)) {
    charge(1);
    return lookUp(container, key, frame);
  }
  const value = lookUp(container, key, frame);
  if (value !== undefined) charge(1);
  return value instanceof Optional ? value : new Optional(value);
}

const present = (value: CelValue | undefined, problem: string): CelValue =>
  value === undefined ? fail(problem) : value;

function call(node: Node<"call">, args: readonly Evaluator[]): Evaluator {
  const { name, isMethod, likely, itemKind } = node;
  const [receiver, fallback] = args;
  // These two leave their argument alone unless it is needed.
  if (isMethod && receiver && fallback && (name === "or" || name === "orValue"))
    return (frame) => {
      const optional = receiver(frame);
      if (!(optional instanceof Optional)) return optional;
      if (optional.value === undefined) return fallback(frame);
      return name === "or" ? optional : optional.value;
    };

  const overloads = overloadsOf(name)
    .filter((one) => one.isMethod === isMethod && one.kinds.length === args.length)
    .toSorted((a, b) => Number(b.run === likely) - Number(a.run === likely));
  function apply(values: readonly CelValue[]): CelValue {
    const given = values.map(kindOf);
    const overload = overloads.find(({ kinds }) => kinds.every((kind, index) => !kind || kind === given[index]));
    const [firstItem] = itemKind && values[0] instanceof CelList ? values[0].items : [];
    if (firstItem !== undefined && kindOf(firstItem) !== itemKind)
      return fail(`${name} expected a list of ${itemKind}`);
    if (!overload) return fail(`${name} does not take (${given.join(", ")})`);
    return Reflect.apply(overload.run, undefined, values);
  }

  const chargeFor = chargeOf(node);
  const isPair = args.length === 2 && !constantPatternOf(node);
  return (frame) => {
    const values: CelValue[] = [];
    try {
      for (const argument of args) values.push(argument(frame));
      const result = apply(values);
      if (typeof result === "string") reserve(2 * result.length);
      chargeFor(values, result);
      return result;
    } catch (error) {
      if (!(error instanceof CelError)) throw error;
      // The server works out both of two arguments before it sees that the first is an error, and pays for the call.
      const [, second] = args;
      if (second && isPair && values.length === 0) chargeFor([undefined, attempt(second, frame)], undefined);
      else if (values.length >= args.length - 1) chargeFor(values, undefined);
      throw error;
    }
  };
}

/** Evaluates only for what that costs. */
function attempt(evaluate: Evaluator, frame: Frame): CelValue | undefined {
  const { field } = frame.trace;
  try {
    return evaluate(frame);
  } catch (error) {
    if (error instanceof CelError || error instanceof CelUnknown) return undefined;
    throw error;
  } finally {
    frame.trace.field = field;
  }
}

/** An item that is marked with `?` is left out when it has no value. */
function item(value: Evaluator, isOptional: boolean): (frame: Frame) => CelValue | undefined {
  return isOptional ? (frame) => asOptional(value(frame)).value : value;
}

function mapLiteral(node: Node<"map">, inner: (child: Expression) => Evaluator): Evaluator {
  const entries = node.entries.map(({ key, value, isOptional }) => ({
    key: inner(key),
    value: item(inner(value), isOptional),
  }));
  return (frame) => {
    const map = new BuiltMap();
    for (const entry of entries) {
      const [key, value] = [entry.key(frame), entry.value(frame)];
      // The language calls a repeated key an error, but the server keeps the last.
      if (value !== undefined) map.set(key, value);
    }
    return map;
  };
}
