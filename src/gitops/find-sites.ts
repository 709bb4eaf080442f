import { dirname, resolve } from "node:path";
import { groupBy, remember } from "../core/collections.js";
import { Recorder } from "../core/recorder.js";
import type { RenderContext } from "../helm/render-context.js";
import { childPath, entryType, isWithin, listFolder } from "../input/files.js";
import { attempt, InputError } from "../input/input-error.js";
import { MANIFEST_NAME } from "../input/walk.js";
import type { KubeObject } from "../k8s/object.js";
import { identityOf } from "../k8s/resource.js";
import { kustomizationsIn } from "../kustomize/kustomization.js";
import { readTree } from "../kustomize/tree.js";
import { entriesOf, objectsOfEntry, objectsWrittenIn } from "./entries.js";
import type { Entry, Neighbour } from "./entries.js";
import { followSite, viaOf } from "./follow.js";
import type { Surroundings } from "./follow.js";
import { WrittenObjects } from "./objects-by-name.js";
import { foldersAbove, pathIn, repositoryFinder } from "./repository.js";
import type { DeclaredUse, Repository } from "./repository.js";
import { Site } from "./site.js";

/** A file or a chart that speaks of applications, and the argument that led to it. */
export interface Clue {
  path: string;
  searched: string;
}

/** Whether an application that has been followed reads a file or folder. */
type IsTaken = (entry: Pick<Entry, "path">) => boolean;

interface OpenEntry extends Entry {
  objects: KubeObject[];
}

/** Finds the roots among the declarations in a tree, and follows each to all that it installs. */
export async function findSites(
  clues: readonly Clue[],
  neighbours: readonly Neighbour[],
  around: Surroundings,
): Promise<Site[]> {
  const survey = new Survey(clues, around);
  const paths = clues.map(({ path }) => path);
  let sites: Site[] = [];
  for (let left = entriesOf(paths, neighbours); left.length > 0;) {
    const first = survey.outermost(left);
    const found = await survey.sitesOf(first, takenBy(sites));
    await Promise.all(found.map((site) => followSite(site, around)));
    sites = withoutInner([...sites, ...found]);
    const isTaken = takenBy(sites);
    const done = new Set(first);
    left = left.filter((entry) => !done.has(entry) && !isTaken(entry));
  }
  for (const application of sites.flatMap((site) => site.applications)) {
    const { out, site } = application;
    const context = { tools: around.tools, target: around.targetOf(site.facts.home), out, via: viaOf(application) };
    around.controller.review?.(application, sites, context);
  }
  return sites;
}

const partsOf = (site: Site): Set<string> => new Set(site.applications.flatMap(({ parts }) => [...parts]));

function takenBy(sites: readonly Site[]): IsTaken {
  const parts = new Set(sites.flatMap((site) => [...partsOf(site)]));
  return ({ path }) => parts.has(resolve(path));
}

/** A site may turn out to be installed by another, through a declaration that only a render shows. */
function withoutInner(sites: readonly Site[]): Site[] {
  const kept = new Set(sites);
  const uses = sites.flatMap((site) => [...partsOf(site)].map((path) => ({ site, path })));
  const users = groupBy(uses, ({ path }) => path);
  for (const site of sites) {
    const isTakenByOther = ({ path }: Entry): boolean =>
      users.get(resolve(path))?.some((use) => use.site !== site && kept.has(use.site)) === true;
    if (site.facts.entries.every(isTakenByOther)) kept.delete(site);
  }
  return [...kept];
}

/** What can be told of the tree before any application is rendered. */
class Survey {
  readonly #written = new WrittenObjects();
  readonly #searched: Map<string, string>;
  /** Whole paths. */
  readonly #clues: ReadonlySet<string>;
  /** By the clue or the entry that declares them. */
  readonly #uses = new Map<string, DeclaredUse[]>();
  #findRepository: ReturnType<typeof repositoryFinder>;
  readonly #objectsIn = remember(objectsWrittenIn);
  readonly #partsOf = remember((folder: string) => readTree(folder).parts);
  readonly #homes = new Set<string>();

  constructor(
    clues: readonly Clue[],
    private readonly around: Surroundings,
  ) {
    const folderOf = remember((path: string) => (attempt(() => entryType(path)) === "file" ? dirname(path) : path));
    this.#clues = new Set(clues.map(({ path }) => resolve(path)));
    this.#searched = new Map(clues.map(({ path, searched }) => [path, folderOf(searched)]));
    for (const { path } of clues) this.#written.add(this.#objectsIn(path));
    for (const { path } of clues) this.#uses.set(path, this.#usesIn(this.#objectsIn(path), path));
    this.#findRepository = repositoryFinder([...this.#uses.values()].flat());
  }

