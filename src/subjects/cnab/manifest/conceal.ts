import { remember } from "../../../core/collections.js";
import type { Finding, ObjectRef, Skip } from "../../../core/finding.js";
import { Recorder } from "../../../core/recorder.js";
import { HIDDEN } from "../../../core/redact.js";
import { namesIn } from "../../../core/safe-text.js";
import { isMap } from "../../../core/value.js";
import type { Value } from "../../../core/value.js";
import type { KubeObject } from "../../../k8s/object.js";
import { identityOf } from "../../../k8s/resource.js";

// A render that was given a secret may have put it into any value, in any spelling. So a finding about its manifest
// shows names, fields, and the words that cannot have come from a value.

const WORDS = /[\p{L}\p{N}]+/gu;
const QUOTED_OR_BARE = /"(?:[^"\\]|\\.)*"|[^\s"]*[^\s",.:;]/g;
const LIST_INDEX = /\[\d+\]/g;
/** A name that no cluster would take may be a secret that has strayed there. */
const WELL_FORMED_NAME = /^[a-z\d.:-]*$/;

const wordsOf = (text: string): string[] => text.toLowerCase().match(WORDS) ?? [];

export function* textsIn(value: Value): Generator<string> {
  if (typeof value === "string") yield value;
  else if (Array.isArray(value)) for (const item of value) yield* textsIn(item);
  else if (isMap(value)) for (const item of Object.values(value)) yield* textsIn(item);
}

function wordsInValues(objects: readonly KubeObject[]): Set<string> {
  return new Set(objects.flatMap(({ value }) => [...textsIn(value)].flatMap(wordsOf)));
}

export function publicRef(ref: ObjectRef): ObjectRef {
  return WELL_FORMED_NAME.test(ref.name) ? ref : { ...ref, name: HIDDEN };
}

export function publicNames(objects: readonly KubeObject[]): string[] {
  return objects.flatMap(({ ref, typedValue }) =>
    [...namesIn(typedValue)].filter((name) => name !== ref.name || WELL_FORMED_NAME.test(name)),
  );
}

function concealer(objects: readonly KubeObject[]): (text: string, about: ObjectRef | undefined) => string {
  const [names, inManifest] = [new Set(publicNames(objects).flatMap(wordsOf)), wordsInValues(objects)];
  const inObject = remember((identity: string) =>
    wordsInValues(objects.filter(({ ref }) => identityOf(ref) === identity)),
  );
  return (text, about) =>
    text.replaceAll(QUOTED_OR_BARE, (part) => {
      const isQuoted = part.startsWith('"');
      // Only in quotes does a message repeat a value of another object.
      const suspect = isQuoted || !about ? inManifest : inObject(identityOf(about));
      const isSafe = (word: string): boolean => names.has(word) || !(/\p{N}/u.test(word) || suspect.has(word));
      const words = wordsOf(part.replaceAll(LIST_INDEX, " "));
      const isWhole = !isQuoted || (words.length > 0 && !part.includes("…"));
      return isWhole && words.every(isSafe) ? part : HIDDEN;
    });
}

/** Records what `judge` finds about the objects, without their values. */
export async function recordConcealed(
  objects: readonly KubeObject[],
  out: Recorder,
  judge: (out: Recorder) => Promise<void> | void,
): Promise<void> {
  const found = new Recorder(out.subject, out.kind);
  await judge(found);
  const conceal = concealer(objects);

  function concealed<Entry extends Finding | Skip>(entry: Entry, text: "message" | "reason"): Entry {
    const { object, location, remedy } = entry;
    // What is said of an API version rests on nothing else.
    if (location?.path?.join() === "apiVersion" && (!object || publicRef(object) === object)) return entry;
    const said = "reason" in entry ? entry.reason : entry.message;
    return {
      ...entry,
      [text]: conceal(said, object),
      ...(remedy && { remedy: conceal(remedy, object) }),
      ...(object && { object: publicRef(object) }),
      ...(location && { location: { ...location, excerpt: undefined } }),
    };
  }

  for (const finding of found.findings) out.findings.push(concealed(finding, "message"));
  for (const skip of found.skipped) out.skipped.push(concealed(skip, "reason"));
  for (const id of found.ran) out.ran.add(id);
  out.objects += found.objects;
}
