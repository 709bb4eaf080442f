import { PathSet } from "../core/path-set.js";
import { isMap, listAt, valueAt, valueAtPath } from "../core/value.js";
import type { Path, Value, ValueMap } from "../core/value.js";
import type { ObjectIndex } from "../k8s/object-index.js";
import type { KubeObject } from "../k8s/object.js";
import { mergeRulesOf } from "./apply/built-in-merge.js";
import { lostItems } from "./apply/lost-items.js";
import type { Patching } from "./apply/lost-items.js";
import { withoutNulls } from "./apply/merge.js";
import type { MergeRules } from "./apply/merge.js";
import { faultsOfPatch } from "./apply/patch-faults.js";
import { isFetched, lastAppliedOf, mergeWithStored } from "./apply/stored.js";
import type { ApplyMethod } from "./choices.js";
import { withoutConsequences } from "./consequences.js";
import { decode } from "./decode/decode.js";
import type { Decoding } from "./decode/decode.js";
import type { Struct } from "./decode/schema.js";
import { immutableField, invalidValue } from "./fault.js";
import type { Fault } from "./fault.js";
import type { KindRules } from "./validate/kind-rules.js";
import { validateGeneration, validateMetadata, validateMetadataUpdate } from "./validate/metadata.js";
import { Release, Validation } from "./validate/validation.js";
import type { Circumstances, RuleFault } from "./validate/validation.js";

/** A built-in kind as the target has it. */
export interface BuiltInKind {
  struct: Struct;
  rules: KindRules;
  isNamespaced: boolean;
}

/** A stored object as the server holds it. */
export interface Live {
  source: KubeObject;
  value: ValueMap;
  unknown: Path[];
}

export interface Submission {
  written: ValueMap;
  kind: BuiltInKind;
  namespace: string | undefined;
  live: Live | undefined;
  held: ObjectIndex;
}

export function asLive(source: KubeObject, { struct, rules }: BuiltInKind): Live {
  const { value, unknown } = decode(isMap(source.value) ? source.value : {}, struct, "stored");
  const release = new Release(struct.minor);
  rules.defaults?.(value, release);
  if (!isFetched(source)) rules.prepare?.(value, undefined, release);
  if (isMap(value.metadata)) delete value.metadata.managedFields;
  return { source, value, unknown };
}

/** Merges, decodes, defaults and validates, as the server does for one way of applying. */
export function runStages(submission: Submission, method: ApplyMethod): Decoding {
  const { written, kind, namespace, live, held } = submission;
  const sent = asSent(submission, method);
  const isPatched = live !== undefined && method !== "server-side";
  const mode = method === "server-side" ? method : isPatched ? "patched" : "strict";
  const decoding = decode(isMap(sent) ? sent : written, kind.struct, mode);
  const { value } = decoding;
  // A stored object may have repeats. Only those in the manifest are refused.
  const repeats = (live && method === "server-side" ? decode(written, kind.struct, method) : decoding).faults.filter(
    isRepeat,
  );
  const release = new Release(kind.struct.minor);
  kind.rules.defaults?.(value, release);
  kind.rules.prepare?.(value, live?.value, release);

  const isStoredFetched = live && isFetched(live.source);
  let faults = validate(value, sent, kind, { stored: live?.value, isStoredFetched, namespace, held });
  if (method !== "server-side") faults = faults.filter((fault) => !isRepeat(fault));
  if (faults.length === 0 && !live) return decoding;

  const unknown = [...decoding.unknown, ...(live?.unknown ?? [])];
  faults = withoutConsequences(faults, { spoiled: decoding.spoiled, unknown }, sent);
  if (live && isStoredFetched && faults.length > 0) faults = faults.filter(isNewFault(live, kind, sent));
  else if (live && faults.some(isChange) && wasRefused(live, kind)) faults = faults.map(doubtChange);
  faults = [...decoding.faults.filter((fault) => !isRepeat(fault)), ...faults];
  if (live) faults = faults.map((fault) => inManifest(fault, written, sent));

  if (!isPatched) return { ...decoding, faults: joinFaults(faults, repeats) };
  const sides = { live: live.value, previous: lastAppliedOf(live.source), applied: written, merged: sent };
  return { ...decoding, faults: withPatchFaults(faults, sides, mergeRulesOf(kind.struct, method)) };
}

