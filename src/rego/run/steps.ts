import { once } from "../../core/collections.js";
import type { Site } from "../error.js";
import { tick } from "../meter.js";
import type { Expr, Replacement, Step } from "../resolve/ir.js";
import { itemsOf, keysOf, lookup, someEntry } from "../values/collections.js";
import { compare, equal } from "../values/order.js";
import { isArray, isCollection, isPlainObject } from "../values/value.js";
import type { Collection, Value } from "../values/value.js";
import { computeAll } from "./compiler.js";
import type { Compiler, Frame, Search } from "./compiler.js";
import { keysUnder } from "./data.js";
import { Operand } from "./operand.js";
import { compilePattern } from "./patterns.js";
import type { Scope } from "./scope.js";
import { compileWalk } from "./walk.js";

type StepOf<Type extends Step["type"]> = Extract<Step, { type: Type }>;

const stop: Search = () => true;

export function compileSteps(compiler: Compiler, steps: readonly Step[], last: Search): Search {
  return steps.reduceRight(
    (next, step, index) =>
      step.type === "walk"
        ? compileWalk(compiler, step, steps.slice(index + 1), next)
        : compileStep(compiler, step, next),
    last,
  );
}

function compileStep(compiler: Compiler, step: Exclude<Step, { type: "walk" }>, next: Search): Search {
  switch (step.type) {
    case "reach": {
      const { covered } = compiler;
      if (!covered || step.lines.isHead) return next;
      return (frame, scope) => {
        covered.add(step.lines);
        return next(frame, scope);
      };
    }
    case "test":
      return compileTest(compiler, step.value, next);
    case "match":
      return compileMatch(compiler, step, next);
    case "each":
      return compileEach(compiler, step, next);
    case "each-key":
      return compileEachKey(compiler, step, next);

    case "not":
    case "none": {
      const holds = compiler.steps(step.type === "not" ? step.steps : step.body.steps, stop);
      return (frame, scope) => {
        const { unhandled } = scope.evaluation;
        const isRefuted = holds(frame, scope);
        scope.evaluation.unhandled = unhandled;
        return !isRefuted && next(frame, scope);
      };
    }
    case "every":
      return compileEvery(compiler, step, next);
    case "with":
      return compileWith(compiler, step, next);
  }
}

/** Most of what a policy tests is a comparison, which then needs no closure of its own. */
const COMPARISONS = new Map([
  ["equal", { less: false, same: true, more: false }],
  ["neq", { less: true, same: false, more: true }],
  ["lt", { less: true, same: false, more: false }],
  ["lte", { less: true, same: true, more: false }],
  ["gt", { less: false, same: false, more: true }],
  ["gte", { less: false, same: true, more: true }],
]);

function compileTest(compiler: Compiler, expr: Expr, next: Search): Search {
  const inGeneral = once((): Search => {
    const tested = new Operand(compiler, expr);
    return (frame, scope) => {
      const value = tested.read(frame, scope);
      return value !== undefined && value !== false && next(frame, scope);
    };
  });
  if (expr.type !== "call" || expr.callee.type !== "builtin") return inGeneral();
  const outcomes = COMPARISONS.get(expr.callee.name);
  const [left, right] = outcomes ? expr.args.map((arg) => new Operand(compiler, arg)) : [];
  if (!outcomes || !left || !right) return inGeneral();

  const { less, same, more } = outcomes;
  return (frame, scope) => {
    if (scope.mocks !== undefined) return inGeneral()(frame, scope);
    const a = left.read(frame, scope);
    const b = a === undefined ? undefined : right.read(frame, scope);
    if (a === undefined || b === undefined) return false;
    const order = less === more ? (equal(a, b) ? 0 : 1) : compare(a, b);
    return (order < 0 ? less : order > 0 ? more : same) && next(frame, scope);
  };
}

