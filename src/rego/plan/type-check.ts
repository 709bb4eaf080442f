import { RegoError } from "../error.js";
import type { Site } from "../error.js";
import { partsOf } from "../resolve/ir.js";
import type { Clause, Expr, Pattern, Step, Variable } from "../resolve/ir.js";
import { lookup, sizeOf } from "../values/collections.js";
import { toRego } from "../values/format.js";
import { ANY, ARRAY, COLLECTION, isArray, isPlainObject, kindOf, nameKinds, OBJECT, SET } from "../values/value.js";
import type { Kind, Value } from "../values/value.js";

/** What can be told of a value before it is computed. */
interface Known {
  kinds: Kind;
  value?: Value;
}

const KIND_OF_COMPOSITE = { array: ARRAY, set: SET, object: OBJECT };

/**
 * Finds what can never work, as far as literals and built-ins show it within one clause. OPA also follows types
 * through rules. What is missed here is undefined when it runs.
 */
export function checkTypes(clause: Clause): void {
  new TypeChecker(clause.head.site).steps(clause.body.steps);
}

class TypeChecker {
  readonly #variables = new Map<Variable, Known>();

  constructor(private site: Site) {}

  steps(steps: readonly Step[]): void {
    for (const step of steps) {
      if (step.type === "reach") this.site = step.lines.site;
      if (step.type === "test") this.#infer(step.value);
      if (step.type === "match") this.#match(step.pattern, this.#infer(step.value));
      if (step.type === "each") this.#enter(this.#infer(step.collection));
      if (step.type === "every") this.#infer(step.collection);
      if ("key" in step) this.#match(step.key, { kinds: ANY });
      if ("item" in step) this.#match(step.item, { kinds: ANY });
      if ("pair" in step) this.#match(step.pair, { kinds: ANY });
      if ("steps" in step) this.steps(step.steps);
      if ("body" in step) this.steps(step.body.steps);
    }
  }

  #match(pattern: Pattern, known: Known): void {
    if (pattern.type === "ignore") return;
    if (pattern.type === "bind") return void this.#variables.set(pattern.variable, known);
    const kinds = pattern.type === "equal" ? this.#infer(pattern.value).kinds : KIND_OF_COMPOSITE[pattern.type];
    if (!(kinds & known.kinds)) this.#refuse(`${nameKinds(kinds)} can never match ${nameKinds(known.kinds)}`);
    if (pattern.type === "array") for (const item of pattern.items) this.#match(item, { kinds: ANY });
    if (pattern.type === "object") for (const [, value] of pattern.entries) this.#match(value, { kinds: ANY });
  }

  #infer(expr: Expr): Known {
    const parts = partsOf(expr).map((part) => this.#infer(part));
    switch (expr.type) {
      case "constant":
        return { kinds: kindOf(expr.value), value: expr.value };
      case "variable":
        return this.#variables.get(expr.variable) ?? { kinds: ANY };
      case "array":
      case "set":
      case "object":
        return { kinds: KIND_OF_COMPOSITE[expr.type] };
      case "comprehension": {
        const { site } = this;
        this.steps(expr.body.steps);
        this.site = site;
        return { kinds: KIND_OF_COMPOSITE[expr.of] };
      }
      case "ref":
        return parts.reduce((collection, key) => this.#lookUp(collection, key));
      case "call": {
        if (expr.callee.type === "function") return { kinds: ANY };
        const { name, builtin } = expr.callee;
        for (const [index, { kinds, wanted }] of builtin.parameters.entries()) {
          const given = parts[index]?.kinds ?? ANY;
          if (!(given & kinds))
            this.#refuse(`argument ${index + 1} of ${name} must be ${wanted}, not ${nameKinds(given)}`, expr.site);
        }
        return { kinds: builtin.result };
      }
      default:
        return { kinds: ANY };
    }
  }

  #lookUp(collection: Known, { value: key }: Known): Known {
    this.#enter(collection);
    const { value } = collection;
    const isCertain = (isPlainObject(value) && typeof key === "string") || (isArray(value) && typeof key === "number");
    if (!isCertain || sizeOf(value) === 0) return { kinds: ANY };
    const found = lookup(value, key);
    return found === undefined
      ? this.#refuse(`the ${nameKinds(collection.kinds)} has no key ${toRego(key)}`)
      : { kinds: kindOf(found), value: found };
  }

  #enter({ kinds }: Known): void {
    if (!(kinds & COLLECTION)) this.#refuse(`a ${nameKinds(kinds)} has no keys or items`);
  }

  #refuse(reason: string, site = this.site): never {
    throw new RegoError("rego_type_error", reason, site);
  }
}
