import { createHmac, randomBytes } from "node:crypto";
import { isMap, stringAt } from "../core/value.js";
import type { Value, ValueMap } from "../core/value.js";
import { secretData } from "../k8s/resource.js";
import { namesPassword } from "../k8s/secret-words.js";

// A chart can put a password into an object's name. Facts are found by name, and objects refer to each other by name, so
// such a name is changed throughout a snapshot, to one of the same length.

/** A shorter password stands in a name by chance, as `admin` does. Only a second render can show otherwise. */
const SHORTEST_PASSWORD = 8;
const FREE_KEYS = new Set(["annotations", "labels", "data", "stringData", "binaryData", "managedFields"]);
const LETTERS = "bcdfghjklmnpqrstvwxz";

/** For each name that holds a password or one of the `parts`, the name to save in its place. */
export function renamesFor(
  objects: readonly ValueMap[],
  parts: ReadonlySet<string>,
  given: string,
): Map<string, string> {
  const passwords = objects
    .filter(({ kind }) => kind === "Secret")
    .flatMap((secret) => Object.entries(secretData(secret)).filter(([key]) => namesPassword(key)))
    .map(([, encoded]) => Buffer.from(encoded, "base64").toString().trim().toLowerCase())
    .filter(({ length }) => length >= SHORTEST_PASSWORD);
  const names = new Set(objects.map((object) => stringAt(object, "metadata", "name")));
  const allNames = [...names].join("\n");
  const suspects = [...passwords, ...parts].filter((part) => allNames.includes(part));
  if (suspects.length === 0) return new Map();

  // A password such as "postgres" names things for another reason, and changing those names would give it away.
  const common = [given, ...objects.flatMap((object) => [...vocabularyOf(object)])].join("\n").toLowerCase();
  const secret = suspects.filter((part) => !common.includes(part)).toSorted((a, b) => b.length - a.length);
  const key = randomBytes(32);
  const renames = [...names].map((name): [string, string] => [
    name,
    secret.reduce((rest, part) => rest.replaceAll(part, () => lettersFor(part, key)), name),
  ]);
  return new Map(renames.filter(([name, other]) => name !== other));
}

/** Namespaces, kinds, images, and the names of fields. */
function* vocabularyOf(value: Value): Generator<string> {
  if (Array.isArray(value)) for (const item of value) yield* vocabularyOf(item);
  if (!isMap(value)) return;
  for (const [key, inner] of Object.entries(value)) {
    if (FREE_KEYS.has(key)) continue;
    yield key;
    if (typeof inner === "string" && ["namespace", "apiVersion", "kind", "image"].includes(key)) yield inner;
    yield* vocabularyOf(inner);
  }
}

function lettersFor(part: string, key: Uint8Array): string {
  const digest = createHmac("sha512", key).update(part).digest();
  return Array.from(part, (_, index) => LETTERS[digest.readUInt8(index % digest.length) % LETTERS.length]).join("");
}

/** Also where a name is a part of a longer text, such as a path or a host's name. */
export function withRenames(text: string, renames: ReadonlyMap<string, string>): string {
  const longestFirst = [...renames].toSorted(([a], [b]) => b.length - a.length);
  return longestFirst.reduce((rest, [name, other]) => rest.replaceAll(name, () => other), text);
}
