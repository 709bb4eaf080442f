import { isSecret, mapScalars, secretTexts } from "../../../cluster/withhold.js";
import type { Secrets } from "../../../cluster/withhold.js";
import { once } from "../../../core/collections.js";
import { stringify } from "../../../core/json.js";
import { isMap, valueAt } from "../../../core/value.js";
import type { Value, ValueMap } from "../../../core/value.js";
import { filesOfChart, subchartFiles } from "../../../helm/chart-files.js";
import type { Files } from "../../../helm/chart-files.js";
import type { NextRelease } from "../../../helm/dry-run.js";
import { readManifest } from "../../../helm/manifest.js";
import { template } from "../../../helm/render.js";
import type { RenderTarget } from "../../../helm/render.js";
import { changed } from "../../../helm/value-use.js";
import { attempt, InputError } from "../../../input/input-error.js";
import { refOf } from "../../../k8s/object.js";
import { looksSecret } from "../../../k8s/secret-words.js";
import type { ReleaseUpgrade } from "../plan.js";
import type { UpgradeValues } from "./values.js";

// A template can put a secret into any object, in any spelling. So the chart is rendered once more, with other secrets
// and with no cluster to look anything up in. Only text that this render has too is known to be harmless.

interface Rendered {
  upgrade: ReleaseUpgrade;
  target: RenderTarget;
  path: string;
  values: UpgradeValues;
  next?: NextRelease;
  /** The user's values that a Secret changes with. */
  inSecrets?: string[][];
}

/** Shorter text stands in any Secret by chance. */
const SHORTEST_MATCH = 4;

export async function noteSecrets({ known, derived, inNames }: Secrets, rendered: Rendered): Promise<void> {
  const { upgrade, target, path, values, next, inSecrets = [] } = rendered;
  const later = next ? [...next.manifest.objects, ...next.manifest.hooks].map(({ value }) => value) : [];
  const earlier = (upgrade.installed?.stored ?? []).map(({ value }) => value);
  const secretData = [...earlier, ...later].filter(isSecret).flatMap(secretTexts).join("\n");
  for (const leaf of inSecrets) withOtherSecrets(valueAt(values.config, ...leaf) ?? null, true);

  function withOtherSecrets(value: Value, isUnderSecretKey: boolean): Value {
    if (Array.isArray(value)) return value.map((item) => withOtherSecrets(item, isUnderSecretKey));
    if (isMap(value)) return withOtherSecretsIn(value, isUnderSecretKey);
    if (value === null || typeof value === "boolean" || value === "") return value;
    const text = String(value);
    if (!isUnderSecretKey && !known.has(text) && !(text.length >= SHORTEST_MATCH && secretData.includes(text)))
      return value;
    known.add(text);
    // It differs at both ends, since a template may use only one of them.
    return changed(typeof value === "string" ? `x${value}` : value);
  }
  function withOtherSecretsIn(map: ValueMap, isUnderSecretKey = false): ValueMap {
    const entries = Object.entries(map).map(([key, inner]): [string, Value] => {
      // A variable has its name beside its value.
      const name = key === "value" && typeof map.name === "string" ? map.name : key;
      return [key, withOtherSecrets(inner, isUnderSecretKey || looksSecret(name))];
    });
    return Object.fromEntries(entries);
  }

  for (const old of [values.earlier.config, values.earlier.defaults]) withOtherSecretsIn(old);
  const others = withOtherSecretsIn(values.active[0].values);
  const harmless = await textsInRender(target, path, others);
  // A chart may render only with the cluster. Then a field with a meaning of its own may at least have the chart's words.
  const words = once(
    () => new Set([...textsOfChart(filesOfChart(path)), stringify([others, target.release], "")].flatMap(wordsOf)),
  );
  const isForeign = (text: string): boolean =>
    harmless !== undefined || !wordsOf(text).every((word) => words().has(word));
  for (const object of [...earlier, ...later]) {
    // The earlier chart differs in much that is no secret.
    const isComparable = later.includes(object);
    mapScalars(object, (scalar, { isFreeText }) => {
      if (typeof scalar !== "string" || harmless?.has(scalar)) return scalar;
      if (isFreeText || (isComparable && isForeign(scalar))) derived.add(scalar);
      return scalar;
    });
  }

  const madePartsOf = (name: string): string[] => {
    if (harmless?.has(name)) return [];
    const whole = [...known].map((text) => text.toLowerCase()).filter((text) => name.includes(text));
    const foreign = wordsOf(name).filter((word) => !words().has(word));
    return [...whole, ...foreign].filter(({ length }) => length >= SHORTEST_MATCH);
  };
  const [earlierRefs, laterRefs] = [earlier.map((object) => refOf(object)), later.map((object) => refOf(object))];
  // An earlier object of such a kind may have got its name in the same way, from an earlier secret.
  const kinds = new Set(laterRefs.filter(({ name }) => madePartsOf(name).length > 0).map(({ kind }) => kind));
  for (const { name } of [...earlierRefs, ...laterRefs].filter(({ kind }) => kinds.has(kind)))
    for (const part of madePartsOf(name)) inNames.add(part);
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\d]+/gu) ?? [];
}

function* textsOfChart(files: Files): Generator<string> {
  for (const [name, read] of files)
    if (/^(?:templates\/|Chart\.yaml$)/.test(name)) yield Buffer.from(read()).toString();
  for (const subchart of subchartFiles(files).values()) yield* textsOfChart(subchart);
}

async function textsInRender(target: RenderTarget, chart: string, values: ValueMap): Promise<Set<string> | undefined> {
  const result = await template(target, chart, values, false);
  const manifest = result.refusal === undefined ? attempt(() => readManifest(result.stdout)) : undefined;
  if (!manifest || manifest instanceof InputError) return undefined;
  const texts = new Set<string>();
  for (const { value } of [...manifest.objects, ...manifest.hooks]) {
    mapScalars(value, (scalar) => {
      texts.add(String(scalar));
      return scalar;
    });
  }
  return texts;
}
