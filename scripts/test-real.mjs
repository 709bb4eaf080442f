import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "./freshness.mjs";
import { installTools } from "./tools.mjs";

const problem = installTools();
if (problem) {
  console.error(`The tests on real parts cannot run: ${problem}.`);
  process.exit(2);
}

const vitest = [join(ROOT, "node_modules/vitest/vitest.mjs"), "run", "--project", "real", ...process.argv.slice(2)];
process.exitCode = spawnSync(process.execPath, vitest, { cwd: ROOT, stdio: "inherit" }).status ?? 2;
