import { createRequire } from "node:module";
import type { ErrorObject, Options } from "ajv";
import type AjvCore from "ajv/dist/core.js";
import { groupBy } from "../../core/collections.js";
import { errorMessage } from "../../core/errors.js";
import { MemoryLimit, reserveForEach } from "../../core/memory.js";
import { isMap, stringAt, valueAt } from "../../core/value.js";
import type { Path, Value } from "../../core/value.js";
import { compilePattern } from "../re2.js";
import { RemoteReference, SchemaError } from "./schema.js";

// JSON Schema by the draft that it declares, as Helm 3.18.5 and later read it.

export type Draft = "4" | "6" | "7" | "2019-09" | "2020-12";

export interface ValueFault {
  path: Path;
  /** It never shows the value. */
  problem: string;
}

/** At most one fault for each path. */
export type Validator = (value: Value) => ValueFault[];

const load = createRequire(import.meta.url);
const ENGINES: Record<Draft, string> = {
  4: "ajv-draft-04",
  6: "ajv",
  7: "ajv",
  "2019-09": "ajv/dist/2019.js",
  "2020-12": "ajv/dist/2020.js",
};

export function declaredDraft(schema: Value): Draft | undefined {
  const address = stringAt(schema, "$schema");
  return (["4", "6", "7", "2019-09", "2020-12"] as const).find((draft) =>
    address.includes(draft.length === 1 ? `draft-0${draft}` : draft),
  );
}

function re2(pattern: string): { test: (text: string) => boolean; toString: () => string } {
  const compiled = compilePattern(pattern);
  if (!compiled) throw new Error("a pattern is not valid RE2 syntax");
  return { test: (text) => compiled.test(text), toString: () => pattern };
}

/** ajv writes a program, and Node compiles it. */
const BYTES_TO_COMPILE_VALUE = 4000;

export function compileSchema(
  schema: Value,
  draft: Draft = declaredDraft(schema) ?? "2020-12",
): Validator | SchemaError {
  if (!isMap(schema) && typeof schema !== "boolean") return new SchemaError("a schema must be an object");
  reserveForEach(schema, BYTES_TO_COMPILE_VALUE);
  const isOld = draft.length === 1;
  const options: Options = {
    strict: false,
    allErrors: true,
    logger: false,
    // Otherwise each $ref would be a copy of the code that it leads to.
    inlineRefs: false,
    ownProperties: true,
    validateFormats: isOld,
    ignoreKeywordsWithRef: isOld,
    code: { optimize: false, regExp: Object.assign(re2, { code: "re2" }) },
  };
  // oxlint-disable typescript/no-unsafe-type-assertion -- loaded by name, since each draft has a module of its own
  const engine = new (load(ENGINES[draft]) as new (options: Options) => AjvCore.default)(options);
  if (isOld) (load("ajv-formats") as (engine: AjvCore.default) => void)(engine);
  // oxlint-enable typescript/no-unsafe-type-assertion
  if (draft !== "4") engine.removeKeyword("id");
  try {
    const { $schema: _, $async: __, ...rest } = isMap(schema) ? schema : {};
    const check = engine.compile(isMap(schema) ? rest : schema);
    return (value) => {
      const plain = withDoubles(value);
      return check(plain) ? [] : toFaults(check.errors ?? [], plain);
    };
  } catch (error) {
    if (error instanceof MemoryLimit) throw error;
    const isOutside =
      error instanceof Error && "missingSchema" in error && /^(?:https?|file):/.test(String(error.missingSchema));
    return isOutside
      ? new RemoteReference("a $ref leads out of the schema, and is not followed")
      : new SchemaError(errorMessage(error).split(", data", 1)[0]);
  }
}

function withDoubles(value: Value): Value {
  if (Array.isArray(value)) return value.map(withDoubles);
  if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withDoubles(item)]));
  return typeof value === "bigint" ? Number(value) : value;
}

const ONLY_SUMS_UP = new Set(["anyOf", "oneOf", "if"]);

function toFaults(errors: readonly ErrorObject[], root: Value): ValueFault[] {
  const faults = errors.map(({ instancePath, keyword, message = "is not valid", params }) => {
    const [missing, extra]: unknown[] = [
      params.missingProperty,
      params.additionalProperty ?? params.unevaluatedProperty,
    ];
    const path = toPath(instancePath, root);
    if (typeof missing === "string") return { path: [...path, missing], problem: "is required", keyword };
    if (typeof extra === "string") return { path: [...path, extra], problem: "is not a known key", keyword };
    return {
      path,
      problem: keyword === "enum" ? `must be one of ${JSON.stringify(params.allowedValues)}` : message,
      keyword,
    };
  });
  const telling = faults.filter(({ keyword }) => !ONLY_SUMS_UP.has(keyword));
  return [...groupBy(telling.length > 0 ? telling : faults, ({ path }) => JSON.stringify(path)).values()].map(
    (same) => ({ path: same[0].path, problem: [...new Set(same.map(({ problem }) => problem))].join("; ") }),
  );
}

function toPath(pointer: string, root: Value): Path {
  let value: Value | undefined = root;
  return pointer
    .split("/")
    .slice(1)
    .map((written) => {
      const key = written.replaceAll("~1", "/").replaceAll("~0", "~");
      const step = Array.isArray(value) ? Number(key) : key;
      value = Array.isArray(value) ? value[Number(key)] : valueAt(value, key);
      return step;
    });
}
