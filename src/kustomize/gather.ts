import { realpathSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Problem } from "../core/check.js";
import { LookupError } from "../core/errors.js";
import type { Place } from "../core/finding.js";
import { isMap, listAt, stringAt } from "../core/value.js";
import type { Path, Value, ValueMap } from "../core/value.js";
import { quote } from "../core/words.js";
import { reading } from "../helm/chart.js";
import { isFixedRevision, skipStale, skipUnfetched } from "../helm/render-context.js";
import type { RenderContext } from "../helm/render-context.js";
import { plainAddress } from "../host/cache.js";
import { childPath, entryType, isWithin, readFile } from "../input/files.js";
import { writeYaml } from "../input/yaml/write.js";
import type { KubeObject } from "../k8s/object.js";
import { BrokenEntry } from "./broken-entry.js";
import { notBuilt } from "./checks.js";
import type { KustomizationFields } from "./edits.js";
import { below, markedAsRendered, renderEntry } from "./helm-charts.js";
import { documentsIn, kustomizationsIn, withoutEntries, withValueAt } from "./kustomization.js";
import type { Layer, Layers, Located } from "./layer.js";
import { openLayer } from "./open-layer.js";
import { isInline, isRemote, PLUGIN_LISTS, referencesOf, referencesOfPlugin, RESOURCE_LISTS } from "./references.js";
import type { Reference } from "./references.js";
import { obtainRemote } from "./remote.js";
import type { Stage } from "./stage.js";

interface Visit {
  edits?: KustomizationFields;
  /** More resources. */
  objects?: readonly KubeObject[];
  /** What the kustomizations above it set. */
  namespace?: string;
  /** Its resources are the settings of plugins, and this one runs them. */
  pluginsOf?: Layer;
}

/** Follows a kustomization to all that it reads, and copies that to a stage. */
export class Gathering implements Layers {
  readonly layers: Layer[] = [];
  readonly resources = new Map<string, Located>();
  readonly rendered = new Map<string, KubeObject>();
  readonly problems: Problem[] = [];
  /** The fields, such as `resources`, of which an entry was left out. The reasons are recorded. */
  readonly leftOut = new Set<string>();
  readonly #entered = new Set<string>();
  readonly #copied = new Set<string>();

  constructor(
    private readonly stage: Stage,
    private readonly context: RenderContext,
  ) {}

  /** Throws a `LookupError`. */
  async visit(folder: Located, visit: Visit): Promise<void> {
    if (this.#entered.has(folder.real)) return;
    this.#entered.add(folder.real);
    for (const name of kustomizationsIn(folder.real))
      this.#copy({ real: join(folder.real, name), shownAs: childPath(folder.shownAs, name) });
    const { layer, written } = openLayer(folder, visit.edits, this.context);
    const namespace = visit.namespace || stringAt(layer.value, "namespace");

    const absent: Path[] = [];
    for (const reference of referencesOf(layer.value))
      await this.#noting(async () => {
        if (!(await this.#follow(layer, reference, { namespace, pluginsOf: visit.pluginsOf })))
          absent.push(reference.path);
      });
    for (const text of PLUGIN_LISTS.flatMap((field) => listAt(layer.value, field)))
      if (typeof text === "string" && isInline(text)) await this.#followPlugins(layer, () => Buffer.from(text));
    layer.staged = withoutEntries(layer.staged, absent);
    this.#addObjects(layer, [...(visit.objects ?? []), ...(await this.#renderCharts(layer, namespace))]);

    this.layers.push(layer);
    if (!written || !isDeepStrictEqual(layer.staged, written)) this.restage(layer, layer.staged);
  }

  restage(layer: Layer, staged: ValueMap): void {
    layer.staged = staged;
    this.stage.write(join(layer.folder.real, layer.fileName), writeYaml(staged));
  }

  /** Whether the entry is at hand. */
  async #follow(layer: Layer, { target, path, prefix }: Reference, visit: Visit): Promise<boolean> {
    const found = await this.#find(layer, target, path);
    if (!found) return false;
    const field = String(path[0]);
    const pluginsOf = PLUGIN_LISTS.includes(field)
      ? layer
      : RESOURCE_LISTS.includes(field)
        ? visit.pluginsOf
        : undefined;
    const isFolder = entryType(found.real) === "folder";
    // kustomize refuses a whole path to a folder, and must go on doing so.
    if (isRemote(target) || (isAbsolute(target) && !isFolder))
      layer.staged = asMap(
        withValueAt(layer.staged, path, prefix + this.#pathFrom(layer, found, isRemote(target) && !isFolder)),
      );

    if (isFolder) {
      if (kustomizationsIn(found.real).length === 0)
        throw new BrokenEntry({
          message: `the folder ${quote(plainAddress(target))} has no kustomization.yaml`,
          at: layer.origin.place(path, "key"),
        });
      await this.visit(found, { namespace: visit.namespace, pluginsOf });
      return true;
    }
    this.#copy(found);
    layer.files.set(target, found);
    if (pluginsOf) await this.#followPlugins(pluginsOf, () => readFile(found.real));
    else if (RESOURCE_LISTS.includes(field)) this.resources.set(found.real, found);
    return true;
  }

  /** kustomize reads a file only below its kustomization, so one that was fetched gets a copy there. */
  #pathFrom({ folder }: Layer, found: Located, isDownload: boolean): string {
    if (!isDownload) return relative(folder.real, found.real);
    const name = `holdshort-fetched-${this.#copied.size}.yaml`;
    const real = join(folder.real, name);
    this.stage.write(
      real,
      reading(found.shownAs, () => readFile(found.real)),
    );
    this.#copied.add(real);
    this.resources.set(real, found);
    return name;
  }

