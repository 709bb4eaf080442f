import type { CheckInfo } from "../../core/check.js";
import { formatPath, isMap } from "../../core/value.js";
import type { ValueMap } from "../../core/value.js";
import { listOf } from "../../core/words.js";
import type { Definition } from "../../k8s/crd/definitions.js";
import { versionNamed } from "../../k8s/crd/model.js";
import type { CrdVersion } from "../../k8s/crd/model.js";
import { splitApiVersion } from "../../k8s/object.js";
import { apiDeprecated } from "../api-lifecycle.js";
import { reportFault } from "../fault.js";
import { recordOpenRule } from "../left-to-server.js";
import type { Decoded, Request, StageRecorder } from "../request.js";
import { unknownValuesIn, valueUnknown } from "../unknown-values.js";
import { applyCustom, comparableStored } from "./apply.js";
import { customObjectInvalid } from "./checks.js";
import { guessPlural, isMissingFromCluster, isReadByTool, judgeWithoutSchema, servedTypeOf } from "./no-schema.js";
import type { CustomOutcome } from "./stages.js";

export const CUSTOM_CHECKS: readonly CheckInfo[] = [customObjectInvalid];

interface Attempt extends CustomOutcome {
  crd: Definition;
  version: CrdVersion;
  stored?: ValueMap;
}

/** The server's stages up to admission, for a kind that a CRD defines. Undefined if the object gets no further. */
export function judgeCustom(request: Request, out: StageRecorder): Decoded | undefined {
  const { object, target } = request;
  const definitions = target.definitionsOf(object.ref);
  if (definitions.length === 0 && isReadByTool(object)) return undefined;
  // A catalog tells what a kind looks like, and not that a cluster has it.
  if (definitions.every(({ isBareSchema }) => isBareSchema) && isMissingFromCluster(request, out)) return undefined;
  if (definitions.length === 0) return judgeWithoutSchema(request, out);

  out.markRun(customObjectInvalid);
  const versionName = splitApiVersion(object.ref.apiVersion)?.version ?? "";
  const usable = definitions.filter((crd) => !brokenPartOf(crd));
  const attempts = usable.flatMap((crd): Attempt[] => {
    const version = versionNamed(crd, versionName);
    return version?.isServed ? [{ crd, version, ...applyCustom(request, crd, version) }] : [];
  });
  // A repository may keep several releases of one CRD, and the object need fit only one.
  const [best] = attempts.toSorted((a, b) => countErrors(a) - countErrors(b));
  if (best) return record(request, best, out);
  if (usable.length < definitions.length) skipBroken(definitions, out);
  else reportNotServed(request, usable, out);
  return undefined;
}

const countErrors = ({ faults }: Attempt): number => faults.filter(({ isWarning }) => !isWarning).length;

function brokenPartOf({ mismatches }: Definition): Definition["mismatches"][number] | undefined {
  return mismatches.find(({ path }) => path[0] === "spec");
}

function skipBroken(definitions: readonly Definition[], out: StageRecorder): void {
  for (const crd of definitions) {
    const broken = brokenPartOf(crd);
    if (!broken) continue;
    const part = broken.path.at(-1) === "openAPIV3Schema" ? "it" : formatPath(broken.path.slice(-2));
    const reason = `the schema for ${crd.name} cannot be used, since ${part} ${broken.problem}`;
    out.skip(customObjectInvalid, { cause: "failed", reason, at: crd.at(broken.path), remedy: "Correct the schema." });
  }
}

function reportNotServed({ object }: Request, definitions: readonly Definition[], out: StageRecorder): void {
  const served = new Set(
    definitions.flatMap(({ versions }) => versions.flatMap(({ name, isServed }) => (isServed ? [name] : []))),
  );
  out.report(customObjectInvalid, {
    message: `${object.title} uses ${object.ref.apiVersion}, but its CRD serves ${listOf([...served]) || "no version"}`,
    remedy: "Move the object to a version that is served, or update the CRD.",
    at: object.at("apiVersion"),
  });
}

const BROKEN_RULE = { cause: "failed", remedy: "Correct the rule in the CRD." } as const;
const COST_IN_DOUBT = {
  cause: "off",
  unchecked: "admission",
  remedy: "For the server's answer, run `kubectl apply --dry-run=server`.",
} as const;

const NEEDS_CONVERSION = {
  path: ["apiVersion"],
  reason: "differs from the stored one, and only the CRD's webhook converts it, so it was validated as a new object",
};

function record(request: Request, attempt: Attempt, out: StageRecorder): Decoded | undefined {
  const { object, target } = request;
  const { crd, version, faults, unjudged, unknown, value, stored } = attempt;
  const { apiVersion, kind } = object.ref;
  if (version.isDeprecated) {
    out.report(apiDeprecated, {
      message: `${object.title} uses ${apiVersion}, which its CRD marks as deprecated`,
      remedy: version.deprecationWarning ?? "Move the object to a newer version that the CRD serves.",
      at: object.at("apiVersion"),
    });
  }
  for (const fault of faults) reportFault(object, fault, out);
  if (unknown.length > 0) out.skip(valueUnknown, unknownValuesIn(object, unknown));
  for (const { rulePath, reason, isDoubt } of unjudged) {
    out.skip(customObjectInvalid, {
      ...(isDoubt ? COST_IN_DOUBT : BROKEN_RULE),
      reason: `${object.title} was not fully validated, since a CEL rule of ${crd.name} ${reason}`,
      at: crd.at([...version.schemaPath, ...rulePath]),
    });
  }
  if (request.stored && !comparableStored(request, crd)) recordOpenRule(object, NEEDS_CONVERSION, out);
  if (countErrors(attempt) > 0 || !isMap(object.value)) return undefined;
  const guessed = { apiVersion, kind, plural: crd.names.plural || guessPlural(kind), isNamespaced: crd.isNamespaced };
  return { type: (crd.isBareSchema && servedTypeOf(object, target)) || guessed, value, stored };
}
