import { basename } from "node:path";
import type { Place } from "../core/finding.js";
import { stringAt } from "../core/value.js";
import type { Path, Value } from "../core/value.js";
import { compareText } from "../core/words.js";
import type { FileDocument } from "../input/checks.js";
import { findObjects, singleObject } from "../k8s/find-objects.js";
import { KubeObject } from "../k8s/object.js";

/** One value for `input`. */
export interface PolicyInput {
  value: Value;
  /** Where its findings point. */
  at?: Place;
}

export const COMBINED = "Combined";

export function isConfigFile(path: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(path);
}

/** conftest and opa choose their parser by a file's name. */
export function isJsonFile(path: string): boolean {
  return /\.json$/i.test(path);
}

const OTHER_FORMAT =
  /^(?:dockerfile|jenkinsfile|\.env)(?:\.|$)|^nginx\.conf$|\.(?:cue|dockerfile|edn|env|groovy|hcl|hocon|ini|jsonc|jsonnet|properties|spdx|textproto|tf|tfvars|toml|vcl|xml)$/i;

/** Whether conftest would read the file with a parser that we do not have. */
export function needsOtherParser(path: string): boolean {
  return !isConfigFile(path) && OTHER_FORMAT.test(basename(path));
}

export function inputOf(object: KubeObject): PolicyInput {
  return { value: object.typedValue, at: object.atKey() };
}

/** Any document is an input, be it a Kubernetes object or not. An array and a `List` are opened. */
export function* inputsIn(source: FileDocument): Generator<PolicyInput> {
  const { value } = source.document;
  if (!Array.isArray(value)) return yield* inputsAt(source, value, []);
  for (const [index, item] of value.entries()) yield* inputsAt(source, item, [index]);
}

function* inputsAt(source: FileDocument, value: Value, path: Path): Generator<PolicyInput> {
  if (value === null) return;
  const single = singleObject(source, value, path);
  if (single) return yield inputOf(single);
  const found = [...findObjects(source, { value, path })];
  const objects = found.filter((one) => one instanceof KubeObject);
  const isEmptyList = found.length === 0 && stringAt(value, "kind") !== "";
  // What is no sound list of objects may be something else whose kind ends in List, so it is also judged whole.
  const isWhole = (objects.length < found.length || found.length === 0) && !isEmptyList;
  if (isWhole && objects[0]?.value !== value) yield { value, at: source.document.place(source.file, path, "key") };
  yield* objects.map(inputOf);
  for (const one of found)
    if (!(one instanceof KubeObject) && one.value !== value && one.value !== null)
      yield { value: one.value, at: one.at };
}

/** `input` under `--combine`. Documents of one file keep their order. */
export function combine(inputs: readonly PolicyInput[]): Value[] {
  return inputs
    .map(({ value, at }) => ({ path: at?.file ?? "", contents: value }))
    .toSorted((a, b) => compareText(a.path, b.path));
}
