import { reserveForEach } from "../core/memory.js";
import { isMap, setKey, valueAt } from "../core/value.js";
import type { Value, ValueMap } from "../core/value.js";
import { meetsHelmConstraint, parseHelmConstraint, parseHelmVersion } from "../version/helm-constraint.js";
import type { Chart, Dependency } from "./chart.js";

/** A chart or subchart that is switched on, with the values that it sees. */
export interface ActiveChart {
  chart: Chart;
  /** Where its values lie among those of the whole. */
  path: string[];
  values: ValueMap;
}

/** As `-f` files are merged: maps by key, and anything else replaced. A null stays. */
export function overlay(under: ValueMap, over: ValueMap): ValueMap {
  const merged = { ...under };
  for (const [key, value] of Object.entries(over)) {
    const below = valueAt(under, key);
    setKey(merged, key, isMap(below) && isMap(value) ? overlay(below, value) : value);
  }
  return merged;
}

/** As values meet defaults: a null deletes a default, and stays where there is none. Nulls under `spared` keys wait for a subchart's defaults. */
function coalesce(defaults: ValueMap, given: ValueMap, spared: readonly string[] = []): ValueMap {
  const merged: ValueMap = {};
  for (const key of new Set([...Object.keys(defaults), ...Object.keys(given)])) {
    const [usual, value] = [valueAt(defaults, key), valueAt(given, key)];
    if (isMap(usual) && (isMap(value) || value === undefined))
      setKey(merged, key, (spared.includes(key) ? overlay : coalesce)(usual, value ?? {}));
    else if (value === null ? usual === undefined : (value ?? usual) !== null)
      setKey(merged, key, value === undefined ? (usual ?? null) : value);
  }
  return merged;
}

const mapAt = (values: Value | undefined, ...keys: string[]): ValueMap => {
  const found = valueAt(values, ...keys);
  return isMap(found) ? found : {};
};

interface Member {
  key: string;
  chart: Chart;
  dependency?: Dependency;
}

/** One subchart may stand under several aliases. One that Chart.yaml does not list is always on. */
function membersOf({ subcharts, dependencies }: Chart): Member[] {
  const listed = dependencies.flatMap((dependency): Member[] => {
    const named = subcharts.filter(({ name }) => name === dependency.name);
    const chart = named.find(({ version }) => meets(version, dependency.version)) ?? named[0];
    return chart ? [{ key: dependency.alias || chart.name, chart, dependency }] : [];
  });
  return [
    ...listed,
    ...subcharts
      .filter((chart) => !listed.some((member) => member.chart === chart))
      .map((chart) => ({ key: chart.name, chart })),
  ];
}

function meets(versionText: string, range: string): boolean {
  const [version, constraint] = [parseHelmVersion(versionText), parseHelmConstraint(range)];
  return version !== undefined && constraint !== undefined && meetsHelmConstraint(version, constraint);
}

const BYTES_TO_MERGE_VALUE = 300;

function mergeTree(
  chart: Chart,
  given: ValueMap,
  path: string[],
  isOn: (path: string[], member: Member) => boolean,
): [ActiveChart, ...ActiveChart[]] {
  reserveForEach([chart.defaults, given], BYTES_TO_MERGE_VALUE);
  const members = membersOf(chart).filter((member) => isOn(path, member));
  const values = coalesce(
    chart.defaults,
    given,
    members.map(({ key }) => key),
  );
  const below = members.flatMap(({ key, chart: subchart }) => {
    const own = mapAt(values, key);
    const tree = mergeTree(
      subchart,
      { ...own, global: overlay(mapAt(own, "global"), mapAt(values, "global")) },
      [...path, key],
      isOn,
    );
    setKey(values, key, tree[0].values);
    return tree;
  });
  return [{ chart, path, values }, ...below];
}

/** The chart itself comes first. */
export function activeCharts(chart: Chart, given: ValueMap): [ActiveChart, ...ActiveChart[]] {
  // Conditions are read with every subchart's defaults in place.
  const [{ values: all }] = mergeTree(chart, given, [], () => true);
  return mergeTree(chart, given, [], (path, { dependency: { condition = "", tags = [] } = {} }) => {
    const decision = condition
      .split(",")
      .map((written) => valueAt(all, ...path, ...written.trim().split(".")))
      .find((value) => typeof value === "boolean");
    const switches = tags.map((tag) => valueAt(all, "tags", tag));
    return decision ?? (switches.includes(true) || !switches.includes(false));
  });
}

/** A list is one leaf, and so is an empty map. */
export function leavesOf(values: ValueMap, path: readonly string[] = []): string[][] {
  return Object.entries(values).flatMap(([key, value]) =>
    isMap(value) && Object.keys(value).length > 0 ? leavesOf(value, [...path, key]) : [[...path, key]],
  );
}

export function withLeaf(values: ValueMap, path: readonly string[], leaf: Value): ValueMap {
  const patch = path.reduceRight((inner: Value, key) => Object.fromEntries([[key, inner]]), leaf);
  return isMap(patch) ? overlay(values, patch) : values;
}

/** Values under which a chart sees `replacement` for its defaults, as it does with --reuse-values. */
export function withOtherDefaults({ defaults, subcharts }: Chart, replacement: ValueMap, given: ValueMap): ValueMap {
  const erasing = (own: ValueMap, other: ValueMap): ValueMap =>
    Object.fromEntries(
      Object.entries(own).map(([key, value]) => [
        key,
        isMap(value) && isMap(valueAt(other, key)) ? erasing(value, mapAt(other, key)) : null,
      ]),
    );
  const own = Object.fromEntries(
    Object.entries(defaults).filter(([key]) => !subcharts.some(({ name }) => name === key)),
  );
  const wanted = overlay(replacement, given);
  return overlay(erasing(own, wanted), wanted);
}
