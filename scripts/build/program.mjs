import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { transform } from "esbuild";
import { ROOT } from "../freshness.mjs";

// Makes dist/program/ for src/cli/compiled.ts, which starts it.

const MANIFESTS = "scripts/build/rehearsal.yaml";

const REHEARSALS = [
  ["check", "--no-config", MANIFESTS],
  ["bundle", "validate", "--no-config", "examples/beacon-bundle", "--select-optional", "suite=operatorframework"],
  ["policy", "check", "--no-config", MANIFESTS, "--policy", "scripts/build/rehearsal.rego"],
];

/** The libraries that most runs, or most runs with a policy, need. Only what is in a chunk gets into the bytecode. */
export const LINKED_LIBRARIES = ["commander", "picocolors", "re2js"];

/** re2js is a chunk of its own, so that only a run with a pattern loads it. */
export const ENTRY_POINTS = { main: "src/cli/main.ts", worker: "src/run/pool/worker.ts", re2js: "re2js" };

/**
 * Lets `whenNeeded` find the linked copy of re2js.
 * @type {import("esbuild").Plugin}
 */
export const linkRe2 = {
  name: "link-re2",
  setup(build) {
    build.onLoad({ filter: /src[\\/]schema[\\/]re2\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/whenNeeded<.*>\("re2js"\)/, '() => importChunk("./re2js.js")'),
      loader: "ts",
    }));
  },
};

/**
 * Turns each of esbuild's chunks into a function that runs when it is imported, and writes it to a file. Then it
 * rehearses each usual command, joins the chunks that this took into one file, and saves their bytecode. That of all
 * functions would load more slowly than V8 compiles those it needs.
 * @param {readonly import("esbuild").OutputFile[]} outputs ES modules, of which main.js is the entry
 * @param {string} dist
 * @returns {Promise<void>}
 */
export async function writeProgram(outputs, dist) {
  const folder = join(dist, "program");
  mkdirSync(join(folder, "chunks"), { recursive: true });
  const chunks = new Map(
    await Promise.all(
      outputs.map(
        async ({ path, text }) => /** @type {[string, string]} */ ([`./${basename(path)}`, await toFunctionBody(text)]),
      ),
    ),
  );
  const writeChunks = (/** @type {string} */ file, /** @type {string[]} */ names) => {
    const methods = names.map(
      (name) => `"${name}"(chunkExports, importChunk, require, ownUrl) {\n${chunks.get(name)}},`,
    );
    writeFileSync(file, toAscii(`"use strict";({\n${methods.join("\n")}\n})`));
  };
  for (const name of chunks.keys()) writeChunks(join(folder, "chunks", name), [name]);

  const script = join(dist, "rehearse.cjs");
  for (const args of REHEARSALS) {
    const name = join(folder, args[0] ?? "");
    const rehearse = () =>
      spawnSync(process.execPath, [script, ...args], { cwd: ROOT, stdio: ["ignore", "ignore", 2] });
    writeChunks(`${name}.js`, []);
    rehearse();
    writeChunks(`${name}.js`, JSON.parse(readFileSync(`${name}.json`, "utf8")));
    rehearse();
    rmSync(`${name}.json`);
  }
  rmSync(script);
}

/**
 * Chunks import each other without a cycle, and no export is assigned twice. So an import can be a constant.
 * @param {string} chunk
 * @returns {Promise<string>}
 */
async function toFunctionBody(chunk) {
  const linked = chunk
    .replaceAll(/^import (\{[^}]*\}) from ("\.\/[^"]+");$/gm, (_, names, file) => {
      return `const ${names.replaceAll(" as ", ": ")} = importChunk(${file});`;
    })
    .replaceAll("import.meta.url", "ownUrl()")
    .replaceAll(/^import ("\.\/[^"]+");$/gm, "importChunk($1);")
    .replaceAll(/\bimport\(("\.\/[^"]+")\)/g, "Promise.resolve($1).then(importChunk)")
    .replace(/^export (\{[^}]*\});$/m, (_, names) => {
      return `Object.assign(chunkExports, ${names.replaceAll(/(\S+) as ([\w$]+)/g, "$2: $1")});`;
    });
  const { code } = await transform(linked, {
    format: "cjs",
    supported: { "dynamic-import": false },
    minifyWhitespace: true,
  });
  return code;
}

/**
 * esbuild escapes strings, but not regular expressions.
 * @param {string} source
 * @returns {string}
 */
function toAscii(source) {
  const raw = /String\.raw`[^`]*?[\u0080-\uFFFF]/.exec(source);
  if (raw) throw new Error(`String.raw must hold ASCII only, since an escape would change it: ${raw[0].slice(-80)}`);
  return source.replaceAll(/[\u0080-\uFFFF]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
