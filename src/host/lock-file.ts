import { lstatSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../core/errors.js";
import { unlessCancelled } from "./cleanup.js";

const PAUSE_MILLISECONDS = 50;

/**
 * Runs `work` while no other holder of the lock does. A lock that is older than `staleSeconds` was left by a killed
 * program, and is taken over. In a folder where none can be made, nobody else can hold one, so the work goes ahead.
 */
export async function withLockFile<Result>(
  lock: string,
  staleSeconds: number,
  work: () => Promise<Result>,
): Promise<Result> {
  if (!(await acquire(lock, staleSeconds))) return work();
  const release = (): void => rmSync(lock, { force: true });
  const cancelCleanup = unlessCancelled(release);
  try {
    return await work();
  } finally {
    release();
    cancelCleanup();
  }
}

async function acquire(lock: string, staleSeconds: number): Promise<boolean> {
  try {
    while (!create(lock)) {
      const { mtimeMs = Date.now() } = lstatSync(lock, { throwIfNoEntry: false }) ?? {};
      if (Math.abs(Date.now() - mtimeMs) > staleSeconds * 1000) rmSync(lock, { force: true });
      else await sleep(PAUSE_MILLISECONDS);
    }
    return true;
  } catch {
    return false;
  }
}

function create(lock: string): boolean {
  try {
    writeFileSync(lock, "", { flag: "wx" });
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  }
}
