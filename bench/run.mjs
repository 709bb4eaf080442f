import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ROOT } from "../scripts/freshness.mjs";
import { median, peakMemory, time } from "./measure.mjs";

// Times holdshort, its peer and the parsing floor in turn. Only the ratios carry over to another machine.

const { values: options } = parseArgs({
  options: {
    bundles: { type: "string", default: join(ROOT, "../shared/data/olm-bundles/bundles.tar.xz") },
    repo: { type: "string", default: join(ROOT, "../shared/data/operator-repo/repo.tar.xz") },
    only: { type: "string" },
    rounds: { type: "string", default: "5" },
    "no-peer": { type: "boolean", default: false },
  },
});

const SUITE = ["--select-optional", "suite=operatorframework"];
const HAS_PEER = !options["no-peer"] && spawnSync("operator-sdk", ["version"]).status === 0;

/**
 * @typedef {object} Workload
 * @property {string} title
 * @property {string} source a folder or tar archive that holds `operators/NAME/VERSION/`
 * @property {(bundles: string[]) => string[]} args for holdshort
 * @property {string[]} folders what holdshort reads, for the floor
 */

/** @type {Record<string, Workload>} */
const WORKLOADS = {
  bundles: {
    title: "bundle validate, under suite=operatorframework",
    source: options.bundles,
    args: (bundles) => ["bundle", "validate", ...bundles, ...SUITE],
    folders: ["operators"],
  },
  repo: {
    title: "check, with all rules",
    source: options.repo,
    args: () => ["check", "."],
    folders: ["operators", "catalogs"],
  },
};

/**
 * @param {string} cwd
 * @returns {string[]}
 */
function bundlesIn(cwd) {
  return readdirSync(join(cwd, "operators"))
    .flatMap((name) => readdirSync(join(cwd, "operators", name)).map((version) => `operators/${name}/${version}`))
    .filter((folder) => existsSync(join(cwd, folder, "metadata")));
}

/**
 * @param {Workload} workload
 * @param {string} cwd
 * @returns {Promise<void>}
 */
async function bench({ title, args, folders }, cwd) {
  const bundles = bundlesIn(cwd);
  const ours = [join(ROOT, "dist/cli.js"), ...args(bundles)];
  const floor = [join(ROOT, "bench/floor.mjs"), ...folders.filter((folder) => existsSync(join(cwd, folder)))];

  /** @type {Map<string, () => Promise<number>>} */
  const contenders = new Map([
    ["holdshort", () => time([[process.execPath, ...ours]], { cwd })],
    ["holdshort --jobs 1", () => time([[process.execPath, ...ours, "--jobs", "1"]], { cwd })],
    ["parsing floor", () => time([[process.execPath, ...floor]], { cwd })],
  ]);
  if (HAS_PEER) {
    contenders.set("operator-sdk, two at a time", () =>
      time(
        bundles.map((bundle) => ["operator-sdk", "bundle", "validate", bundle, ...SUITE]),
        { cwd, atOnce: 2 },
      ),
    );
  }

  /** @type {Map<string, number[]>} */
  const samples = new Map();
  for (let round = 1; round <= Number(options.rounds); round++) {
    console.error(`round ${round} of ${options.rounds}`);
    for (const [name, run] of contenders) samples.set(name, [...(samples.get(name) ?? []), await run()]);
  }

  const base = median(samples.get("holdshort") ?? []);
  console.log(`\n${bundles.length} bundles: ${title}`);
  for (const [name, seconds] of samples) {
    const spread = `${Math.min(...seconds).toFixed(2)} to ${Math.max(...seconds).toFixed(2)}`;
    console.log(
      `  ${name.padEnd(28)} ${median(seconds).toFixed(2).padStart(6)} s  ${(median(seconds) / base).toFixed(2).padStart(6)}x  (${spread})`,
    );
  }
  console.log(`  peak memory of holdshort: ${peakMemory(ours, cwd)} MiB`);
}

/**
 * @param {string} source
 * @param {string} scratch
 * @returns {string} the folder that holds `operators/`
 */
function unpack(source, scratch) {
  if (statSync(source).isDirectory()) return source;
  execFileSync("tar", ["-xf", source, "-C", scratch]);
  return existsSync(join(scratch, "operators")) ? scratch : join(scratch, readdirSync(scratch)[0] ?? "");
}

const chosen = Object.entries(WORKLOADS).filter(([name]) => name === (options.only ?? name));
if (chosen.length === 0) throw new Error(`--only takes ${Object.keys(WORKLOADS).join(" or ")}`);

console.log(
  `Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}, median of ${options.rounds}`,
);
if (!HAS_PEER) console.log("operator-sdk is not timed: it must be on PATH");
for (const [name, workload] of chosen) {
  const source = resolve(process.env.INIT_CWD ?? ".", workload.source);
  if (!existsSync(source)) {
    console.error(
      `${source} does not exist. Pass --${name} with a folder or tar archive that holds operators/NAME/VERSION/.`,
    );
    process.exitCode = 2;
    continue;
  }
  const scratch = mkdtempSync(join(tmpdir(), "holdshort-bench-"));
  try {
    await bench(workload, unpack(source, scratch));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
