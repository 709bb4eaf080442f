import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { remember } from "../../core/collections.js";
import { isBadRequest } from "../../core/memory.js";
import type { Comparison } from "../../run/changes/comparison.js";
import type { History } from "../../run/changes/history.js";
import type { Mirror } from "../../run/changes/mirror.js";
import { filesBehind, jobsInMirror } from "../../run/changes/mirrored-jobs.js";
import { yieldsOf } from "../../run/changes/yields.js";
import type { Yield, Yields } from "../../run/changes/yields.js";
import { findType, loadRules } from "../../run/subject-types.js";
import type { Job } from "../../subjects/subject-type.js";
import { optionsIn, runIn } from "./other-states.js";
import type { PreparedCheck } from "./prepare.js";

/** Renders the subjects that have changed, may have or are gone, as they were at the revision and as they are. */
export async function compareWithRevision(
  prepared: PreparedCheck,
  changed: readonly Job[],
  history: History,
  mirror: Mirror,
): Promise<Comparison> {
  const { search, run } = prepared;
  const rulesFor = await loadRules(search.jobs);
  const giving = changed.filter((job) => findType(job.kind)?.givesObjects && rulesFor(job).reads(job));
  const deleted = [...history.earlier.keys()].filter((file) => !existsSync(file));
  const isListed = remember((paths: readonly string[]) => paths.some((path) => history.changes.list(path)));
  // A part of what these rest on would give other objects than the whole, so the mirror holds all of it or none.
  const resting = search.jobs.filter((job) => rulesFor(job).restsOn !== undefined);
  const isReached =
    giving.length + deleted.length > 0 || resting.some((job) => isListed(rulesFor(job).restsOn?.(job) ?? []));
  if (!isReached) return { earlier: new Map(), today: new Map(), toToday: mirror.from };

  const jobs = [...new Set([...giving, ...resting])];
  const seeds = [...(await filesBehind(jobs)), ...deleted];
  const [earlier, today] = await Promise.all([
    yieldsAtRevision(prepared, seeds, mirror),
    yieldsOf(jobs, run, (text) => text),
  ]);
  const present = new Set(
    search.jobs.flatMap((job) => [job.id, ...(rulesFor(job).parts?.(job) ?? [])]).map((path) => resolve(path)),
  );
  // The mirror also has subjects that have not changed, and bases whose overlays it lacks.
  const isComparable = ([key, { kind, id }]: [string, Yield]): boolean =>
    today.has(key) ||
    findType(kind)?.inRest !== undefined ||
    (!present.has(key) && (!existsSync(id) || history.changes.list(id)));
  return { earlier: new Map([...earlier].filter(isComparable)), today, toToday: mirror.from };
}

async function yieldsAtRevision(prepared: PreparedCheck, seeds: readonly string[], mirror: Mirror): Promise<Yields> {
  const render = async (): Promise<Yields> => {
    const jobs = await jobsInMirror(mirror, prepared.paths, seeds, await optionsIn(mirror, prepared), prepared.run);
    return yieldsOf(jobs, runIn(mirror, prepared.run), (text) => mirror.tidy(mirror.from(text)));
  };
  try {
    const withNewValues = await render();
    if (!(await mirror.standInFor(prepared.options.valuesFiles ?? []))) return withNewValues;
    // A new values file is a part of the change. Only a chart that did not render without it is compared with it.
    const withoutThem = [...(await render())].filter(
      ([key, { installs }]) => installs.length > 0 && withNewValues.has(key),
    );
    return new Map([...withNewValues, ...withoutThem]);
  } catch (error) {
    // Values or settings that could not be used then installed nothing.
    if (isBadRequest(error)) return new Map();
    throw error;
  }
}
