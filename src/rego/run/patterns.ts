import type { Pattern } from "../resolve/ir.js";
import { lookup, sizeOf } from "../values/collections.js";
import { equal } from "../values/order.js";
import { isArray, isObject } from "../values/value.js";
import type { Value } from "../values/value.js";
import type { Compiler, Frame } from "./compiler.js";
import type { Scope } from "./scope.js";

/** Says whether the value fits, and binds the pattern's variables on the way. */
export type Match = (value: Value, frame: Frame, scope: Scope) => boolean;

export function compilePattern(compiler: Compiler, pattern: Pattern): Match {
  switch (pattern.type) {
    case "ignore":
      return () => true;
    case "bind": {
      const { slot } = pattern.variable;
      return (value, frame) => {
        frame[slot] = value;
        return true;
      };
    }
    case "equal": {
      const compute = compiler.expr(pattern.value);
      return (value, frame, scope) => {
        const wanted = compute(frame, scope);
        return wanted !== undefined && equal(wanted, value);
      };
    }
    case "array": {
      const items = pattern.items.map((item) => compilePattern(compiler, item));
      return (value, frame, scope) => {
        if (!isArray(value) || value.length !== items.length) return false;
        let index = 0;
        for (const match of items) if (!match(value[index++] ?? null, frame, scope)) return false;
        return true;
      };
    }
    case "object": {
      const entries = pattern.entries.map(([key, item]) => ({
        computeKey: compiler.expr(key),
        match: compilePattern(compiler, item),
      }));
      return (value, frame, scope) =>
        isObject(value) &&
        sizeOf(value) === entries.length &&
        entries.every(({ computeKey, match }) => {
          const key = computeKey(frame, scope);
          const item = key === undefined ? undefined : lookup(value, key);
          return item !== undefined && match(item, frame, scope);
        });
    }
  }
}
