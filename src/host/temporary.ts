import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Readable by this user alone. It is made when its path is first asked for. */
export class TemporaryFolder {
  #path: string | undefined;

  get path(): string {
    return (this.#path ??= mkdtempSync(join(tmpdir(), "holdshort-")));
  }

  remove(): void {
    if (this.#path) rmSync(this.#path, { recursive: true, force: true });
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
