import { resolve } from "node:path";
import { groupBy, isFirstTime, unique } from "../../core/collections.js";
import { UsageError } from "../../core/errors.js";
import { isWithin } from "../../input/files.js";
import type { CluesJob, Job, PlanContext } from "../../subjects/subject-type.js";
import { loadRules, rulesOf, SUBJECT_TYPES } from "../subject-types.js";
import type { Rules, SubjectOptions } from "../subject-types.js";
import type { Found } from "./found.js";

/** One job for each subject, however many of the paths lead to it. Throws a `UsageError`. */
export async function planJobs(found: readonly Found[], options: SubjectOptions, context: PlanContext): Promise<Job[]> {
  const subjects = found.flatMap(({ path, subjects: own, files }) => {
    // A path that holds nothing at all is a subject too, so that it cannot pass.
    const hasRest = files.length > 0 || own.length === 0;
    return [...own, ...(hasRest ? SUBJECT_TYPES.flatMap((type) => type.inRest?.(path, files) ?? []) : [])];
  });
  const named = new Set(found.map(({ path }) => resolve(path)));
  const jobs = await withoutParts(await plan(subjects, options, context), named);
  const hasClues = found.some(({ clues }) => clues.size > 0);
  return withUnseenSettings(hasClues ? await withDeclared(jobs, found, options, context) : jobs);
}

/** What no application was seen to use may belong to one that was not rendered, and lack its variables and values. */
async function withUnseenSettings(jobs: Job[]): Promise<Job[]> {
  const rulesFor = await loadRules(jobs);
  const roots = unique(jobs.flatMap((job) => rulesFor(job).mayUseAnyIn?.(job) ?? []));
  if (roots.length === 0) return jobs;
  const rootOf = (path: string): string | undefined => roots.find((root) => isWithin(path, root));
  return jobs.map((job) => rulesFor(job).withUnseenSettings?.(job, rootOf) ?? job);
}

/** Adds the subjects that the others' objects declare. What those read is judged within them, even if it was named. */
async function withDeclared(
  jobs: readonly Job[],
  found: readonly Found[],
  options: SubjectOptions,
  context: PlanContext,
): Promise<Job[]> {
  const rulesFor = await loadRules(jobs);
  const neighbours = jobs.map((job) => ({ id: job.id, parts: new Set(partsOf(job, rulesFor(job))) }));
  const declared: Job[] = [];
  for (const { kind } of SUBJECT_TYPES) {
    const isNew = isFirstTime();
    const leads = found.filter(({ clues }) => clues.has(kind));
    if (leads.length === 0) continue;
    const starts = leads.map(({ path, clues }): CluesJob => {
      return { kind, id: path, paths: clues.get(kind)?.filter((clue) => isNew(resolve(clue))) ?? [] };
    });
    const planned = await (await rulesOf(kind)).plan(starts, options, { ...context, neighbours });
    for (const { subjects } of leads) subjects.push(...planned.slice(0, 1));
    declared.push(...planned);
  }
  const declaredRules = await loadRules(declared);
  const parts = new Set(declared.flatMap((job) => partsOf(job, declaredRules(job))));
  return [...declared, ...jobs.flatMap((job) => without(job, rulesFor(job), (path) => parts.has(resolve(path))))];
}

function partsOf(job: Job, rules: Rules): string[] {
  return rules.parts?.(job).map((path) => resolve(path)) ?? [];
}

function without(job: Job, rules: Rules, isPart: (path: string) => boolean): Job[] {
  const rest = rules.without ? rules.without(job, isPart) : !isPart(job.id) && job;
  return rest ? [rest] : [];
}

/** The user would believe that they had been applied. */
export function refuseIdleOptions(found: readonly Found[], options: SubjectOptions): void {
  const kinds = new Set(found.flatMap(({ subjects }) => subjects.map(({ kind }) => kind)));
  for (const type of SUBJECT_TYPES) {
    const idle = kinds.has(type.kind) ? undefined : type.idleOptions?.(options);
    if (idle !== undefined) throw new UsageError(idle);
  }
}

/** With the jobs that these lead to, such as the bundles that a catalog names. */
export async function withFollowers(
  jobs: readonly Job[],
  options: SubjectOptions,
  context: PlanContext,
): Promise<Job[]> {
  const rulesFor = await loadRules(jobs);
  const followers = [...groupBy(jobs, ({ kind }) => kind).values()].flatMap(
    (same) => rulesFor(same[0]).follow?.(same) ?? [],
  );
  return followers.length > 0 ? distinct([...jobs, ...(await plan(followers, options, context))]) : [...jobs];
}

async function plan(subjects: readonly Job[], options: SubjectOptions, context: PlanContext): Promise<Job[]> {
  const planned: Job[][] = [];
  for (const [kind, same] of groupBy(subjects, (job) => job.kind))
    planned.push(await (await rulesOf(kind)).plan(same, options, context));
  const order = new Map(subjects.map((job, index): [string, number] => [keyOf(job), index]).toReversed());
  const placeOf = (job: Job): number => order.get(keyOf(job)) ?? subjects.length;
  return distinct(planned.flat())
    .map((job) => ({ job, place: placeOf(job) }))
    .toSorted((a, b) => a.place - b.place)
    .map(({ job }) => job);
}

function keyOf({ kind, id }: Job): string {
  return `${kind} ${resolve(id)}`;
}

function distinct(jobs: readonly Job[]): Job[] {
  const isNew = isFirstTime();
  return jobs.filter((job) => isNew(keyOf(job)));
}

/** A base, a component or a file that another subject reads is judged within it, unless the user named it. */
async function withoutParts(jobs: readonly Job[], named: ReadonlySet<string>): Promise<Job[]> {
  const rulesFor = await loadRules(jobs);
  const wholes = jobs.flatMap((job) => {
    const parts = rulesFor(job).parts?.(job);
    return parts ? [{ home: resolve(job.id), parts: new Set(parts.map((path) => resolve(path))) }] : [];
  });
  if (wholes.length === 0) return [...jobs];
  const byHome = groupBy(wholes, ({ home }) => home);
  // In a cycle each would leave itself to the other.
  const claimed = new Set(
    wholes.flatMap(({ home, parts }) =>
      [...parts].filter((path) => !byHome.get(path)?.some((other) => other.parts.has(home))),
    ),
  );
  const isPart = (path: string): boolean => claimed.has(resolve(path)) && !named.has(resolve(path));
  return jobs.flatMap((job) => without(job, rulesFor(job), isPart));
}
