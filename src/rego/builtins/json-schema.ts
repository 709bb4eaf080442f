import type { Value as Data } from "../../core/value.js";
import { tryParseJson } from "../../input/json.js";
import { JsonSchema, RemoteReference, SchemaError } from "../../schema/json-schema/schema.js";
import { validate } from "../../schema/json-schema/validate.js";
import { BuiltinFailure, fail } from "../error.js";
import { tick } from "../meter.js";
import { toData } from "../values/json.js";
import { ARRAY } from "../values/value.js";
import type { Value } from "../values/value.js";
import { array, either, object, pure, string } from "./builtin.js";
import type { Builtins } from "./builtin.js";

const textOrObject = either(string, object);

function read(operand: Value): Data | undefined {
  return typeof operand === "string" ? tryParseJson(operand) : toData(operand);
}

function readSchema(operand: Value): JsonSchema | SchemaError {
  const root = read(operand);
  return root === undefined ? new SchemaError("invalid JSON string") : JsonSchema.read(root);
}

export const JSON_SCHEMA: Builtins = {
  "json.verify_schema": pure([textOrObject], ARRAY, (operand) => {
    const schema = readSchema(operand);
    return schema instanceof SchemaError ? [false, `jsonschema: ${schema.message}`] : [true, null];
  }),
  "json.match_schema": pure([either(textOrObject, array), textOrObject], ARRAY, (operand, written) => {
    const document = read(operand);
    const schema = readSchema(written);
    if (document === undefined) fail("argument 1 is not JSON");
    // opa would fetch it and give a result, so the call must not pass for undefined.
    if (schema instanceof RemoteReference) throw new BuiltinFailure("eval_unsupported_builtin_error", schema.message);
    if (schema instanceof SchemaError) fail("argument 2 is no valid schema; json.verify_schema says why");
    const errors = validate(schema, document, tick).map(({ path, type, description }) => {
      const field = path.length > 0 ? path.join(".") : "(Root)";
      return { error: `${field}: ${description}`, type, field, desc: description };
    });
    return [errors.length === 0, errors];
  }),
};
