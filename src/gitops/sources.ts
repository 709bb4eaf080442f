import { existsSync, realpathSync } from "node:fs";
import { join, posix, relative, resolve } from "node:path";
import type { Place } from "../core/finding.js";
import { Recorder } from "../core/recorder.js";
import { listAt } from "../core/value.js";
import { quote } from "../core/words.js";
import { foldersOfChart } from "../helm/dependencies.js";
import type { LocalChart } from "../helm/open-chart.js";
import { FETCH_REMEDY, isFixedRevision, skipStale } from "../helm/render-context.js";
import { plainAddress } from "../host/cache.js";
import { gitCheckout } from "../host/git-checkout.js";
import type { GitSource } from "../host/git-checkout.js";
import { entryType, isWithin } from "../input/files.js";
import type { KubeObject } from "../k8s/object.js";
import { buildFolder } from "../kustomize/build.js";
import type { KustomizationFields } from "../kustomize/edits.js";
import { kustomizationsIn } from "../kustomize/kustomization.js";
import { readTree } from "../kustomize/tree.js";
import { UNKNOWN_VALUE } from "../objects/unknown-values.js";
import type { DeliveryContext } from "./application.js";
import { notFollowed, pathMissing } from "./checks.js";
import { pathIn } from "./repository.js";
import { copyRecord, OutOfReach, Refusal, skipOutOfReach } from "./stops.js";

/** The files that an application is made from. */
export interface SourceTree {
  root: string;
  /** For one that was fetched: its address, and the place that names it. */
  fetched?: { address: string; at: Place };
  /** Whether the controller never gets a path, though it is on the disk. */
  lacks?: (path: string, isFolder: boolean) => boolean;
  /** The path that stands for the one that the application names. */
  movedFrom?: string;
  /** The controller adds files from elsewhere, so one that is missing here is no fault. */
  isIncomplete?: boolean;
  /** These are the files at hand, in place of a source that was not fetched, or not all of it. */
  isStandIn?: boolean;
}

/** Whether a text still needs something that was not seen: a Secret, or the variables of another application. */
export function isUnresolved(text: string): boolean {
  return text.includes(UNKNOWN_VALUE) || /\$\{|\{\{/.test(text);
}

/** Throws an `OutOfReach` or a `LookupError`. */
export async function fetchedTree(
  git: GitSource,
  at: Place,
  context: DeliveryContext,
  unchecked: "source" | "chart" = "source",
): Promise<SourceTree> {
  const { tools, target } = context;
  const [address, revision] = [plainAddress(git.url), git.range?.constraint ?? git.ref];
  if (isUnresolved(`${git.url} ${revision}`))
    throw new OutOfReach("the address of a source is known only in the cluster", at, { unchecked });
  const root = await tools.cache.obtain(gitCheckout(git, target.showValues), tools.options.fetch === true);
  const name = `${address}${revision ? ` at ${revision}` : ""}`;
  if (root === undefined) throw new OutOfReach(`${name} was not fetched`, at, { unchecked, remedy: FETCH_REMEDY });
  if (!tools.options.fetch && (git.range || !isFixedRevision(revision ?? "")))
    skipStale(context, notFollowed, name, at);
  return { root, fetched: { address, at } };
}

/**
 * Another revision of the user's own repository. Until that is fetched, the files at hand stand in for it: they are
 * what it will be next, and by themselves they would lack the application's settings.
 */
export async function otherRevision(
  fetching: Promise<SourceTree>,
  { root, path }: { root: string; path: string },
  context: DeliveryContext,
): Promise<SourceTree> {
  try {
    return await fetching;
  } catch (error) {
    if (!(error instanceof OutOfReach) || !existsSync(pathIn(root, path))) throw error;
    skipOutOfReach(new OutOfReach(`${error.message}, so the files at hand were judged`, error.at, error.rest), context);
    return { root, isStandIn: true };
  }
}

/** A path of a source that must exist. Throws a `Refusal` or an `OutOfReach`. */
export function locate(tree: SourceTree, path: string, at: Place, context: DeliveryContext): string {
  if (isUnresolved(path)) throw new OutOfReach("the path of an application is known only in the cluster", at);
  const whole = pathIn(tree.root, tree.movedFrom ?? path);
  const exists = existsSync(whole) && isWithin(realpathSync.native(whole), realpathSync.native(tree.root));
  if (!exists || tree.lacks?.(whole, entryType(whole) === "folder")) {
    if (!tree.fetched) context.reads.add(resolve(whole));
    if (tree.isStandIn && !exists) throw new OutOfReach(`the path ${quote(path)} is not among the files at hand`, at);
    const fault = exists ? "is left out of the source" : `does not exist in ${tree.fetched?.address ?? "the source"}`;
    throw new Refusal(pathMissing, { message: `the path ${quote(path)} ${fault}`, at });
  }
  if (!tree.fetched && context.isExcluded(whole, true)) throw new OutOfReach(`${whole} is excluded`, at);
  return whole;
}

/** Takes down files and folders that mean something only within the application. */
export function claim(tree: SourceTree, paths: Iterable<string>, { reads, parts }: DeliveryContext): void {
  for (const path of tree.fetched ? [] : paths) {
    reads.add(resolve(path));
    parts.add(resolve(path));
  }
}

/** Throws a `Refusal` or an `OutOfReach`. */
export function chartIn(tree: SourceTree, path: string, at: Place, context: DeliveryContext): LocalChart {
  const { root, fetched } = tree;
  const folder = locate(tree, path, at, context);
  if (fetched) return { path: folder, root, shownAs: `${path} in ${fetched.address}`, isFetched: true };
  for (const one of foldersOfChart(folder)) context.reads.add(resolve(one));
  // A chart with test values of its own claims to install with those too.
  if (!existsSync(join(folder, "ci"))) claim(tree, [folder], context);
  return { path: folder, root };
}

/** Builds a folder with a controller's edits. Undefined if that gives nothing to go by, and then the reason is recorded. */
export async function buildIn(
  tree: SourceTree,
  folder: string,
  edits: KustomizationFields,
  context: DeliveryContext,
): Promise<KubeObject[] | undefined> {
  const { root, fetched, lacks } = tree;
  const added = ["resources", "components"].flatMap((field) =>
    listAt(edits.value, field).filter((path) => typeof path === "string"),
  );
  const { parts, charts } = readTree(folder, added);
  claim(tree, [folder, ...parts], context);
  for (const chart of fetched ? [] : charts) context.reads.add(resolve(chart));
  if (parts.size === 0 && kustomizationsIn(folder).length === 0) return [];

  const shownAs = fetched && posix.join(fetched.address.replace(/^\w+:\/\//, ""), relative(root, folder));
  const request = { folder, edits, root, lacks, shownAs, namedAt: fetched?.at, mayBeEmpty: true };
  if (!tree.isIncomplete) return buildFolder(request, context);
  const trial = new Recorder(context.out.subject, context.out.kind);
  const objects = await buildFolder(request, { ...context, out: trial });
  if (!objects)
    throw new OutOfReach(
      "an application cannot be built without the files that its controller adds or moves",
      edits.origin.place([], "key"),
    );
  copyRecord(trial, context.out);
  return objects;
}
