import type { Omission } from "../../core/check.js";
import { UsageError } from "../../core/errors.js";
import type { Recorder } from "../../core/recorder.js";
import { quote } from "../../core/words.js";
import { readArgument } from "../../input/argument.js";
import { cannotRead, inputEmpty, inputUnreadable } from "../../input/checks.js";
import { readDocuments } from "../../input/documents.js";
import { entryType, readFile } from "../../input/files.js";
import { attempt, InputError } from "../../input/input-error.js";
import { filesBelow } from "../../input/walk.js";
import { inputsIn, isConfigFile, isJsonFile, needsOtherParser } from "../../policy/documents.js";
import type { PolicyInput } from "../../policy/documents.js";
import { compilePattern } from "../../schema/re2.js";
import type { IsExcluded } from "../../subjects/subject-type.js";

// The files that `policy check` reads.

export interface InputOptions {
  /** An RE2 pattern. Files in a folder whose paths match it are left out. */
  ignore?: string;
  /** `yaml` or `json`, to read a named file whatever its name ends in. */
  parser?: string;
  /** What the path `-` reads. By default, standard input. */
  stdin?: AsyncIterable<Uint8Array | string>;
  /** The name under which to report standard input. */
  stdinFilename?: string;
}

export interface ConfigFiles {
  path: string;
  /** A stream was read beforehand. */
  files: { file: string; content?: Uint8Array | InputError }[];
  /** Files in the folder that only conftest could read. */
  foreign: string[];
  /** How many a pattern left out. */
  excluded: number;
  isStream: boolean;
  /** Without one, each file's name decides. */
  parser?: string;
}

export async function findConfigFiles(
  path: string,
  { ignore, parser, stdin, stdinFilename }: InputOptions,
  isExcluded: IsExcluded = () => false,
): Promise<ConfigFiles> {
  if (parser !== undefined && parser !== "yaml" && parser !== "json")
    throw new UsageError(`there is no parser ${quote(parser)}; holdshort reads yaml and json`);
  const ignored = ignore ? compilePattern(ignore) : undefined;
  if (ignore && !ignored) throw new UsageError(`--ignore ${quote(ignore)} is not an RE2 regular expression`);

  const type = path === "-" ? "special" : attempt(() => entryType(path));
  if (type === "special") {
    const file = (path === "-" && stdinFilename) || path;
    return {
      path,
      files: [{ file, content: await readArgument(path, stdin, { mayBeEmpty: true }) }],
      foreign: [],
      excluded: 0,
      isStream: true,
      parser,
    };
  }
  if (type !== "folder") {
    const content =
      !parser && needsOtherParser(path) ? new InputError("syntax", "holdshort reads YAML and JSON only") : undefined;
    return { path, files: [{ file: path, content }], foreign: [], excluded: 0, isStream: false, parser };
  }
  const all = [...filesBelow(path)];
  const reached = all.filter(({ path: file }) => !ignored?.test(file) && !isExcluded(file, false));
  return {
    path,
    files: reached
      .filter(({ path: file, error }) => error ?? isConfigFile(file))
      .map(({ path: file, error }) => ({ file, content: error })),
    foreign: reached.map(({ path: file }) => file).filter(needsOtherParser),
    excluded: all.length - reached.length,
    isStream: false,
    parser,
  };
}

/** Parses each document when it is asked for, and records what cannot be read. */
export function* readInputs({ files, foreign, isStream, parser }: ConfigFiles, out: Recorder): Generator<PolicyInput> {
  for (const file of foreign)
    out.skip(inputUnreadable, {
      cause: "off",
      reason: "a file that is neither YAML nor JSON was passed over",
      at: { file },
      unchecked: "file",
    });

  for (const { file, content } of files) {
    let isEmpty = true;
    try {
      if (content instanceof InputError) throw content;
      const jsonOnly = parser ? parser === "json" : !isStream && isJsonFile(file);
      for (const document of readDocuments(content ?? readFile(file), { jsonOnly })) {
        for (const input of inputsIn({ file, document })) {
          isEmpty = false;
          yield input;
        }
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      out.skip(inputUnreadable, cannotRead(file, error));
      continue;
    }
    if (!isEmpty) continue;
    // The command before a pipe has most likely failed.
    const omission: Omission = isStream
      ? { cause: "failed", reason: `${file === "-" ? "standard input" : file} holds no document` }
      : {
          cause: "not-applicable",
          reason: "a file that holds no document was passed over",
          at: { file },
          unchecked: "file",
        };
    out.skip(inputEmpty, omission);
  }
}
