import { UsageError } from "../core/errors.js";
import { decodeText } from "./encoding.js";
import { entryType, readFile, readStream, streamPipe } from "./files.js";
import { attempt, InputError } from "./input-error.js";

/** The bytes of a file that the user named. It may be a pipe, or `-` for standard input. */
export async function readArgument(
  path: string,
  stdin?: AsyncIterable<Uint8Array | string>,
): Promise<Uint8Array | InputError> {
  try {
    if (path === "-") return await readStream(stdin ?? process.stdin);
    return entryType(path) === "special" ? await readStream(streamPipe(path)) : readFile(path);
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** For a file without which the request makes no sense. */
export async function readTextArgument(path: string): Promise<string> {
  const bytes = await readArgument(path);
  const text = bytes instanceof InputError ? bytes : attempt(() => decodeText(bytes));
  if (text instanceof InputError) throw new UsageError(`${path} cannot be read: ${text.message}`);
  return text;
}
