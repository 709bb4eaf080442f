import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

// Finding and compiling modules takes longer than judging a bundle. So the command line is one file, and the build
// keeps its bytecode. Under any other Node the file is compiled as usual.

const BYTECODE = `program-${process.version}-${process.platform}-${process.arch}.bytecode`;

/** Returns the function that saves what has been compiled by the time it is called. */
export function startProgram(folder: string, load: NodeJS.Require): () => void {
  const filename = join(folder, "program.js");
  const source = `(function (require, __filename) {${readFileSync(filename, "utf8")}\n})`;
  const script = new Script(source, { filename, cachedData: readIfThere(join(folder, BYTECODE)) });
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- it is the function written above
  (script.runInThisContext() as (load: NodeJS.Require, filename: string) => void)(load, filename);
  return () => writeFileSync(join(folder, BYTECODE), script.createCachedData());
}

function readIfThere(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}
