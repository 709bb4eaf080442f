import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { remember } from "../../core/collections.js";
import type { Place } from "../../core/finding.js";
import { listAt, stringAt, valueAt } from "../../core/value.js";
import type { Application, DeliveryContext } from "../../gitops/application.js";
import type { Wanted } from "../../gitops/objects-by-name.js";
import { pathIn } from "../../gitops/repository.js";
import type { Site } from "../../gitops/site.js";
import { fetchedTree, otherRevision } from "../../gitops/sources.js";
import type { SourceTree } from "../../gitops/sources.js";
import { OutOfReach, skipOutOfReach } from "../../gitops/stops.js";
import type { GitSource } from "../../host/git-checkout.js";
import { decodeText } from "../../input/encoding.js";
import { isWithin, readFile } from "../../input/files.js";
import { pathPatterns } from "../../input/patterns.js";
import type { PathTest } from "../../input/patterns.js";
import type { KubeObject } from "../../k8s/object.js";
import { qualifiedName } from "../../k8s/resource.js";
import { artifactTree } from "./artifacts.js";
import { ARTIFACT_GENERATOR, sourceNamedBy } from "./kinds.js";

/** `flux bootstrap` gives the repository this name. The object is often absent until then. */
export const BOOTSTRAP_SOURCE = "flux-system";

/** What an application wants of a source. */
export interface SourceRequest {
  source: Wanted;
  path: string;
  /** Where the source is named. */
  at: Place;
  unchecked: "source" | "chart";
}

export const kindWanted = ({ groupKind }: Wanted): string => groupKind.split(".", 1).join("");

export function undeclared({ source, at, unchecked }: Omit<SourceRequest, "path">): OutOfReach {
  return new OutOfReach(`the ${kindWanted(source)} ${qualifiedName(source)} is not in the tree`, at, { unchecked });
}

/** The files of a source. Throws an `OutOfReach`, a `LookupError` or an `InputError`. */
export async function openSource(
  request: SourceRequest,
  application: Application,
  context: DeliveryContext,
): Promise<SourceTree> {
  const { source: wanted, path, at, unchecked } = request;
  const { site } = application;
  const kind = kindWanted(wanted);
  if (kind === "ExternalArtifact") return openArtifact(request, application, context);

  const source = site.findAnywhere(wanted);
  const url = stringAt(source?.value, "spec", "url");
  const { repository } = site;
  if (kind !== "GitRepository") {
    // Without git, a pipeline pushes the repository as it is.
    if (wanted.name === BOOTSTRAP_SOURCE && existsSync(join(repository.root, path)))
      return asPacked({ root: repository.root }, source, context);
    throw new OutOfReach(`the files of ${kind} ${qualifiedName(wanted)} cannot be fetched`, at, { unchecked });
  }

  const git = gitSourceOf(source);
  const isBootstrap = wanted.name === BOOTSTRAP_SOURCE && (!source || !repository.hasRemotes);
  const use = { address: url || wanted.name, branch: git.isPinned ? "" : git.ref, path };
  const isOwn = isBootstrap || repository.isAt(use, wanted.name === BOOTSTRAP_SOURCE);
  const isThisTree = isOwn && !git.isPinned;
  const included = listAt(source?.value, "spec", "include").map((entry) =>
    pathIn(repository.root, stringAt(entry, "toPath") || stringAt(entry, "repository", "name")),
  );
  const [folder, isIncomplete] = [pathIn(repository.root, path), included.length > 0];
  const including = new OutOfReach(`GitRepository ${qualifiedName(wanted)} includes other repositories`, at, {
    unchecked,
  });
  if (isIncomplete && !(isThisTree && existsSync(folder))) throw including;
  if (included.some((other) => isWithin(other, folder) || isWithin(folder, other))) skipOutOfReach(including, context);
  if (isThisTree) return asPacked({ root: repository.root, isIncomplete, isStandIn: isIncomplete }, source, context);
  if (!source) throw undeclared(request);
  const fetching = fetchedTree(git, at, context, unchecked);
  const tree = await (isOwn ? otherRevision(fetching, { root: repository.root, path }, context) : fetching);
  return asPacked(tree, source, context);
}

