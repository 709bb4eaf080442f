import { stringify } from "../../core/json.js";
import { isBadRequest } from "../../core/memory.js";
import { isMap, listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import { quote } from "../../core/words.js";
import type { Application } from "../../gitops/application.js";
import { applicationInvalid } from "../../gitops/checks.js";
import { mapAt, originBelow } from "../../gitops/fields.js";
import { Refusal } from "../../gitops/stops.js";
import type { RenderContext } from "../../helm/render-context.js";
import { combineValues, parseValues } from "../../helm/value-flags.js";
import type { ValueSource } from "../../helm/value-flags.js";
import { attempt, InputError } from "../../input/input-error.js";
import { everythingAt } from "../../kustomize/layer.js";
import { UNKNOWN_VALUE } from "../../objects/unknown-values.js";
import { settingsNamedBy } from "./kinds.js";
import { settingsIn } from "./settings.js";

export interface ReleaseValues {
  values: ValueSource[];
  /** Some of them only the cluster knows. */
  hasGaps: boolean;
  /** It is not even known which keys those are. */
  hasUnseenValues: boolean;
}

/** `valuesFrom` in its order, and then `values`. Throws a `Refusal`. */
export function valuesOf({ declaration, site }: Application, { target }: RenderContext): ReleaseValues {
  const inline = {
    values: mapAt(declaration.value, "spec", "values"),
    origin: originBelow(declaration, "spec", "values"),
  };
  const sources: ValueSource[] = [];
  let hasGaps = site.mayHaveParent;
  let hasUnseenValues = false;

  for (const [index, reference] of listAt(declaration.value, "spec", "valuesFrom").entries()) {
    const at = declaration.atKey("spec", "valuesFrom", index);
    const [key, targetPath] = [stringAt(reference, "valuesKey") || "values.yaml", stringAt(reference, "targetPath")];
    const holder = site.find(settingsNamedBy(reference, declaration));
    const setting = holder && settingsIn(holder).get(key);
    if (holder && !setting) {
      if (valueAt(reference, "optional") === true) continue;
      // Something in the cluster may fill an empty one.
      if (settingsIn(holder).size > 0)
        throw new Refusal(applicationInvalid, { message: `${holder.title} has no key ${quote(key)}`, at });
    }
    const text = setting?.text;
    hasGaps ||= text === undefined;
    hasUnseenValues ||=
      text === undefined && !targetPath && (holder !== undefined || valueAt(reference, "optional") !== true);
    const given = targetPath
      ? assigned([...sources, inline], targetPath, text ?? UNKNOWN_VALUE, valueAt(reference, "literal") === true)
      : parsed(text ?? "");
    if (!given) {
      const message = targetPath
        ? `the value cannot be set at ${quote(targetPath)}`
        : `${quote(key)} holds no map of values`;
      throw new Refusal(applicationInvalid, { message, at: setting?.at ?? at });
    }
    const isHidden = setting?.isSecret === true && !target.showValues;
    const earlier = combineValues([...sources, inline], {}).values;
    const values = mapAt(isHidden ? withoutTexts(given, earlier) : given);
    sources.push({ values, origin: everythingAt(setting?.at ?? at) });
    // With a target path, a value wins over the inline ones too.
    if (targetPath) inline.values = withoutOverruled(inline.values, values);
  }
  const values = [...sources, inline];
  return {
    values,
    hasUnseenValues,
    hasGaps: hasGaps || values.some((one) => stringify(one.values, "").includes(UNKNOWN_VALUE)),
  };
}

function parsed(text: string): ValueMap | undefined {
  const documents = attempt(() => parseValues(Buffer.from(text), ""));
  return documents instanceof InputError ? undefined : combineValues(documents, {}).values;
}

/** What `--set` changes in the values so far. */
function assigned(
  sources: readonly ValueSource[],
  path: string,
  text: string,
  isLiteral: boolean,
): ValueMap | undefined {
  const isQuoted = !isLiteral && /^(["']).*\1$/s.test(text);
  const written = isLiteral
    ? text.replaceAll(/[\\,{}]/g, "\\$&")
    : isQuoted
      ? text.replaceAll(/^["']+|["']+$/g, "")
      : text;
  try {
    const { values, fromFiles } = combineValues(sources, {
      [isLiteral || isQuoted ? "setString" : "set"]: [`${path}=${written}`],
    });
    return changedIn(values, fromFiles);
  } catch (error) {
    if (!isBadRequest(error)) throw error;
    return undefined;
  }
}

function changedIn(after: ValueMap, before: Value | undefined): ValueMap {
  const changed = Object.entries(after).filter(([key, value]) => value !== valueAt(before, key));
  return Object.fromEntries(
    changed.map(([key, value]) => [key, isMap(value) ? changedIn(value, valueAt(before, key)) : value]),
  );
}

function withoutOverruled(values: ValueMap, winner: ValueMap): ValueMap {
  const entries = Object.entries(values).flatMap(([key, value]): [string, Value][] => {
    const other = valueAt(winner, key);
    if (other === undefined) return [[key, value]];
    return isMap(value) && isMap(other) ? [[key, withoutOverruled(value, other)]] : [];
  });
  return Object.fromEntries(entries);
}

/** A finding may quote a value, so the texts of a Secret are not used. Its switches and numbers are. */
function withoutTexts(value: Value, open: Value | undefined): Value {
  if (typeof value === "string") return value === open || value === "" ? value : UNKNOWN_VALUE;
  if (Array.isArray(value)) return value.map((item, index) => withoutTexts(item, listAt(open)[index]));
  if (!isMap(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, withoutTexts(inner, valueAt(open, key))]),
  );
}
