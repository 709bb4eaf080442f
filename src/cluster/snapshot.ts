import { createHash } from "node:crypto";
import { UsageError } from "../core/errors.js";
import { canonical } from "../core/json.js";
import { isMap, stringAt } from "../core/value.js";
import type { Value } from "../core/value.js";
import { compareText } from "../core/words.js";
import { writePrivately } from "../host/write-file.js";
import { tryParseJson } from "../input/json.js";
import { readSaved } from "../input/saved.js";
import type { SavedFormat } from "../input/saved.js";
import { secretData } from "../k8s/resource.js";
import { standInFor } from "../k8s/withheld.js";
import type { SavedFact } from "./fact-store.js";
import { renamesFor, withRenames } from "./secret-names.js";
import { isSecret, objectsWithin, withholdSecrets } from "./withhold.js";
import type { Secrets } from "./withhold.js";

const FORMAT: SavedFormat = { format: "holdshort-snapshot", formatVersion: 2 };

/** By context, then by key. */
export type SavedContexts = Record<string, Record<string, SavedFact>>;

export interface Snapshot {
  formatVersion: number;
  takenAt: string;
  contexts: SavedContexts;
}

/** By how the keys of its facts start. */
const SENSITIVE: readonly [start: RegExp, holds: string][] = [
  [/^(?:release|dry run) /, "the manifests of Helm releases, with ConfigMaps and environment variables"],
  [/^(?:get|list) /, "live objects, with ConfigMaps and custom resources"],
];

/** What decides about other objects has been cut down to that already, and its rules must stay as they are. */
const IS_CLUSTER_STATE = /^state of /;

/** These keys name releases and charts, which a replay asks for by the names that the user gives. */
const IS_AS_GIVEN = /^(?:release|chart|outline of|command for) /;

/** With stand-ins for all that may be secret. */
export function toSnapshot(facts: ReadonlyMap<string, readonly [string, SavedFact][]>, secrets: Secrets): Snapshot {
  const sorted = Object.fromEntries(
    [...facts].map(([name, entries]) => [name, Object.fromEntries(entries.toSorted(([a], [b]) => compareText(a, b)))]),
  );
  const entries = [...facts.values()].flat().filter(([key]) => !IS_CLUSTER_STATE.test(key));
  const given = [...facts.keys(), ...entries.map(([key]) => key).filter((key) => IS_AS_GIVEN.test(key))];
  const renames = renamesFor([...objectsWithin(entries)], secrets.inNames, given.join("\n"));
  const copies = withholdSecrets(entries, secrets, { renames });
  const text = JSON.stringify(sorted, (_, value: Value) =>
    typeof value === "bigint" ? Number(value) : (copies.get(value) ?? value),
  );
  const { formatVersion } = FORMAT;
  const contexts = asContexts(tryParseJson(withRenames(text, renames)) ?? {});
  return { formatVersion, takenAt: new Date().toISOString(), contexts };
}

/** What sensitive things it holds. */
export function holdingsOf({ contexts }: Snapshot): string[] {
  const keys = Object.values(contexts).flatMap((facts) => Object.keys(facts));
  return SENSITIVE.filter(([start]) => keys.some((key) => start.test(key))).map(([, what]) => what);
}

/** Throws a `UsageError`. */
export function writeSnapshot(file: string, snapshot: Snapshot): void {
  const contexts = JSON.stringify(snapshot.contexts, (_, value: Value) =>
    typeof value === "bigint" ? Number(value) : value,
  );
  const head = {
    ...FORMAT,
    takenAt: snapshot.takenAt,
    holds: holdingsOf(snapshot),
    leavesOut: "the values of releases, the data of Secrets, and text that is or may be made from a secret",
    checksum: checksumOf(tryParseJson(contexts) ?? null),
  };
  writePrivately(file, `${JSON.stringify(head, null, 2).slice(0, -2)},\n  "contexts": ${contexts}\n}\n`);
}

/** It outlasts a formatter that sorts the keys. */
function checksumOf(contexts: Value): string {
  return createHash("sha256").update(canonical(contexts)).digest("hex");
}

function asContexts(value: Value): SavedContexts {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- we have just made it, or its checksum shows that
  return value as SavedContexts;
}

/** Throws a `UsageError`. */
export async function readSnapshot(file: string): Promise<Snapshot> {
  const saved = await readSaved(file, { ...FORMAT, oldestVersion: 1 }, "snapshot");
  const { contexts } = saved;
  // A fact that was cut out of a list would read as "there is none".
  if (!isMap(contexts) || checksumOf(contexts) !== stringAt(saved, "checksum"))
    throw new UsageError(`${file} was changed after it was written; take it again`);
  const formatVersion = Number(saved.formatVersion);
  if (formatVersion === 1) markDigests(contexts);
  return { formatVersion, takenAt: stringAt(saved, "takenAt"), contexts: asContexts(contexts) };
}

/** Format 1 has digests in base64 for the data of Secrets, which would be judged as if they were the data. */
function markDigests(value: Value): void {
  if (isSecret(value)) {
    const digests = Object.entries(secretData(value));
    const hex = (digest: string): string => Buffer.from(digest, "base64").toString("hex");
    value.data = Object.fromEntries(digests.map(([name, digest]) => [name, standInFor(hex(digest))]));
  } else if (Array.isArray(value) || isMap(value)) {
    for (const inner of Object.values(value)) markDigests(inner);
  }
}
