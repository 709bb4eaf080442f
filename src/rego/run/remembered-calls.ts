import type { Node } from "../resolve/ir.js";
import type { Value } from "../values/value.js";
import type { Compute, Frame } from "./compiler.js";
import type { Failure, Scope } from "./scope.js";

const LONGEST_TEXT = 200;
const MOST_TEXTS = 1000;

/** A function's results, as far as they are worth keeping. */
export function rememberCalls(compute: Compute, node: Node): Compute {
  const withLastCall = rememberLastCall(compute, node.arity);
  return node.varies || node.arity !== 1 ? withLastCall : rememberByText(withLastCall, node);
}

/** A helper that takes an image or an amount, and reads no input, meets the same few in object after object. */
function rememberByText(compute: Compute, node: Node): Compute {
  return (frame, scope) => {
    const text = frame[0];
    if (typeof text !== "string" || text.length > LONGEST_TEXT) return compute(frame, scope);
    const results = (scope.cacheFor(node).calls[node.id] ??= new Map<string, Value | undefined>());
    const known = results.get(text);
    if (known !== undefined || results.has(text)) return known;

    const { evaluation } = scope;
    const { failures } = evaluation;
    const result = compute(frame, scope);
    // A failure must be told for each input.
    if (evaluation.failures !== failures || evaluation.unhandled) return result;
    if (results.size >= MOST_TEXTS) results.clear();
    results.set(text, result);
    return result;
  };
}

/** Rules side by side often ask a helper the same thing, and a chain of helpers that each call the next twice would never end. */
function rememberLastCall(compute: Compute, arity: number): Compute {
  let lastScope: Scope | undefined;
  let lastFrame: Frame = [];
  let lastFailure: Failure | undefined;
  let lastFailures = 0;
  let lastResult: Value | undefined;
  return (frame, scope) => {
    let isSame = scope === lastScope;
    for (let index = 0; isSame && index < arity; index++) isSame = frame[index] === lastFrame[index];
    if (isSame) {
      scope.evaluation.failures += lastFailures;
      scope.evaluation.unhandled ??= lastFailure;
      return lastResult;
    }
    const { evaluation } = scope;
    const { unhandled: before, failures } = evaluation;
    evaluation.unhandled = undefined;
    lastResult = compute(frame, scope);
    lastFailure = evaluation.unhandled;
    lastFailures = evaluation.failures - failures;
    evaluation.unhandled = before ?? lastFailure;
    lastScope = scope;
    lastFrame = frame;
    return lastResult;
  };
}
