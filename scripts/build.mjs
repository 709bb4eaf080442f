import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { ENTRY_POINTS, LINKED_LIBRARIES, linkRe2, writeProgram } from "./build/program.mjs";
import { packFields } from "./fields/pack.mjs";
import { markBuilt, ROOT } from "./freshness.mjs";

const DIST = join(ROOT, "dist");
rmSync(DIST, { recursive: true, force: true });

/** @type {import("esbuild").BuildOptions} */
const common = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: "node",
  target: "node20.19",
  external: Object.keys(manifest.dependencies),
  plugins: [packFields],
  metafile: true,
  logLevel: "warning",
};

const program = await build({
  ...common,
  entryPoints: ENTRY_POINTS,
  external: common.external?.filter((name) => !LINKED_LIBRARIES.includes(name)),
  plugins: [packFields, linkRe2],
  outdir: "dist",
  splitting: true,
  format: "esm",
  write: false,
});

// One flat folder: the pool finds the worker beside whichever file it ends up in.
const others = await Promise.all([
  build({
    ...common,
    entryPoints: { index: "src/index.ts", rego: "src/rego/index.ts" },
    outdir: "dist",
    splitting: true,
    format: "esm",
  }),
  build({ ...common, entryPoints: ["src/cli/launch-worker.ts"], outfile: "dist/worker.cjs", format: "cjs" }),
  build({ ...common, entryPoints: ["src/cli/launch.ts"], outfile: "dist/cli.cjs", format: "cjs" }),
  build({ ...common, entryPoints: ["src/cli/rehearse.ts"], outfile: "dist/rehearse.cjs", format: "cjs" }),
]);
chmodSync(join(DIST, "cli.cjs"), 0o755);

// Small libraries are development dependencies and are bundled, since loading each costs more than its work.
const bundled = [program, ...others]
  .flatMap(({ metafile }) => Object.keys(metafile?.inputs ?? {}))
  .flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
const licences = [...new Set(bundled)].toSorted().map((folder) => {
  const file = readdirSync(join(ROOT, folder)).find((name) => /^licen[cs]e/i.test(name));
  if (file === undefined) throw new Error(`${folder} has no licence file`);
  return `${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(join(ROOT, folder, file), "utf8")}`;
});
writeFileSync(join(DIST, "bundled-licences.txt"), licences.join("\n\n"));

await writeProgram(program.outputFiles ?? [], DIST);

const compiler = join(ROOT, "node_modules/typescript/bin/tsc");
execFileSync(process.execPath, [compiler, "-p", "tsconfig.build.json"], { cwd: ROOT, stdio: ["ignore", 2, 2] });
markBuilt();
