import type { ObjectRef } from "../../../core/finding.js";
import { isMap, valueAt } from "../../../core/value.js";
import type { Value, ValueMap } from "../../../core/value.js";
import { writeYaml } from "../../../input/yaml/write.js";
import { containersOf } from "../../../k8s/containers.js";
import { indexDefinitions } from "../../../k8s/crd/definitions.js";
import { CRD_KIND } from "../../../k8s/crd/model.js";
import type { KubeObject } from "../../../k8s/object.js";
import { groupKindOf } from "../../../k8s/resource.js";
import { isNamespacedByName } from "../../../k8s/scope.js";
import { deletesClaims } from "../installation/claims.js";
import { holdsData, isKeptByRequest, KAPP_DELETE_STRATEGY, OWNER } from "../installation/marks.js";
import { relocated } from "../source.js";
import type { BundleSource } from "../source.js";
import { readObjects } from "./read.js";

/** What is judged, and then deployed as it is. */
export interface FinalManifest {
  /** Namespaces and CRDs, which the others may need. */
  foundation: string;
  rest: string;
  /** Read back from those two texts. */
  objects: KubeObject[];
  /** Whether one of its CRDs defines the kind. */
  defines: (ref: ObjectRef) => boolean;
}

/** The lines of a finding there are those of what `cnab render` prints. */
export const FINAL_FILE = "<manifest>";

export function toStream(values: readonly Value[]): string {
  return values.map((value) => `---\n${writeYaml(value)}`).join("");
}

/** Copies, with each image that has moved under its new name. */
export function withRelocatedImages(objects: readonly KubeObject[], source: BundleSource): Value[] {
  return objects.map(({ typedValue }) => {
    const value = structuredClone(typedValue);
    for (const { container, image } of containersOf(value)) container.image = relocated(source, image);
    return value;
  });
}

export interface Placement {
  namespace: string;
  /** `NAMESPACE/NAME`. */
  owner: string;
  /** By the cluster's own word, if there is one to ask. */
  isNamespaced?: (ref: ObjectRef) => boolean | undefined;
  isForKapp: boolean;
}

const isFoundation = ({ ref }: KubeObject): boolean => ["Namespace", CRD_KIND].includes(groupKindOf(ref));

/** Gives each object its namespace and its owner. Throws a `Refusal`. */
export function finishManifest(
  objects: readonly KubeObject[],
  { namespace, owner, isNamespaced, isForKapp }: Placement,
): FinalManifest {
  const definitionsOf = indexDefinitions(objects.filter(({ ref }) => groupKindOf(ref) === CRD_KIND));
  const mark = ({ ref, typedValue }: KubeObject): Value => {
    const mapAt = (...keys: string[]): ValueMap => {
      const found = valueAt(typedValue, ...keys);
      return isMap(found) ? found : {};
    };
    const { namespace: _, ...metadata } = mapAt("metadata");
    const isScoped = isNamespaced?.(ref) ?? definitionsOf(ref)[0]?.isNamespaced ?? isNamespacedByName(ref) ?? true;
    // kapp prunes by itself, and would delete what we keep.
    const isOrphan =
      isForKapp && (holdsData(ref) || isKeptByRequest(typedValue) || deletesClaims(typedValue, "whenDeleted"));
    const annotations = {
      ...mapAt("metadata", "annotations"),
      [OWNER]: owner,
      ...(isOrphan && { [KAPP_DELETE_STRATEGY]: "orphan" }),
    };
    return {
      ...mapAt(),
      metadata: { ...metadata, ...(isScoped && { namespace: ref.namespace ?? namespace }), annotations },
    };
  };
  const foundation = toStream(objects.filter(isFoundation).map(mark));
  const rest = toStream(objects.filter((object) => !isFoundation(object)).map(mark));
  return {
    foundation,
    rest,
    defines: (ref) => definitionsOf(ref).length > 0,
    objects: readObjects([{ file: FINAL_FILE, bytes: Buffer.from(foundation + rest) }]),
  };
}
