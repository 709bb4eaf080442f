import type { Place } from "../../core/finding.js";
import { stringify } from "../../core/json.js";
import { isMap, listAt, stringAt, valueAt, valueAtPath } from "../../core/value.js";
import type { Path, Value } from "../../core/value.js";
import { listSome, quote } from "../../core/words.js";
import type { Application } from "../../gitops/application.js";
import { mapAt } from "../../gitops/fields.js";
import { Refusal } from "../../gitops/stops.js";
import { reached, reportIn } from "../../helm/render-context.js";
import type { RenderContext } from "../../helm/render-context.js";
import { readDocuments } from "../../input/documents.js";
import { attempt, InputError } from "../../input/input-error.js";
import { writeYaml } from "../../input/yaml/write.js";
import { objectOf } from "../../k8s/object.js";
import type { KubeObject } from "../../k8s/object.js";
import { UNKNOWN_VALUE, valueUnknown } from "../../objects/unknown-values.js";
import { substitutionFailed, variableUnset } from "./checks.js";
import { BadExpression, expand } from "./expand.js";
import { settingsNamedBy } from "./kinds.js";
import { settingsIn } from "./settings.js";

const SWITCH = "kustomize.toolkit.fluxcd.io/substitute";

interface Variables {
  known: Map<string, { value: string; at: Place }>;
  /** More may come from something that was not seen. */
  isOpen: boolean;
  /** That is a ConfigMap or Secret which must exist, so a default may not apply either. */
  hasUnseenSource: boolean;
}

/** Fills in the variables of `postBuild`. Throws a `Refusal`. */
export function substitute(
  objects: readonly KubeObject[],
  application: Application,
  context: RenderContext,
): KubeObject[] {
  const variables = variablesOf(application, context);
  if (variables.known.size === 0 && !variables.isOpen) return [...objects];
  context.out.markRun(substitutionFailed, variableUnset);
  for (const [name, { at }] of variables.known)
    if (!/^[a-z_]\w*$/i.test(name)) {
      const remedy = "Use only letters, digits and underscores in the name.";
      throw new Refusal(substitutionFailed, { message: `${quote(name)} cannot be the name of a variable`, at, remedy });
    }
  return objects.map((object) => (hasVariables(object) ? substituteIn(object, variables, context) : object));
}

function variablesOf({ declaration, site }: Application, { target }: RenderContext): Variables {
  const variables: Variables = { known: new Map(), isOpen: site.mayHaveParent, hasUnseenSource: false };
  const set = (name: string, text: string, at: Place): unknown =>
    variables.known.set(name, { value: text.replaceAll("\n", ""), at });
  for (const reference of listAt(declaration.value, "spec", "postBuild", "substituteFrom")) {
    const source = site.find(settingsNamedBy(reference, declaration));
    if (!source) variables.isOpen = true;
    if (!source && valueAt(reference, "optional") !== true) variables.hasUnseenSource = true;
    // A finding may quote a value, so that of a Secret is not used even where it can be read.
    for (const [name, { text, isSecret, at }] of source ? settingsIn(source) : [])
      set(name, text === undefined || (isSecret && !target.showValues) ? UNKNOWN_VALUE : text, at);
  }
  for (const [name, value] of Object.entries(mapAt(declaration.value, "spec", "postBuild", "substitute"))) {
    const at = declaration.atKey("spec", "postBuild", "substitute", name);
    if (typeof value !== "string" && value !== null) {
      const remedy = "Put the value in quotes.";
      throw new Refusal(substitutionFailed, { message: `the variable ${name} must be a string`, at, remedy });
    }
    if (value !== null) set(name, value, at);
  }
  return variables;
}

function hasVariables({ value }: KubeObject): boolean {
  const isOff = ["labels", "annotations"].some((field) => stringAt(value, "metadata", field, SWITCH) === "disabled");
  return !isOff && /\$[${]/.test(stringify(value, ""));
}

/** Flux works on the object's YAML and reads the result again, so that `${COUNT}` can become a number. */
function substituteIn(
  object: KubeObject,
  { known, isOpen, hasUnseenSource }: Variables,
  context: RenderContext,
): KubeObject {
  const [unset, defaulted] = [new Set<string>(), new Set<string>()];
  const fillIn = (value: Value): Value | undefined => {
    try {
      const text = expand(writeYaml(value), (name, hasDefault) => {
        if (known.has(name)) return known.get(name)?.value;
        if (hasDefault && !hasUnseenSource) {
          if (isOpen) defaulted.add(name);
          return undefined;
        }
        if (!isOpen) unset.add(name);
        return isOpen ? UNKNOWN_VALUE : undefined;
      });
      const documents = attempt(() => [...readDocuments(Buffer.from(text))]);
      return documents instanceof InputError ? undefined : documents[0]?.value;
    } catch (error) {
      if (!(error instanceof BadExpression)) throw error;
      return undefined;
    }
  };
  const placeOf = (isIt: (text: string) => boolean): Place =>
    object.atKey(...([...textsIn(object.value, [])].find(({ text }) => isIt(text))?.path ?? []));

  const value = fillIn(object.value);
  if (!isMap(value)) {
    const message = `${object.title} has a malformed variable, or is no longer YAML once its variables are filled in`;
    const at = placeOf((text) => text.includes("${") && fillIn({ text }) === undefined);
    throw new Refusal(substitutionFailed, { message, at });
  }
  if (defaulted.size > 0) {
    const reason = `${object.title} was judged with the default of ${listSome([...defaulted])}, which the cluster may set`;
    context.out.skip(valueUnknown, {
      cause: "off",
      reason,
      at: object.atKey(),
      unchecked: "value",
      count: defaulted.size,
    });
  }
  const [first] = unset;
  if (first !== undefined) {
    const message = `${object.title} uses ${listSome([...unset])}, which nothing sets, so Flux leaves a gap there`;
    reportIn(context, variableUnset, { message, at: placeOf((text) => text.includes(`\${${first}`)) });
  }

  return objectOf(value, {
    place(path, excerpt) {
      const written = valueAtPath(object.value, path);
      const [, name = ""] = /^\$\{(\w+)(?::?[-=][^}]*)?\}$/.exec(typeof written === "string" ? written : "") ?? [];
      const definition = known.get(name)?.at;
      return definition ? { ...reached(definition, context), path } : object.origin.place(path, excerpt);
    },
  });
}

function* textsIn(value: Value, path: Path): Generator<{ text: string; path: Path }> {
  if (typeof value === "string") yield { text: value, path };
  const entries = Array.isArray(value) ? value.entries() : isMap(value) ? Object.entries(value) : [];
  for (const [step, inner] of entries) yield* textsIn(inner, [...path, step]);
}
