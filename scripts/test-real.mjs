import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ROOT } from "./freshness.mjs";

// Installs the real programs that the tests compare with into an ignored folder, then runs those tests.

const PACKAGES = ["kubernetes-client=1.34"];
const TOOLS = join(ROOT, ".tools");
const INSTALLED = join(TOOLS, "installed");

if (!existsSync(INSTALLED) || readFileSync(INSTALLED, "utf8") !== PACKAGES.join(" ")) {
  const args = [
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    TOOLS,
    "--override-channels",
    "-c",
    "conda-forge",
    ...PACKAGES,
  ];
  const { status, error } = spawnSync("micromamba", args, { stdio: "inherit" });
  if (status !== 0) {
    console.error(
      error ? "The tests on real parts need micromamba on PATH." : "micromamba could not install the tools.",
    );
    process.exit(2);
  }
  writeFileSync(INSTALLED, PACKAGES.join(" "));
}

const vitest = [join(ROOT, "node_modules/vitest/vitest.mjs"), "run", "--project", "real", ...process.argv.slice(2)];
const env = { ...process.env, PATH: join(TOOLS, "bin") + delimiter + process.env.PATH };
process.exitCode = spawnSync(process.execPath, vitest, { cwd: ROOT, env, stdio: "inherit" }).status ?? 2;
