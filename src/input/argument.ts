import { UsageError } from "../core/errors.js";
import { decodeText } from "./encoding.js";
import { entryType, readFile, readStream, streamPipe } from "./files.js";
import { attempt, InputError } from "./input-error.js";

/**
 * The bytes of a file that the user named. It may be a pipe, or `-` for standard input. An empty pipe is an error,
 * since the command before it has most likely failed.
 */
export async function readArgument(
  path: string,
  stdin?: AsyncIterable<Uint8Array | string>,
  { mayBeEmpty = false } = {},
): Promise<Uint8Array | InputError> {
  try {
    if (path !== "-" && entryType(path) !== "special") return readFile(path);
    const bytes = await readStream(path === "-" ? (stdin ?? process.stdin) : streamPipe(path));
    const isMeant = bytes.length > 0 || mayBeEmpty || path === "/dev/null";
    return isMeant ? bytes : new InputError("access", "nothing came through the pipe");
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** For a file without which the request makes no sense. */
export async function readTextArgument(path: string, options?: { mayBeEmpty: boolean }): Promise<string> {
  const bytes = await readArgument(path, undefined, options);
  const text = bytes instanceof InputError ? bytes : attempt(() => decodeText(bytes));
  if (text instanceof InputError) throw new UsageError(`${path} cannot be read: ${text.message}`);
  return text;
}
