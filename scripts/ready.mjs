import { spawnSync } from "node:child_process";
import { hasBuildTools, isBuilt, isInstalled, ROOT } from "./freshness.mjs";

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

// npm prepares the package in the midst of an install. A global one from git, as pre-commit makes, lacks the tools.
const isPreparing = process.env.npm_lifecycle_event === "prepare";

if (isPreparing ? !hasBuildTools() : !isInstalled()) {
  const here = ["--global=false", "--dry-run=false", `--prefix=${ROOT}`];
  const args = ["ci", ...here, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  // npm names its own script here, which also works where `npm` is a batch file.
  const npm = process.env.npm_execpath;
  run(npm ? process.execPath : "npm", npm ? [npm, ...args] : args);
}
if (isPreparing || !isBuilt()) run(process.execPath, ["scripts/build.mjs"]);
