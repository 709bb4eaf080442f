import { CelProgram, CelSyntaxError } from "../../../cel/cel.js";
import { isFirstTime } from "../../../core/collections.js";
import type { Path } from "../../../core/value.js";
import { formatNumber, listOf } from "../../../core/words.js";
import { followFieldPath } from "../../../k8s/crd/schema.js";
import type { CrdSchema, ValidationRule } from "../../../k8s/crd/schema.js";
import { compileRule, RULES_SINCE, variablesOf } from "../../custom/rules.js";
import type { CompiledRule } from "../../custom/rules.js";
import { invalidValue } from "../../fault.js";
import type { Fault } from "../../fault.js";
import { estimateCost } from "./cost.js";
import type { Refuse } from "./keywords.js";
import type { SchemaNode } from "./schema-node.js";
import { mostOccurrences } from "./sizes.js";

const REASONS = ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];
/** Before this minor release the server drops the keyword. */
const OPTIONAL_OLD_SELF_SINCE = 30;
const MOST_FOR_ONE = 10_000_000;
const MOST_FOR_ALL = 100_000_000;
const LOWER_THE_COST =
  "Set maxItems, maxProperties and maxLength on the lists, maps and strings that it reads or lies in, or simplify it.";

/** The faults of the x-kubernetes-validations in one schema. */
export function celRuleFaults(nodes: readonly SchemaNode[], release: number): Fault[] {
  const faults: Fault[] = [];
  const costs: { path: Path; cost: number }[] = [];
  for (const node of release < RULES_SINCE ? [] : nodes) {
    const isNew = isFirstTime();
    for (const [index, written] of (node.schema["x-kubernetes-validations"] ?? []).entries()) {
      const rule = release < OPTIONAL_OLD_SELF_SINCE ? { ...written, optionalOldSelf: undefined } : written;
      const path = [...node.path, "x-kubernetes-validations", index];
      // Server-side apply keys this list by `rule`, as far down as it knows the schema's own type.
      if (!isNew(rule.rule ?? "") && !node.dropsUnknown) {
        const problem = "has the same rule as an earlier item";
        faults.push({ check: invalidValue, path, problem, fix: "Remove the repeat.", isRepeat: true });
      }
      const refuse: Refuse = (steps, problem, fix) => {
        faults.push({ check: invalidValue, path: [...path, ...steps], problem, fix });
      };
      checkWording(rule, node.schema, refuse);
      for (const [key, cost] of checkExpressions(rule, node, release, refuse))
        costs.push({ path: [...path, key], cost });
    }
  }

  const tooCostly = costs.filter(({ cost }) => cost > MOST_FOR_ONE);
  for (const { path, cost } of tooCostly) {
    const problem = `could cost ${describeExcess(cost, MOST_FOR_ONE)} the API server allows for one expression`;
    faults.push({ check: invalidValue, path, problem, fix: LOWER_THE_COST });
  }
  const total = costs.reduce((sum, { cost }) => sum + cost, 0);
  const [costliest] = total > MOST_FOR_ALL && tooCostly.length === 0 ? costs.toSorted((a, b) => b.cost - a.cost) : [];
  if (costliest) {
    const problem = `is the costliest of rules that together could cost ${describeExcess(total, MOST_FOR_ALL)} the API server allows for a schema`;
    faults.push({ check: invalidValue, path: costliest.path, problem, fix: LOWER_THE_COST });
  }
  return faults;
}

function describeExcess(cost: number, limit: number): string {
  const factor = cost / limit;
  if (factor < 2) return "more than";
  return `${factor > 100 ? "over 100" : formatNumber(Math.floor(factor))} times what`;
}

const hasLineBreak = (text: string): boolean => /[\r\n]/.test(text);

function checkWording(rule: ValidationRule, schema: CrdSchema, refuse: Refuse): void {
  const { rule: source = "", message = "", reason, fieldPath } = rule;
  if (source.trim() === "") refuse(["rule"], "is required", "Write a CEL expression, or remove the item.");
  for (const key of ["message", "messageExpression"] as const)
    if (rule[key] && rule[key].trim() === "") refuse([key], "must not be blank", "Write one, or remove it.");
  if (hasLineBreak(message.trim())) refuse(["message"], "must be one line", "Remove its line breaks.");
  if (hasLineBreak(source.trim()) && message === "")
    refuse(["message"], "is required when the rule has several lines", "Add a message.");
  if (reason !== undefined && !REASONS.includes(reason))
    refuse(["reason"], `must be ${listOf(REASONS, "or")}`, "Use one of those.");
  if (fieldPath && !followFieldPath(schema, fieldPath))
    refuse(
      ["fieldPath"],
      "does not lead to a field below the rule's own",
      "Write it like .spec.size or .labels['a.b'], with no list index.",
    );
}

interface Analysis extends CompiledRule {
  schema: CrdSchema;
  release: number;
  cost: number;
  messageCost: number;
}

/** Repeated parts of schemas are often one object, with their rules. */
const analysed = new WeakMap<ValidationRule, Analysis>();

function analyse(rule: ValidationRule, schema: CrdSchema, isResource: boolean, release: number): Analysis {
  const earlier = analysed.get(rule);
  if (earlier?.schema === schema && earlier.release === release) return earlier;
  const { program, message } = compileRule(rule, schema, isResource, release);
  const place = { schema, isResource, release, variables: variablesOf(rule, schema, isResource) ?? {} };
  const cost = program instanceof CelProgram ? estimateCost(rule.rule ?? "", place) : 0;
  const messageCost = message instanceof CelProgram ? estimateCost(rule.messageExpression ?? "", place) : 0;
  const analysis = { program, message, schema, release, cost, messageCost };
  analysed.set(rule, analysis);
  return analysis;
}

/** Returns the cost of each expression that compiles. */
function checkExpressions(
  rule: ValidationRule,
  node: SchemaNode,
  release: number,
  refuse: Refuse,
): Map<string, number> {
  const { schema, path, isMatchable, occurrences } = node;
  const costs = new Map<string, number>();
  if (!rule.rule?.trim()) return costs;
  const { program, message, cost, messageCost } = analyse(rule, schema, path.length === 0, release);
  const refuseSyntax = (key: string, error: CelSyntaxError): void =>
    refuse(
      [key],
      `does not compile: ${error.message}`,
      "Correct the expression. It sees only the fields that have a type in the schema.",
    );

  if (program instanceof CelSyntaxError) {
    refuseSyntax("rule", program);
    return costs;
  }
  const count = occurrences === Infinity ? mostOccurrences(schema) : occurrences;
  costs.set("rule", count === 0 ? 0 : count * cost);
  if (message instanceof CelSyntaxError) refuseSyntax("messageExpression", message);
  else if (message) costs.set("messageExpression", messageCost);

  if (program.reads("oldSelf") && !isMatchable) {
    const fix = "Give each list above it x-kubernetes-list-type: map, or move the rule up to the list.";
    refuse(["rule"], "cannot use oldSelf inside a list whose items have no keys", fix);
  }
  if (!program.reads("oldSelf") && rule.optionalOldSelf !== undefined)
    refuse(["optionalOldSelf"], "is set, but the rule does not use oldSelf", "Remove it.");
  return costs;
}
