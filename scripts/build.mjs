import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { markBuilt, ROOT } from "./freshness.mjs";

rmSync(join(ROOT, "dist"), { recursive: true, force: true });

// One flat folder: the pool finds worker.js beside whichever chunk it ends up in.
await build({
  absWorkingDir: ROOT,
  entryPoints: {
    cli: "src/cli/main.ts",
    index: "src/index.ts",
    rego: "src/rego/index.ts",
    worker: "src/run/worker.ts",
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  packages: "external",
  logLevel: "warning",
});
chmodSync(join(ROOT, "dist/cli.js"), 0o755);

const compiler = join(ROOT, "node_modules/typescript/bin/tsc");
execFileSync(process.execPath, [compiler, "-p", "tsconfig.build.json"], { cwd: ROOT, stdio: ["ignore", 2, 2] });
markBuilt();
