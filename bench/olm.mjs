import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../scripts/freshness.mjs";
import { CLI, hasPeer, time } from "./measure.mjs";

const RUNS_OF_ONE = 10;
const SUITE = ["--select-optional", "suite=operatorframework"];

export const bundles = olmWorkload({
  title: "bundle validate, under suite=operatorframework",
  usualSource: "../shared/data/olm-bundles/bundles.tar.xz",
  args: (found) => ["bundle", "validate", ...found, ...SUITE],
  folders: ["operators"],
});

/** @type {import("./measure.mjs").Workload} */
export const bundle = {
  usualSource: bundles.usualSource,
  needs: bundles.needs,
  prepare({ source, scratch, wantsPeers }) {
    const cwd = unpack(source, scratch);
    const bySize = bundlesIn(cwd)
      .filter((folder) => existsSync(join(cwd, folder, "manifests")))
      .map((folder) => ({ folder, size: sizeOf(join(cwd, folder, "manifests")) }))
      .toSorted((a, b) => a.size - b.size);
    const { folder = "", size = 0 } = bySize[bySize.length >> 1] ?? {};
    const args = ["bundle", "validate", folder, ...SUITE];
    const average =
      (/** @type {string[]} */ ...command) =>
      async () =>
        (await time(
          Array.from({ length: RUNS_OF_ONE }, () => command),
          { cwd },
        )) / RUNS_OF_ONE;
    const contenders = new Map([
      ["holdshort", average(process.execPath, CLI, ...args)],
      ["Node, doing nothing", average(process.execPath, "-e", "")],
    ]);
    if (wantsPeers && hasPeer("operator-sdk", "version"))
      contenders.set("operator-sdk", average("operator-sdk", ...args));
    return [
      { title: `the bundle of median size, ${Math.round(size / 1024)} KiB`, cwd, ours: [CLI, ...args], contenders },
    ];
  },
};

/**
 * @param {string} folder
 * @returns {number}
 */
function sizeOf(folder) {
  return readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
}

export const repo = olmWorkload({
  title: "check, with all rules",
  usualSource: "../shared/data/operator-repo/repo.tar.xz",
  args: () => ["check", "."],
  folders: ["operators", "catalogs"],
});

/**
 * `folders` is what holdshort reads, for the parsing floor.
 * @param {{ title: string, usualSource: string, args: (bundles: string[]) => string[], folders: string[] }} work
 * @returns {import("./measure.mjs").Workload}
 */
function olmWorkload({ title, usualSource, args, folders }) {
  return {
    usualSource,
    needs: "a folder or tar archive that holds operators/NAME/VERSION/",
    prepare({ source, scratch, wantsPeers }) {
      const cwd = unpack(source, scratch);
      const found = bundlesIn(cwd);
      const ours = [CLI, ...args(found)];
      const floor = [join(ROOT, "bench/floor.mjs"), ...folders.filter((folder) => existsSync(join(cwd, folder)))];
      const contenders = new Map([
        ["holdshort", () => time([[process.execPath, ...ours]], { cwd })],
        ["holdshort --jobs 1", () => time([[process.execPath, ...ours, "--jobs", "1"]], { cwd })],
        ["parsing floor", () => time([[process.execPath, ...floor]], { cwd })],
      ]);
      if (wantsPeers && hasPeer("operator-sdk", "version")) {
        const commands = found.map((folder) => ["operator-sdk", "bundle", "validate", folder, ...SUITE]);
        contenders.set("operator-sdk, two at a time", () => time(commands, { cwd, atOnce: 2 }));
      }
      return [{ title: `${found.length} bundles: ${title}`, cwd, ours, contenders }];
    },
  };
}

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
 * @param {string} source
 * @param {string} scratch
 * @returns {string} the folder that holds `operators/`
 */
function unpack(source, scratch) {
  if (statSync(source).isDirectory()) return source;
  execFileSync("tar", ["-xf", source, "-C", scratch]);
  return existsSync(join(scratch, "operators")) ? scratch : join(scratch, readdirSync(scratch)[0] ?? "");
}
