import { UsageError } from "../core/errors.js";
import { reserveForEach } from "../core/memory.js";
import { isMap, valueAt } from "../core/value.js";
import type { ValueMap } from "../core/value.js";
import { readTextArgument } from "./argument.js";
import { tryParseJson } from "./json.js";

/** How a JSON file that holdshort wrote names itself. */
export interface SavedFormat {
  format: string;
  formatVersion: number;
  /** The earliest that is still read. By default only the current one is. */
  oldestVersion?: number;
}

/** What is saved gets checked, copied and indexed. */
const BYTES_TO_OPEN_VALUE = 200;

/** Throws a `UsageError`. `noun` completes "FILE is no …". */
export async function readSaved(file: string, format: SavedFormat, noun: string): Promise<ValueMap> {
  return parseSaved(await readTextArgument(file), file, format, noun);
}

/** As `readSaved`, for a file that has been read. */
export function parseSaved(text: string, file: string, expected: SavedFormat, noun: string): ValueMap {
  const { format, formatVersion, oldestVersion = formatVersion } = expected;
  const saved = tryParseJson(text);
  const version = valueAt(saved, "formatVersion");
  const found = valueAt(saved, "format");
  if (found !== format && typeof found === "string" && /^holdshort-[a-z-]+$/.test(found))
    throw new UsageError(`${file} has the format ${found}, but this needs a ${noun}, whose format is ${format}`);
  if (!isMap(saved) || saved.format !== format || typeof version !== "number")
    throw new UsageError(`${file} is no ${noun}, or is cut short`);
  if (version < oldestVersion || version > formatVersion) {
    const cause = version > formatVersion ? "; a newer holdshort wrote it" : "";
    throw new UsageError(`${file} has format version ${version}, not ${formatVersion}${cause}`);
  }
  reserveForEach(saved, BYTES_TO_OPEN_VALUE);
  return saved;
}
