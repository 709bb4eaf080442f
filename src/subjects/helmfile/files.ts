import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import picomatch from "picomatch";
import type { Place } from "../../core/finding.js";
import { isMap } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import { quote } from "../../core/words.js";
import { applicationInvalid, pathMissing } from "../../gitops/checks.js";
import { isUnresolved } from "../../gitops/sources.js";
import { OutOfReach, Refusal } from "../../gitops/stops.js";
import { wordsInCode } from "../../gitops/templates.js";
import { parseValues } from "../../helm/value-flags.js";
import type { ValueSource } from "../../helm/value-flags.js";
import { decodeText } from "../../input/encoding.js";
import { entryType, isWithin, listFolder, readFile } from "../../input/files.js";
import { attempt, InputError } from "../../input/input-error.js";
import type { Origin } from "../../k8s/origin.js";
import { everythingAt } from "../../kustomize/layer.js";
import { fillIn } from "./templates.js";

/** A part of a state, and where it was written. */
export interface Written<Content = Value> {
  value: Content;
  origin: Origin;
}

export function partOf(
  { value, origin }: Written<Value | undefined>,
  step: string | number,
): Written<Value | undefined> {
  const inner = Array.isArray(value) ? value[Number(step)] : isMap(value) ? value[step] : undefined;
  return { value: inner, origin: { place: (path, excerpt) => origin.place([step, ...path], excerpt) } };
}

export function itemsOf(owner: Written<Value | undefined>, key: string): Written[] {
  const list = partOf(owner, key);
  return Array.isArray(list.value) ? list.value.map((value, index) => ({ ...partOf(list, index), value })) : [];
}

export const placeOf = ({ origin }: Written<unknown>): Place => origin.place([], "key");

/** Reads the files of a helmfile, and takes down which. Each method throws a `Refusal`, an `OutOfReach` or a `LookupError`. */
export class StateFiles {
  /** Whole paths. */
  readonly reads = new Set<string>();
  readonly probes = new Set<string>();
  /** The templates that read environment variables, by their files. */
  readonly usersOfEnvironment = new Map<string | undefined, Place>();

  constructor(
    /** Nothing outside it is read. */
    readonly root: string | undefined,
    private readonly showValues: boolean | undefined,
  ) {}

  /** The files that a path or a pattern names. */
  find(folder: string, pattern: string, at: Place, mayBeAbsent: boolean): string[] {
    if (/:\/\/|::/.test(pattern)) throw new OutOfReach("a remote file of a helmfile is not fetched", at);
    if (isUnresolved(pattern)) throw new OutOfReach("the path of a file depends on the environment", at);
    const files = this.#matching(isAbsolute(pattern) ? pattern : join(folder, pattern));
    if (files.length === 0 && !mayBeAbsent)
      throw new Refusal(pathMissing, { message: `${quote(pattern)} does not exist`, at });
    if (!files.every((file) => this.#isWithinRoot(file)))
      throw new OutOfReach("a file of a helmfile lies outside the repository", at);
    return files;
  }

  #isWithinRoot(file: string): boolean {
    return this.root === undefined || isWithin(realpathSync.native(file), realpathSync.native(this.root));
  }

  #matching(pattern: string): string[] {
    if (!/[*?[]/.test(pattern) || existsSync(pattern)) {
      this.probes.add(resolve(pattern));
      return existsSync(pattern) ? [pattern] : [];
    }
    const matches = picomatch(basename(pattern), { dot: true });
    return this.#matching(dirname(pattern))
      .filter((folder) => entryType(folder) === "folder")
      .flatMap((folder) => listFolder(folder).flatMap(({ name }) => (matches(name) ? join(folder, name) : [])));
  }

  text(file: string): string {
    this.reads.add(resolve(file));
    const text = attempt(() => decodeText(readFile(file)));
    if (text instanceof InputError) throw unreadable(file, text);
    return text;
  }

  fillIn(text: string, data: ValueMap, folder: string, at: Place): Promise<string> {
    const words = wordsInCode(text);
    if (words.has("env") || words.has("requiredEnv")) this.usersOfEnvironment.set(at.file, at);
    const read = (path: string): string | undefined =>
      this.find(folder, path, at, true).map((file) => this.text(file))[0];
    return fillIn({ text, data, at, read, showValues: this.showValues });
  }

  /** The maps in a text. Lines can be named as long as no template has moved them. */
  parse(text: string, file: string, hasOwnLines: boolean): ValueSource[] {
    const sources = attempt(() => parseValues(Buffer.from(text), file));
    if (sources instanceof InputError) throw unreadable(file, sources, hasOwnLines);
    return hasOwnLines ? sources : sources.map(({ values }) => ({ values, origin: everythingAt({ file }) }));
  }

  /** An entry of a list of values: a map, or the name of a file, which may be a template. */
  async values(entry: Written, folder: string, data: ValueMap, mayBeAbsent: boolean): Promise<ValueSource[]> {
    if (typeof entry.value !== "string")
      return isMap(entry.value) ? [{ values: entry.value, origin: entry.origin }] : [];
    const sources: ValueSource[] = [];
    for (const file of this.find(folder, entry.value, entry.origin.place([], "field"), mayBeAbsent)) {
      const written = this.text(file);
      const text = file.endsWith(".gotmpl") ? await this.fillIn(written, data, dirname(file), { file }) : written;
      sources.push(...this.parse(text, file, hasSameLines(written, text)));
    }
    return sources;
  }
}

/** Whether each line of a filled-in template still starts as it is written. */
export function hasSameLines(written: string, filledIn: string): boolean {
  const [before, after] = [written.split("\n"), filledIn.split("\n")];
  return (
    before.length === after.length &&
    before.every((line, index) => after[index]?.startsWith(line.split("{{", 1).join("")))
  );
}

function unreadable(file: string, error: InputError, hasOwnLines = true): Refusal {
  const at = hasOwnLines ? error.placeIn(file) : { file };
  return new Refusal(applicationInvalid, { message: `${file} cannot be read: ${error.message}`, at });
}
