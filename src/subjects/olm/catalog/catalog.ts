import type { Problem } from "../../../core/check.js";
import { repeats } from "../../../core/collections.js";
import type { Place } from "../../../core/finding.js";
import { reserve } from "../../../core/memory.js";
import { formatPath, isMap, stringAt } from "../../../core/value.js";
import type { Path, Value } from "../../../core/value.js";
import { quote } from "../../../core/words.js";
import type { Document } from "../../../input/documents.js";
import type { InputError } from "../../../input/input-error.js";
import { decode } from "../../../schema/shape.js";
import type { Decoded, Shape } from "../../../schema/shape.js";
import { bundleShape, channelShape, deprecationsShape, headerShape, packageShape } from "./shapes.js";

export interface CatalogFile {
  file: string;
  /** The folder directly below the catalog's that holds it, which by convention is its package. */
  section: string;
  documents: readonly Document[];
  error?: InputError;
}

/** One document of a file-based catalog. */
export interface Blob<T = Value> {
  value: T;
  section: string;
  /** Its own name if it is a package. */
  packageName: string;
  name: string;
  at: (...path: Path) => Place;
}

export type PackageBlob = Blob<Decoded<typeof packageShape>>;
export type ChannelBlob = Blob<Decoded<typeof channelShape>>;
export type BundleBlob = Blob<Decoded<typeof bundleShape>>;
export type DeprecationsBlob = Blob<Decoded<typeof deprecationsShape>>;

/** The plan of a file-based catalog. */
export interface Catalog {
  /** Every document that is a map, as it was written. */
  all: (Blob & { schema: string })[];
  packages: PackageBlob[];
  channels: ChannelBlob[];
  bundles: BundleBlob[];
  deprecations: DeprecationsBlob[];
  malformed: Problem[];
  /** The documents that hold only blank lines or comments. */
  empty: Place[];
  unparsed: { file: string; error: InputError }[];
  /** The packages with a part that could not be decoded. What seems missing from them may be in that part. */
  damaged: Set<string>;
}

export function emptyCatalog(): Catalog {
  return {
    all: [],
    packages: [],
    channels: [],
    bundles: [],
    deprecations: [],
    malformed: [],
    empty: [],
    unparsed: [],
    damaged: new Set(),
  };
}

export function toCatalog(files: readonly CatalogFile[]): Catalog {
  const catalog = emptyCatalog();
  for (const file of files) {
    const known = catalog.all.length;
    for (const document of file.documents) addDocument(catalog, file, document);
    if (!file.error) continue;
    catalog.unparsed.push({ file: file.file, error: file.error });
    for (const name of [file.section, ...catalog.all.slice(known).map(({ packageName }) => packageName)])
      catalog.damaged.add(name);
  }
  return catalog;
}

function addDocument(catalog: Catalog, { file, section }: CatalogFile, document: Document): void {
  const { value } = document;
  if (value === null) catalog.empty.push(document.place(file, [], "key"));
  else
    addBlob(catalog, value, { section, place: (path) => document.place(file, path, isMap(value) ? "field" : "key") });
}

const BYTES_PER_BLOB = 1000;

/** Adds a document, or an entry of a template. */
export function addBlob(
  catalog: Catalog,
  value: Value,
  { section, place }: { section: string; place: (path: Path) => Place },
): void {
  reserve(BYTES_PER_BLOB);
  if (!isMap(value)) {
    catalog.malformed.push({ message: "a document is not a map", at: place([]) });
    return;
  }

  const field = (name: string): string =>
    stringAt(value, Object.keys(value).find((key) => key.toLowerCase() === name) ?? name);
  const [schema, name] = [field("schema"), field("name")];
  const packageName = schema === "olm.package" ? name : field("package");
  // A file holds many documents, so each finding names its own.
  const object = { apiVersion: "", kind: schema, name, ...(packageName && { namespace: packageName }) };
  const blob = {
    section,
    packageName,
    name,
    at: (...path: Path): Place => ({ ...place(path), object }),
  };
  catalog.all.push({ ...blob, schema, value });

  const refuse = (path: Path, problem: string): void => {
    catalog.malformed.push({ message: problem, at: blob.at(...path) });
    catalog.damaged.add(packageName);
  };
  const [clash] = repeats(Object.keys(value), (key) => key.toLowerCase());
  if (clash !== undefined) return refuse([clash], `the key ${quote(clash)} differs from another only in case`);

  const add = <T>(shape: Shape<T>, blobs: Blob<T>[]): void => {
    const { value: typed, mismatches } = decode(shape, value);
    if (!mismatches) blobs.push({ ...blob, value: typed });
    for (const { path, problem } of mismatches ?? []) refuse(path, `${formatPath(path)} ${problem}`);
  };
  if (schema === "olm.package") add(packageShape, catalog.packages);
  else if (schema === "olm.channel") add(channelShape, catalog.channels);
  else if (schema === "olm.bundle") add(bundleShape, catalog.bundles);
  else if (schema === "olm.deprecations") add(deprecationsShape, catalog.deprecations);
  else add(headerShape, []);
}

/** Names are unique within a package. */
export function keyOf(packageName: string, name = ""): string {
  return `${packageName}\n${name}`;
}

export function keysOf(blobs: readonly Pick<Blob, "packageName" | "name">[]): Set<string> {
  return new Set(blobs.map(({ packageName, name }) => keyOf(packageName, name)));
}
