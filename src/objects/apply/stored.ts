import { isMap, listAt, setKey, stringAt, valueAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import { tryParseJson } from "../../input/json.js";
import { KubeObject } from "../../k8s/object.js";
import { FETCHED } from "../../k8s/origin.js";
import { annotationOf, LAST_APPLIED } from "../../k8s/resource.js";
import type { ApplyMethod } from "../choices.js";
import { merge, withoutNulls } from "./merge.js";
import type { MergeRules } from "./merge.js";

/** What a subject knows of the tool that is about to update an object. */
export interface Applier {
  /** Its name in `managedFields`. */
  manager: string;
  /** What it applied last, if it keeps that itself, as Helm does. */
  manifest?: Value;
  /** Whether it takes over fields that other managers own. */
  isForced?: boolean;
}

/**
 * A stored object whose applier is known. Under the method `create` such an object is patched in three ways,
 * with no annotation, which is what Helm does without server-side apply.
 */
export class AppliedObject extends KubeObject {
  constructor(
    { value, ref, origin }: KubeObject,
    readonly applier: Applier,
  ) {
    super(value, ref, origin);
  }
}

export function applierOf(stored: KubeObject): Applier | undefined {
  return stored instanceof AppliedObject ? stored.applier : undefined;
}

/** Whether a server gave it, if only by way of a file. It then has its defaults, and all that others have set. */
export function isFetched({ origin, value }: KubeObject): boolean {
  return origin === FETCHED || listAt(value, "metadata", "managedFields").length > 0;
}

function entriesOf(stored: KubeObject): Value[] {
  return listAt(stored.value, "metadata", "managedFields").filter(
    (entry) => stringAt(entry, "subresource") !== "status",
  );
}

/** Unless the subject says, the applier is taken to be the tool that has applied the most fields before. */
export function managerOf(stored: KubeObject): string | undefined {
  const known = applierOf(stored)?.manager;
  if (known !== undefined) return known;
  const sizeOf = (entry: Value): number => JSON.stringify(valueAt(entry, "fieldsV1") ?? {}).length;
  const entries = entriesOf(stored).toSorted((a, b) => sizeOf(b) - sizeOf(a));
  const entry = entries.find((one) => stringAt(one, "operation") === "Apply") ?? entries[0];
  return entry === undefined ? undefined : stringAt(entry, "manager");
}

export interface Update {
  applied: Value;
  stored: KubeObject;
  /** The value of `stored` with the server's defaults. */
  live: Value;
  method: ApplyMethod;
}

export function lastAppliedOf(stored: KubeObject): Value | undefined {
  const manifest = applierOf(stored)?.manifest ?? (isFetched(stored) ? undefined : stored.value);
  return manifest ?? tryParseJson(annotationOf(stored.value, LAST_APPLIED));
}

/** What the server validates after the update. `rules` are those of the method. */
export function mergeWithStored({ applied, stored, live, method }: Update, rules: MergeRules): Value {
  const previous = lastAppliedOf(stored);
  if (method !== "server-side") return withoutNulls(merge({ live, previous, applied, isPatch: true }, rules) ?? null);

  const manager = managerOf(stored);
  const entries = entriesOf(stored);
  const isOwn = (entry: Value): boolean => stringAt(entry, "manager") === manager;
  const partOwnedBy = (owners: Value[]): Value | undefined =>
    ownedPart(stored.value, owners.map((entry) => valueAt(entry, "fieldsV1")).filter(isMap));
  const sides = {
    live,
    applied,
    previous: entries.some(isOwn) ? partOwnedBy(entries.filter(isOwn)) : previous,
    shared: partOwnedBy(entries.filter((entry) => !isOwn(entry))),
  };
  return merge(sides, rules) ?? null;
}

/** The part of `value` that any of `owned` names: fields as `f:NAME`, and items as `k:KEYS` or `v:VALUE`. */
function ownedPart(value: Value | undefined, owned: readonly ValueMap[]): Value | undefined {
  if (owned.length === 0 || value === undefined) return undefined;
  const entries = owned.flatMap((fields) => Object.entries(fields));
  if (entries.length === 0) return isMap(value) ? {} : value;
  if (isMap(value)) {
    const part: ValueMap = {};
    for (const key in value) {
      const inner = ownedPart(value[key], owned.map((fields) => valueAt(fields, `f:${key}`)).filter(isMap));
      if (inner !== undefined) setKey(part, key, inner);
    }
    return part;
  }
  const selectors = entries.map(([name, fields]) => ({ wanted: tryParseJson(name.slice(2)), fields }));
  return listAt(value).flatMap((item) => {
    const matching = selectors.filter(({ wanted }) =>
      isMap(wanted)
        ? Object.keys(wanted).every((key) => (valueAt(item, key) ?? wanted[key]) === wanted[key])
        : wanted === item,
    );
    const part = ownedPart(item, matching.map(({ fields }) => fields).filter(isMap));
    const keys = matching[0]?.wanted;
    return part === undefined ? [] : [isMap(part) && isMap(keys) ? { ...keys, ...part } : part];
  });
}