  /** The paths in a plugin's settings lead from the kustomization that runs it. */
  async #followPlugins(layer: Layer, read: () => Uint8Array): Promise<void> {
    for (const { target } of documentsIn(read).flatMap(({ value }) => referencesOfPlugin(value))) {
      if (isRemote(target))
        throw new LookupError(`the settings of a plugin would fetch ${quote(plainAddress(target))}`);
      await this.#noting(async () => this.#copy(this.#findLocal(layer, target, [])));
    }
  }

  async #renderCharts(layer: Layer, namespace: string): Promise<KubeObject[]> {
    const { helmCharts, helmGlobals: _, ...rest } = layer.staged;
    if (!Array.isArray(helmCharts)) return [];
    layer.staged = { ...rest, resources: listAt(rest, "resources") };
    const findFile = (target: string, path: Path): Promise<Located | undefined> => this.#find(layer, target, path);
    const charts = await Promise.all(
      helmCharts.map((__, index) =>
        this.#noting(() => renderEntry(layer, index, { findFile, namespace, context: this.context })),
      ),
    );
    if (charts.includes(undefined)) this.leftOut.add("helmCharts");
    return charts.flatMap((objects) => objects ?? []).map(markedAsRendered);
  }

  /** Each has a file of its own, by which it is known again after the build. */
  #addObjects(layer: Layer, objects: readonly KubeObject[]): void {
    if (objects.length === 0) return;
    const names = objects.map((object) => {
      const name = `holdshort-rendered-${this.rendered.size}.yaml`;
      this.stage.write(join(layer.folder.real, name), writeYaml(object.typedValue));
      this.rendered.set(join(layer.folder.real, name), object);
      return name;
    });
    layer.staged = { ...layer.staged, resources: [...listAt(layer.staged, "resources"), ...names] };
  }

  /** Undefined if it is remote and is not to be had. Throws a `BrokenEntry`. */
  async #find(layer: Layer, target: string, path: Path): Promise<Located | undefined> {
    const at = (): Place => layer.origin.place(path, "key");
    if (!isRemote(target)) return this.#findLocal(layer, target, path);
    const shownAs = plainAddress(target);
    try {
      const fetched = await obtainRemote(target, this.context);
      if (fetched) {
        const [real, root] = [realpathSync.native(fetched.path), realpathSync.native(fetched.root)];
        if (!isWithin(real, root)) throw new LookupError(`${shownAs} lies outside its repository`);
        const { fetch, allowRemoteResources } = this.context.tools.options;
        if (!fetch && !allowRemoteResources && !isFixedRevision(target))
          skipStale(this.context, notBuilt, quote(shownAs), at());
        return { real, root, shownAs, namedAt: at() };
      }
      skipUnfetched(this.context, notBuilt, quote(shownAs), { at: at(), unchecked: "source" });
    } catch (error) {
      if (!(error instanceof LookupError)) throw error;
      this.context.out.skip(notBuilt, { cause: "failed", reason: error.message, at: at(), unchecked: "source" });
    }
    this.leftOut.add(String(path[0]));
    return undefined;
  }

  #findLocal({ folder, origin }: Layer, target: string, entry: Path): Located {
    const path = resolve(folder.real, target);
    // Something other than a name, such as a password, may have slipped into a list of files.
    const isName = /^[\w./@+-]+$/.test(target) && /[./]/.test(target);
    const [name, at] = isName
      ? [quote(target), origin.place(entry, "field")]
      : ["this entry", origin.place(entry, "key")];
    if (reading(target, () => entryType(path)) === "missing")
      throw new BrokenEntry({ message: `${name} does not exist`, at });
    const real = realpathSync.native(path);
    if (folder.root !== undefined && !isWithin(real, folder.root))
      throw new BrokenEntry({ message: `${name} lies outside the source`, at });
    if (folder.lacks?.(path, entryType(path) === "folder"))
      throw new BrokenEntry({ message: `${name} is left out of the source`, at });
    if (real === path) return { ...folder, real, shownAs: below(folder.shownAs, target) };
    this.stage.copyLinks(path);
    return { ...folder, real, shownAs: isAbsolute(folder.shownAs) ? real : relative(realpathSync.native("."), real) };
  }

  #copy({ real, shownAs }: Located): void {
    if (!this.#copied.has(real))
      this.stage.write(
        real,
        reading(shownAs, () => readFile(real)),
      );
    this.#copied.add(real);
  }

  /** One broken entry does not hide the next. */
  async #noting<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof BrokenEntry)) throw error;
      return void this.problems.push(error.problem);
    }
  }
}

function asMap(value: Value): ValueMap {
  return isMap(value) ? value : {};
}
