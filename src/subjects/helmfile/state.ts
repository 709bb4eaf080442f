import { dirname, resolve } from "node:path";
import { listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import { applicationInvalid } from "../../gitops/checks.js";
import { mapAt } from "../../gitops/fields.js";
import { Refusal } from "../../gitops/stops.js";
import { overlay } from "../../helm/values.js";
import { readDocuments } from "../../input/documents.js";
import { attempt, InputError } from "../../input/input-error.js";
import { hasSameLines, itemsOf, partOf, placeOf } from "./files.js";
import type { StateFiles, Written } from "./files.js";

/** One state file in one environment, with its bases. */
export class State {
  /** Its documents and those of its bases, the earliest first. */
  readonly #layers: Written<ValueMap>[] = [];
  /** Lists that a later part replaces, and that bases add to. */
  readonly #lists = new Map<string, Written[]>();
  #defaults: ValueMap = {};
  #ofEnvironment: ValueMap = {};
  #merged: ValueMap | undefined;
  /** Some of its values are encrypted. */
  hasSecrets = false;

  constructor(
    readonly file: string,
    readonly environment: string,
    readonly files: StateFiles,
    /** What the helmfile that includes it gives it. */
    private readonly overrides: ValueMap = {},
  ) {}

  get folder(): string {
    return dirname(this.file);
  }

  get values(): ValueMap {
    this.#merged ??= overlay(overlay(this.#defaults, this.#ofEnvironment), this.overrides);
    return this.#merged;
  }

  /** What a template sees. */
  get data(): ValueMap {
    const { values, environment } = this;
    const Environment = { Name: environment, Values: values, KubeContext: "" };
    return { Values: values, StateValues: values, Environment, Namespace: stringAt(this.setting("namespace").value) };
  }

  /** As far as it has been read. */
  get environments(): string[] {
    return this.#layers.flatMap(({ value }) => Object.keys(mapAt(value, "environments")));
  }

  list(key: "releases" | "helmfiles" | "repositories"): Written[] {
    return this.#lists.get(key) ?? [];
  }

  /** From the last layer that has it. */
  setting(...keys: string[]): Written<Value | undefined> {
    const layer = this.#layers.findLast(({ value }) => valueAt(value, ...keys) !== undefined);
    const start = layer ?? { value: undefined, origin: { place: () => ({ file: this.file }) } };
    return keys.reduce<Written<Value | undefined>>(partOf, start);
  }

  /** Throws a `Refusal`, an `OutOfReach` or a `LookupError`. */
  async read(): Promise<void> {
    for (const [key, list] of await this.#readFile(this.file, [])) this.#lists.set(key, list);
  }

  /** Each part is a template that sees the values of the parts before it. */
  async #readFile(file: string, above: readonly string[]): Promise<Map<string, Written[]>> {
    const whole = this.files.text(file).replaceAll("\r\n", "\n");
    // Before version 1, every state was a template.
    const isTemplate = file.endsWith(".gotmpl") || (whole.includes("{{") && !isPlainYaml(whole));
    const lists = new Map<string, Written[]>();
    let linesBefore = 0;
    for (const written of whole.split(/^---\n/m)) {
      const text = isTemplate ? await this.files.fillIn(written, this.data, dirname(file), { file }) : written;
      const sources = this.files.parse("\n".repeat(linesBefore) + text, file, hasSameLines(written, text));
      linesBefore += written.split("\n").length;
      for (const { values: value, origin } of sources) {
        const layer = { value, origin };
        const bases = await this.#readBases(layer, [...above, resolve(file)]);
        this.#layers.push(layer);
        await this.#takeValues(layer);
        for (const key of ["releases", "helmfiles", "repositories"]) {
          const list = [...bases.flatMap((base) => base.get(key) ?? []), ...itemsOf(layer, key)];
          if (list.length > 0) lists.set(key, list);
        }
      }
    }
    return lists;
  }

  async #readBases(layer: Written, above: readonly string[]): Promise<Map<string, Written[]>[]> {
    const bases: Map<string, Written[]>[] = [];
    for (const entry of itemsOf(layer, "bases"))
      for (const base of this.files.find(this.folder, stringAt(entry.value), placeOf(entry), false)) {
        if (above.includes(resolve(base)))
          throw new Refusal(applicationInvalid, { message: `${base} is a base of itself`, at: placeOf(entry) });
        bases.push(await this.#readFile(base, above));
      }
    return bases;
  }

  async #takeValues(layer: Written): Promise<void> {
    const environment = partOf(partOf(layer, "environments"), this.environment);
    this.hasSecrets ||= listAt(environment.value, "secrets").length > 0;
    const mayBeAbsent = isLenient(valueAt(environment.value, "missingFileHandler"));
    const merged = async (start: ValueMap, entries: readonly Written[]): Promise<ValueMap> => {
      let values = start;
      for (const entry of entries)
        for (const source of await this.files.values(entry, this.folder, this.data, mayBeAbsent))
          values = overlay(values, source.values);
      return values;
    };
    this.#defaults = await merged(this.#defaults, [...itemsOf(layer, "values"), ...itemsOf(environment, "defaults")]);
    this.#merged = undefined;
    this.#ofEnvironment = await merged(this.#ofEnvironment, itemsOf(environment, "values"));
    this.#merged = undefined;
  }
}

export function isLenient(missingFileHandler: Value | undefined): boolean {
  return /^(?:Warn|Info|Debug)$/.test(stringAt(missingFileHandler));
}

/** Braces that are not in quotes read as a map whose key is a map, which is refused. */
function isPlainYaml(text: string): boolean {
  return !(attempt(() => [...readDocuments(Buffer.from(text))]) instanceof InputError);
}
