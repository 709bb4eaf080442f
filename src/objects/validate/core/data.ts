import { isMap, setKey, valueAt } from "../../../core/value.js";
import type { Path, ValueMap } from "../../../core/value.js";
import { formatNumber } from "../../../core/words.js";
import { tryParseJson } from "../../../input/json.js";
import type { ConfigMap, Secret } from "../../../k8s/api/core-v1.js";
import { isUnchanged } from "../../update/difference.js";
import type { KindRules } from "../kind-rules.js";
import { DATA_KEY } from "../text-rules.js";
import type { Validation } from "../validation.js";

const LIMIT_BYTES = 1024 * 1024;
const ACCOUNT_ANNOTATION = "kubernetes.io/service-account.name";
const RECREATE = "Give it a new name, or delete the object and create it again.";

type Entries = Record<string, string>;

function sizeOf(entries: Entries | undefined, encoding: "utf8" | "base64"): number {
  return Object.values(entries ?? {}).reduce((sum, text) => sum + Buffer.byteLength(text, encoding), 0);
}

function validateSize(bytes: number, key: string, v: Validation): void {
  if (bytes <= LIMIT_BYTES) return;
  const problem = `takes ${formatNumber(bytes)} bytes, over the limit of ${formatNumber(LIMIT_BYTES)}`;
  v.add({ path: [key], problem, fix: "Split it into several objects, or keep the data in a volume." });
}

function keepsFrozen(object: ValueMap, changedField: string | undefined, v: Validation): void {
  if (!object.immutable) v.badChange(object, "immutable", "cannot be turned off again", RECREATE);
  if (changedField)
    v.badChange(object, changedField, "cannot be changed, because the stored object is immutable", RECREATE);
}

export const CONFIG_MAP: KindRules<ConfigMap> = {
  validate({ data, binaryData }, v) {
    v.eachKey(data, DATA_KEY);
    v.eachKey(binaryData, DATA_KEY);
    if (data && binaryData)
      for (const key in binaryData)
        if (Object.hasOwn(data, key)) v.badKey(binaryData, key, "is also a key of data", "Keep one of the two.");
    validateSize(sizeOf(data, "utf8") + sizeOf(binaryData, "base64"), data ? "data" : "binaryData", v);
  },
  update(map, stored, v) {
    if (!stored.immutable) return;
    const changed = (["data", "binaryData"] as const).find((key) => !isUnchanged(map[key], stored[key]));
    keepsFrozen(map, changed, v);
  },
};

export const SECRET: KindRules<Secret> = {
  defaults(secret) {
    secret.type ??= "Opaque";
    for (const [key, text] of Object.entries(secret.stringData ?? {}))
      setKey((secret.data ??= {}), key, Buffer.from(text).toString("base64"));
    delete secret.stringData;
  },
  validate(secret, v) {
    const { data = {} } = secret;
    const badKey = { problem: `is not a valid key: it ${DATA_KEY.must}`, fix: DATA_KEY.fix };
    for (const key in data) if (!DATA_KEY.test(key)) v.add({ path: pathOfKey(key, v), ...badKey });
    validateSize(sizeOf(data, "base64"), dataFieldOf(v), v);
    validateByType(secret, v);
  },
  update(secret, stored, v) {
    v.immutable(secret, stored, "type");
    if (!stored.immutable) return;
    const [data = {}, old = {}] = [secret.data, stored.data];
    const isSame = (key: string): boolean => Object.hasOwn(old, key) && bytesAt(data, key).equals(bytesAt(old, key));
    const isKept = Object.keys(data).length === Object.keys(old).length && Object.keys(data).every(isSame);
    keepsFrozen(secret, isKept ? undefined : dataFieldOf(v), v);
  },
};

const bytesAt = (data: Entries, key: string): Buffer => Buffer.from(data[key] ?? "", "base64");

/** The server moves `stringData` into `data`. A fault names the field that the manifest has. */
function dataFieldOf({ written }: Validation): string {
  return isMap(valueAt(written, "stringData")) ? "stringData" : "data";
}

function pathOfKey(key: string, v: Validation): Path {
  const field = ["stringData", "data"].find((name) => valueAt(v.written, name, key) !== undefined);
  return [field ?? dataFieldOf(v), key];
}

function validateByType(secret: Secret, v: Validation): void {
  const { data = {} } = secret;
  const when = `when type is ${secret.type}`;
  const lacks = (key: string, fix = `Add the key ${key}, or change type.`): false =>
    v.add({ path: pathOfKey(key, v), problem: `is required ${when}`, fix });

  function holdsJson(key: string): void {
    const fix = "Make it with `kubectl create secret docker-registry`.";
    if (!(key in data)) lacks(key);
    else if (!isJsonObject(bytesAt(data, key)))
      v.add({ path: pathOfKey(key, v), problem: `must be a JSON object ${when}`, fix });
  }

  switch (secret.type ?? "") {
    case "kubernetes.io/tls":
      for (const key of ["tls.crt", "tls.key"]) if (!(key in data)) lacks(key);
      break;
    case "kubernetes.io/dockercfg":
      holdsJson(".dockercfg");
      break;
    case "kubernetes.io/dockerconfigjson":
      holdsJson(".dockerconfigjson");
      break;
    case "kubernetes.io/basic-auth":
      if (!("username" in data) && !("password" in data)) lacks("username", "Add username, password or both.");
      break;
    case "kubernetes.io/ssh-auth":
      if (!data["ssh-privatekey"]) lacks("ssh-privatekey");
      break;
    case "kubernetes.io/service-account-token":
      if (!secret.metadata.annotations?.[ACCOUNT_ANNOTATION]) {
        const path = ["metadata", "annotations", ACCOUNT_ANNOTATION];
        v.add({ path, problem: `is required ${when}`, fix: "Set it to the name of the ServiceAccount." });
      }
  }
}

/** Go reads `null` into a map too. */
function isJsonObject(bytes: Buffer): boolean {
  const value = tryParseJson(bytes.toString());
  return value === null || isMap(value);
}
