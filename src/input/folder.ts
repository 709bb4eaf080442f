import { childPath, entryType, listFolder, readFile } from "./files.js";
import type { Entry, EntryType } from "./files.js";

/** A tree of files, wherever it is kept. Names are relative to it and use `/`; "" is the folder itself. */
export interface Folder {
  /** The name of an entry as reports show it. */
  pathOf(name: string): string;
  typeOf(name: string): EntryType;
  list(name: string): Entry[];
  read(name: string): Uint8Array;
}

export function diskFolder(root: string): Folder {
  return {
    pathOf: (name) => childPath(root, name),
    typeOf: (name) => entryType(childPath(root, name)),
    list: (name) => listFolder(childPath(root, name)),
    read: (name) => readFile(childPath(root, name)),
  };
}