function compileMatch(compiler: Compiler, step: StepOf<"match">, next: Search): Search {
  const matched = new Operand(compiler, step.value);
  if (step.pattern.type === "bind") {
    const { slot } = step.pattern.variable;
    return (frame, scope) => (frame[slot] = matched.read(frame, scope)) !== undefined && next(frame, scope);
  }
  const match = compilePattern(compiler, step.pattern);
  return (frame, scope) => {
    const value = matched.read(frame, scope);
    return value !== undefined && match(value, frame, scope) && next(frame, scope);
  };
}

function compileEach(compiler: Compiler, step: StepOf<"each">, next: Search): Search {
  const domain = new Operand(compiler, step.collection);
  if ((step.key.type === "ignore" || step.key.type === "bind") && step.item.type === "bind") {
    const keySlot = step.key.type === "bind" ? step.key.variable.slot : undefined;
    const { slot } = step.item.variable;
    return (frame, scope) => {
      const collection = domain.read(frame, scope);
      if (!isCollection(collection)) return false;
      const keys = keySlot === undefined || isArray(collection) ? undefined : keysOf(collection);
      const items = keys && isPlainObject(collection) ? itemsUnder(collection, keys) : itemsOf(collection);
      for (let index = 0; index < items.length; index++) {
        tick();
        if (keySlot !== undefined) frame[keySlot] = keys ? keys[index] : index;
        frame[slot] = items[index];
        if (next(frame, scope)) return true;
      }
      return false;
    };
  }
  const matchKey = compilePattern(compiler, step.key);
  const matchItem = compilePattern(compiler, step.item);
  return (frame, scope) =>
    someEntry(
      domain.read(frame, scope),
      (item, key) => matchKey(key, frame, scope) && matchItem(item, frame, scope) && next(frame, scope),
    );
}

function itemsUnder(collection: Collection, keys: readonly Value[]): Value[] {
  return keys.map((key) => lookup(collection, key) ?? null);
}

function compileEachKey(compiler: Compiler, step: StepOf<"each-key">, next: Search): Search {
  const parts = step.path.map((key) => compiler.expr(key));
  const match = compilePattern(compiler, step.key);
  return (frame, scope) => {
    const path = computeAll(parts, frame, scope);
    return someEntry(path && keysUnder(compiler, path, scope), (key) => match(key, frame, scope) && next(frame, scope));
  };
}

function compileEvery(compiler: Compiler, { collection, body }: StepOf<"every">, next: Search): Search {
  const compute = compiler.expr(collection);
  const holds = compiler.steps(body.steps, stop);
  const [keySlot = 0, itemSlot = 0] = body.given.map(({ slot }) => slot);
  return (frame, scope) => {
    const domain = compute(frame, scope);
    const isRefutedBy = (item: Value, key: Value): boolean => {
      frame[keySlot] = key;
      frame[itemSlot] = item;
      return !holds(frame, scope);
    };
    return isCollection(domain) && !someEntry(domain, isRefutedBy) && next(frame, scope);
  };
}

function compileWith(compiler: Compiler, { replacements, steps, site }: StepOf<"with">, next: Search): Search {
  const changes = replacements.map((replacement) => compileReplacement(compiler, replacement, site));
  const covered = compiler.steps(steps, (frame, inner) => next(frame, inner.outer ?? inner));
  return (frame, scope) => {
    const inner = scope.inner();
    for (const change of changes) change(inner, frame);
    return covered(frame, inner);
  };
}

function compileReplacement(
  compiler: Compiler,
  replacement: Replacement,
  site: Site,
): (scope: Scope, frame: Frame) => void {
  if (replacement.type === "callee")
    return (scope) => scope.replaceFunction(replacement.callee, { by: replacement.by });
  // It is a constant or a variable, so the scope does not matter to it.
  const compute = compiler.expr(replacement.value);
  if (replacement.type === "result")
    return (scope, frame) => scope.replaceFunction(replacement.callee, { result: compute(frame, scope) ?? null });
  const { path } = replacement;
  if (replacement.type === "input")
    return (scope, frame) => scope.replaceInput(path, compute(frame, scope) ?? null, site);
  const node = compiler.tree.find(path);
  return (scope, frame) => scope.replaceData(path, compute(frame, scope) ?? null, node);
}