  /** The entries that no other one seems to install. */
  outermost(entries: readonly Entry[]): Entry[] {
    const claims = entries.flatMap((entry) => {
      const { root } = this.#repositoryOf(entry);
      const uses = entry.clues.flatMap((clue) => this.#uses.get(clue) ?? []);
      return uses
        .filter(({ isSearched }) => !isSearched)
        .map(({ path }) => ({ entry, folder: resolve(pathIn(root, path)) }));
    });
    const byPath = groupBy(
      [...groupBy(claims, (claim) => claim.folder)].flatMap(([folder, same]) =>
        [folder, ...this.#partsOf(folder)].map((path) => ({ path, same })),
      ),
      ({ path }) => path,
    );
    const isClaimed = ({ path }: Entry, isClaimant: (other: Entry) => boolean): boolean =>
      foldersAbove(path).some((above) =>
        byPath.get(above)?.some(({ same }) => same.some((claim) => isClaimant(claim.entry))),
      );

    const free = entries.filter((entry) => !isClaimed(entry, (other) => other !== entry));
    if (free.length > 0) return free;
    return [entries.find((entry) => isClaimed(entry, (other) => other === entry)) ?? entries[0] ?? []].flat();
  }

  async sitesOf(entries: readonly Entry[], isTaken: IsTaken): Promise<Site[]> {
    const open = await Promise.all(entries.map(async (entry) => ({ ...entry, objects: await this.#objectsOf(entry) })));
    for (const { form, path, objects } of open) if (form !== "file") this.#uses.set(path, this.#usesIn(objects, path));
    this.#findRepository = repositoryFinder([...this.#uses.values()].flat());
    const { controller } = this.around;
    return inGroups(open, (object) => controller.isApplication(object)).map((group) => this.#siteOf(group, isTaken));
  }

  #objectsOf(entry: Entry): KubeObject[] | Promise<KubeObject[]> {
    if (entry.form === "file") return this.#objectsIn(entry.path);
    const { tools, kind } = this.around;
    const context: RenderContext = { tools, target: this.around.targetOf(entry.path), out: new Recorder("", kind) };
    return objectsOfEntry(entry, this.#repositoryOf(entry).root, context);
  }

  #siteOf(entries: readonly [OpenEntry, ...OpenEntry[]], isTaken: IsTaken): Site {
    const [first] = entries;
    const repository = this.#repositoryOf(first);
    const bootstrapped = entries
      .flatMap(({ path }) => this.#uses.get(path) ?? [])
      .filter((use) => !use.isSearched && repository.isAt(use))
      .map(({ path }) => pathIn(repository.root, path))
      .find((folder) => isWithin(first.path, folder));
    const home = [bootstrapped, first.folder].find((one) => one && !this.#homes.has(resolve(one))) ?? first.path;
    this.#homes.add(resolve(home));

    const above = foldersAbove(dirname(resolve(first.path))).filter((folder) => isWithin(folder, repository.root));
    // A kustomization that has nothing to do with applications leaves none out.
    const gathersDeclarations = (path: string): boolean =>
      kustomizationsIn(path).length > 0 &&
      (isTaken({ path }) ||
        !isWithin(path, this.#searchedOf(first)) ||
        [...this.#partsOf(path)].some((part) => this.#clues.has(part)));
    const isBootstrapped = bootstrapped !== undefined;
    return new Site({
      home,
      entries,
      declared: [...entries.flatMap(({ objects }) => objects), ...this.#settingsBeside(entries)],
      repository,
      isBootstrapped,
      isDetached: !isBootstrapped && first.form === "file" && above.some(gathersDeclarations),
      isPartOfTree: !isWithin(repository.root, this.#searchedOf(first)),
      written: this.#written,
    });
  }

  /** A folder of loose declarations is applied whole, with its ConfigMaps, Secrets and Namespaces. */
  #settingsBeside(entries: readonly Entry[]): KubeObject[] {
    const folders = new Set(entries.filter(({ form }) => form === "file").map(({ folder }) => folder));
    const own = new Set(entries.map(({ path }) => resolve(path)));
    return [...folders].flatMap((folder) => {
      const listed = attempt(() => listFolder(folder));
      const files = listed instanceof InputError ? [] : listed.map(({ name }) => childPath(folder, name));
      return files
        .filter((file) => MANIFEST_NAME.test(file) && !own.has(resolve(file)))
        .flatMap(this.#objectsIn)
        .filter(({ ref }) => ["ConfigMap", "Secret", "Namespace"].includes(ref.kind));
    });
  }

  #usesIn(objects: readonly KubeObject[], declaredIn: string): DeclaredUse[] {
    const { controller } = this.around;
    return objects
      .filter((object) => controller.isApplication(object))
      .flatMap((object) => controller.usesOf(object, (wanted) => this.#written.nearest(wanted, declaredIn)))
      .filter(({ path }) => !/\$\{|\{\{/.test(path))
      .map((use) => ({ ...use, declaredIn }));
  }

  #searchedOf({ clues: [clue = ""], folder }: Entry): string {
    return this.#searched.get(clue) ?? folder;
  }

  #repositoryOf(entry: Entry): Repository {
    return this.#findRepository(entry.folder, this.#searchedOf(entry), this.around.checkoutOf(entry.folder));
  }
}

interface Group {
  members: [OpenEntry, ...OpenEntry[]];
  /** Of their applications. */
  names: Set<string>;
}

/** An entry belongs with those in its folder or above it, unless they declare an application of the same name. */
function inGroups(
  entries: readonly OpenEntry[],
  isApplication: (object: KubeObject) => boolean,
): [OpenEntry, ...OpenEntry[]][] {
  const groups: Group[] = [];
  const byFolder = new Map<string, Group[]>();
  for (const entry of entries.toSorted((a, b) => resolve(a.folder).length - resolve(b.folder).length)) {
    const names = entry.objects.filter(isApplication).map(({ ref }) => identityOf(ref));
    const folder = resolve(entry.folder);
    const group = foldersAbove(folder)
      .flatMap((above) => byFolder.get(above) ?? [])
      .findLast((one) => !names.some((name) => one.names.has(name)));
    if (group) group.members.push(entry);
    else if (names.length > 0) {
      const own: Group = { members: [entry], names: new Set(names) };
      groups.push(own);
      byFolder.set(folder, [...(byFolder.get(folder) ?? []), own]);
    }
    for (const name of names) group?.names.add(name);
  }
  return groups.map(({ members }) => members);
}
