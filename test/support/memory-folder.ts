import { memoryFolder as folderOver } from "../../src/input/folder.js";

/** A `Folder` over an object of names and contents. */
export const memoryFolder = (root, files) =>
  folderOver(root, new Map(Object.entries<any>(files).map(([name, content]) => [name, Buffer.from(content)])));