function withPatchFaults(ofRules: readonly RuleFault[], sides: Patching, rules: MergeRules): Fault[] {
  const losses = lostItems(sides, rules);
  const isUnpredictable = ({ path, dependsOnOthers }: RuleFault): boolean =>
    dependsOnOthers === true && losses.unpredictable.some((item) => item.every((step, at) => path[at] === step));
  const certain = ofRules.filter((fault) => !isUnpredictable(fault));
  const faults = joinFaults(certain, faultsOfPatch(sides.live, sides.applied, rules));
  // An update that is refused loses nothing.
  if (faults.some(({ isWarning }) => !isWarning)) return faults;
  const named = new PathSet(faults.map(({ path }) => path));
  return [...faults, ...losses.faults.filter(({ path }) => !named.hasAtOrBelow(path))];
}

/** A fault of a list's item gives way to a rule that refuses the same item. */
function joinFaults(ofRules: readonly Fault[], ofLists: readonly Fault[]): Fault[] {
  const refused = new PathSet(ofRules.filter(({ isWarning }) => !isWarning).map(({ path }) => path));
  return [...ofRules, ...ofLists.filter(({ path }) => !refused.hasAtOrBelow(path))];
}

function isRepeat(fault: Fault): boolean {
  return fault.isRepeat === true;
}

function asSent({ written, kind, live }: Submission, method: ApplyMethod): Value {
  if (!live) return method === "client-side" ? withoutNulls(written) : written;
  const update = { applied: written, stored: live.source, live: live.value, method };
  return mergeWithStored(update, mergeRulesOf(kind.struct, method));
}

function validate(value: ValueMap, sent: Value, kind: BuiltInKind, circumstances: Circumstances): RuleFault[] {
  const { struct, rules, isNamespaced } = kind;
  const { stored } = circumstances;
  const v = new Validation(struct.minor, value, sent, circumstances);
  const metadata = isMap(value.metadata) ? value.metadata : {};
  if (!isNamespaced) delete metadata.namespace;
  validateMetadata(metadata, rules, v);
  if (!stored) validateGeneration(metadata, v);
  rules.validate?.(value, v);
  if (stored) {
    validateMetadataUpdate(metadata, isMap(stored.metadata) ? stored.metadata : {}, v);
    rules.update?.(value, stored, v);
  }
  return v.faults;
}

/** A server lets an object keep what it once took, after a rule has become stricter or a feature gate was on. */
function isNewFault(live: Live, kind: BuiltInKind, sent: Value): (fault: Fault) => boolean {
  const circumstances = { stored: live.value, isStoredFetched: true };
  const spell = ({ path, problem }: Fault, object: Value): string => {
    const value = valueAtPath(object, path);
    return JSON.stringify([path, problem, typeof value === "object" ? "" : String(value)]);
  };
  const old = new Set(validate(live.value, live.value, kind, circumstances).map((fault) => spell(fault, live.value)));
  return (fault) => !old.has(spell(fault, sent));
}

function isChange({ check }: Fault): boolean {
  return check.id === immutableField.id;
}

/** A file that the server would refuse may never have been stored, and the change may be the very fix. */
function wasRefused(live: Live, kind: BuiltInKind): boolean {
  return (
    live.unknown.length === 0 && validate(live.value, live.source.value, kind, {}).some(({ isWarning }) => !isWarning)
  );
}

function doubtChange(fault: Fault): Fault {
  if (!isChange(fault)) return fault;
  return {
    ...fault,
    isWarning: true,
    fix: `${fault.fix} The earlier file is invalid, so it may never have been stored.`,
  };
}

/** Leads a fault in the merged object back to the manifest, or says that the merge has kept its field. */
function inManifest(fault: Fault, written: ValueMap, merged: Value): Fault {
  const path = pathInManifest(fault.path, written, merged);
  const isLeftOver = (valueAtPath(written, path) ?? null) === null && valueAtPath(merged, fault.path);
  if (fault.check.id !== invalidValue.id || !isLeftOver) return { ...fault, path };
  const fix =
    "The stored object keeps this field. Make the change with one `kubectl patch` that removes or sets it too.";
  return { ...fault, path, fix };
}

/** Items that others have added, such as an injected container, shift those of the manifest. So do repeats. */
function pathInManifest(path: Path, written: ValueMap, merged: Value): Path {
  const found: (string | number)[] = [];
  for (const [depth, step] of path.entries()) {
    const [own, all] = [listAt(valueAtPath(written, found)), listAt(valueAtPath(merged, path.slice(0, depth)))];
    const isShifted = typeof step === "number" && (all.length > own.length || hasOtherName(own[step], all[step]));
    const index = isShifted ? own.findIndex((item) => nameOfItem(item) === nameOfItem(all[step])) : -1;
    found.push(index < 0 ? step : index);
  }
  return found;
}

function hasOtherName(a: Value | undefined, b: Value | undefined): boolean {
  return valueAt(a, "name") !== valueAt(b, "name");
}

function nameOfItem(item: Value | undefined): Value | undefined {
  return isMap(item) ? (item.name ?? item) : item;
}
