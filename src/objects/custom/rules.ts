import { CelError, CelStopped, CelSyntaxError, compileCel } from "../../cel/cel.js";
import type { CelProgram, CelType, CelValue } from "../../cel/cel.js";
import { CostBudget, TOTAL_COST_LIMIT } from "../../cel/cost.js";
import { untypedValue } from "../../cel/data.js";
import { CelTooCostly } from "../../cel/errors.js";
import { celTypeOf, celValueOf } from "../../cel/structural.js";
import { optionalOf } from "../../cel/types.js";
import { Optional } from "../../cel/values.js";
import { once } from "../../core/collections.js";
import { isMap } from "../../core/value.js";
import type { Path, Value } from "../../core/value.js";
import type { Counterpart } from "../../k8s/crd/counterpart.js";
import { childSchemas, followFieldPath, itemsOf, propertyOf, valuesOf } from "../../k8s/crd/schema.js";
import type { CrdSchema, ValidationRule } from "../../k8s/crd/schema.js";

// The CEL rules in x-kubernetes-validations.

/** Before this minor release the server drops them from a CRD. */
export const RULES_SINCE = 25;
/** Before this one, a list or a map in an optional `oldSelf` is read as if it had no schema. */
const OPTIONAL_KEEPS_SCHEMA_SINCE = 37;
const LONGEST_MESSAGE = 5 * 1024;

export interface CompiledRule {
  program: CelProgram | CelSyntaxError;
  message?: CelProgram | CelSyntaxError;
}

/** Undefined if the schema gives no type. */
export function variablesOf(
  rule: ValidationRule,
  schema: CrdSchema,
  isResource: boolean,
): Record<string, CelType> | undefined {
  const self = celTypeOf(schema, isResource);
  return self && { self, oldSelf: rule.optionalOldSelf ? optionalOf(self) : self };
}

/** With `kubeMinor`, what that release does not yet take in a new CRD does not compile. */
export function compileRule(
  rule: ValidationRule,
  schema: CrdSchema,
  isResource: boolean,
  kubeMinor?: number,
): CompiledRule {
  const variables = variablesOf(rule, schema, isResource);
  if (!variables) return { program: new CelSyntaxError("the field that it stands at has no type") };
  const compile = (source: string, returns: "bool" | "string"): CelProgram | CelSyntaxError =>
    compileCel(source, { variables, returns, kubeMinor });
  const { rule: source = "", messageExpression } = rule;
  return {
    program: compile(source, "bool"),
    message: messageExpression ? compile(messageExpression, "string") : undefined,
  };
}

export interface RuleSetting {
  release: number;
  /** The stored value. */
  old?: Counterpart;
  /** Whether a rule without `oldSelf` lets a value through that has not changed. */
  ratchets: boolean;
  /** False for a part of an object. */
  isResource: boolean;
  /** Whether a value is already known to be faulty, or is partly unknown. Its rules then prove nothing. */
  isUnreliable?: (path: Path) => boolean;
  timeoutSeconds?: number;
}

export interface RuleResults {
  faults: { path: Path; problem: string; fix?: string }[];
  /** `rulePath` leads from the schema to the rule, and `reason` follows "a CEL rule". */
  unjudged: { rulePath: Path; reason: string; isDoubt?: boolean }[];
}

export function evaluateRules(schema: CrdSchema, value: Value, setting: RuleSetting): RuleResults {
  const walk = new RuleWalk(setting);
  if (setting.release >= RULES_SINCE) walk.visit({ schema, value, path: [], schemaPath: [], old: setting.old });
  if (walk.doubt && walk.faults.length === 0) walk.unjudged.push(walk.doubt);
  return walk;
}

const [hasRulesKnown, compiledRules] = [new WeakMap<CrdSchema, boolean>(), new WeakMap<CrdSchema, CompiledRule[]>()];

function hasRules(schema: CrdSchema): boolean {
  const found =
    hasRulesKnown.get(schema) ??
    (Boolean(schema["x-kubernetes-validations"]?.length) || childSchemas(schema).some(([, inner]) => hasRules(inner)));
  hasRulesKnown.set(schema, found);
  return found;
}

interface Spot {
  schema: CrdSchema;
  value: Value;
  path: Path;
  schemaPath: Path;
  old: Counterpart | undefined;
  /** The nearest value above that has a counterpart. */
  oldAbove?: Counterpart;
}

class RuleWalk implements RuleResults {
  readonly faults: RuleResults["faults"] = [];
  readonly unjudged: RuleResults["unjudged"] = [];
  /** The rule at which the server may first run into a cost limit. */
  doubt: RuleResults["unjudged"][number] | undefined;
  readonly #budget: CostBudget;
  #isStopped = false;

