import { dirname, isAbsolute, join } from "node:path";
import type { Value } from "../core/value.js";
import { readDocuments } from "../input/documents.js";
import { readFile } from "../input/files.js";
import { attempt, InputError } from "../input/input-error.js";
import { contextual, pure, string, strings } from "../rego/builtins/builtin.js";
import type { Builtins, CallContext } from "../rego/builtins/builtin.js";
import { BuiltinFailure, fail } from "../rego/error.js";
import { toBytes } from "../rego/values/text.js";
import { ANY, ARRAY } from "../rego/values/value.js";
import { combine, inputsIn, isJsonFile, needsOtherParser } from "./documents.js";

// conftest's own built-ins. Two of them open any file, so they are for policy that the user chose.

function unsupported(): never {
  throw new BuiltinFailure("eval_unsupported_builtin_error", "only YAML and JSON can be parsed");
}

function reading<Result>(read: () => Result): Result {
  const result = attempt(read);
  return result instanceof InputError ? fail(`it cannot be read: ${result.message}`) : result;
}

/** Several documents make an array. */
export function parseConfig(bytes: Uint8Array, jsonOnly = false): Value {
  const values = [...readDocuments(bytes, { jsonOnly })].map(({ value }) => value).filter((value) => value !== null);
  return values.length > 1 ? values : (values[0] ?? null);
}

function besideCaller({ site }: CallContext, path: string): string {
  if (needsOtherParser(path)) unsupported();
  return isAbsolute(path) ? path : join(dirname(site.file), path);
}

export const CONFTEST_BUILTINS: Builtins = {
  parse_config: pure([string, string], ANY, (parser, text) =>
    parser === "yaml" || parser === "json"
      ? reading(() => parseConfig(toBytes(text), parser === "json"))
      : unsupported(),
  ),
  parse_config_file: contextual([string], ANY, (context, path) =>
    reading(() => parseConfig(readFile(besideCaller(context, path)), isJsonFile(path))),
  ),
  parse_combined_config_files: contextual([strings], ARRAY, (context, paths) => {
    const files = paths.map((path) => besideCaller(context, path));
    return reading(() =>
      combine(
        files.flatMap((file) =>
          [...readDocuments(readFile(file), { jsonOnly: isJsonFile(file) })].flatMap((document) => [
            ...inputsIn({ file, document }),
          ]),
        ),
      ),
    );
  }),
};
