import { defineCheck } from "../../../core/check.js";
import type { Check } from "../../../core/check.js";
import { formatPath } from "../../../core/value.js";
import { listOf, quote } from "../../../core/words.js";
import { applies, BUILT_IN_ACTIONS, MANIFEST, RENDER } from "../bundle.js";
import type { BundlePlan } from "./plan.js";

const actionReserved = defineCheck({
  id: "cnab/action-reserved",
  severity: "error",
  summary: "actions declares install, upgrade or uninstall.",
  why: "Those are built in, and CNAB forbids redefining them.",
  remedy: "Remove the entry.",
  *run({ bundle }: BundlePlan) {
    for (const name of BUILT_IN_ACTIONS)
      if (bundle.field("actions", name) !== undefined)
        yield { message: `${name} is declared as a custom action`, at: bundle.at("actions", name) };
  },
});

const applyToUnknown = defineCheck({
  id: "cnab/apply-to-unknown",
  severity: "warning",
  summary: "applyTo names an action that the bundle does not have.",
  why: "If it is a slip, the value is withheld from the action that needs it.",
  remedy: "Correct the name, or declare the action. CNAB's word for delete is uninstall.",
  *run({ bundle }: BundlePlan) {
    for (const { name, path, applyTo } of [...bundle.parameters, ...bundle.credentials, ...bundle.outputs]) {
      for (const [index, action] of applyTo.entries()) {
        const isKnown = BUILT_IN_ACTIONS.includes(action) || bundle.field("actions", action) !== undefined;
        // A manifest output without its action has a check of its own.
        if (!isKnown && !(name === MANIFEST && action === RENDER))
          yield {
            message: `${formatPath(path)} applies to ${quote(action)}`,
            at: bundle.at(...path, "applyTo", index),
          };
      }
    }
  },
});

const patternAmbiguous = defineCheck({
  id: "cnab/pattern-ambiguous",
  severity: "warning",
  summary: "The bundle has both a manifest artifact and a render action.",
  why: "The artifact is taken, so parameters have no effect.",
  remedy: "Keep one of them.",
  *run({ bundle }: BundlePlan) {
    if (bundle.artifact && bundle.hasRenderAction && bundle.renderOutput)
      yield { message: `${RENDER} is never run, since there is an artifact`, at: bundle.at("actions", RENDER) };
  },
});

const renderIncomplete = defineCheck({
  id: "cnab/render-incomplete",
  severity: "error",
  summary: "The bundle has the render action without its output, or the output without the action.",
  why: "No manifest can be had, and falling back to the opaque install would hide that.",
  remedy: `Declare both the action ${RENDER} and an output ${MANIFEST} that applies to it.`,
  *run({ bundle }: BundlePlan) {
    if (bundle.hasRenderAction && !bundle.renderOutput)
      yield { message: `no output ${MANIFEST} applies to ${RENDER}`, at: bundle.at("actions", RENDER) };
    if (!bundle.hasRenderAction && bundle.field("outputs", MANIFEST) !== undefined)
      yield { message: `there is no action ${RENDER}`, at: bundle.at("outputs", MANIFEST) };
  },
});

const renderModifies = defineCheck({
  id: "cnab/render-modifies",
  severity: "error",
  summary: "The render action says that it modifies the installation.",
  why: "It runs before anything has been judged.",
  remedy: "Make it write the manifest and nothing else, and set modifies to false.",
  *run({ bundle }: BundlePlan) {
    if (bundle.field("actions", RENDER, "modifies") === true)
      yield { message: `${RENDER} has modifies: true`, at: bundle.at("actions", RENDER, "modifies") };
  },
});

const credentialWithheld = defineCheck({
  id: "cnab/render-credential-withheld",
  severity: "warning",
  summary: "A required credential applies to the render action.",
  why: "Render is code that has not been judged, so it gets no credential, and may fail.",
  remedy: "Limit the credential with applyTo, or pass --render-credential NAME.",
  *run({ bundle, pattern, run }: BundlePlan) {
    for (const credential of pattern === 2 ? bundle.credentials : [])
      if (credential.isRequired && applies(credential, RENDER) && !run?.renderCredentials.includes(credential.name))
        yield {
          message: `render will not get the credential ${quote(credential.name)}`,
          at: bundle.at(...credential.path),
        };
  },
});

const opaque = defineCheck({
  id: "cnab/opaque-bundle",
  severity: "warning",
  summary: "The bundle's image deploys by itself, so what it installs cannot be seen.",
  why: "Only the bundle and the permissions that it asks for can be judged.",
  remedy: "Ask its author for a manifest artifact or a render action. To run it all the same, pass --allow-opaque.",
  *run({ bundle, pattern }: BundlePlan) {
    if (pattern === 3) yield { message: "the bundle does not show its manifest", at: bundle.at("invocationImages") };
  },
});

const outputsNotProduced = defineCheck({
  id: "cnab/outputs-not-produced",
  severity: "info",
  summary: "The bundle has outputs for an action that holdshort carries out in its place.",
  why: "The bundle's own install never runs, so they will not exist.",
  remedy: "If you need them, pass --pattern 3.",
  *run({ bundle, pattern }: BundlePlan) {
    const lost = bundle.outputs.filter(
      (output) => output.name !== MANIFEST && BUILT_IN_ACTIONS.some((action) => applies(output, action)),
    );
    if (pattern !== 3 && lost.length > 0)
      yield {
        message: `there will be no output ${listOf(
          lost.map(({ name }) => quote(name)),
          "or",
        )}`,
        at: bundle.at("outputs"),
      };
  },
});

export const ACTION_CHECKS: readonly Check<BundlePlan>[] = [
  actionReserved,
  applyToUnknown,
  patternAmbiguous,
  renderIncomplete,
  renderModifies,
  credentialWithheld,
  opaque,
  outputsNotProduced,
];
