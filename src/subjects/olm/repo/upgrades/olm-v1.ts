import { weaklyRemember } from "../../../../core/collections.js";
import { canonical } from "../../../../core/json.js";
import type { Value } from "../../../../core/value.js";
import { tightenings } from "../../../../k8s/crd/compare.js";
import { childSchemas } from "../../../../k8s/crd/schema.js";
import type { CrdSchema } from "../../../../k8s/crd/schema.js";
import { BY_OLM_V0, unsafeChanges } from "./compare.js";
import type { Comparison, UnsafeChange } from "./compare.js";
import { FIXED_KEYWORDS } from "./outlines.js";
import type { CrdOutline } from "./outlines.js";

// The CRD upgrade safety of OLM v1 refuses whatever it cannot show to be safe, which is more than what does harm.

type Difference = Pick<UnsafeChange, "field" | "text">;

export const BY_OLM_V1: Comparison = {
  changes: changesRefusedByV1,
  standsFor: (later, earlier) =>
    BY_OLM_V0.standsFor(later, earlier) &&
    changesRefusedByV1(earlier, later).length === 0 &&
    // A webhook excuses the versions of `later`, but not those of what follows it.
    newBetweenVersions(earlier, later).length === 0,
};

/** All that OLM v1 objects to. Each field is named once for a version. */
export function changesRefusedByV1(before: CrdOutline, after: CrdOutline): UnsafeChange[] {
  if (before === after) return [];
  const harmful = unsafeChanges(before, after);
  const others = after.versions.flatMap(({ name: version, schema }, index) => {
    const earlier = before.versions.find(({ name }) => name === version)?.schema;
    const named = new Set(harmful.filter((change) => change.index === index).map(({ field }) => field));
    const found = earlier && schema ? [...otherDifferences(earlier, schema)] : [];
    return found.filter(({ field }) => !named.has(field)).map((difference) => ({ ...difference, version, index }));
  });
  return [...harmful, ...others, ...(after.hasWebhook ? [] : newBetweenVersions(before, after))];
}

function newBetweenVersions(before: CrdOutline, after: CrdOutline): UnsafeChange[] {
  const old = new Set(betweenVersions(before).map(({ version, text }) => `${version} ${text}`));
  return betweenVersions(after).filter(({ version, text }) => !old.has(`${version} ${text}`));
}

function* otherDifferences(before: CrdSchema, after: CrdSchema, steps = ""): Generator<Difference> {
  if (before === after) return;
  const keyword = ["type", ...FIXED_KEYWORDS].find((name) => settingOf(before, name) !== settingOf(after, name));
  const field = steps.replace(/^\./, "") || "the object";
  if (keyword) yield { field, text: `${field} changes its ${keyword}` };
  const later = new Map(childSchemas(after));
  for (const [step, inner] of childSchemas(before)) {
    const [next, child] = [later.get(step), (steps + step).replace(/^\./, "")];
    if (next) yield* otherDifferences(inner, next, steps + step);
    else yield { field: child, text: `${child} is gone` };
  }
}

/** Go does not tell false, "" and [] from a keyword that is absent. */
function settingOf(schema: CrdSchema, keyword: string): string {
  const value: Value | undefined = Reflect.get(schema, keyword);
  return !value || (Array.isArray(value) && value.length === 0) ? "" : canonical(value);
}

/** Without a conversion webhook, an object of an older served version must fit each newer one. */
const betweenVersions = weaklyRemember(({ versions }: CrdOutline): UnsafeChange[] =>
  versions.flatMap((newer, index) =>
    versions.flatMap((older) => {
      if (!older.isServed || !newer.isServed || !older.schema || !newer.schema) return [];
      if (!isOlder(older.name, newer.name)) return [];
      const harmful = [...tightenings(older.schema, newer.schema)];
      const named = new Set(harmful.map(({ field }) => field));
      const others = [...otherDifferences(older.schema, newer.schema)].filter(({ field }) => !named.has(field));
      const version = `${newer.name} against ${older.name}`;
      return [...harmful, ...others].map(({ field, text }) => ({ field, text, version, index }));
    }),
  ),
);

/** In Kubernetes' order: other names, then alphas, betas and stable versions, each by their numbers. */
function isOlder(a: string, b: string): boolean {
  const [first, second] = [rankOf(a), rankOf(b)];
  const difference = first.map((part, index) => part - (second[index] ?? 0)).find((part) => part !== 0);
  return difference === undefined ? a > b : difference < 0;
}

function rankOf(version: string): number[] {
  const [match, major, stage = "", minor] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  return match ? [1 + ["alpha", "beta", ""].indexOf(stage), Number(major), Number(minor ?? 0)] : [0, 0, 0];
}
