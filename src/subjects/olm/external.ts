import { isMap, valueAt } from "../../core/value.js";
import type { Value } from "../../core/value.js";
import { quote } from "../../core/words.js";
import { runProgram } from "../../host/program.js";
import { tryParseJson } from "../../input/json.js";
import { anything, decode, each, list, string, struct } from "../../schema/shape.js";
import type { Decoded } from "../../schema/shape.js";
import type { ExternalResult } from "./checks/invocation.js";

const TIMEOUT_SECONDS = 300;

const itemFields = { ...each(string, "type", "level", "field", "detail"), badValue: anything };
const item = struct(itemFields);
const resultFields = { name: string, ...each(list(item), "errors", "warnings") };

/** Runs one of operator-sdk's external validators: the bundle's folder in, one JSON object out. */
export async function runExternalValidator(
  program: string,
  folder: string,
  onLog?: (text: string) => void,
): Promise<ExternalResult> {
  const argument = folder.startsWith("-") ? `./${folder}` : folder;
  const run = await runProgram(program, [argument], { timeoutSeconds: TIMEOUT_SECONDS, onLog });
  if (run.failure !== undefined) return { program, failure: run.failure };

  const printed = tryParseJson(run.stdout);
  const result = isMap(printed) ? decode(struct(resultFields), printed).value : undefined;
  if (!result) return { program, failure: "did not print one JSON object with Name, Errors and Warnings" };

  const { errors = [], warnings = [] } = result;
  // A misspelt "Errors" must not read as a pass.
  const unknown =
    unknownKey(result, resultFields) ??
    [...errors, ...warnings].map((entry) => unknownKey(entry, itemFields)).find(Boolean);
  if (unknown !== undefined) return { program, failure: `printed the unknown key ${quote(unknown)}` };
  return {
    program,
    items: [
      ...errors.map((entry) => ({ severity: "error" as const, text: describe(entry) })),
      ...warnings.map((entry) => ({ severity: "warning" as const, text: describe(entry) })),
    ],
  };
}

function unknownKey(value: object, fields: object): string | undefined {
  return Object.keys(value).find((key) => !Object.hasOwn(fields, key));
}

function describe({ type, field, badValue, detail }: Decoded<typeof item>): string {
  const subject = [field && `field ${field}`, badValue !== undefined && badValue !== "" && `value ${asText(badValue)}`];
  return [subject.filter(Boolean).join(", "), detail || type].filter(Boolean).join(": ") || "a problem without details";
}

function asText(value: Value): string {
  const name = valueAt(value, "metadata", "name");
  // A whole object is named, not printed: it could be a Secret.
  if (typeof name === "string") return name;
  return typeof value === "string" ? value : JSON.stringify(value);
}
