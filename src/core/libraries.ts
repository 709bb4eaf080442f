import { createRequire } from "node:module";
import { once } from "./collections.js";

/** Loads a library at its first use. Most runs need few of them, and each takes as long as judging a small file. */
// oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- the caller knows the library's type
export function whenNeeded<Library>(name: string): () => Library {
  return once((): Library => createRequire(import.meta.url)(name));
}
