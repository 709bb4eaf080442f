import { basename, dirname } from "node:path";
import { unique } from "../core/collections.js";
import { limiter, mapAtMost } from "../core/concurrency.js";
import { LookupError } from "../core/errors.js";
import type { Judgement } from "../core/report.js";
import { TemporaryFolder } from "../host/temporary.js";
import { isWithin } from "../input/files.js";
import { diskFolder, memoryFolder } from "../input/folder.js";
import type { Folder } from "../input/folder.js";
import { InputError } from "../input/input-error.js";
import { filesOf, platformsOf } from "../oci/image.js";
import { IMAGE_PREFIX, isImageArgument, parseImageReference } from "../oci/reference.js";
import type { ImageReference } from "../oci/reference.js";
import { Registries } from "../oci/registry.js";
import type { RegistryOptions } from "../oci/registry.js";
import type { SitePolicy } from "../policy/site-policy.js";
import { toCatalog } from "../subjects/olm/catalog/catalog.js";
import { readCatalogFiles } from "../subjects/olm/catalog/read.js";
import type { ExternalResult } from "../subjects/olm/checks/invocation.js";
import { imageNotPulled, imagesOf } from "../subjects/olm/checks/platforms.js";
import type { ImagePlatforms } from "../subjects/olm/checks/platforms.js";
import { judgeBundle, loadBundle } from "../subjects/olm/judge.js";
import { createManifestCache } from "../subjects/olm/read/bundle-files.js";
import { UnreadableFile } from "../subjects/olm/read/unreadable.js";
import type { BundleSettings } from "../subjects/olm/settings.js";
import { inspectsImages, planSteps } from "../subjects/olm/steps.js";
import { stoppedBy, unjudged } from "./job.js";
import type { CatalogJob } from "./job.js";
import type { PoolOptions } from "./pool.js";

export interface OnlineOptions extends RegistryOptions, PoolOptions {
  sitePolicy?: SitePolicy;
  /** Is given a folder that holds the bundle. */
  runExternal?: (folder: string) => Promise<ExternalResult[] | undefined>;
}

const AT_ONCE = 8;

/** The bundles that need a registry: those named by their image, and all whose images are to be inspected. */
export async function judgeOnline(
  ids: readonly string[],
  settings: BundleSettings,
  options: OnlineOptions,
): Promise<Judgement[]> {
  const registries = new Registries(options);
  const [steps, inspect] = [planSteps(settings), createInspector(registries)];
  let done = 0;

  async function judge(id: string): Promise<Judgement> {
    const files = isImageArgument(id) ? await pull(id.slice(IMAGE_PREFIX.length), registries) : undefined;
    const folder: Folder = files ? memoryFolder(id, files) : diskFolder(id);
    const cache = createManifestCache();
    const bundle = inspectsImages(settings) ? loadBundle(folder, cache) : undefined;
    const imagePlatforms = bundle && (await inspect(imagesOf(bundle.csv).map(({ value }) => value)));
    const { runExternal, sitePolicy: policy } = options;
    const externalResults = await (runExternal && (files ? onDisk(files, runExternal) : runExternal(id)));
    return judgeBundle(folder, { steps, cache, policy, externalResults, facts: { imagePlatforms } });
  }

  const judgeOrSkip = async (id: string): Promise<Judgement> => {
    const subject = { id, kind: "bundle" } as const;
    const judgement = await judge(id).catch((error: unknown) =>
      error instanceof LookupError
        ? unjudged(subject, imageNotPulled, { cause: "failed", reason: error.message })
        : stoppedBy(error, subject),
    );
    options.onProgress?.(++done, ids.length);
    // A copy, because a string cut from a file keeps the whole file in memory.
    return structuredClone(judgement);
  };
  return mapAtMost(options.runExternal ? 1 : AT_ONCE, ids, judgeOrSkip).finally(() => registries.close());
}

function referenceOf(text: string): ImageReference {
  const reference = parseImageReference(text);
  if ("problem" in reference) throw new LookupError(`it is no image reference: ${reference.problem}`);
  return reference;
}

async function pull(text: string, registries: Registries): Promise<Map<string, Uint8Array>> {
  const reference = referenceOf(text);
  return filesOf(registries.repository(reference), await registries.manifest(reference));
}

/** The versions of an operator share most of their images, and each is looked up once. */
function createInspector(registries: Registries): (images: readonly string[]) => Promise<ImagePlatforms> {
  const [known, limit] = [new Map<string, Promise<string[] | string>>(), limiter(AT_ONCE)];
  const lookUp = async (image: string): Promise<string[] | string> => {
    try {
      const reference = referenceOf(image);
      return await platformsOf(registries.repository(reference), await registries.manifest(reference));
    } catch (error) {
      if (error instanceof LookupError) return error.message;
      throw error;
    }
  };
  const entryOf = async (image: string): Promise<[string, string[] | string]> => {
    const answer = known.get(image) ?? limit(() => lookUp(image));
    known.set(image, answer);
    return [image, await answer];
  };
  return async (images) => new Map(await Promise.all(images.map(entryOf)));
}

async function onDisk<Result>(
  files: ReadonlyMap<string, Uint8Array>,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = new TemporaryFolder();
  try {
    return await work(folder.writeTree(files));
  } finally {
    folder.remove();
  }
}

/** As `docker://REF`. A catalog that cannot be read names none, and has a finding of its own. */
export function bundleImagesOf(catalogs: readonly CatalogJob[]): string[] {
  return unique(
    catalogs.flatMap(({ id, isFile, touched }) => {
      try {
        const files = readCatalogFiles(diskFolder(isFile ? dirname(id) : id), isFile ? basename(id) : undefined);
        return toCatalog(
          files.filter(({ file }) => touched?.some((path) => isWithin(file, path)) ?? true),
        ).bundles.flatMap(({ value: { image } }) => (image ? [IMAGE_PREFIX + image] : []));
      } catch (error) {
        if (error instanceof InputError || error instanceof UnreadableFile) return [];
        throw error;
      }
    }),
  );
}
