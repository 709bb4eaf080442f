import { once } from "../../core/collections.js";
import type { ObjectRef } from "../../core/finding.js";
import { stringAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import { groupKindOf } from "../resource.js";
import { prunesObjects, versionsOf } from "./definition.js";
import { celRules, structuralValidator } from "./validate.js";

export interface ServedVersion {
  schema: ValueMap | undefined;
  validator: () => ReturnType<typeof structuralValidator>;
  hasCelRules: () => boolean;
}

export interface Definition {
  name: string;
  isNamespaced: boolean;
  prunes: boolean;
  served: Map<string, ServedVersion>;
}

/** CRDs by the kind that they define. A schema is prepared when an object first needs it. */
export class CrdIndex {
  readonly #byKind = new Map<string, Definition[]>();

  constructor(crds: Iterable<Value> = []) {
    for (const crd of crds) this.add(crd);
  }

  add(crd: Value): void {
    const key = `${stringAt(crd, "spec", "names", "kind")}.${stringAt(crd, "spec", "group")}`;
    const served = versionsOf(crd)
      .filter(({ isServed }) => isServed)
      .map(({ name, schema }): [string, ServedVersion] => [
        name,
        {
          schema,
          validator: once(() => structuralValidator(schema ?? {})),
          hasCelRules: once(() => celRules(schema).length > 0),
        },
      ]);
    const isNamespaced = stringAt(crd, "spec", "scope") !== "Cluster";
    const definition = {
      name: stringAt(crd, "metadata", "name"),
      isNamespaced,
      prunes: prunesObjects(crd),
      served: new Map(served),
    };
    this.#byKind.set(key, [...(this.#byKind.get(key) ?? []), definition]);
  }

  /** A repository may keep several releases of one CRD. */
  definitionsOf(ref: Pick<ObjectRef, "apiVersion" | "kind">): readonly Definition[] {
    return this.#byKind.get(groupKindOf(ref)) ?? [];
  }
}
