import { posix, resolve } from "node:path";
import type { Place } from "../../core/finding.js";
import { isMap, listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import { compareText } from "../../core/words.js";
import type { Application, DeliveryContext } from "../../gitops/application.js";
import { applicationInvalid } from "../../gitops/checks.js";
import { mapAt } from "../../gitops/fields.js";
import { pathIn } from "../../gitops/repository.js";
import { OutOfReach, Refusal } from "../../gitops/stops.js";
import { overlay } from "../../helm/values.js";
import { readDocuments } from "../../input/documents.js";
import { readFile } from "../../input/files.js";
import { attempt, InputError } from "../../input/input-error.js";
import { fixedStartOf, globMatcher, pathsBelow } from "./globs.js";
import { openRepository } from "./sources.js";
import { normalize } from "./templates.js";
import type { SetTemplates } from "./templates.js";

export const typeOf = (generator: Value): string =>
  Object.keys(mapAt(generator)).find((key) => key !== "selector") ?? "";

/** The generators of one ApplicationSet. Each method throws a `Refusal`, an `OutOfReach` or a `LookupError`. */
export class Generators {
  constructor(
    private readonly application: Application,
    private readonly templates: SetTemplates,
    private readonly context: DeliveryContext,
  ) {}

  /** A set of parameters for each Application. */
  async run(generator: Value, at: Place): Promise<ValueMap[]> {
    const type = typeOf(generator);
    const settings = mapAt(generator, type);
    if (!["list", "git", "matrix"].includes(type))
      throw new OutOfReach(`a generator of the type ${type} is not run`, at);
    const all = await (type === "list"
      ? this.#list(settings, at)
      : type === "git"
        ? this.#git(settings, at)
        : this.#matrix(settings, at));
    return all.filter((parameters) => isSelected(flattened(parameters), valueAt(generator, "selector")));
  }

  #list(settings: ValueMap, at: Place): ValueMap[] {
    const more = parameterSetsIn(Buffer.from(stringAt(settings, "elementsYaml")), "elementsYaml", at);
    return [...listAt(settings, "elements").filter(isMap), ...(settings.elementsYaml ? more : [])].map((one) =>
      this.#shaped(one),
    );
  }

  async #matrix(settings: ValueMap, at: Place): Promise<ValueMap[]> {
    const [first, second, third] = listAt(settings, "generators");
    if (!first || !second || third)
      throw new Refusal(applicationInvalid, { message: "a matrix must have exactly two generators", at });
    const rows = await this.run(first, at);
    // The second may use the parameters of the first. Its `values` wait for its own.
    const type = typeOf(second);
    const { values = {}, template: _, ...rest } = mapAt(second, type);
    const filledIn = await this.templates.fillIn(rest, rows);
    const combined: ValueMap[] = [];
    for (const [index, row] of rows.entries()) {
      const own = { ...mapAt(second), [type]: mapAt(filledIn[index]) };
      const cells = (await this.run(own, at)).map((cell) => overlay(cell, row));
      combined.push(...(await this.#withValues(cells, values)));
    }
    return combined;
  }

  async #git(settings: ValueMap, at: Place): Promise<ValueMap[]> {
    const isForFolders = listAt(settings, "directories").length > 0;
    const patterns = listAt(settings, isForFolders ? "directories" : "files").map((entry) => {
      const glob = stringAt(entry, "path");
      const [matches, steps] = [globMatcher(glob), glob.split("/").length];
      return {
        start: fixedStartOf(glob),
        depth: isForFolders ? steps : Infinity,
        isExcluding: valueAt(entry, "exclude") === true,
        // For folders, `*` stays within one step.
        matches: (path: string): boolean => matches(path) && (!isForFolders || path.split("/").length === steps),
      };
    });
    const including = patterns.filter(({ isExcluding }) => !isExcluding);
    const source = { repoURL: stringAt(settings, "repoURL"), targetRevision: stringAt(settings, "revision") };
    const wanted = { source, path: including[0]?.start ?? "", at };
    const { root, fetched } = await openRepository(wanted, this.application, this.context);

    const found = new Set<string>();
    for (const { start, depth, matches } of including) {
      if (!fetched) this.context.probes.add(resolve(pathIn(root, start)));
      for (const { path, isFolder } of pathsBelow(root, start, depth - start.split("/").filter(Boolean).length))
        if (isFolder === isForFolders && path !== "" && matches(path) && !(isFolder && /(?:^|\/)\./.test(path)))
          found.add(path);
    }
    const paths = [...found]
      .filter((path) => !patterns.some(({ isExcluding, matches }) => isExcluding && matches(path)))
      .toSorted(compareText);

    const prefix = stringAt(settings, "pathParamPrefix");
    const sets = paths.flatMap((path) => {
      if (isForFolders) return [this.#pathParameters(path, undefined, prefix)];
      const file = pathIn(root, path);
      if (!fetched) this.context.reads.add(resolve(file));
      const ofPath = this.#pathParameters(posix.dirname(path), posix.basename(path), prefix);
      return parameterSetsIn(readFile(file), path, fetched ? at : { file }).map((own) => ({
        ...this.#shaped(own),
        ...ofPath,
      }));
    });
    return this.#withValues(sets, settings.values ?? {});
  }

  #pathParameters(path: string, filename: string | undefined, prefix: string): ValueMap {
    const [basename, segments] = [posix.basename(path), path.split("/")];
    const names = {
      basename,
      basenameNormalized: normalize(basename),
      ...(filename !== undefined && { filename, filenameNormalized: normalize(filename) }),
    };
    if (this.templates.isGo) {
      const own = { path: { path, segments, ...names } };
      return prefix ? { [prefix]: own } : own;
    }
    const key = prefix ? `${prefix}.path` : "path";
    const steps = segments.map((segment, index): [string, string] => [`${key}[${index}]`, segment]);
    return { [key]: path, ...flattened({ [key]: names }), ...Object.fromEntries(steps) };
  }

  async #withValues(sets: readonly ValueMap[], values: Value): Promise<ValueMap[]> {
    if (Object.keys(mapAt(values)).length === 0) return [...sets];
    const filledIn = await this.templates.fillIn(values, sets);
    return sets.map((parameters, index) => overlay(parameters, this.#shaped({ values: filledIn[index] ?? {} })));
  }

  #shaped(parameters: ValueMap): ValueMap {
    return this.templates.isGo ? parameters : flattened(parameters);
  }
}

/** A map, or a list of maps. */
function parameterSetsIn(bytes: Uint8Array, name: string, at: Place): ValueMap[] {
  const documents = attempt(() => [...readDocuments(bytes)]);
  if (documents instanceof InputError)
    throw new Refusal(applicationInvalid, { message: `${name} cannot be read: ${documents.message}`, at });
  const value = documents.find((document) => document.value !== null)?.value ?? {};
  return [value].flat().filter(isMap);
}

/** With keys such as `cluster.name`, and texts as values. */
function flattened(parameters: ValueMap): Record<string, string> {
  const entriesOf = (key: string, value: Value): [string, string][] =>
    typeof value === "object" && value !== null
      ? Object.entries(value).flatMap(([step, inner]) => entriesOf(`${key}.${step}`, inner))
      : [[key, String(value ?? "")]];
  return Object.fromEntries(Object.entries(parameters).flatMap(([key, value]) => entriesOf(key, value)));
}

function isSelected(parameters: Record<string, string>, selector: Value | undefined): boolean {
  const meets = (expression: Value): boolean => {
    const [value, operator] = [valueAt(parameters, stringAt(expression, "key")), stringAt(expression, "operator")];
    const isMet =
      value !== undefined &&
      (operator.endsWith("Exist") || operator === "Exists" || listAt(expression, "values").includes(value));
    return isMet === (operator === "In" || operator === "Exists");
  };
  const labels = Object.entries(mapAt(selector, "matchLabels"));
  return labels.every(([key, value]) => parameters[key] === value) && listAt(selector, "matchExpressions").every(meets);
}
