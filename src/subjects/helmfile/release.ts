import { existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import type { Place } from "../../core/finding.js";
import { stringify } from "../../core/json.js";
import { isMap, listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import { quote } from "../../core/words.js";
import { applicationInvalid } from "../../gitops/checks.js";
import { mapAt, mapTexts } from "../../gitops/fields.js";
import { isUnresolved } from "../../gitops/sources.js";
import { OutOfReach, Refusal } from "../../gitops/stops.js";
import type { RenderSettings } from "../../helm/chart-request.js";
import type { LocalChart } from "../../helm/open-chart.js";
import type { RemoteChart } from "../../helm/remote-charts.js";
import type { ValueSource } from "../../helm/value-flags.js";
import { UNKNOWN_VALUE } from "../../objects/unknown-values.js";
import { itemsOf, partOf, placeOf } from "./files.js";
import type { Written } from "./files.js";
import { isLenient } from "./state.js";
import type { State } from "./state.js";

/** A release as helmfile hands it to helm. */
export interface Release extends RenderSettings {
  releaseName: string;
  chart: LocalChart | RemoteChart;
  at: Place;
  createsNamespace: boolean;
  /** Some of its values come from a secret store or from the environment. */
  hasGaps: boolean;
  /** Whole files of them are encrypted. */
  hasUnseenValues: boolean;
}

const PATCH_LISTS = ["jsonPatches", "strategicMergePatches", "transformers"];
/** With these, helmfile changes the chart or what it renders. */
const CHANGES_OUTPUT = [...PATCH_LISTS, "dependencies", "forceNamespace", "postRenderer"];

/** Undefined for one that is not installed. Throws a `Refusal`, an `OutOfReach` or a `LookupError`. */
export async function readRelease(written: Written, state: State): Promise<Release | undefined> {
  const layers = layersOf(written, state, []);
  const field = (key: string): Value | undefined =>
    layers.map(({ value }) => valueAt(value, key)).findLast((one) => (one ?? "") !== "");
  const entries = (key: string): Written[] => layers.flatMap((layer) => itemsOf(layer, key));
  const at = placeOf(written);
  if (field("installed") === false || !isEnabled(stringAt(field("condition")), state.values)) return undefined;

  const Release = {
    Name: "",
    Namespace: "",
    Chart: "",
    KubeContext: "",
    Labels: Object.assign({}, ...layers.map(({ value }) => mapAt(value, "labels"))),
  };
  const data = (): ValueMap => ({ ...state.data, Release });
  const fill = (text: string): Promise<string> => state.files.fillIn(text, data(), state.folder, at);
  const filled = (key: string): Promise<string> => fill(textOf(field(key)));
  Release.Namespace = textOf(field("namespace"));
  Release.Name = await filled("name");
  Release.Namespace = stringAt(state.setting("namespace").value) || (await filled("namespace"));
  Release.Chart = await filled("chart");
  if (field("installedTemplate") && (await filled("installedTemplate")).trim() !== "true") return undefined;
  if (isUnresolved(`${Release.Name} ${Release.Namespace}`))
    throw new OutOfReach("the name of a release depends on the environment", at, { unchecked: "chart" });

  // A patch is no manifest, and must not be judged as one.
  for (const { value } of PATCH_LISTS.flatMap(entries))
    for (const file of typeof value === "string" ? state.files.find(state.folder, await fill(value), at, true) : [])
      state.files.reads.add(resolve(file));

  const mayBeAbsent = isLenient(field("missingFileHandler") ?? state.setting("missingFileHandler").value);
  const values: ValueSource[] = [];
  const templated = await Promise.all(
    entries("valuesTemplate").map(async (entry) => ({ ...entry, value: await fillAll(entry.value, fill) })),
  );
  for (const entry of [...templated, ...entries("values")]) {
    const value = typeof entry.value === "string" ? await fill(entry.value) : entry.value;
    values.push(...(await state.files.values({ ...entry, value }, state.folder, data(), mayBeAbsent)));
  }
  const flagsOf = async (list: readonly Written[]): Promise<string[]> =>
    (await Promise.all(list.map(async ({ value }) => setFlag(await fillAll(value, fill), state, at)))).flat();
  const settings = {
    values: values.map((source) => ({ ...source, values: mapAt(withoutReferences(source.values)) })),
    set: await flagsOf([...entries("setTemplate"), ...entries("set")]),
    setString: await flagsOf(entries("setString")),
  };

  const chart = chartOf(Release.Chart, await filled("version"), state, at);
  const changing = CHANGES_OUTPUT.find(
    (key) => stringify(field(key) ?? state.setting("helmDefaults", key).value ?? [], "") !== "[]",
  );
  if (changing) throw new OutOfReach(`a release with ${changing} is not rendered`, at, { unchecked: "chart" });
  const usual = (key: string): Value | undefined => field(key) ?? state.setting("helmDefaults", key).value;
  const hasUnseenValues = state.hasSecrets || entries("secrets").length > 0;
  const texts = stringify([settings.values.map((source) => source.values), settings.set, settings.setString], "");
  return {
    ...settings,
    chart,
    releaseName: Release.Name,
    namespace: Release.Namespace || undefined,
    apiVersions: [...listAt(state.setting("apiVersions").value), ...listAt(field("apiVersions"))].map(textOf),
    skipsSchema: usual("skipSchemaValidation") === true,
    createsNamespace: usual("createNamespace") !== false,
    hasGaps: hasUnseenValues || texts.includes(UNKNOWN_VALUE),
    hasUnseenValues,
    at,
  };
}

const textOf = (value: Value | undefined): string => (typeof value === "object" ? "" : String(value ?? ""));

/** The templates that it inherits, and then itself. */
function layersOf(written: Written<Value | undefined>, state: State, above: readonly string[]): Written<ValueMap>[] {
  const usual =
    above.length > 0 ? [] : [state.setting("defaultInherit").value ?? []].flat().map((template) => ({ template }));
  const inherited = [...usual, ...listAt(written.value, "inherit")].flatMap((entry) => {
    const name = stringAt(entry, "template");
    const template = state.setting("templates", name);
    if (template.value === undefined || above.includes(name)) {
      const message = `the template ${quote(name)} ${template.value === undefined ? "does not exist" : "inherits from itself"}`;
      throw new Refusal(applicationInvalid, { message, at: placeOf(partOf(written, "inherit")) });
    }
    const isKept = ([key]: [string, Value]): boolean => !listAt(entry, "except").includes(key);
    return layersOf(template, state, [...above, name]).map((layer) => ({
      ...layer,
      value: Object.fromEntries(Object.entries(layer.value).filter(isKept)),
    }));
  });
  return [...inherited, { ...written, value: mapAt(written.value) }];
}

function isEnabled(condition: string, values: ValueMap): boolean {
  return /^(?:true)?$/i.test(condition) || valueAt(values, ...condition.split(".")) === true;
}

async function fillAll(value: Value, fill: (text: string) => Promise<string>): Promise<Value> {
  if (typeof value === "string") return fill(value);
  if (Array.isArray(value)) return Promise.all(value.map((item) => fillAll(item, fill)));
  if (!isMap(value)) return value;
  return Object.fromEntries(
    await Promise.all(Object.entries(value).map(async ([key, inner]) => [key, await fillAll(inner, fill)])),
  );
}

/** helmfile looks up `ref+vault://…` and its like in a secret store. */
function withoutReferences(value: Value): Value {
  return mapTexts(value, (text) => (/ref\+\w+:\/\//.test(text) ? UNKNOWN_VALUE : text));
}

function setFlag(entry: Value, { files, folder }: State, at: Place): string[] {
  const escaped = (value: Value | undefined): string =>
    textOf(withoutReferences(value ?? "")).replaceAll(/[{},]/g, "\\$&");
  const [name, value, file] = [
    escaped(valueAt(entry, "name")),
    escaped(valueAt(entry, "value")),
    stringAt(entry, "file"),
  ];
  if (value) return [`${name}=${value}`];
  if (file)
    return files
      .find(folder, file, at, false)
      .map((path) => `${name}=${files.text(path).replaceAll(/[\\{},]/g, "\\$&")}`);
  return listAt(entry, "values").length > 0 ? [`${name}={${listAt(entry, "values").map(escaped).join(",")}}`] : [];
}

function chartOf(name: string, version: string, state: State, at: Place): LocalChart | RemoteChart {
  const outOfReach = (reason: string): OutOfReach => new OutOfReach(reason, at, { unchecked: "chart" });
  if (name === "") throw new Refusal(applicationInvalid, { message: "a release names no chart", at });
  if (isUnresolved(`${name} ${version}`)) throw outOfReach("the chart of a release depends on the environment");
  if (/^oci:\/\/|^https?:\/\/.*\.tgz$/.test(name)) return { repository: name, name: "", version };
  if (/:\/\/|::/.test(name)) throw outOfReach("a chart at an address of this form is not fetched");

  const [alias = "", ...rest] = name.split("/");
  const isPath = isAbsolute(name) || alias.startsWith(".") || rest.length === 0 || existsSync(join(state.folder, name));
  if (!isPath) {
    const repository = state.list("repositories").find(({ value }) => stringAt(value, "name") === alias)?.value;
    const url = stringAt(repository, "url");
    const address = valueAt(repository, "oci") === true ? `oci://${url.replace(/^oci:\/\//, "")}` : url || `@${alias}`;
    return {
      repository: address,
      name: rest.join("/"),
      version,
      isPlainHttp: valueAt(repository, "plainHttp") === true,
    };
  }
  const [path = name] = state.files.find(state.folder, name, at, false);
  if (!path.endsWith(".tgz") && !existsSync(join(path, "Chart.yaml")))
    throw outOfReach("a release of plain files or of a kustomization is not rendered");
  return { path, root: state.files.root };
}
