import { RegoError } from "../error.js";
import { admit } from "../meter.js";
import { inPairs } from "../resolve/ir.js";
import type { Body, Expr } from "../resolve/ir.js";
import { lookup } from "../values/collections.js";
import { objectOf } from "../values/objects.js";
import { equal } from "../values/order.js";
import { SetBuilder, setOf } from "../values/sets.js";
import { ValueMap } from "../values/value-map.js";
import type { Value } from "../values/value.js";
import { compileCall } from "./calls.js";
import { compileCollector, compileResults, computeAll } from "./compiler.js";
import type { Compiler, Compute } from "./compiler.js";
import { lookupData, ruleAlong } from "./data.js";
import { Operand } from "./operand.js";

export function compileExpr(compiler: Compiler, expr: Expr): Compute {
  switch (expr.type) {
    case "constant": {
      const { value } = expr;
      return () => value;
    }
    case "variable": {
      const { slot } = expr.variable;
      return (frame) => frame[slot];
    }
    case "input":
      return (_, scope) => scope.input;
    case "data":
      return compileData(compiler, expr.keys);
    case "ref":
      return compileKeys(compiler, expr.head, expr.keys);
    case "array":
      return compileComposite(compiler, expr.items, (items) => items);
    case "set":
      return compileComposite(compiler, expr.items, setOf);
    case "object":
      return compileComposite(compiler, expr.items, (items) => objectOf(inPairs(items)));
    case "call":
      return compileCall(compiler, expr);
    case "comprehension":
      return COMPREHENSIONS[expr.of](compiler, expr.body);
  }
}

function compileComposite(compiler: Compiler, items: readonly Expr[], build: (items: Value[]) => Value): Compute {
  const parts = items.map((item) => compiler.expr(item));
  return (frame, scope) => {
    const values = computeAll(parts, frame, scope);
    return values && build(values);
  };
}

function compileKeys(compiler: Compiler, head: Expr, keys: readonly Expr[]): Compute {
  const start = new Operand(compiler, head);
  const steps = keys.map((key) => new Operand(compiler, key));
  return (frame, scope) => {
    let value = start.read(frame, scope);
    for (let index = 0; index < steps.length && value !== undefined; index++) {
      const key = steps[index]?.read(frame, scope);
      value = key === undefined ? undefined : lookup(value, key);
    }
    return value;
  };
}

function compileData(compiler: Compiler, keys: readonly Expr[]): Compute {
  const node = ruleAlong(compiler.tree, keys);
  if (node)
    return compileKeys(compiler, { type: "data", keys: keys.slice(0, node.path.length) }, keys.slice(node.path.length));
  const parts = keys.map((key) => compiler.expr(key));
  return (frame, scope) => {
    const path = computeAll(parts, frame, scope);
    return path && lookupData(compiler, path, scope);
  };
}

const COMPREHENSIONS: Record<"array" | "set" | "object", (compiler: Compiler, body: Body) => Compute> = {
  array(compiler, body) {
    const { value } = compileResults(compiler, body);
    const collect = compileCollector<Value[]>(compiler, body, (items, frame, scope) => {
      admit(items.push(value(frame, scope) ?? null));
      return false;
    });
    return (frame, scope) => {
      const items: Value[] = [];
      collect(items, frame, scope);
      return items;
    };
  },

  set(compiler, body) {
    const { value } = compileResults(compiler, body);
    const collect = compileCollector<SetBuilder>(compiler, body, (members, frame, scope) => {
      members.add(value(frame, scope) ?? null);
      return false;
    });
    return (frame, scope) => {
      const members = new SetBuilder();
      collect(members, frame, scope);
      return members.finish();
    };
  },

  object(compiler, body) {
    const results = compileResults(compiler, body);
    const collect = compileCollector<ValueMap<Value>>(compiler, body, (entries, frame, scope) => {
      const key = results.keys[0]?.(frame, scope) ?? null;
      const value = results.value(frame, scope) ?? null;
      const earlier = entries.get(key);
      if (earlier === undefined) entries.set(key, value);
      else if (!equal(earlier, value))
        throw new RegoError("eval_conflict_error", "the comprehension gives one key two values", body.site);
      return false;
    });
    return (frame, scope) => {
      const entries = new ValueMap<Value>();
      collect(entries, frame, scope);
      return objectOf(entries.entries());
    };
  },
};
