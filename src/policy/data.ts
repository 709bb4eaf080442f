import { relative, sep } from "node:path";
import { isMap, setKey, valueAt } from "../core/value.js";
import type { Value, ValueMap } from "../core/value.js";
import { readArgument } from "../input/argument.js";
import { cannotRead } from "../input/checks.js";
import { readDocuments } from "../input/documents.js";
import { entryType, readFile } from "../input/files.js";
import { attempt, InputError } from "../input/input-error.js";
import { filesBelow } from "../input/walk.js";
import { nameOf } from "../rego/resolve/tree.js";
import type { RuleTree } from "../rego/resolve/tree.js";
import { lookupPath } from "../rego/values/collections.js";
import { isObject } from "../rego/values/value.js";
import type { PlainObject } from "../rego/values/value.js";
import { dataError } from "./checks.js";
import { isConfigFile, isJsonFile } from "./documents.js";
import { placeOf, PolicyFault } from "./fault.js";

/** As OPA loads data: the names of sub-folders become keys, and the names of files do not. Throws a `PolicyFault`. */
export async function readData(paths: readonly string[]): Promise<ValueMap> {
  const data: ValueMap = {};
  for (const path of new Set(paths)) {
    // It holds rules, which conftest does not load from here.
    if (path.endsWith(".rego") && attempt(() => entryType(path)) === "file") continue;
    if (attempt(() => entryType(path)) !== "folder") {
      addFile(data, path, [], await readArgument(path));
      continue;
    }
    const reached = [...filesBelow(path)].filter(({ path: file, error }) => error ?? isConfigFile(file));
    if (reached.length === 0) throw new PolicyFault(dataError, `${path} holds no JSON or YAML file`);
    for (const { path: file, error } of reached)
      addFile(data, file, relative(path, file).split(sep).slice(0, -1), error ?? attempt(() => readFile(file)));
  }
  return data;
}

function addFile(data: ValueMap, file: string, folders: readonly string[], bytes: Uint8Array | InputError): void {
  const documents =
    bytes instanceof InputError ? bytes : attempt(() => [...readDocuments(bytes, { jsonOnly: isJsonFile(file) })]);
  if (documents instanceof InputError) {
    const { reason, at } = cannotRead(file, documents);
    throw new PolicyFault(dataError, reason, at);
  }
  const filled = documents.filter(({ value }) => value !== null);
  // An empty file in a sub-folder is null there.
  for (const document of filled.length > 0 || folders.length === 0 ? filled : readDocuments(Buffer.from("null"))) {
    const nested = folders.reduceRight((inner: Value, key) => Object.fromEntries([[key, inner]]), document.value);
    if (!isMap(nested))
      throw new PolicyFault(
        dataError,
        `${file} must hold a map, since it is merged into data itself`,
        document.place(file, [], "key"),
      );
    const clash = mergeInto(data, nested, []);
    if (clash)
      throw new PolicyFault(
        dataError,
        `${file} sets ${nameOf(clash)}, which has a value already`,
        document.place(file, clash.slice(folders.length), "key"),
      );
  }
}

/** Gives the first path at which both have a value and the two are not maps. */
function mergeInto(target: ValueMap, source: ValueMap, path: readonly string[]): string[] | undefined {
  for (const [key, value] of Object.entries(source)) {
    const existing = valueAt(target, key);
    if (existing === undefined) {
      setKey(target, key, value);
      continue;
    }
    if (!isMap(existing) || !isMap(value)) return [...path, key];
    // An alias makes one map stand in several places, and only this one is to change.
    const merged = { ...existing };
    setKey(target, key, merged);
    const clash = mergeInto(merged, value, [...path, key]);
    if (clash) return clash;
  }
  return undefined;
}

/** Stored data would win over a rule, and so switch it off. */
export function refuseOverlap(data: PlainObject, tree: RuleTree): void {
  for (const { node, rule } of tree.rules) {
    const isCovered = node.path.some((_, index) => {
      const stored = lookupPath(data, node.path.slice(0, index + 1));
      return stored !== undefined && (index === node.path.length - 1 || !isObject(stored));
    });
    if (isCovered)
      throw new PolicyFault(
        dataError,
        `a data file has a value where the rule ${nameOf(node.path)} is`,
        placeOf(rule.site),
      );
  }
}
