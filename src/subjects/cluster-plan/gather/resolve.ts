import { dirname, resolve } from "node:path";
import { LookupError } from "../../../core/errors.js";
import { decodeText } from "../../../input/encoding.js";
import { readFile } from "../../../input/files.js";
import { attempt, InputError } from "../../../input/input-error.js";
import type { Cluster } from "../document/cluster.js";
import { parseReference } from "../document/references.js";

export function besideDocument({ source }: Cluster, path: string): string {
  return resolve(dirname(source.file), path);
}

/** The value that a reference leads to, without its final line end. Throws a `LookupError`, which never shows it. */
export function resolveReference(cluster: Cluster, field: string, reference: string): string {
  const { scheme, target = "" } = parseReference(reference) ?? {};
  const refuse = (cause: string): never => {
    throw new LookupError(`${field} cannot be resolved: ${cause}`);
  };
  let value: string | InputError = target;
  if (scheme === "env") value = process.env[target] ?? refuse(`the variable ${target} is not set`);
  else if (scheme === "file") value = attempt(() => decodeText(readFile(besideDocument(cluster, target))));
  else if (scheme !== "literal") refuse("sops:// is not supported; decrypt it to a file, and use file://");
  if (value instanceof InputError) return refuse(`${target} cannot be read, as ${value.message}`);
  return value.replaceAll("\r\n", "\n").replace(/\n$/, "") || refuse("it is empty");
}
