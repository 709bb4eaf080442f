import { DYN, objectType, objectWith, STRING } from "../types.js";
import type { CelType } from "../types.js";
import type { Functions } from "./functions.js";

// What a policy's mutations may use, and no other expression.

/** The server compiles a policy without a schema, so an `Object` may have any field. */
export function patchTypeNamed(name: string): CelType | undefined {
  if (name === "JSONPatch")
    return { ...objectWith({ op: STRING, from: STRING, path: STRING, value: DYN }), kind: name };
  return /^Object(?:\.|$)/.test(name) ? { ...objectType(() => DYN), kind: name } : undefined;
}

export const patchFunctions = (): Functions => ({
  "jsonpatch.escapeKey(string): string": (key: string) => key.replaceAll("~", "~0").replaceAll("/", "~1"),
});
