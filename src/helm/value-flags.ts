import { UsageError } from "../core/errors.js";
import { reserve } from "../core/memory.js";
import { isMap, setKey, valueAt } from "../core/value.js";
import type { Path, Value, ValueMap } from "../core/value.js";
import { readArgument } from "../input/argument.js";
import { readDocuments } from "../input/documents.js";
import { entryType } from "../input/files.js";
import { attempt, InputError } from "../input/input-error.js";
import { writtenIn } from "../k8s/origin.js";
import type { Origin } from "../k8s/origin.js";
import { overlay } from "./values.js";

export interface SetFlags {
  /** As helm's --set and --set-string. */
  set?: readonly string[];
  setString?: readonly string[];
}

export interface ValueFlags extends SetFlags {
  /** As helm's -f. */
  valuesFiles?: readonly string[];
}

/** Values as from one -f file, with the place where they were written. */
export interface ValueSource {
  values: ValueMap;
  origin: Origin;
  /** They only fill gaps in the chart's defaults. */
  yieldsToDefaults?: boolean;
}

export interface GivenValues {
  /** All of them, for our own checks. helm gets `fromFiles` and `flags`, since only --set can give it an int64. */
  values: ValueMap;
  fromFiles: ValueMap;
  /** Arguments for helm. */
  flags: string[];
  sources: readonly ValueSource[];
}

const LARGEST_INDEX = 65_536;

/** Throws a `UsageError` that shows no value. */
export async function readValueFlags(flags: ValueFlags): Promise<GivenValues> {
  return combineValues(await readValuesFiles(flags.valuesFiles ?? []), flags);
}

/** In helm's order: files, then --set, then --set-string. Throws a `UsageError` that shows no value. */
export function combineValues(sources: readonly ValueSource[], { set = [], setString = [] }: SetFlags): GivenValues {
  const fromFiles = sources.reduce((merged: ValueMap, { values }) => overlay(merged, values), {});
  let values = fromFiles;
  for (const text of set) values = applySet(values, text, toTyped);
  for (const text of setString) values = applySet(values, text, String);
  const flags = [...set.map((text) => `--set=${text}`), ...setString.map((text) => `--set-string=${text}`)];
  return { values, fromFiles, flags, sources };
}

/** `-` is standard input. Throws a `UsageError`. */
export async function readValuesFiles(files: readonly string[]): Promise<ValueSource[]> {
  const sources: ValueSource[] = [];
  for (const file of files) {
    const bytes = await readValuesBytes(file);
    const read = bytes instanceof InputError ? bytes : attempt(() => parseValues(bytes, file));
    if (read instanceof InputError) throw read.asUsageError(file);
    sources.push(...read);
  }
  return sources;
}

const lastFromStream = new Map<string, Uint8Array>();

/** A run may render a chart again as it was at an earlier revision, and by then a stream has run dry. */
async function readValuesBytes(file: string): Promise<Uint8Array | InputError> {
  const bytes = await readArgument(file);
  if (file !== "-" && attempt(() => entryType(file)) !== "special") return bytes;
  if (bytes instanceof InputError || bytes.length === 0) return lastFromStream.get(file) ?? bytes;
  lastFromStream.set(file, bytes);
  return bytes;
}

/** One source for each document. Throws an `InputError`. */
export function parseValues(bytes: Uint8Array, file: string): ValueSource[] {
  return [...readDocuments(bytes)].flatMap((document) => {
    const { value } = document;
    if (value !== null && !isMap(value)) throw new InputError("syntax", "it must hold a map of values");
    return value === null ? [] : { values: value, origin: writtenIn({ file, document }) };
  });
}

function toTyped(written: string): Value {
  if (/^(?:true|false)$/i.test(written)) return written.toLowerCase() === "true";
  if (/^null$/i.test(written)) return null;
  if (!/^(?:0|[-+]\d+|[1-9]\d*)$/.test(written)) return written;
  const whole = BigInt(written);
  if (Number.isSafeInteger(Number(whole))) return Number(whole);
  return BigInt.asIntN(64, whole) === whole ? whole : written;
}

const ASSIGNMENT = /((?:[^=,\\]|\\.)+)=(?:\{((?:[^}\\]|\\.)*)\},?|(?!\{)((?:[^,\\]|\\.)*)(?:,|$))/sy;
const STEP = /^((?:[^.[\\]|\\.)+)((?:\[\+?\d+\])*)$/s;
const unescaped = (text: string): string => text.replaceAll(/\\(.)/gs, "$1");

/** `a.b=1,c[0]=x,d={y,z}`. A backslash takes the meaning from the character after it. */
export function applySet(values: ValueMap, text: string, read: (written: string) => Value): ValueMap {
  let result: Value = values;
  for (ASSIGNMENT.lastIndex = 0; ASSIGNMENT.lastIndex < text.length;) {
    const [, key, list, scalar = ""] = ASSIGNMENT.exec(text) ?? [];
    if (key === undefined) throw new UsageError("--set takes key=value pairs, separated by commas");
    const items = list === undefined ? undefined : splitAt(",", list).map((item) => read(unescaped(item)));
    result = assign(result, splitAt(".", key).flatMap(stepsOf), items ?? read(unescaped(scalar)));
  }
  return isMap(result) ? result : values;
}

/** Not where a backslash stands before it. */
function splitAt(separator: string, text: string): string[] {
  const parts = [""];
  for (const [character] of text.matchAll(/\\?./gs)) parts.push(character === separator ? "" : parts.pop() + character);
  return parts;
}

/** `hosts[0]` is two steps. */
function stepsOf(part: string): Path {
  const [, name, brackets = ""] = STEP.exec(part) ?? [];
  const indexes = [...brackets.matchAll(/\d+/g)].map(Number);
  if (name === undefined || indexes.some((index) => index > LARGEST_INDEX))
    throw new UsageError("a key of --set is malformed; write it as in image.tag or hosts[0].name");
  return [unescaped(name), ...indexes];
}

function assign(target: Value | undefined, [step, ...rest]: Path, value: Value): Value {
  if (step === undefined) return value;
  if (typeof step === "number") {
    const list = Array.isArray(target) ? target : [];
    // The places before it are filled with nulls.
    reserve(8 * step);
    return Array.from({ length: Math.max(list.length, step + 1) }, (_, index) =>
      index === step ? assign(list[index], rest, value) : (list[index] ?? null),
    );
  }
  const map = { ...(isMap(target) && target) };
  setKey(map, step, assign(valueAt(target, step), rest, value));
  return map;
}
