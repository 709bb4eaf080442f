import { bindBuiltin, runShortBuiltin } from "../builtins/builtin.js";
import type { CallContext } from "../builtins/builtin.js";
import { BuiltinFailure, RegoError } from "../error.js";
import type { Site } from "../error.js";
import type { Callee, Expr } from "../resolve/ir.js";
import { equal } from "../values/order.js";
import type { Value } from "../values/value.js";
import { frameSize, newFrame } from "./compiler.js";
import type { Compiler, Compute, Frame } from "./compiler.js";
import { Operand } from "./operand.js";
import { identityOf } from "./scope.js";
import type { Evaluation, Scope } from "./scope.js";

/** The arguments stand at the start of a frame that the callee may keep. */
type Invoke = (args: Frame, scope: Scope) => Value | undefined;

export function compileCall(compiler: Compiler, { callee, args, site }: Expr & { type: "call" }): Compute {
  const parts = args.map((arg) => new Operand(compiler, arg));
  const identity = identityOf(callee);
  const invoke = compileCallee(compiler, callee, site);
  const size = callee.type === "function" ? frameSize(callee.node) : parts.length;

  const call: Compute = (frame, scope) => {
    const values = newFrame(size);
    for (let index = 0; index < parts.length; index++)
      if ((values[index] = parts[index]?.read(frame, scope)) === undefined) return undefined;
    const mock = scope.mocks?.get(identity);
    if (!mock) return invoke(values, scope);
    return "result" in mock ? mock.result : compileCallee(compiler, mock.by, site)(values, scope.withoutMocks());
  };

  const [left, right, third] = parts;
  if (callee.type !== "builtin" || callee.builtin.isContextual || !left || third) return call;
  if (callee.name !== "equal" || !right) return compileShortCall(callee, site, left, right, call);
  // Most of what a policy computes is `==`.
  return (frame, scope) => {
    if (scope.mocks) return call(frame, scope);
    const a = left.read(frame, scope);
    const b = a === undefined ? undefined : right.read(frame, scope);
    return a === undefined || b === undefined ? undefined : equal(a, b);
  };
}

/** Most built-ins take one or two arguments, which need no frame. */
function compileShortCall(
  { name, builtin }: Callee & { type: "builtin" },
  site: Site,
  left: Operand,
  right: Operand | undefined,
  inGeneral: Compute,
): Compute {
  return (frame, scope) => {
    if (scope.mocks) return inGeneral(frame, scope);
    const a = left.read(frame, scope);
    const b = a === undefined || !right ? a : right.read(frame, scope);
    if (a === undefined || b === undefined) return undefined;
    try {
      return runShortBuiltin(builtin, a, b);
    } catch (failure) {
      return failed(failure, name, site, scope.evaluation);
    }
  };
}

function failed(failure: unknown, name: string, site: Site, evaluation: Evaluation): undefined {
  if (!(failure instanceof BuiltinFailure)) throw failure;
  const reason = `${name}: ${failure.reason}`;
  // What we cannot compute must not pass for undefined.
  if (evaluation.strictBuiltinErrors || failure.code === "eval_unsupported_builtin_error")
    throw new RegoError(failure.code, reason, site);
  evaluation.failures++;
  evaluation.unhandled ??= { reason, site };
  evaluation.host.onBuiltinError?.(reason, site);
  return undefined;
}

function compileCallee(compiler: Compiler, callee: Callee, site: Site): Invoke {
  if (callee.type === "function") {
    let compute: Compute | undefined;
    return (args, scope) => (compute ??= compiler.rule(callee.node).value)(args, scope);
  }
  const { name, builtin } = callee;
  const apply = bindBuiltin(builtin);
  return (args, { evaluation }) => {
    try {
      return apply(args, builtin.isContextual ? contextOf(evaluation, site) : undefined);
    } catch (failure) {
      return failed(failure, name, site, evaluation);
    }
  };
}

function contextOf(evaluation: Evaluation, site: Site): CallContext {
  const once: CallContext["once"] = (key, compute) => {
    const fixed = (evaluation.fixed ??= new Map<string, Value>());
    const value = fixed.get(key) ?? compute();
    fixed.set(key, value);
    return value;
  };
  return { site, host: evaluation.host, once };
}
