import type { Entry } from "../../../input/files.js";
import type { Folder } from "../../../input/folder.js";
import { attempt, InputError } from "../../../input/input-error.js";
import { isVersionName } from "../repo/layout.js";

const CATALOG_NAME = /^(?:catalog|index)\.(?:ya?ml|json)$/;

/** Other tools have files of these names too, so the content decides. */
export function isCatalogFile(folder: Folder, name: string): boolean {
  const bytes = CATALOG_NAME.test(name.split("/").at(-1) ?? "") ? attempt(() => folder.read(name)) : undefined;
  if (!bytes || bytes instanceof InputError) return false;
  return /schema"?\s*:\s*["']?olm\.(?:package|channel|bundle)\b/i.test(
    Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1"),
  );
}

/** A package's catalog, or a folder of nothing but those. The root of a git repository holds too much else. */
export function looksLikeCatalog(folder: Folder, entries: readonly Entry[]): boolean {
  const holdsCatalog = (parent: string, names: readonly Entry[]): boolean =>
    names.some(({ name }) => isCatalogFile(folder, parent + name));
  const visible = entries.filter(({ name }) => name !== ".indexignore");
  if (entries.some(({ name }) => name === ".git")) return false;
  if (holdsCatalog("", entries)) return true;
  // Folders that are named after versions are catalogs of their own, with the same packages.
  const isPackage = ({ name, type }: Entry): boolean => type === "folder" && !isVersionName(name);
  return (
    visible.length > 0 &&
    visible.every(isPackage) &&
    visible.every(({ name }) => holdsCatalog(`${name}/`, folder.list(name)))
  );
}