  constructor(readonly setting: RuleSetting) {
    this.#budget = new CostBudget(TOTAL_COST_LIMIT, setting.release);
  }

  visit(spot: Spot): void {
    const { schema, value, path, schemaPath, old, oldAbove } = spot;
    if (value === null || this.#isStopped) return;
    if (schema["x-kubernetes-validations"] && !this.setting.isUnreliable?.(path)) this.#applyRules(spot);

    const children = Array.isArray(value) ? value.entries() : Object.entries(isMap(value) ? value : {});
    for (const [step, item] of children) {
      const [inner, ...steps] = schemaOfStep(schema, step);
      if (!inner || !hasRules(inner)) continue;
      this.visit({
        schema: inner,
        value: item,
        path: [...path, step],
        schemaPath: [...schemaPath, ...steps],
        old: old?.at(step),
        oldAbove: old ?? oldAbove,
      });
    }
  }

  #applyRules({ schema, value, path, schemaPath, old, oldAbove }: Spot): void {
    const { ratchets, timeoutSeconds } = this.setting;
    const isResource = this.setting.isResource && path.length === 0;
    const rules = schema["x-kubernetes-validations"] ?? [];
    const compiled = compiledRules.get(schema) ?? rules.map((rule) => compileRule(rule, schema, isResource));
    compiledRules.set(schema, compiled);

    const stored = old?.stored ?? null;
    const self = once(() => celValueOf(value, schema, isResource));
    const oldSelf = once(() => celValueOf(stored, schema, isResource));
    const optionalOldSelf = (): CelValue => {
      if (stored === null) return new Optional();
      const losesSchema = typeof stored === "object" && this.setting.release < OPTIONAL_KEEPS_SCHEMA_SINCE;
      return new Optional(losesSchema ? untypedValue(stored) : oldSelf());
    };

    for (const [index, { program, message }] of compiled.entries()) {
      const rule = rules[index] ?? {};
      const rulePath = [...schemaPath, "x-kubernetes-validations", index, "rule"];
      if (program instanceof CelSyntaxError) {
        this.unjudged.push({ rulePath, reason: `does not compile: ${program.message}` });
        continue;
      }
      const isTransition = program.reads("oldSelf");
      if (isTransition && stored === null && !rule.optionalOldSelf) continue;
      const result = program.evaluate(
        { self, oldSelf: rule.optionalOldSelf ? optionalOldSelf : oldSelf },
        timeoutSeconds,
        {},
        this.#budget,
      );
      if (result instanceof CelStopped) {
        this.unjudged.push({ rulePath, reason: result.message });
        this.#isStopped = true;
        return;
      }
      if (result instanceof CelTooCostly || this.#budget.isExceeded) {
        const problem =
          result instanceof CelTooCostly
            ? `makes the rule "${wordingOf(rule)}" cost more than the 1,000,000 steps that the API server allows`
            : "takes the cost of the object's rules past the 10,000,000 steps that the API server allows";
        this.faults.push({ path, problem, fix: "Make the value smaller, or the CRD's rules cheaper." });
        this.#isStopped = true;
        return;
      }
      if (this.#budget.isInDoubt)
        this.doubt ??= { rulePath, reason: "may cost more than the API server allows", isDoubt: true };
      if (result instanceof CelError) {
        this.faults.push({
          path,
          problem: `makes the rule "${wordingOf(rule)}" fail with an error: ${result.message}`,
        });
      } else if (result !== true && !(ratchets && !isTransition && (old ?? oldAbove)?.isUnchanged())) {
        const said =
          message instanceof CelSyntaxError ? undefined : message?.evaluate({ self, oldSelf }, timeoutSeconds);
        const field = followFieldPath(schema, rule.fieldPath ?? "")?.path ?? [];
        this.faults.push({
          path: [...path, ...field],
          problem: `breaks a rule: ${asMessage(said) ?? wordingOf(rule)}`,
        });
      }
    }
  }
}

function schemaOfStep(schema: CrdSchema, step: string | number): [CrdSchema | undefined, ...string[]] {
  if (typeof step === "number") return [itemsOf(schema), "items"];
  const property = propertyOf(schema, step);
  return property ? [property, "properties", step] : [valuesOf(schema), "additionalProperties"];
}

function wordingOf({ message, rule = "" }: ValidationRule): string {
  return (message || rule).trim();
}

/** The server falls back on `message` unless the expression gives one line of text. */
function asMessage(said: unknown): string | undefined {
  const text = typeof said === "string" ? said.trim() : "";
  return text === "" || text.includes("\n") || text.length > LONGEST_MESSAGE ? undefined : text;
}
