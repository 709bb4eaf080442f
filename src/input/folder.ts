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

/** For a folder that several readers go through in turn. Each file is read once, and each folder listed once. */
export function remembering(folder: Folder): Folder {
  const contents = new Map<string, Uint8Array>();
  const listings = new Map<string, Entry[]>();
  return {
    ...folder,
    list(name) {
      const entries = listings.get(name) ?? folder.list(name);
      listings.set(name, entries);
      return [...entries];
    },
    read(name) {
      const bytes = contents.get(name) ?? folder.read(name);
      contents.set(name, bytes);
      return bytes;
    },
  };
}

export function subfolder(parent: Folder, path: string): Folder {
  const within = (name: string): string => childPath(path, name);
  return {
    pathOf: (name) => parent.pathOf(within(name)),
    typeOf: (name) => parent.typeOf(within(name)),
    list: (name) => parent.list(within(name)),
    read: (name) => parent.read(within(name)),
  };
}

export function diskFolder(root: string): Folder {
  return {
    pathOf: (name) => childPath(root, name),
    typeOf: (name) => entryType(childPath(root, name)),
    list: (name) => listFolder(childPath(root, name)),
    read: (name) => readFile(childPath(root, name)),
  };
}
