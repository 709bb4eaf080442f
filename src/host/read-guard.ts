import { readdirSync, statSync } from "node:fs";
import type { Stats } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../core/errors.js";

// No output may replace a file that the run reads. A file is known by its inode, so no link or spelling hides it.

/** For each guarded file, a flag that any thread sets when it reads that file. */
export type Guards = ReadonlyMap<string, Int32Array>;

const guarded = new Map<string, Int32Array>();

export function currentGuards(): Guards {
  return guarded;
}

/** For a worker, with the guards of the thread that started it. */
export function inheritGuards(guards: Guards): void {
  for (const [id, flag] of guards) guarded.set(id, flag);
}

function idOf({ dev, ino }: Stats): string {
  return `${dev}:${ino}`;
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** Whether both paths lead to one regular file. */
export function isSameFile(a: string, b: string): boolean {
  const [one, other] = [statsOf(a), statsOf(b)];
  return one?.isFile() === true && other !== undefined && idOf(one) === idOf(other);
}

/** Call it before the work that ends in writing `file`. */
export function guardOutput(file: string): void {
  const stats = statsOf(file);
  if (stats?.isFile() && stats.size > 0) guarded.set(idOf(stats), new Int32Array(new SharedArrayBuffer(4)));
}

export function unguardOutput(file: string): void {
  const stats = statsOf(file);
  if (stats) guarded.delete(idOf(stats));
}

/** Whether an output is about to replace a file, so that it matters what the run reads. */
export function hasGuardedOutput(): boolean {
  return guarded.size > 0;
}

export function noteRead(stats: Stats): void {
  const flag = guarded.size > 0 ? guarded.get(idOf(stats)) : undefined;
  if (flag) Atomics.store(flag, 0, 1);
}

/** For the files and folders that another program reads. `list` is called only if there is a file to lose. */
export function noteInputs(list: () => Iterable<string>): void {
  if (guarded.size === 0) return;
  const visited = new Set<string>();
  const visit = (path: string): void => {
    const stats = statsOf(path);
    if (!stats || visited.has(idOf(stats))) return;
    visited.add(idOf(stats));
    if (stats.isDirectory()) for (const name of namesIn(path)) visit(join(path, name));
    else noteRead(stats);
  };
  for (const path of list()) visit(path);
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export function replacesInput(file: string): UsageError {
  return new UsageError(
    `${file} is an input of this run, so it is not written over; choose another file for the output`,
  );
}

/** Throws a `UsageError` if `file` has been read since `guardOutput`. */
export function refuseIfRead(file: string): void {
  const stats = statsOf(file);
  const flag = stats && guarded.get(idOf(stats));
  if (flag && Atomics.load(flag, 0) === 1) throw replacesInput(file);
}
