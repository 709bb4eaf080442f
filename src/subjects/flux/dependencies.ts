import { groupBy, remember, weaklyRemember } from "../../core/collections.js";
import { asFarAsInstalled } from "../../gitops/application.js";
import type { Application } from "../../gitops/application.js";
import { objectsWrittenIn } from "../../gitops/entries.js";
import { ObjectsByName } from "../../gitops/objects-by-name.js";
import type { Wanted } from "../../gitops/objects-by-name.js";
import type { Site } from "../../gitops/site.js";
import { isUnresolved } from "../../gitops/sources.js";
import { reportIn } from "../../helm/render-context.js";
import type { RenderContext } from "../../helm/render-context.js";
import { isWithin, readFile } from "../../input/files.js";
import { attempt } from "../../input/input-error.js";
import { mentions } from "../../input/sniff.js";
import { manifestsIn } from "../../input/walk.js";
import type { KubeObject } from "../../k8s/object.js";
import { identityOf, qualifiedName } from "../../k8s/resource.js";
import { dependencyCycle, dependencyMissing } from "./checks.js";
import { dependenciesOf, HELM_RELEASE, kindOf } from "./kinds.js";

export function reviewDependencies(application: Application, sites: readonly Site[], context: RenderContext): void {
  const { declaration, site } = application;
  context.out.markRun(dependencyMissing, dependencyCycle);
  for (const [index, wanted] of dependenciesOf(declaration).entries()) {
    const at = declaration.atKey("spec", "dependsOn", index);
    const found = site.find(wanted);
    const circle = found && wayTo(declaration, found, site);
    const names = circle?.map(({ ref }) => qualifiedName(ref)) ?? [];
    // One of them speaks for the circle.
    if (circle && names.every((name) => name >= qualifiedName(declaration.ref))) {
      const message = `${declaration.title} waits for itself: ${[names.at(-1), ...names].join(" > ")}`;
      reportIn(context, asFarAsInstalled(dependencyCycle, application), { message, at });
    }
    if (found || isUnresolved(qualifiedName(wanted)) || isInstalledElsewhere(wanted, site, sites)) continue;
    const what = `${declaration.title} depends on ${qualifiedName(wanted)}`;
    if (unseenPartsOf(site).length > 0) {
      const reason = `${what}, which may be in a source that was not built`;
      context.out.skip(dependencyMissing, { cause: "off", reason, at });
    } else {
      const message = `${what}, which this cluster does not get`;
      reportIn(context, asFarAsInstalled(dependencyMissing, application), { message, at });
    }
  }
}

const dependenciesIn = (site: Site, owner: KubeObject): KubeObject[] =>
  dependenciesOf(owner).flatMap((wanted) => site.find(wanted) ?? []);

/** The dependencies that lead from `start` to `goal`, with both. */
function wayTo(goal: KubeObject, start: KubeObject, site: Site): KubeObject[] | undefined {
  const tangled = tangledIn(site);
  const steps = new Map<string, { object: KubeObject; from?: string }>([[identityOf(start.ref), { object: start }]]);
  for (const [identity, { object }] of steps) {
    if (identity === identityOf(goal.ref)) break;
    for (const next of tangled.has(identity) ? dependenciesIn(site, object) : [])
      if (!steps.has(identityOf(next.ref))) steps.set(identityOf(next.ref), { object: next, from: identity });
  }
  const way: KubeObject[] = [];
  for (let step = steps.get(identityOf(goal.ref)); step; step = steps.get(step.from ?? "")) way.push(step.object);
  return way.length > 0 ? way.toReversed() : undefined;
}

type Edge = readonly [from: string, to: string];

/** The applications that are on a circle, or between two. Only these need to be searched. */
const tangledIn = weaklyRemember((site: Site): Set<string> => {
  const edges = site.applications.flatMap(({ declaration }) =>
    dependenciesIn(site, declaration).map((other): Edge => [identityOf(declaration.ref), identityOf(other.ref)]),
  );
  const backwards = withoutDeadEnds(edges).map(([from, to]): Edge => [to, from]);
  return new Set(withoutDeadEnds(backwards).flat());
});

/** The edges from which one can go on for ever. */
function withoutDeadEnds(edges: readonly Edge[]): Edge[] {
  const exits = new Map([...groupBy(edges, ([from]) => from)].map(([from, own]) => [from, own.length]));
  const byEnd = groupBy(edges, ([, to]) => to);
  const ends = new Set([...byEnd.keys()].filter((node) => !exits.has(node)));
  for (const end of ends)
    for (const [from] of byEnd.get(end) ?? []) {
      exits.set(from, (exits.get(from) ?? 0) - 1);
      if (exits.get(from) === 0) ends.add(from);
    }
  return edges.filter(([, to]) => !ends.has(to));
}

/** A remote chart hardly ever declares an application. */
const unseenPartsOf = weaklyRemember(({ applications }: Site) =>
  applications.filter(
    ({ declaration, out }) =>
      kindOf(declaration) !== HELM_RELEASE && out.skipped.some(({ unchecked }) => unchecked === "source"),
  ),
);

const namesIn = weaklyRemember(
  ({ applications }: Site) => new Set(applications.map(({ declaration }) => identityOf(declaration.ref))),
);

const byApplicationName = weaklyRemember((sites: readonly Site[]) =>
  groupBy(
    sites.flatMap((site) => site.applications),
    ({ declaration }) => declaration.ref.name,
  ),
);

/** Where no root is known, other folders may go to the same cluster. Those with an application of the same name do not. */
function isInstalledElsewhere(wanted: Wanted, site: Site, sites: readonly Site[]): boolean {
  if (site.facts.isBootstrapped) return false;
  const isBeside = (other: Site): boolean =>
    site.isDetached || ![...namesIn(other)].some((name) => namesIn(site).has(name));
  const namesakes = byApplicationName(sites).get(wanted.name) ?? [];
  if (namesakes.some(({ site: other }) => other.find(wanted) && isBeside(other))) return true;
  if (!site.facts.isPartOfTree) return false;
  const isOutside = ({ origin }: KubeObject): boolean =>
    !site.facts.entries.some(({ path }) => isWithin(origin.source?.file ?? "", path));
  const written = declarationsByRoot(sites)(site.repository.root).get(wanted.name) ?? [];
  return new ObjectsByName().add(written.filter(isOutside)).find(wanted) !== undefined;
}

/** The declarations in a whole repository, also in the part that was not searched, by their names. */
const declarationsByRoot = weaklyRemember((_: readonly Site[]) =>
  remember((root: string) => {
    const files = manifestsIn(root).filter(
      (file) => attempt(() => mentions(readFile(file), ".toolkit.fluxcd.io/v")) === true,
    );
    return groupBy(files.flatMap(objectsWrittenIn), ({ ref }) => ref.name);
  }),
);
