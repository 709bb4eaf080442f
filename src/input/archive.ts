import { posix } from "node:path";
import { gunzipSync } from "node:zlib";
import { Parser } from "tar";
import { errorCode } from "../core/errors.js";
import { quote } from "../core/words.js";
import { InputError, pastLimit } from "./input-error.js";
import { LIMITS } from "./limits.js";

/** The regular files of a gzipped tar archive, by path. Nothing is written to disk. Throws an `InputError`. */
export function readArchive(bytes: Uint8Array): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  let entries = 0;
  let fault: InputError | undefined;
  const parser = new Parser({
    strict: true,
    onReadEntry(entry) {
      const path = posix.normalize(entry.path.replaceAll("\\", "/"));
      if (++entries > LIMITS.archiveEntries) fault ??= pastLimit("archiveEntries");
      if (posix.isAbsolute(path) || path.split("/")[0] === "..")
        fault ??= new InputError("syntax", `the entry ${quote(path)} leaves the archive's folder`);
      const chunks: Buffer[] = [];
      entry.on("data", (chunk: Buffer) => chunks.push(chunk));
      entry.on("end", () => {
        if (!fault && (entry.type === "File" || entry.type === "OldFile")) files.set(path, Buffer.concat(chunks));
      });
    },
  });
  parser.on("error", () => (fault ??= new InputError("syntax", "it is no sound tar archive")));
  parser.end(unpack(bytes));
  if (fault) throw fault;
  return files;
}

function unpack(bytes: Uint8Array): Buffer {
  let unpacked: Buffer;
  try {
    unpacked = gunzipSync(bytes, { maxOutputLength: LIMITS.archiveBytes });
  } catch (error) {
    throw errorCode(error) === "ERR_BUFFER_TOO_LARGE"
      ? pastLimit("archiveBytes")
      : new InputError("syntax", "it is not gzip, or is cut short");
  }
  // The parser would unpack a second layer by itself, and without a limit.
  if (unpacked[0] === 0x1f || unpacked.subarray(0, 4).toString("hex") === "28b52ffd")
    throw new InputError("syntax", "it is compressed twice");
  return unpacked;
}
