import { reserve } from "../core/memory.js";
import { isMap, valueAt, valueAtPath } from "../core/value.js";
import type { Path, Value, ValueMap } from "../core/value.js";
import { KubeObject, objectOf } from "../k8s/object.js";
import type { Origin } from "../k8s/origin.js";

/** For a part of an object, such as the values of a release. */
export function originBelow({ origin }: KubeObject, ...start: Path): Origin {
  return { place: (path, excerpt) => origin.place([...start, ...path], excerpt) };
}

export function mapAt(value: Value | undefined, ...keys: string[]): ValueMap {
  const found = valueAt(value, ...keys);
  return isMap(found) ? found : {};
}

/** Those of the keys that are set to something. */
export function pick(map: ValueMap, keys: readonly string[]): ValueMap {
  return Object.fromEntries(Object.entries(map).filter(([key, value]) => keys.includes(key) && (value ?? "") !== ""));
}

/** Labels and annotations that a controller puts on an object. */
export interface AddedMetadata {
  value: ValueMap;
  origin: Origin;
}

export function withMetadata(object: KubeObject, added: AddedMetadata): KubeObject {
  const { value, ref, origin } = object;
  if (!isMap(value)) return object;
  const metadata = { ...mapAt(value, "metadata") };
  for (const field of ["labels", "annotations"]) {
    const more = mapAt(added.value, field);
    const isMapOrAbsent = isMap(metadata[field] ?? {});
    if (isMapOrAbsent && Object.keys(more).length > 0) metadata[field] = { ...mapAt(metadata, field), ...more };
  }
  return new KubeObject({ ...value, metadata }, ref, {
    place(path, excerpt) {
      const isAdded = path[0] === "metadata" && path.length === 3 && valueAtPath(added.value, path.slice(1));
      return isAdded ? { ...added.origin.place(path.slice(1), excerpt), path } : origin.place(path, excerpt);
    },
  });
}

export function namespaceMadeBy(declaration: KubeObject, name: string, metadata: ValueMap = {}): KubeObject {
  const value = { apiVersion: "v1", kind: "Namespace", metadata: { ...metadata, name } };
  return objectOf(value, { place: () => declaration.atKey("spec") });
}

/** Changes every text within a value, and every key. */
export function mapTexts(value: Value, change: (text: string) => string): Value {
  reserve();
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [change(key), mapTexts(inner, change)]));
}
