import { groupBy } from "../core/collections.js";
import type { KubeObject } from "../k8s/object.js";
import { groupKindOf } from "../k8s/resource.js";
import { foldersAbove } from "./repository.js";

export interface Wanted {
  /** Such as `ConfigMap` or `GitRepository.source.toolkit.fluxcd.io`. */
  groupKind: string;
  name: string;
  namespace: string | undefined;
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  const list = lists.get(key) ?? [];
  list.push(item);
  lists.set(key, list);
}

const keyOf = ({ groupKind, name }: Omit<Wanted, "namespace">): string => `${groupKind} ${name}`;

/** Objects by kind and name. One that names no namespace is taken to be in any. */
export class ObjectsByName {
  readonly #byName = new Map<string, KubeObject[]>();
  readonly #byNamespace = new Map<string, KubeObject[]>();
  readonly #byKind = new Map<string, KubeObject[]>();

  add(objects: Iterable<KubeObject>): this {
    for (const object of objects) {
      const { name, namespace = "" } = object.ref;
      const groupKind = groupKindOf(object.ref);
      append(this.#byName, keyOf({ groupKind, name }), object);
      append(this.#byNamespace, `${namespace} ${keyOf({ groupKind, name })}`, object);
      append(this.#byKind, groupKind, object);
    }
    return this;
  }

  /** One in the very namespace comes first. */
  find(wanted: Wanted): KubeObject | undefined {
    const { namespace = "" } = wanted;
    const inNamespace = (one: string): KubeObject | undefined => this.#byNamespace.get(`${one} ${keyOf(wanted)}`)?.[0];
    return inNamespace(namespace) ?? (namespace ? inNamespace("") : this.#byName.get(keyOf(wanted))?.[0]);
  }

  ofKind(groupKind: string): readonly KubeObject[] {
    return this.#byKind.get(groupKind) ?? [];
  }
}

/** Objects as they are written. Of several with one name, the one nearest to a path is meant. */
export class WrittenObjects {
  /** Those at or below each path. */
  readonly #byPath = new Map<string, ObjectsByName>();

  add(objects: Iterable<KubeObject>): void {
    for (const [file, same] of groupBy(objects, ({ origin }) => origin.source?.file ?? ""))
      for (const path of outwardFrom(file))
        this.#byPath.set(path, (this.#byPath.get(path) ?? new ObjectsByName()).add(same));
  }

  nearest(wanted: Wanted, path: string): KubeObject | undefined {
    for (const around of outwardFrom(path)) {
      const object = this.#byPath.get(around)?.find(wanted);
      if (object) return object;
    }
    return undefined;
  }

  /** The nearest come first, and again with each folder further out. */
  *ofKind(groupKind: string, path: string): Generator<KubeObject> {
    for (const around of outwardFrom(path)) yield* this.#byPath.get(around)?.ofKind(groupKind) ?? [];
  }
}

/** It ends with "", which stands for the whole disk. */
function outwardFrom(path: string): string[] {
  return [...foldersAbove(path).toReversed(), ""];
}
