import { randomUUID } from "node:crypto";
import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { errorCode, errorMessage, UsageError } from "../core/errors.js";
import { refuseIfRead } from "./read-guard.js";

const CAUSES = new Map([
  ["ENOENT", "its folder does not exist"],
  ["ENOTDIR", "its folder does not exist"],
  ["EACCES", "permission is denied"],
  ["ENOSPC", "the disk is full"],
  ["ELOOP", "its symbolic links form a loop"],
]);

/** Turns whatever `work` throws into a `UsageError` that names the file. */
export function writing<Result>(file: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new UsageError(`${file} could not be written: ${CAUSES.get(errorCode(error) ?? "") ?? errorMessage(error)}`);
  }
}

/** Such a name stands for a stream that is open already, even where that ends in a regular file. */
export function isStreamName(file: string): boolean {
  return /^\/(?:dev\/(?:stdout$|stderr$|fd\/)|proc\/)/.test(resolve(file));
}

/** Where a write to `file` ends up, whether or not anything is there yet. */
export function destinationOf(file: string): string {
  if (statSync(file, { throwIfNoEntry: false })) return realpathSync.native(file);
  const folder = realpathSync.native(dirname(file));
  const isLink = lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? destinationOf(resolve(folder, readlinkSync(file))) : join(folder, basename(file));
}

/** What a file that is mounted by itself, lies in a closed folder or has an unknown owner says to being replaced. */
const CANNOT_REPLACE = new Set(["EBUSY", "EACCES", "EPERM", "EROFS", "EINVAL"]);

/** Writes a file whole or not at all, with the mode and owner that it had. A pipe or device is just written to. Throws a `UsageError`. */
export function writeAtomically(file: string, text: string): void {
  refuseIfRead(file);
  writing(file, () => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats?.isFile() === false || isStreamName(file)) return writeFileSync(file, text);
    try {
      return replace(destinationOf(file), text, stats && stats.mode & 0o777, stats);
    } catch (error) {
      if (!stats || !CANNOT_REPLACE.has(errorCode(error) ?? "")) throw error;
      return writeFileSync(file, text);
    }
  });
}

/** Writes a file that this user alone can read, whole or not at all. Throws a `UsageError`. */
export function writePrivately(file: string, text: string): void {
  refuseIfRead(file);
  writing(file, () => {
    if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error("it is not a regular file");
    replace(file, text, 0o600);
  });
}

function replace(file: string, text: string, mode: number | undefined, owner?: { uid: number; gid: number }): void {
  const draft = join(dirname(file), `.holdshort-${randomUUID()}`);
  try {
    writeFileSync(draft, text, { mode, flag: "wx" });
    if (mode !== undefined) chmodSync(draft, mode);
    // Under sudo, the file must not become root's.
    if (owner && process.getuid?.() === 0) chownSync(draft, owner.uid, owner.gid);
    renameSync(draft, file);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw error;
  }
}
