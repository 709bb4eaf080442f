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
    rounds: { type: "string", default: "5" },
  },
});

const SUITE = ["--select-optional", "suite=operatorframework"];

/**
 * @param {string} cwd holds `operators/NAME/VERSION/`
 * @returns {string[]}
 */
function bundlesIn(cwd) {
  return readdirSync(join(cwd, "operators"))
    .flatMap((name) => readdirSync(join(cwd, "operators", name)).map((version) => `operators/${name}/${version}`))
    .filter((folder) => existsSync(join(cwd, folder, "metadata")));
}

/**
 * @param {string} cwd
 * @returns {Promise<void>}
 */
async function benchBundles(cwd) {
  const bundles = bundlesIn(cwd);
  const ours = [join(ROOT, "dist/cli.js"), "bundle", "validate", ...bundles, ...SUITE];
  const peerVersion = spawnSync("operator-sdk", ["version"], { encoding: "utf8" });

  /** @type {Map<string, () => Promise<number>>} */
  const contenders = new Map([
    ["holdshort", () => time([[process.execPath, ...ours]], { cwd })],
    ["holdshort --jobs 1", () => time([[process.execPath, ...ours, "--jobs", "1"]], { cwd })],
    ["parsing floor", () => time([[process.execPath, join(ROOT, "bench/floor.mjs"), ...bundles]], { cwd })],
  ]);
  if (peerVersion.status === 0) {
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
  console.log(`\n${bundles.length} bundles under suite=operatorframework`);
  for (const [name, seconds] of samples) {
    const spread = `${Math.min(...seconds).toFixed(2)} to ${Math.max(...seconds).toFixed(2)}`;
    console.log(
      `  ${name.padEnd(28)} ${median(seconds).toFixed(2).padStart(6)} s  ${(median(seconds) / base).toFixed(2).padStart(6)}x  (${spread})`,
    );
  }
  console.log(`  peak memory of holdshort: ${peakMemory(ours, cwd)} MiB`);
  if (peerVersion.status !== 0) console.log("  operator-sdk is not on PATH, so it was not timed");
}

const source = resolve(process.env.INIT_CWD ?? ".", options.bundles);
if (!existsSync(source)) {
  console.error(
    `${source} does not exist. Pass --bundles with a folder or tar archive that holds operators/NAME/VERSION/.`,
  );
  process.exit(2);
}

console.log(
  `Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}, median of ${options.rounds}`,
);
const unpacked = mkdtempSync(join(tmpdir(), "holdshort-bench-"));
try {
  const isFolder = statSync(source).isDirectory();
  if (!isFolder) execFileSync("tar", ["-xf", source, "-C", unpacked]);
  await benchBundles(isFolder ? source : unpacked);
} finally {
  rmSync(unpacked, { recursive: true, force: true });
}
