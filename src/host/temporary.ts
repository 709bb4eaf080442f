import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { unlessCancelled } from "./cleanup.js";

/** Readable by this user alone. It is made when its path is first asked for, and never outlives the process. */
export class TemporaryFolder {
  #made: { path: string; cancelCleanup: () => void } | undefined;
  #files = 0;

  get path(): string {
    this.#made ??= {
      path: mkdtempSync(join(tmpdir(), "holdshort-")),
      cancelCleanup: unlessCancelled(() => this.remove()),
    };
    return this.#made.path;
  }

  /** Returns the path of the new file. */
  write(name: string, content: string | Uint8Array, mode = 0o600): string {
    const file = join(this.path, `${++this.#files}-${name}`);
    writeFileSync(file, content, { mode });
    return file;
  }

  /** Writes a tree whose paths are known to stay within it, and returns its own. */
  writeTree(files: ReadonlyMap<string, Uint8Array>): string {
    for (const [name, bytes] of files) {
      mkdirSync(dirname(join(this.path, name)), { recursive: true });
      writeFileSync(join(this.path, name), bytes);
    }
    return this.path;
  }

  remove(): void {
    if (!this.#made) return;
    rmSync(this.#made.path, { recursive: true, force: true });
    this.#made.cancelCleanup();
  }
}

export function withTemporaryFolder<Result>(work: (folder: string) => Result): Result {
  const folder = new TemporaryFolder();
  try {
    return work(folder.path);
  } finally {
    folder.remove();
  }
}
