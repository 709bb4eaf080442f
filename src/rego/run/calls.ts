import { applyBuiltin } from "../builtins/builtin.js";
import type { Builtin, CallContext } from "../builtins/builtin.js";
import { BuiltinFailure, RegoError } from "../error.js";
import type { Site } from "../error.js";
import type { Callee, Expr } from "../resolve/ir.js";
import type { Value } from "../values/value.js";
import { computeAll } from "./compiler.js";
import type { Compiler, Compute } from "./compiler.js";
import { identityOf } from "./scope.js";
import type { Evaluation, Scope } from "./scope.js";

export function compileCall(compiler: Compiler, { callee, args, site }: Expr & { type: "call" }): Compute {
  const parts = args.map((arg) => compiler.expr(arg));
  const identity = identityOf(callee);
  return (frame, scope) => {
    const values = computeAll(parts, frame, scope);
    if (!values) return undefined;
    const mock = scope.mocks?.get(identity);
    if (!mock) return call(compiler, callee, values, scope, site);
    return "result" in mock ? mock.result : call(compiler, mock.by, values, scope.withoutMocks(), site);
  };
}

function call(compiler: Compiler, callee: Callee, args: Value[], scope: Scope, site: Site): Value | undefined {
  if (callee.type === "function") return compiler.rule(callee.node).value(args, scope);
  return callBuiltin(callee.name, callee.builtin, args, scope.evaluation, site);
}

function callBuiltin(
  name: string,
  builtin: Builtin,
  args: readonly Value[],
  evaluation: Evaluation,
  site: Site,
): Value | undefined {
  try {
    return applyBuiltin(builtin, args, builtin.isContextual ? contextOf(evaluation, site) : undefined);
  } catch (failure) {
    if (!(failure instanceof BuiltinFailure)) throw failure;
    const reason = `${name}: ${failure.reason}`;
    // What we cannot compute must not pass for undefined.
    if (evaluation.strictBuiltinErrors || failure.code === "eval_unsupported_builtin_error")
      throw new RegoError(failure.code, reason, site);
    evaluation.host.onBuiltinError?.(reason, site);
    return undefined;
  }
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
