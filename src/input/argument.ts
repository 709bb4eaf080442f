import { UsageError } from "../core/errors.js";
import { decodeText } from "./encoding.js";
import { entryType, readFile, readStream, streamPipe } from "./files.js";
import { InputError } from "./input-error.js";

/** The text of a file that a flag names. It may be a pipe, or `-` for standard input. */
export async function readTextArgument(path: string): Promise<string> {
  try {
    if (path === "-") return decodeText(await readStream(process.stdin));
    return decodeText(entryType(path) === "special" ? await readStream(streamPipe(path)) : readFile(path));
  } catch (error) {
    throw error instanceof InputError ? new UsageError(`${path} cannot be read: ${error.message}`) : error;
  }
}
