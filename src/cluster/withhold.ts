import { createHmac, randomBytes } from "node:crypto";
import { once } from "../core/collections.js";
import { HIDDEN } from "../core/redact.js";
import { isMap, stringAt } from "../core/value.js";
import type { Value, ValueMap } from "../core/value.js";
import { quote } from "../core/words.js";
import { CRD_KIND } from "../k8s/crd/model.js";
import { refOf } from "../k8s/object.js";
import { groupKindOf, isBuiltIn, LAST_APPLIED, secretData } from "../k8s/resource.js";
import { holdsCredential, looksSecret } from "../k8s/secret-words.js";
import { standInFor } from "../k8s/withheld.js";
import { isBase64 } from "../schema/base64.js";

// What a snapshot leaves out of the objects that it holds.

const FLAG_ALONE = /^--?[\w.-]+$/;

/** Whether `item` is the value in `["--token", item]`. */
function isValueOfSecretFlag(item: Value, before: Value | undefined): boolean {
  if (typeof item === "string" && item.startsWith("--")) return false;
  return typeof before === "string" && FLAG_ALONE.test(before) && looksSecret(before);
}

/** A shorter secret is withheld where it stands alone. As a part, it would match ordinary text. */
const SHORTEST_PART = 4;
/** A shorter one is not looked for in fields with a meaning of their own, where it may be a word such as `Always`. */
const SHORTEST_ANYWHERE = 8;

/** The fields of built-in kinds that hold text of the user's choosing. */
const FREE_TEXT = new Set([
  "annotations",
  "args",
  "binaryData",
  "command",
  "data",
  "mountOptions",
  "options",
  "parameters",
  "value",
  "volumeAttributes",
]);
const NEVER_SECRET = new Set(["apiVersion", "kind", "managedFields"]);

/** Where a scalar stands in an object. */
export interface Site {
  isFreeText: boolean;
  isUnderSecretKey: boolean;
  /** Its key, the name of the variable whose value it is, or the flag before it. */
  name: string;
}

type Scalar = string | number | bigint;

/** A copy of an object with `replace` applied to its strings and numbers. */
export function mapScalars(object: Value, replace: (scalar: Scalar, site: Site) => Value): Value {
  const isCustom = !isBuiltIn(refOf(object));
  function walk(value: Value, site: Site, isTop = false): Value {
    if (Array.isArray(value))
      return value.map((item, index) => {
        const flag = value[index - 1];
        const isFlagged = site.isFreeText && isValueOfSecretFlag(item, flag);
        return walk(item, isFlagged ? { ...site, isUnderSecretKey: true, name: stringAt(flag) } : site);
      });
    if (!isMap(value)) return value === null || typeof value === "boolean" ? value : replace(value, site);
    const entries = Object.entries(value).map(([key, inner]): [string, Value] => {
      if (NEVER_SECRET.has(key) && (isTop || !site.isFreeText)) return [key, inner];
      const isFreeText = site.isFreeText || FREE_TEXT.has(key) || (isTop && isCustom && key !== "metadata");
      // A variable or a header has its name beside its value.
      const name = key === "value" ? stringAt(value, "name") : key;
      const isUnderSecretKey = site.isUnderSecretKey || (isFreeText && (looksSecret(name) || key === LAST_APPLIED));
      return [key, walk(inner, { isFreeText, isUnderSecretKey, name })];
    });
    return Object.fromEntries(entries);
  }
  return walk(object, { isFreeText: false, isUnderSecretKey: false, name: "" }, true);
}

export function isSecret(value: Value | undefined): value is ValueMap {
  return isMap(value) && value.kind === "Secret" && value.apiVersion === "v1" && isMap(value.metadata);
}

export function secretTexts(secret: Value): string[] {
  return Object.values(secretData(secret)).map((encoded) => Buffer.from(encoded, "base64").toString());
}

/** What a run has learnt to be secret. */
export class Secrets {
  /** Any text that holds one of these is withheld. */
  readonly known = new Set<string>();
  /** Whole texts that were made from a secret, or may have been. */
  readonly derived = new Set<string>();
  /** The parts of objects' names that were made from a secret, or may have been. */
  readonly inNames = new Set<string>();
}

