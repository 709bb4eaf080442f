import { groupBy } from "../core/collections.js";
import { compareText } from "../core/words.js";
import { childPath, entryType, listFolder, readFile } from "./files.js";
import type { Entry, EntryType } from "./files.js";
import { InputError } from "./input-error.js";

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

/** Files that are in memory, by their paths below `root`. */
export function memoryFolder(root: string, files: ReadonlyMap<string, Uint8Array>): Folder {
  const below = (name: string): string[] => {
    const prefix = name === "" || name === "." ? "" : `${name}/`;
    return [...files.keys()].filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  };
  return {
    pathOf: (name) => childPath(root, name),
    typeOf: (name) => (files.has(name) ? "file" : name === "" || below(name).length > 0 ? "folder" : "missing"),
    list: (name) =>
      [...groupBy(below(name), (path) => path.split("/", 1).join(""))]
        .map(([entry, [path]]): Entry => ({ name: entry, type: path === entry ? "file" : "folder", isLink: false }))
        .toSorted((a, b) => compareText(a.name, b.name)),
    read(name) {
      const bytes = files.get(name);
      if (!bytes) throw new InputError("access", "it does not exist");
      return bytes;
    },
  };
}
