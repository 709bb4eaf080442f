import { realpathSync } from "node:fs";
import { UsageError } from "../core/errors.js";
import type { SubjectKind } from "../core/report.js";
import { childPath, entryType, listFolder, readStream, streamPipe } from "../input/files.js";
import { diskFolder } from "../input/folder.js";
import { attempt, InputError } from "../input/input-error.js";
import { looksLikeBundle } from "../subjects/olm/recognise.js";
import type { FileInput } from "./job.js";

/** What one path holds: bundles, and the files outside them. */
export interface Found {
  path: string;
  bundles: string[];
  files: FileInput[];
}

export interface DiscoverOptions {
  as?: SubjectKind;
  stdin?: AsyncIterable<Uint8Array | string>;
}

const MANIFEST_NAME = /\.(?:ya?ml|json)$/i;
const NEVER_INSTALLED = new Set([".git", "node_modules"]);

export async function discover(path: string, { as, stdin }: DiscoverOptions): Promise<Found> {
  const found: Found = { path, bundles: [], files: [] };
  if (as === "bundle") {
    if (path === "-") throw new UsageError("a bundle is a folder, so it cannot come from standard input");
    return { ...found, bundles: [path] };
  }

  const type = path === "-" ? "special" : attempt(() => entryType(path));
  if (type === "folder") walk(path, found, { findBundles: as === undefined, visited: new Set() });
  else if (type === "special")
    found.files.push(await drain(path, path === "-" ? (stdin ?? process.stdin) : streamPipe(path)));
  else found.files.push({ file: path });
  return found;
}

async function drain(file: string, stream: AsyncIterable<Uint8Array | string>): Promise<FileInput> {
  try {
    return { file, bytes: await readStream(stream) };
  } catch (error) {
    if (error instanceof InputError) return { file, problem: error.message };
    throw error;
  }
}

interface Walk {
  findBundles: boolean;
  /** Real paths, so that a symbolic link neither loops nor doubles a folder. */
  visited: Set<string>;
}

function walk(folder: string, found: Found, state: Walk): void {
  const result = attempt(() => {
    const entries = listFolder(folder);
    const realPath = realpathSync.native(folder);
    if (state.visited.has(realPath)) return;
    state.visited.add(realPath);

    if (state.findBundles && looksLikeBundle(diskFolder(folder), entries)) {
      found.bundles.push(folder);
      return;
    }
    for (const { name, type } of entries) {
      if (NEVER_INSTALLED.has(name)) continue;
      if (type === "folder") walk(childPath(folder, name), found, state);
      else if (MANIFEST_NAME.test(name)) found.files.push({ file: childPath(folder, name) });
    }
  });
  if (result instanceof InputError) found.files.push({ file: folder, problem: result.message });
}