export function* objectsWithin(value: unknown): Generator<ValueMap> {
  if (isMap(value) && typeof value.kind === "string" && isMap(value.metadata)) yield value;
  else if (Array.isArray(value) || isMap(value)) for (const inner of Object.values(value)) yield* objectsWithin(inner);
}

function spellingsOf(secret: string): string[] {
  const base64 = Buffer.from(secret).toString("base64").replace(/=+$/, "");
  const escaped = [JSON.stringify(secret).slice(1, -1), new URLSearchParams({ "": secret }).toString().slice(1)];
  return [secret, secret.trim(), base64, ...escaped].filter(Boolean);
}

export interface WithholdOptions {
  /** The names that hold a secret, each with the one that will take its place. */
  renames?: ReadonlyMap<string, string>;
  onWithheld?: (text: string) => void;
}

/**
 * For each object within `facts`, its copy with stand-ins for all that may be secret. Equal values stay equal, which
 * the checks need. The key is thrown away, so no value can be guessed from its stand-in.
 */
export function withholdSecrets(
  facts: unknown,
  { known, derived }: Secrets,
  { renames, onWithheld }: WithholdOptions = {},
): Map<unknown, Value> {
  const key = randomBytes(32);
  function standIn(text: string): string {
    onWithheld?.(text);
    return standInFor(createHmac("sha256", key).update(text).digest("hex"));
  }
  const objects = [...objectsWithin(facts)];

  // The report names objects, so a word of such a name is no secret, even if a Secret holds it too.
  const names = new Set(objects.map(refOf).flatMap(({ name, namespace = "" }) => [name, namespace]));
  const allNames = [...names].map((name) => renames?.get(name) ?? name).join("\n");
  const secrets = [...known, ...objects.filter(isSecret).flatMap(secretTexts)].filter((one) => !allNames.includes(one));
  const spellings = new Set(secrets.flatMap(spellingsOf));
  const parts = [...spellings].filter(({ length }) => length >= SHORTEST_PART);

  function withhold(scalar: Scalar, { isFreeText, isUnderSecretKey }: Site): Value {
    const text = String(scalar);
    if (text === "" || (typeof scalar !== "string" && !isFreeText)) return scalar;
    if (isUnderSecretKey) return standIn(text);
    if (names.has(text)) return scalar;
    const holdsSecret = isFreeText
      ? spellings.has(text) || holdsCredential(text) || parts.some((part) => text.includes(part))
      : parts.some((part) => part.length >= SHORTEST_ANYWHERE && text.includes(part));
    return holdsSecret || derived.has(text) ? standIn(text) : scalar;
  }

  function withoutData(secret: ValueMap): Value {
    const { data: _, stringData: __, ...rest } = secret;
    // Tools such as kapp keep a copy of the whole object in an annotation.
    const kept = mapScalars(rest, (scalar, site) =>
      String(scalar).startsWith("{") ? standIn(String(scalar)) : withhold(scalar, site),
    );
    const data = Object.entries(secretData(secret)).map(([name, text]) => [
      name,
      isBase64(text) ? text && standIn(text) : "not base64!",
    ]);
    return { ...(isMap(kept) && kept), data: Object.fromEntries(data) };
  }

  const judged = objects.filter((object) => groupKindOf(refOf(object)) !== CRD_KIND);
  return new Map(
    judged.map((object) => [object, isSecret(object) ? withoutData(object) : mapScalars(object, withhold)]),
  );
}

/** Takes out of a message of ours each value of these objects that a snapshot would withhold. */
export function concealer(objects: readonly Value[], secrets: Secrets): (message: string) => string {
  const withheld = once(() => {
    const texts = new Set<string>();
    withholdSecrets(objects, secrets, { onWithheld: (text) => texts.add(text) });
    return [...texts].toSorted((a, b) => b.length - a.length);
  });
  return (message) =>
    withheld().reduce((rest, text) => {
      const unquoted = rest.replaceAll(quote(text), HIDDEN);
      return text.length < SHORTEST_ANYWHERE ? unquoted : unquoted.replaceAll(text, HIDDEN);
    }, message);
}
