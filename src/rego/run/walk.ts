import type { Pattern, Step } from "../resolve/ir.js";
import { someEntry } from "../values/collections.js";
import { ANY, ARRAY, BOOLEAN, isCollection, kindOf, NUMBER, OBJECT, STRING } from "../values/value.js";
import type { Kind, Value } from "../values/value.js";
import type { Compiler, Search } from "./compiler.js";
import { compilePattern } from "./patterns.js";

const TYPE_TESTS = new Map(
  Object.entries({ is_string: STRING, is_number: NUMBER, is_boolean: BOOLEAN, is_array: ARRAY, is_object: OBJECT }),
);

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
  const wanted = compiler.covered ? ANY : kindsWanted(pair, following);

  return (frame, scope) => {
    const kinds = scope.mocks ? ANY : wanted;
    const path: Value[] = [];
    const visit = (value: Value): boolean =>
      ((kindOf(value) & kinds) !== 0 &&
        match([ignoresPaths ? path : path.slice(), value], frame, scope) &&
        next(frame, scope)) ||
      (isCollection(value) && someEntry(value, descend));
    const descend = (item: Value, key: Value): boolean => {
      path.push(key);
      const isStopped = visit(item);
      path.pop();
      return isStopped;
    };
    const value = compute(frame, scope);
    return value !== undefined && visit(value);
  };
}

/** Most walks go on with `is_string(value)` or the like. No other value then needs its path made. */
function kindsWanted(pair: Pattern, following: readonly Step[]): Kind {
  const [path, bound] = pair.type === "array" ? pair.items : [];
  const step = following.find(({ type }) => type !== "reach");
  if (path?.type !== "bind" && path?.type !== "ignore") return ANY;
  if (bound?.type !== "bind" || step?.type !== "test" || step.value.type !== "call") return ANY;
  const { callee, args } = step.value;
  const isAboutIt = args[0]?.type === "variable" && args[0].variable === bound.variable;
  return (isAboutIt && callee.type === "builtin" && TYPE_TESTS.get(callee.name)) || ANY;
}
