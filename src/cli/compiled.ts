import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

// Finding and compiling modules takes longer than judging a bundle. So the build puts the chunks that a usual run of
// a command needs into one file, and keeps its bytecode. Under any other Node that file is compiled as usual.

/** Bytecode is loaded whole, so these commands have their own. All others use that of `check`. */
const REHEARSED_APART = new Set(["bundle", "policy"]);

/** Each takes milliseconds to load, and many files import one that a run never calls. */
const SELDOM_CALLED =
  /^node:(?:child_process|crypto|https?|module|net|os|timers\/promises|tls|tty|v8|worker_threads|zlib)$/;

type Load = (name: string) => object;

/** See scripts/build/program.mjs. */
type Chunk = (exports: object, importChunk: Load, load: Load, fileUrl: () => string) => void;

export interface Started {
  /** The command's files, without their endings. */
  name: string;
  bytecodeFile: string;
  script: Script;
  /** The exports of each chunk that has run. */
  imported: ReadonlyMap<string, object>;
}

export function startProgram(
  folder: string,
  load: Load,
  command = process.argv[2] ?? "",
  entry = "./main.js",
): Started {
  const name = join(folder, "program", REHEARSED_APART.has(command) ? command : "check");
  const bytecodeFile = `${name}-${process.version}-${process.platform}-${process.arch}.bytecode`;
  const script = compile(`${name}.js`, readIfThere(bytecodeFile));
  const usual = chunksIn(script);
  const imported = new Map<string, object>();
  const loadLazily: Load = (module) => (SELDOM_CALLED.test(module) ? loadedAtFirstUse(module, load) : load(module));
  const fileUrl = (): string => pathToFileURL(join(folder, "cli.cjs")).href;

  function importChunk(file: string): object {
    let exports = imported.get(file);
    if (exports) return exports;
    const chunk = usual[file] ?? chunksIn(compile(join(folder, "program", "chunks", file)))[file];
    if (!chunk) throw new Error(`${file} is damaged`);
    chunk((exports = {}), importChunk, loadLazily, fileUrl);
    imported.set(file, exports);
    return exports;
  }

  importChunk(entry);
  return { name, bytecodeFile, script, imported };
}

/** The build leaves only ASCII in a file, so it needs no decoding. */
function compile(filename: string, cachedData?: Buffer): Script {
  return new Script(readFileSync(filename).toString("latin1"), { filename, cachedData });
}

function chunksIn(script: Script): Partial<Record<string, Chunk>> {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- see scripts/build/program.mjs
  return script.runInThisContext() as Record<string, Chunk>;
}

/** The exports are inherited, since the bundler copies a module's own properties and keeps its prototype. */
function loadedAtFirstUse(name: string, load: Load): object {
  let exports: object | undefined;
  return Object.create(new Proxy({}, { get: (_, key) => Reflect.get((exports ??= load(name)), key) }));
}

function readIfThere(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}
