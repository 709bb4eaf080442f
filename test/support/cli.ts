import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { witness } from "./seen.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = `${ROOT}dist/cli.cjs`;

/** Runs the built program. */
export function holdshort(args, { env = {}, ...options }: any = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], {
    cwd: ROOT,
    encoding: "utf8",
    maxBuffer: Infinity,
    timeout: 50_000,
    env: { ...process.env, ...env },
    ...options,
  });
  if (stdout?.startsWith('{\n  "schemaVersion"')) witness(JSON.parse(stdout));
  return { status, stdout, stderr };
}
