import { remembering, subfolder } from "../../../input/folder.js";
import type { Folder } from "../../../input/folder.js";
import type { ManifestCache } from "../read/bundle-files.js";
import type { RepoConfig } from "./config.js";
import type { OperatorLayout } from "./layout.js";
import { readListing } from "./listing.js";
import type { Listing } from "./listing.js";
import { Operator } from "./operator.js";
import { readRepoFile } from "./repo-file.js";

export interface OperatorSource {
  name: string;
  folder: Folder;
  layout: OperatorLayout;
  config: RepoConfig;
}

/**
 * Reads an operator one bundle at a time. Each is handed out while its files are still at hand, so that a caller can
 * judge it without reading it again. Throws an `UnreadableFile` or `InputError` for what cannot be looked into.
 */
export function* readOperator(
  { name, folder, layout, config }: OperatorSource,
  cache: ManifestCache,
): Generator<{ listing: Listing; files: Folder }, Operator> {
  const ci = readRepoFile(folder, "ci");
  const listings: Listing[] = [];
  for (const bundle of layout.bundles) {
    const files = remembering(subfolder(folder, bundle));
    const listing = readListing(bundle, files, cache);
    listings.push(listing);
    yield { listing, files };
  }
  return new Operator(
    name,
    folder.pathOf(""),
    ci,
    listings,
    layout.strays.map((stray) => folder.pathOf(stray)),
    config,
  );
}

export function readWholeOperator(source: OperatorSource, cache: ManifestCache): Operator {
  const reading = readOperator(source, cache);
  let step = reading.next();
  while (!step.done) step = reading.next();
  return step.value;
}