/** A branch is taken to be the one at hand. A tag or a commit is another state of the tree. */
export function gitSourceOf(source: KubeObject | undefined): GitSource & { isPinned: boolean } {
  const [url, ref] = [stringAt(source?.value, "spec", "url"), valueAt(source?.value, "spec", "ref")];
  const [commit, name, range, tag, branch] = ["commit", "name", "semver", "tag", "branch"].map((key) =>
    stringAt(ref, key),
  );
  if (commit) return { url, ref: commit, isPinned: true };
  if (name) return { url, ref: name, isPinned: name.startsWith("refs/tags/") };
  if (range) return { url, range: { constraint: range, isOfFlux: true }, isPinned: true };
  return { url, ref: tag || branch || "master", isPinned: Boolean(tag) };
}

async function openArtifact(
  request: SourceRequest,
  application: Application,
  context: DeliveryContext,
): Promise<SourceTree> {
  const { source: wanted, path, at, unchecked } = request;
  const found = findArtifact(wanted, application.site);
  if (!found) throw undeclared(request);
  const layout = artifactTree(listAt(found.artifact, "copy"), path);
  const origin = listAt(found.generator.value, "spec", "sources").find(
    (one) => stringAt(one, "alias") === layout?.alias,
  );
  if (!layout || !origin || stringAt(origin, "kind") === "ExternalArtifact")
    throw new OutOfReach(`the artifact ${wanted.name} merges or renames files`, at, { unchecked });

  const inner = {
    ...request,
    source: sourceNamedBy(origin, found.generator),
    path: layout.path ?? join(layout.prefix, path),
  };
  const tree = await openSource(inner, application, context);
  const root = join(tree.root, layout.prefix);
  const real = existsSync(root) ? realpathSync.native(root) : root;
  const lacks: SourceTree["lacks"] = (file, isFolder) =>
    tree.lacks?.(file, isFolder) === true ||
    !layout.has(relative(isWithin(file, real) ? real : root, file).replaceAll(sep, "/"), isFolder);
  return { ...tree, root, lacks, movedFrom: layout.path, isIncomplete: tree.isIncomplete || layout.hasOtherFiles };
}

function findArtifact(
  { name }: Wanted,
  site: Site,
): { generator: KubeObject; artifact: KubeObject["value"] } | undefined {
  for (const generator of site.ofKindAnywhere(ARTIFACT_GENERATOR)) {
    const artifact = listAt(generator.value, "spec", "artifacts").find((one) => stringAt(one, "name") === name);
    if (artifact) return { generator, artifact };
  }
  return undefined;
}

const IGNORE_FILE = ".sourceignore";
/** What Flux leaves out of a source that has no rules of its own, as far as a build could want it. */
const USUALLY_IGNORED = [
  "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml",
  ".drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml",
].flatMap((line) => line.split(" "));

/** Without what `.sourceignore` and `spec.ignore` name. */
function asPacked(tree: SourceTree, source: KubeObject | undefined, { probes }: DeliveryContext): SourceTree {
  const [given, root] = [resolve(tree.root), realpathSync.native(tree.root)];
  const own = stringAt(source?.value, "spec", "ignore");
  const ofSource = own === "" ? [] : [pathPatterns(root, own)];
  /** The innermost comes first. */
  const testsIn = remember((folder: string): PathTest[] => {
    const file = join(folder, IGNORE_FILE);
    if (!tree.fetched) probes.add(join(given, relative(root, file)));
    const here = existsSync(file) ? [pathPatterns(folder, decodeText(readFile(file)))] : [];
    return folder === root || !isWithin(folder, root) ? here : [...here, ...testsIn(dirname(folder))];
  });
  const usual = pathPatterns(root, USUALLY_IGNORED);
  const hasRules = ofSource.length + testsIn(root).length > 0;

  function lacks(spelled: string, isFolder: boolean): boolean {
    const path = isWithin(spelled, root) ? resolve(spelled) : join(root, relative(given, spelled));
    // A rule may take a file back in from a folder that another leaves out, so only files are ever absent.
    if (isFolder) return false;
    const tests = [...ofSource, ...testsIn(dirname(path)), ...(hasRules ? [] : [usual])];
    return tests.map((test) => test(path, false)).find((verdict) => verdict !== undefined) ?? false;
  }
  return { ...tree, lacks };
}
