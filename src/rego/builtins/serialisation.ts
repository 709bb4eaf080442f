import { readDocuments } from "../../input/documents.js";
import { attempt, InputError } from "../../input/input-error.js";
import { tryParseJson } from "../../input/json.js";
import { writeYaml } from "../../input/yaml/write.js";
import { fail, wrongType } from "../error.js";
import { toJson } from "../values/format.js";
import type { JsonLayout } from "../values/format.js";
import { readJson, toData } from "../values/json.js";
import { entriesOf } from "../values/objects.js";
import { hex, toBytes } from "../values/text.js";
import { ANY, BOOLEAN, STRING } from "../values/value.js";
import type { RegoObject, Value } from "../values/value.js";
import { anything, object, pure, string } from "./builtin.js";
import type { Builtins } from "./builtin.js";

/** Go escapes what has a meaning in HTML. */
function marshal(value: Value, layout?: JsonLayout): string {
  return toJson(value, layout).replaceAll(/"(?:[^"\\]+|\\.)*"/g, (text) =>
    text.replaceAll(/[<>&\u2028\u2029]/g, (character) => `\\u${hex(character.charCodeAt(0), 4)}`),
  );
}

function marshalWithOptions(value: Value, options: RegoObject): string {
  const layout = { indent: "\t", prefix: "" };
  const entries = entriesOf(options);
  let isPretty = entries.length > 0;
  for (const [key, setting] of entries) {
    if (key === "pretty" && typeof setting === "boolean") isPretty = setting;
    else if ((key === "indent" || key === "prefix") && typeof setting === "string") layout[key] = setting;
    else wrongType("the options are pretty, a boolean, and indent and prefix, two strings");
  }
  return isPretty ? layout.prefix + marshal(value, layout) : marshal(value);
}

/** A noncharacter, which shows where a text ended. */
const END = "\uFDEF";

/** Undefined if it is no YAML. kubectl ends a file's last line for it, but Go's parser alone adds no break to a block. */
function readYaml(text: string): Value | undefined {
  const marked = /[|>]/.test(text) && /\S[ \t]*$/.test(text.slice(-200)) ? readFirstDocument(text + END) : undefined;
  const json = marked === undefined ? "" : toJson(marked);
  return json.includes(`${END}\\n"`) ? readJson(json.replace(`${END}\\n"`, '"')) : readFirstDocument(text);
}

function readFirstDocument(text: string): Value | undefined {
  // Here, unlike in a manifest, comments above the first `---` are no document, and content may follow it.
  const opened = text.replace(/^((?:[ \t]*(?:#.*)?\r?\n)*)---(?=\s|$)/, "$1   ");
  const value = attempt(() => readDocuments(toBytes(opened)).next().value?.value ?? null);
  return value instanceof InputError ? undefined : value;
}

function orFail(value: Value | undefined, reason: string): Value {
  return value === undefined ? fail(reason) : value;
}

export const SERIALISATION: Builtins = {
  "json.marshal": pure([anything], STRING, (value) => marshal(value)),
  "json.marshal_with_options": pure([anything, object], STRING, marshalWithOptions),
  "json.unmarshal": pure([string], ANY, (text) => orFail(readJson(text), "the text is not JSON")),
  "json.is_valid": pure([anything], BOOLEAN, (text) => typeof text === "string" && tryParseJson(text) !== undefined),
  "yaml.marshal": pure([anything], STRING, (value) => writeYaml(toData(value))),
  "yaml.unmarshal": pure([string], ANY, (text) => orFail(readYaml(text), "the text is not YAML")),
  "yaml.is_valid": pure([anything], BOOLEAN, (text) => typeof text === "string" && readYaml(text) !== undefined),
};
