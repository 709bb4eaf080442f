import { readFile } from "./files.js";
import { attempt, InputError } from "./input-error.js";

/**
 * A file to read, as plain data. A stream was read beforehand,
 * and a folder that could not be listed has its problem instead.
 */
export interface FileInput {
  file: string;
  bytes?: Uint8Array;
  problem?: string;
}

/** Throws an `InputError`. */
export function bytesOf({ file, bytes, problem }: FileInput): Uint8Array {
  if (problem !== undefined) throw new InputError("access", problem);
  return bytes ?? readFile(file);
}

/** For a file that is gone through twice. One that cannot be read stays as it is, and fails where it is used. */
export function withBytes(input: FileInput): FileInput {
  const bytes = attempt(() => bytesOf(input));
  return bytes instanceof InputError ? input : { ...input, bytes };
}
