import { tick } from "../meter.js";
import type { Expr, Pattern, Step } from "../resolve/ir.js";
import { itemsOf, someEntry } from "../values/collections.js";
import { sortedKeys } from "../values/order.js";
import { ANY, ARRAY, BOOLEAN, isCollection, isPlainObject, kindOf, NUMBER, OBJECT, STRING } from "../values/value.js";
import type { Kind, Value } from "../values/value.js";
import type { Compiler, Frame, Search } from "./compiler.js";
import { compilePattern } from "./patterns.js";
import { Cache, Scope } from "./scope.js";
import type { Evaluation } from "./scope.js";

const TYPE_TESTS = new Map(
  Object.entries({ is_string: STRING, is_number: NUMBER, is_boolean: BOOLEAN, is_array: ARRAY, is_object: OBJECT }),
);

/** The values for which the steps after a walk may hold. No other value needs its path made. */
interface Filter {
  kinds: Kind;
  holds: (value: Value, frame: Frame, scope: Scope) => boolean;
}

const EVERYTHING: Filter = { kinds: ANY, holds: () => true };
/** A filter reads no rule. */
const NO_RULES = new Cache();

/** `walk(root, [path, value])`. `following` are the steps that `next` stands for. */
export function compileWalk(
  compiler: Compiler,
  { root, pair }: Extract<Step, { type: "walk" }>,
  following: readonly Step[],
  next: Search,
): Search {
  const compute = compiler.expr(root);
  const match = compilePattern(compiler, pair);
  const ignoresPaths = pair.type === "array" && pair.items[0]?.type === "ignore";
  const { kinds, holds } = compiler.covered ? EVERYTHING : compileFilter(compiler, pair, following);
  const isWanted = (value: Value, frame: Frame, scope: Scope): boolean =>
    (kindOf(value) & kinds) !== 0 && holds(value, frame, scope);

  function visit(value: Value, path: Value[], frame: Frame, scope: Scope): boolean {
    if (scope.mocks || isWanted(value, frame, scope))
      if (match([ignoresPaths ? path : path.slice(), value], frame, scope) && next(frame, scope)) return true;
    if (typeof value !== "object") return false;
    if (!isPlainObject(value)) return someEntry(value, (item, key) => descend(item, key, path, frame, scope));
    const keys = sortedKeys(value);
    tick(keys.length);
    for (const key of keys) if (descend(value[key] ?? null, key, path, frame, scope)) return true;
    return false;
  }

  function descend(item: Value, key: Value, path: Value[], frame: Frame, scope: Scope): boolean {
    path.push(key);
    const isStopped = visit(item, path, frame, scope);
    path.pop();
    return isStopped;
  }

  /** In any order, and with no paths. */
  function holdsWanted(value: Value, frame: Frame, scope: Scope): boolean {
    tick();
    if (isWanted(value, frame, scope)) return true;
    if (isPlainObject(value)) {
      for (const key in value) if (holdsWanted(value[key] ?? null, frame, scope)) return true;
    } else if (isCollection(value)) {
      for (const item of itemsOf(value)) if (holdsWanted(item, frame, scope)) return true;
    }
    return false;
  }

  /** Most walks find nothing. If a test fails on the way, the walk in order says which fails first. */
  function isInVain(value: Value, frame: Frame, { input, data, mocks }: Scope): boolean {
    if (mocks) return false;
    const trial: Evaluation = { host: {}, strictBuiltinErrors: false, unhandled: undefined, failures: 0 };
    return !holdsWanted(value, frame, new Scope(trial, input, data, NO_RULES)) && trial.failures === 0;
  }

  return (frame, scope) => {
    const value = compute(frame, scope);
    return value !== undefined && !isInVain(value, frame, scope) && visit(value, [], frame, scope);
  };
}

/** Most walks go on with tests of the value alone, such as `is_string(value); contains(value, "x")`. */
function compileFilter(compiler: Compiler, pair: Pattern, following: readonly Step[]): Filter {
  const [path, bound] = pair.type === "array" ? pair.items : [];
  if (bound?.type !== "bind" || (path?.type !== "bind" && path?.type !== "ignore")) return EVERYTHING;
  const isValue = (expr: Expr | undefined): boolean => expr?.type === "variable" && expr.variable === bound.variable;

  let kinds: Kind = ANY;
  const tests: Step[] = [];
  for (const step of following.filter(({ type }) => type !== "reach")) {
    if (step.type !== "test" || step.value.type !== "call") break;
    const { callee, args } = step.value;
    // A test that passes is run again, so it must have no effect.
    if (callee.type !== "builtin" || callee.builtin.isContextual) break;
    if (!args.every((arg) => arg.type === "constant" || isValue(arg))) break;
    const kind = tests.length === 0 && isValue(args[0]) && TYPE_TESTS.get(callee.name);
    if (kind) kinds &= kind;
    else tests.push(step);
  }

  const { slot } = bound.variable;
  const passes = compiler.steps(tests, () => true);
  const holds: Filter["holds"] = (value, frame, scope) => {
    frame[slot] = value;
    return passes(frame, scope);
  };
  return { kinds, holds };
}
