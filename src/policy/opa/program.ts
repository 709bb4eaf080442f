import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringAt, valueAt } from "../../core/value.js";
import type { Value as Data } from "../../core/value.js";
import { runProgramSync } from "../../host/program.js";
import { withTemporaryFolder } from "../../host/temporary.js";
import { tryParseJson } from "../../input/json.js";
import type { Site } from "../../rego/error.js";
import { toJson } from "../../rego/values/format.js";
import { engineUnavailable } from "../checks.js";
import { faultOf, PolicyFault } from "../fault.js";
import type { LoadedPolicy } from "../load.js";

// opa is given a copy of the policy as a bundle, whose manifest can name each file's Rego version.

const COPY = /^(?:.*[/\\])?module-(\d+)\.rego$/;
const START_UP_SECONDS = 30;

export interface OpaCall {
  command: "eval" | "test";
  args: readonly string[];
  stdin?: string;
  timeoutSeconds: number;
}

/** Gives what opa printed. Throws a `PolicyFault` if that is no JSON. */
export function runOpa(
  policy: LoadedPolicy,
  { command, args, stdin, timeoutSeconds }: OpaCall,
): { stdout: string; stderr: string; json: Data } {
  const result = withTemporaryFolder((folder) => {
    const flags = writeBundle(policy, folder);
    return runProgramSync("opa", [command, "--format", "json", ...flags, ...args], {
      stdin,
      timeoutSeconds: timeoutSeconds + START_UP_SECONDS,
    });
  });
  if (result.failure !== undefined) throw new PolicyFault(engineUnavailable, `opa ${result.failure}`);
  const json = tryParseJson(result.stdout);
  if (json !== undefined) return { ...result, json };

  // `opa test` tells of a policy that does not compile in words only.
  const [, file = "", line, code, reason = ""] =
    /(\S+\.rego):(\d+): ((?:rego|eval)_\w+): (.*)/.exec(result.stderr + result.stdout) ?? [];
  if (code) throw faultOf({ code, reason, site: { file: originalOf(file, policy), line: Number(line), column: 1 } });
  throw new PolicyFault(engineUnavailable, `opa exited with status ${result.status}, and its output is not JSON`);
}

function writeBundle({ source, modules }: LoadedPolicy, folder: string): string[] {
  const bundle = join(folder, "bundle");
  mkdirSync(bundle);
  const versions = modules.map(({ site, version }, index) => {
    writeFileSync(join(bundle, `module-${index}.rego`), (source.files[site.file] ?? "").replaceAll(/\r\n?/g, "\n"));
    return [`/module-${index}.rego`, version === "v0" ? 0 : 1];
  });
  writeFileSync(
    join(bundle, ".manifest"),
    JSON.stringify({ rego_version: 1, file_rego_versions: Object.fromEntries(versions) }),
  );
  writeFileSync(join(bundle, "data.json"), toJson(source.data));
  if (!source.capabilities) return ["--bundle", bundle];
  writeFileSync(join(folder, "capabilities.json"), source.capabilities.text);
  return ["--capabilities", join(folder, "capabilities.json"), "--bundle", bundle];
}

export function originalOf(copy: string, { modules }: LoadedPolicy): string {
  return modules[Number(COPY.exec(copy)?.[1])]?.site.file ?? copy;
}

export function siteOf(located: Data, policy: LoadedPolicy): Site | undefined {
  const file = stringAt(located, "location", "file");
  const [line = 1, column = 1] = ["row", "col"].map((key) => Number(valueAt(located, "location", key)));
  return file ? { file: originalOf(file, policy), line, column } : undefined;
}

/** opa quotes the arguments of a built-in that fails. They may be secrets, so only its name is kept. */
export function readError(error: Data, policy: LoadedPolicy): { code: string; reason: string; site?: Site } {
  const [code, message] = [stringAt(error, "code") || "eval_internal_error", stringAt(error, "message")];
  const reason = isBuiltinError(code) ? `${message.split(":", 1)[0]}: it failed` : message;
  return { code, reason, site: siteOf(error, policy) };
}

export function isBuiltinError(code: string): boolean {
  return code === "eval_builtin_error" || code === "eval_type_error";
}

export const asDuration = (seconds: number): string => `${Math.ceil(Math.min(seconds, 1e6) * 1000)}ms`;
