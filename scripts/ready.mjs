import { spawnSync } from "node:child_process";
import { isBuilt, isInstalled, ROOT } from "./freshness.mjs";

// Installs and builds, each only if needed. All of its output goes to stderr, since stdout is the report's.

/**
 * @param {string} program
 * @param {string[]} args
 * @returns {void}
 */
function run(program, args) {
  const { status, error } = spawnSync(program, args, { cwd: ROOT, stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  console.error(`${args.join(" ")} failed${error ? `: ${error.message}` : ""}`);
  process.exit(2);
}

if (!isInstalled()) {
  const args = ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  // npm names its own script here, which also works where `npm` is a batch file.
  const npm = process.env.npm_execpath;
  run(npm ? process.execPath : "npm", npm ? [npm, ...args] : args);
}
if (!isBuilt()) run(process.execPath, ["scripts/build.mjs"]);
