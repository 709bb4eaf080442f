import { existsSync } from "node:fs";
import { groupBy, remember, unique } from "../../core/collections.js";
import { SEVERITIES } from "../../core/finding.js";
import type { Finding, Severity } from "../../core/finding.js";
import { identify, plainPath } from "../../core/identity.js";
import type { Identified } from "../../core/identity.js";
import type { Judgement } from "../../core/report.js";
import { isWithin } from "../../input/files.js";
import { findType } from "../subject-types.js";
import { ancestorsOf, baselinePaths, isGone, realPath } from "./baseline-paths.js";
import type { Baseline } from "./baseline.js";

type Known = Identified & { severity?: Severity };

/** A finding of either run, with its paths made real. */
interface Placed<Item> {
  item: Item;
  /** Not for a cluster, a stream or an image, whose name is compared as it is. */
  isOnDisk: boolean;
  subject: string;
  file: string;
  /** Which check, object and field it is about, wherever that stands. */
  fault: string;
  message: string;
}

function placing(toReal: (path: string) => string): <Item extends Known>(item: Item) => Placed<Item> {
  const exists = remember((subject: string) => existsSync(toReal(subject)));
  return (item) => {
    const { location, subject } = item;
    const isOnDisk = exists(subject);
    const spell = isOnDisk ? toReal : plainPath;
    const file = location?.file ?? subject;
    // A message may name the file, in this run's spelling.
    const message = (file === "." ? item.message : item.message?.replaceAll(file, "FILE")) ?? "";
    const fault = identify({ ...item, subject: "", location: { ...location, file: "" }, message });
    return { item, isOnDisk, subject: spell(subject), file: spell(file), fault, message };
  };
}

/** A subject that holds the file is only the path by which that was reached. One that borrows it, as an overlay does, counts. */
function inItsFile({ fault, subject, file, isOnDisk }: Placed<Known>): string {
  return JSON.stringify([fault, file, isOnDisk && isWithin(file, subject) ? "" : subject]);
}

function inAnyFile({ fault, subject, message }: Placed<Known>): string {
  return JSON.stringify([fault, subject, message]);
}

export interface BaselineMatch {
  known: Set<Finding>;
  /** How many entries did not come up, though the run covered them. */
  gone: number;
  /** How many are about subjects that were no part of the run. */
  elsewhere: number;
  /** For a file of the baseline that is gone, the one in which its findings now count as new. */
  renames: Map<string, string>;
}

/** Each entry stands for one finding at most, and for none that has become more severe. */
export function matchBaseline(baseline: Baseline, judged: readonly Judgement[]): BaselineMatch {
  // A report that was made with a baseline is the next one.
  const all: Known[] = [...baseline.findings, ...(baseline.skipped ?? []).filter(({ isInBaseline }) => isInBaseline)];
  const toReal = remember(realPath);
  const findings = judged.flatMap((one) => one.findings).map(placing(toReal));
  const subjects = judged.map(({ id }) => toReal(id));
  const paths = unique(all.map(({ location, subject }) => location?.file ?? subject));
  const toRealThen = baselinePaths(baseline, paths, unique([...subjects, ...findings.map(({ file }) => file)]));
  const [waiting, known] = [new Set(all.map(placing(toRealThen))), new Set<Finding>()];

  function pair(entries: Iterable<Placed<Known>>, keyOf: (one: Placed<Known>) => string): void {
    const byKey = groupBy(entries, (entry) => `${entry.item.severity ?? "info"} ${keyOf(entry)}`);
    if (byKey.size === 0) return;
    for (const finding of findings.filter(({ item }) => !known.has(item))) {
      const key = keyOf(finding);
      const asGrave = SEVERITIES.slice(0, SEVERITIES.indexOf(finding.item.severity) + 1);
      const severity = asGrave.findLast((one) => byKey.get(`${one} ${key}`)?.length);
      const entry = severity && byKey.get(`${severity} ${key}`)?.pop();
      if (!entry) continue;
      waiting.delete(entry);
      known.add(finding.item);
    }
  }

  // Among twins, the new one is the one with other words.
  pair(waiting, (one) => `${inItsFile(one)} ${one.message}`);
  pair(waiting, inItsFile);
  // In a chart or an overlay a name stands for one object, whichever file has it. Loose files may have it once for each
  // cluster, and there the entry of a deleted file must not cover the same mistake in another.
  const installs = new Set(judged.filter(({ kind }) => isOneInstall(kind)).map(({ id }) => toReal(id)));
  const homeless = [...waiting].filter(({ item, isOnDisk, file }) => isOnDisk && item.object?.name && isGone(file));
  pair(
    homeless.filter(({ subject }) => installs.has(subject)),
    inAnyFile,
  );
  const renames = likelyRenames(
    homeless.filter((entry) => waiting.has(entry)),
    findings.filter(({ item }) => !known.has(item)),
  );

  const [ids, realIds] = [new Set(judged.map(({ id }) => plainPath(id))), new Set(subjects)];
  const isBelowSubject = remember((file: string) => ancestorsOf(file).some((path) => realIds.has(path)));
  const isCovered = ({ item, isOnDisk, subject, file }: Placed<Known>): boolean => {
    // What has left the disk altogether was not left out. A cluster's finding has no file there to begin with.
    if (!isOnDisk) return ids.has(subject) || (item.location !== undefined && subject !== "-");
    return realIds.has(subject) || isGone(file) || (isWithin(file, subject) && isBelowSubject(file));
  };
  const gone = [...waiting].filter(isCovered).length;
  return { known, gone, elsewhere: waiting.size - gone, renames };
}

function isOneInstall(kind: string): boolean {
  const type = findType(kind);
  return type?.givesObjects === true && type.inRest === undefined;
}

function likelyRenames(entries: readonly Placed<Known>[], findings: readonly Placed<Finding>[]): Map<string, string> {
  if (entries.length === 0) return new Map();
  const filesToday = new Map(findings.map((finding) => [inAnyFile(finding), finding.item.location?.file]));
  return new Map(
    entries.flatMap((entry) => {
      const [from, to] = [entry.item.location?.file, filesToday.get(inAnyFile(entry))];
      return from && to ? [[from, to]] : [];
    }),
  );
}
