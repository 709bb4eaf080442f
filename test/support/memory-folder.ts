/** A `Folder` over a map of names to contents. */
export function memoryFolder(root, files) {
  const names = Object.keys(files).toSorted();
  const below = (name) =>
    name === "" || name === "."
      ? names
      : names.filter((path) => path.startsWith(`${name}/`)).map((path) => path.slice(name.length + 1));
  const typeOf = (name) => {
    if (name in files) return "file";
    return name === "" || below(name).length > 0 ? "folder" : "missing";
  };
  return {
    pathOf: (name) => (name ? `${root}/${name}` : root),
    typeOf,
    list: (name) =>
      [...new Set(below(name).map((path) => path.split("/")[0]))].map((entry) => ({
        name: entry,
        type: typeOf(name ? `${name}/${entry}` : entry),
        isLink: false,
      })),
    read: (name) => Buffer.from(files[name]),
  };
}
