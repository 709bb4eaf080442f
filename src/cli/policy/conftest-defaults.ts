import { existsSync } from "node:fs";
import type { Command, Option } from "commander";
import { UsageError } from "../../core/errors.js";
import { listOf, quote } from "../../core/words.js";
import { readTextArgument } from "../../input/argument.js";

const USUAL_FILE = "conftest.toml";
/** In conftest's settings these name conftest's formats. */
const OUTPUTS = new Map([
  ["json", "conftest-json"],
  ["stdout", "text"],
]);
const LISTS = new Set(["policy", "namespace", "data"]);

/** Fills the flags that were not given from `CONFTEST_*`, or else from conftest.toml. */
export async function applyConftestDefaults(command: Command, configFile: string | undefined): Promise<void> {
  const file = configFile ?? (existsSync(USUAL_FILE) ? USUAL_FILE : undefined);
  const settings = file === undefined ? new Map<string, unknown>() : await readSettings(file);
  const args = command.options.flatMap((option) => {
    if (command.getOptionValueSource(option.attributeName()) === "cli") return [];
    const variable = `CONFTEST_${option.name().toUpperCase().replaceAll("-", "_")}`;
    const text = process.env[variable];
    if (text) return toArguments(option, LISTS.has(option.name()) ? text.trim().split(/\s+/) : text, variable);
    const setting = settings.get(option.name());
    return setting === undefined ? [] : toArguments(option, setting, `${option.name()} in ${file}`);
  });
  command.parseOptions(args);
}

async function readSettings(file: string): Promise<Map<string, unknown>> {
  const [{ parse, TomlError }, text] = await Promise.all([import("smol-toml"), readTextArgument(file)]);
  try {
    return new Map(Object.entries(parse(text)).map(([key, value]) => [key.toLowerCase(), value]));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The further lines quote the file.
    throw new UsageError(`${file}:${error.line}:${error.column}: ${error.message.split("\n", 1)[0]}`);
  }
}

function toArguments(option: Option, setting: unknown, origin: string): string[] {
  const flag = `--${option.name()}`;
  const values = [setting].flat().map((value) => {
    if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return String(value);
    throw new UsageError(`${origin} must be a string, a boolean or a list of strings`);
  });
  if (option.required) {
    const meant = values.filter(Boolean).map((value) => (flag === "--output" && OUTPUTS.get(value)) || value);
    const refused = meant.find((value) => option.argChoices?.includes(value) === false);
    if (refused !== undefined)
      throw new UsageError(`${origin} cannot be ${quote(refused)}; use ${listOf(option.argChoices ?? [], "or")}`);
    return meant.map((value) => `${flag}=${value}`);
  }
  if (!/^(?:1|t|true|0|f|false)$/i.test(values.join())) throw new UsageError(`${origin} must be true or false`);
  return /^[1t]/i.test(values.join()) ? [flag] : [];
}
