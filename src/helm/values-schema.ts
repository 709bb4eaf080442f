import { rememberRecent } from "../core/collections.js";
import { tryParseJson } from "../input/json.js";
import { compileSchema } from "../schema/json-schema/drafts.js";
import type { Validator } from "../schema/json-schema/drafts.js";
import { SchemaError } from "../schema/json-schema/schema.js";
import type { Chart } from "./chart.js";

const compileText = rememberRecent((text): Validator | SchemaError => {
  const schema = tryParseJson(text);
  return schema === undefined ? new SchemaError("it is not JSON") : compileSchema(schema);
});

/** Undefined for a chart without values.schema.json. */
export function validatorOf({ schema }: Chart): Validator | SchemaError | undefined {
  return schema ? compileText(schema) : undefined;
}
