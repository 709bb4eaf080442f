import type { Reported } from "../../core/check.js";
import { isMap, listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value } from "../../core/value.js";
import { formatNumber, quote } from "../../core/words.js";
import { foreignFields } from "../../k8s/managed-fields.js";
import type { KubeObject } from "../../k8s/object.js";
import { LAST_APPLIED } from "../../k8s/resource.js";
import type { ApplyMethod } from "../choices.js";
import type { Fault } from "../fault.js";
import type { Request } from "../request.js";
import { ANNOTATIONS_LIMIT_BYTES } from "../validate/labels.js";
import { holderOfLongKey, LONGEST_KEY, sizeFault } from "./size.js";
import { applierOf, isFetched, managerOf } from "./stored.js";

export const applyRefused: Reported = {
  id: "k8s/apply-refused",
  severity: "error",
  summary:
    "An object is valid, but cannot be installed in the chosen way: by create, client-side or server-side apply.",
  why: "Each way has demands of its own, such as a name, a size, or no trace of an earlier life in a cluster.",
  remedy: "Change what the finding names, or apply the object in another way. `--apply` says which way is used.",
};

export const fieldConflict: Reported = {
  id: "k8s/field-conflict",
  severity: "error",
  summary: "An object sets a field that another field manager owns, to another value.",
  why: "Server-side apply refuses it unless it is forced, and the other manager may then change the field back.",
  remedy: "Leave the field out of the manifest, or apply with --force-conflicts.",
};

const EXPORTED = "Remove it. It is left over from the cluster that the object was exported from.";

const NAME_TAKEN: Fault = {
  check: { ...applyRefused, variant: "name-taken" },
  path: ["metadata", "name"],
  problem: "is taken by an object that is stored already",
  fix: "Apply the object instead, or delete the stored one first.",
};

function inMetadata(key: string, problem: string, fix: string): Fault {
  return { check: applyRefused, path: ["metadata", key], problem, fix };
}

/** Without one, `faultsOfMethod` finds nothing in a small, new object. */
export function hasFieldOfMethods({ value }: KubeObject): boolean {
  const metadata = isMap(value) ? value.metadata : undefined;
  if (!isMap(metadata)) return false;
  return (metadata.generateName ?? metadata.managedFields ?? metadata.resourceVersion ?? metadata.uid) !== undefined;
}

/** What a way of applying refuses in an object of any kind. */
export function faultsOfMethod({ object, stored }: Request, method: ApplyMethod, isSurelySmall = false): Fault[] {
  const metadata = valueAt(object.value, "metadata");
  const faults: Fault[] = [];
  if (method !== "create" && object.ref.name === "" && stringAt(metadata, "generateName") !== "")
    faults.push(
      inMetadata("generateName", "cannot take the place of a name", "Set metadata.name, or use `kubectl create`."),
    );
  if (method === "create" && stored && !applierOf(stored)) faults.push(NAME_TAKEN);
  if (method === "server-side" && listAt(metadata, "managedFields").length > 0)
    faults.push(inMetadata("managedFields", "must not be set", EXPORTED));

  for (const key of ["resourceVersion", "uid"] as const) {
    const given = stringAt(metadata, key);
    const fault = given === "" ? undefined : identityFault(key, given, stored, method);
    if (fault) faults.push(fault);
  }
  const tooLarge = isSurelySmall ? undefined : sizeFault(object);
  if (tooLarge) faults.push(tooLarge);
  else if (method === "client-side" && !isSurelySmall) faults.push(...annotationFaults(object.value));
  if (method === "server-side" && !isSurelySmall) faults.push(...longKeyFaults(object.value));
  if (method === "server-side" && stored) faults.push(...conflicts(object, stored));
  return faults;
}

function identityFault(
  key: "resourceVersion" | "uid",
  given: string,
  stored: KubeObject | undefined,
  method: ApplyMethod,
): Fault | undefined {
  if (key === "resourceVersion" && given === "0") return undefined;
  if (stored) {
    if (given === stringAt(stored.value, "metadata", key)) return undefined;
    return { ...inMetadata(key, "must be that of the stored object", EXPORTED), isWarning: !isFetched(stored) };
  }
  if (key === "uid" || !/^\d+$/.test(given))
    return method === "server-side" ? inMetadata(key, "must not be set in a new object", EXPORTED) : undefined;
  const problem = "is refused in a new object, unless the client takes it off as kubectl does";
  return method === "create" ? { ...inMetadata(key, problem, EXPORTED), isWarning: true } : undefined;
}

function longKeyFaults(value: Value): Fault[] {
  const path = holderOfLongKey(value);
  const problem = `has a key of more than ${formatNumber(LONGEST_KEY)} characters`;
  return path ? [{ check: applyRefused, path, problem, fix: "Shorten the key." }] : [];
}

/** kubectl keeps the whole manifest in an annotation. */
function annotationFaults(value: Value): Fault[] {
  const annotations = valueAt(value, "metadata", "annotations");
  const others = Object.entries(isMap(annotations) ? annotations : {}).filter(([key]) => key !== LAST_APPLIED);
  const json = JSON.stringify(value, (key, inner: Value) => {
    if (key === LAST_APPLIED) return undefined;
    return typeof inner === "bigint" ? Number(inner) : inner;
  });
  // Go writes each of these as six characters.
  const escaped = json.replaceAll(/[<>&]/g, "......");
  const own = others.reduce(
    (sum, [key, text]) => sum + Buffer.byteLength(key + (typeof text === "string" ? text : "")),
    0,
  );
  const bytes = own + Buffer.byteLength(LAST_APPLIED + escaped);
  if (bytes <= ANNOTATIONS_LIMIT_BYTES || own > ANNOTATIONS_LIMIT_BYTES) return [];
  const problem = `would take ${formatNumber(bytes)} bytes with kubectl's copy of the object, over the limit of ${formatNumber(ANNOTATIONS_LIMIT_BYTES)}`;
  return [inMetadata("annotations", problem, "Apply it with --server-side, or in Argo CD with ServerSideApply=true.")];
}

/** Only a warning where the applier is a guess, since Flux and others force their way. */
function conflicts(object: KubeObject, stored: KubeObject): Fault[] {
  const [manager, applier] = [managerOf(stored), applierOf(stored)];
  if (manager === undefined || applier?.isForced) return [];
  return foreignFields({ before: applier?.manifest, after: object.value, live: stored.value }, manager).map(
    (field) => ({
      check: fieldConflict,
      path: field.path,
      problem: `is owned by the field manager ${quote(field.manager)}, which has given it another value`,
      fix: fieldConflict.remedy,
      isWarning: !applier,
    }),
  );
}
