import { UsageError } from "../core/errors.js";
import type { Place } from "../core/finding.js";
import { isMap, setKey, valueAt, valueAtPath } from "../core/value.js";
import type { Path, Value, ValueMap } from "../core/value.js";
import { readArgument } from "../input/argument.js";
import type { FileDocument } from "../input/checks.js";
import { readDocuments } from "../input/documents.js";
import { attempt, InputError } from "../input/input-error.js";
import { overlay } from "./values.js";

export interface ValueFlags {
  /** As helm's -f. */
  valuesFiles?: readonly string[];
  /** As helm's --set and --set-string. */
  set?: readonly string[];
  setString?: readonly string[];
}

const LARGEST_INDEX = 65_536;

export interface GivenValues {
  values: ValueMap;
  /** The key that set a value last, if the user set it. */
  placeOf: (path: Path) => Place | undefined;
}

/** In helm's order: files, then --set, then --set-string. Throws a `UsageError` that shows no value. */
export async function readValueFlags({ valuesFiles = [], set = [], setString = [] }: ValueFlags): Promise<GivenValues> {
  let values: ValueMap = {};
  const documents: FileDocument[] = [];
  for (const file of valuesFiles) documents.push(...(await readValuesFile(file)));
  for (const {
    document: { value },
  } of documents)
    values = isMap(value) ? overlay(values, value) : values;
  const fromFiles = values;
  for (const text of set) values = applySet(values, text, toTyped);
  for (const text of setString) values = applySet(values, text, (written) => written);

  const placeOf = (path: Path): Place | undefined => {
    if (valueAtPath(values, path) !== valueAtPath(fromFiles, path)) return { file: "<--set>", path };
    const last = documents.findLast(({ document }) => valueAtPath(document.value, path) !== undefined);
    return last?.document.place(last.file, path, "key");
  };
  return { values, placeOf };
}

async function readValuesFile(file: string): Promise<FileDocument[]> {
  const bytes = await readArgument(file);
  const documents = bytes instanceof InputError ? bytes : attempt(() => [...readDocuments(bytes)]);
  if (documents instanceof InputError) throw documents.asUsageError(file);
  const filled = documents.filter(({ value }) => value !== null);
  if (!filled.every(({ value }) => isMap(value))) throw new UsageError(`${file} must hold a map of values`);
  return filled.map((document) => ({ file, document }));
}

function toTyped(written: string): Value {
  if (/^(?:true|false)$/i.test(written)) return written.toLowerCase() === "true";
  if (/^null$/i.test(written)) return null;
  return /^(?:0|[-+]\d+|[1-9]\d*)$/.test(written) && Number.isSafeInteger(Number(written)) ? Number(written) : written;
}

const ASSIGNMENT = /((?:[^=,\\]|\\.)+)=(?:\{((?:[^}\\]|\\.)*)\}|((?:[^,\\]|\\.)*))(?:,|$)/sy;
const unescaped = (text: string): string => text.replaceAll(/\\(.)/gs, "$1");

/** `a.b=1,c[0]=x,d={y,z}`. A backslash takes the meaning from the character after it. */
export function applySet(values: ValueMap, text: string, read: (written: string) => Value): ValueMap {
  let result: Value = values;
  for (ASSIGNMENT.lastIndex = 0; ASSIGNMENT.lastIndex < text.length;) {
    const [, key, list, scalar = ""] = ASSIGNMENT.exec(text) ?? [];
    if (key === undefined) throw new UsageError("--set takes key=value pairs, separated by commas");
    const steps = [...key.matchAll(/\[(\d+)\]|((?:[^.[\\]|\\.)+)/gs)].map(([, index, name = ""]) =>
      index ? Number(index) : unescaped(name),
    );
    if (typeof steps[0] !== "string" || steps.some((step) => typeof step === "number" && step > LARGEST_INDEX))
      throw new UsageError("a key of --set is malformed");
    const items = list?.split(/(?<!\\),/).map((item) => read(unescaped(item)));
    result = assign(result, steps, items ?? read(unescaped(scalar)));
  }
  return isMap(result) ? result : values;
}

function assign(target: Value | undefined, [step, ...rest]: Path, value: Value): Value {
  if (step === undefined) return value;
  if (typeof step === "number") {
    const list = Array.isArray(target) ? target : [];
    return Array.from({ length: Math.max(list.length, step + 1) }, (_, index) =>
      index === step ? assign(list[index], rest, value) : (list[index] ?? null),
    );
  }
  const map = { ...(isMap(target) && target) };
  setKey(map, step, assign(valueAt(target, step), rest, value));
  return map;
}
