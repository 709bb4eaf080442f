import { UsageError } from "../core/errors.js";
import { quote } from "../core/words.js";
import { isLabelValue, isQualifiedName } from "./names.js";

export interface Requirement {
  key: string;
  /** `=` and `!=` are `in` and `notin` with one value. */
  operator: "in" | "notin" | "exists" | "absent" | ">" | "<";
  values: readonly string[];
}

/** All requirements must hold. None matches everything. */
export type LabelSelector = readonly Requirement[];

const WORD = String.raw`[^\s=!(),<>]`;
const EXISTENCE = new RegExp(String.raw`^(!?) ?(${WORD}+)$`);
const COMPARISON = new RegExp(String.raw`^(${WORD}+) ?(==?|!=|[<>]) ?(${WORD}*)$`);
const SET = new RegExp(String.raw`^(${WORD}+) (in|notin) ?\(([^()]*)\)$`);

/** Reads a selector as `kubectl -l` does. `rename` maps other spellings of a value before it is checked. */
export function parseLabelSelector(text: string, rename: (value: string) => string = (value) => value): LabelSelector {
  if (text.trim() === "") return [];
  const invalid = (why: string): UsageError => new UsageError(`${quote(text)} is not a label selector: ${why}`);

  return splitRequirements(text).map((part) => {
    const requirement = parseRequirement(part);
    if (!requirement)
      throw invalid(`${quote(part)} is none of key=value, key!=value, key in (a,b), key notin (a,b), key or !key`);
    const { key, operator } = requirement;
    if (!isQualifiedName(key)) throw invalid(`${quote(key)} is not a label key`);
    const values = requirement.values.map(rename);
    const isOrdered = operator === "<" || operator === ">";
    const bad = values.find((value) => !isLabelValue(value) || (isOrdered && !/^\d{1,18}$/.test(value)));
    if (bad !== undefined) throw invalid(`${quote(bad)} is not ${isOrdered ? "an integer" : "a label value"}`);
    return { key, operator, values };
  });
}

/** At the commas outside brackets. */
function splitRequirements(text: string): string[] {
  const parts = [""];
  let inBrackets = false;
  for (const character of text.replaceAll(/\s+/g, " ")) {
    if (character === "(" || character === ")") inBrackets = character === "(";
    if (character === "," && !inBrackets) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim());
}

function parseRequirement(text: string): Requirement | undefined {
  const [, negation, name] = EXISTENCE.exec(text) ?? [];
  if (name) return { key: name, operator: negation ? "absent" : "exists", values: [] };

  const [, key, sign, listed = ""] = COMPARISON.exec(text) ?? SET.exec(text) ?? [];
  if (!key) return undefined;
  const values = listed.split(",").map((value) => value.trim());
  if (sign === "<" || sign === ">") return { key, operator: sign, values };
  return { key, operator: sign === "!=" || sign === "notin" ? "notin" : "in", values };
}

export function matchesSelector(labels: Readonly<Record<string, string>>, selector: LabelSelector): boolean {
  return selector.every(({ key, operator, values }) => {
    const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
    if (value === undefined) return operator === "absent" || operator === "notin";
    if (operator === "in" || operator === "notin") return values.includes(value) === (operator === "in");
    if (operator === "exists" || operator === "absent") return operator === "exists";
    const difference = /^[-+]?\d+$/.test(value) ? Number(value) - Number(values[0]) : 0;
    return operator === ">" ? difference > 0 : difference < 0;
  });
}
