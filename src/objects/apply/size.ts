import { isMap, valueAt } from "../../core/value.js";
import type { Path, Value } from "../../core/value.js";
import { formatNumber } from "../../core/words.js";
import type { KubeObject } from "../../k8s/object.js";
import { isBuiltIn } from "../../k8s/resource.js";
import { SKIM_SCHEMAS } from "../../k8s/shapes/crd.js";
import { invalidValue } from "../fault.js";
import type { Fault } from "../fault.js";

const MEBIBYTE = 1024 * 1024;
const LARGEST_REQUEST = 3 * MEBIBYTE;
const LARGEST_IN_ETCD = 1.5 * MEBIBYTE;

/** Server-side apply reads the request as YAML, in which a key and its quotes end after 1,024 characters. */
export const LONGEST_KEY = 1022;

/** These have a lower limit of their own. */
const LIMITED_KINDS = new Set(["ConfigMap", "Secret"]);

/** The least that an object takes: as JSON, and in its values alone. */
interface Size {
  json: number;
  values: number;
}

/** For an object that is too large to be sent or stored, in whichever way it is applied. */
export function sizeFault({ ref, value, origin }: KubeObject): Fault | undefined {
  const size = { json: 0, values: 0 };
  measure(value, size, ref.kind === "CustomResourceDefinition" && mayBeTooLarge(origin.source?.document.text ?? ""));
  if (size.json <= LARGEST_IN_ETCD || (isBuiltIn(ref) && LIMITED_KINDS.has(ref.kind))) return undefined;

  // Other built-in kinds are stored as protobuf, which has no names of fields.
  const stored = isBuiltIn(ref) && ref.kind !== "CustomResourceDefinition" ? size.values : size.json;
  const isTooLargeToSend = size.json > LARGEST_REQUEST;
  if (!isTooLargeToSend && stored <= LARGEST_IN_ETCD) return undefined;
  const limit = isTooLargeToSend ? "the API server's limit of 3 MiB" : "etcd's usual limit of 1.5 MiB";
  return {
    check: invalidValue,
    path: [valueAt(value, "spec") === undefined ? "metadata" : "spec"],
    problem: `belongs to an object of ${formatNumber(size.json)} bytes, which is over ${limit}`,
    fix: "Make the object smaller than 1.5 MiB, or split it. No way of applying takes it as it is.",
  };
}

/** The path of the first map that has a key which is too long for server-side apply. */
export function holderOfLongKey(value: Value | undefined): Path | undefined {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      const inner = holderOfLongKey(item);
      if (inner) return [index, ...inner];
    }
  } else if (isMap(value) && !SKIM_SCHEMAS.vouchesFor(value)) {
    for (const key in value) {
      if (key.length > LONGEST_KEY && Array.from(key).length > LONGEST_KEY) return [];
      const inner = holderOfLongKey(value[key]);
      if (inner) return [key, ...inner];
    }
  }
  return undefined;
}

/** Most of a CRD's YAML is indentation. In JSON, a line gains at most four quotes and a comma. */
function mayBeTooLarge(yaml: string): boolean {
  return yaml.length > LARGEST_IN_ETCD / 2 && Buffer.byteLength(yaml.replaceAll(/\n\s*/g, '"""",')) > LARGEST_IN_ETCD;
}

/** A bundle's schema that was only skimmed is left out unless it matters, since building it costs more than all else. */
function measure(value: Value, size: Size, withSkimmed: boolean): void {
  if (Array.isArray(value)) {
    size.json += 1 + value.length;
    for (const item of value) measure(item, size, withSkimmed);
  } else if (isMap(value)) {
    if (!withSkimmed && SKIM_SCHEMAS.vouchesFor(value)) return;
    size.json += 1;
    for (const key in value) {
      size.json += key.length + '"":,'.length;
      measure(value[key] ?? null, size, withSkimmed);
    }
  } else if (typeof value === "string") {
    const bytes = Buffer.byteLength(value);
    size.json += bytes + '""'.length;
    size.values += bytes;
  } else {
    size.json += String(value).length;
  }
}
