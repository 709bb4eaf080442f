import { randomUUID } from "node:crypto";
import { renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { errorCode, errorMessage, UsageError } from "../core/errors.js";

/**
 * Writes a file that this user alone can read, whole or not at all. Throws a `UsageError`.
 * A file that is there already would keep its mode, so a new one takes its place.
 */
export function writePrivately(file: string, text: string): void {
  const draft = `${file}.${randomUUID()}`;
  try {
    if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error("it is not a regular file");
    writeFileSync(draft, text, { mode: 0o600, flag: "wx" });
    renameSync(draft, file);
  } catch (error) {
    if (errorCode(error) !== "ENOTDIR") rmSync(draft, { force: true });
    throw new UsageError(`${file} could not be written: ${errorCode(error) ?? errorMessage(error)}`);
  }
}
