import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

const BUILT = "node_modules/.holdshort-built";

/**
 * @param {string} path
 * @returns {number} 0 for what does not exist
 */
function changedAt(path) {
  return statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** @returns {boolean} */
export function hasBuildTools() {
  return existsSync(join(ROOT, "node_modules/esbuild"));
}

/** @returns {boolean} */
export function isInstalled() {
  return changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json") && hasBuildTools();
}

/** @returns {boolean} */
export function isBuilt() {
  const sources = readdirSync(join(ROOT, "src"), { recursive: true, encoding: "utf8" })
    .filter((name) => !name.endsWith(".test.ts"))
    .map((name) => join("src", name));
  const builtAt = changedAt("dist/cli.cjs") && changedAt(BUILT);
  return [...sources, "package.json", "scripts/build.mjs"].every((path) => changedAt(path) <= builtAt);
}

/** @returns {void} */
export function markBuilt() {
  writeFileSync(join(ROOT, BUILT), "");
}
