import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { unique } from "../core/collections.js";
import { canonical } from "../core/json.js";
import { Recorder } from "../core/recorder.js";
import type { Controller } from "../gitops/application.js";
import { applicationInvalid, notFollowed, pathMissing } from "../gitops/checks.js";
import { findSites } from "../gitops/find-sites.js";
import { follow } from "../gitops/follow.js";
import type { Surroundings } from "../gitops/follow.js";
import type { Followed, Site } from "../gitops/site.js";
import { copyRecord } from "../gitops/stops.js";
import { RenderTools } from "../helm/render-context.js";
import type { ChartTarget, FetchOptions } from "../helm/render-context.js";
import { MANIFEST_NAME } from "../input/walk.js";
import { judgeRelease } from "./alternates.js";
import type { CluesJob, Job, JudgeContext, SubjectInstall, SubjectRules } from "./subject-type.js";
import { excuseBlanks, withPlaceholdersUnknown } from "./unseen-settings.js";

// The rules that the subjects of a GitOps controller have in common. Each application is a subject.

export interface ApplicationJob extends Job {
  application: Followed;
  /** What it was rendered for. */
  target: ChartTarget;
  around: Surroundings;
  /** All of the run. */
  sites: readonly Site[];
  /** What all applications of the run are made from. */
  everything: readonly string[];
  /** An application that was not rendered may install its declaration, and fill in the variables there. */
  mayGetVariables?: boolean;
}

export function applicationRules(
  kind: string,
  controller: Controller,
): SubjectRules<CluesJob, ApplicationJob, FetchOptions> {
  return {
    async plan(found, options, context) {
      const around = { ...context, kind, controller, tools: new RenderTools(options) };
      const clues = found.flatMap(({ id, paths }) => paths.map((path) => ({ path, searched: id })));
      context.onEnd(() => around.tools.close());
      const sites = await findSites(clues, context.neighbours, around);
      const applications = sites.flatMap((site) => site.applications);
      const everything = unique([
        ...clues.map(({ path }) => path),
        ...sites.flatMap(({ facts }) => facts.entries.map(({ path }) => path)),
        ...sites.flatMap(({ facts }) => facts.declared.flatMap(({ origin }) => origin.source?.file ?? [])),
        ...applications.flatMap(({ reads, probes }) => [...reads, ...probes]),
      ]);
      return applications.map((application) => {
        const target = context.targetOf(application.site.facts.home);
        return { kind, id: application.id, application, target, around, sites, everything };
      });
    },
    reads: ({ application }) => [...application.reads],
    restsOn: ({ everything }) => everything,
    declarationOf: ({ application }) => canonical(application.declaration.value),
    parts: ({ application }) => [...application.parts],
    mayUseAnyIn: ({ application: { out, site } }) =>
      out.skipped.some(({ check, unchecked }) => check === notFollowed.id && unchecked)
        ? site.repository.root
        : undefined,
    withUnseenSettings(job, rootOf) {
      const { parent, site, declaration } = job.application;
      const isRoot = !parent && !site.facts.isBootstrapped && rootOf(site.facts.home) !== undefined;
      return { ...job, mayGetVariables: isRoot && canonical(declaration.value).includes("${") };
    },
    definitionFiles: ({ application }) =>
      [...application.parts].filter((file) => MANIFEST_NAME.test(file)).map((file) => ({ file })),
    async judge(job, context) {
      const out = new Recorder(job.id, kind);
      const rendered = await renderedFor(job, context);
      const followed = job.mayGetVariables ? withVariablesUnknown(rendered) : rendered;
      copyRecord(followed.out, out);
      out.markRun(pathMissing, applicationInvalid);
      // From the next turn on, a signal ends the process at once.
      await setImmediate();
      const install = installOf(followed);
      const alternates = followed.delivery?.alternates ?? [];
      if (install) await judgeRelease(install, alternates, context, out);
      if (followed.delivery?.hasUnseenValues) excuseBlanks(followed.delivery.objects, out);
      return [out.toJudgement()];
    },
  };
}

/** A run for several clusters renders again for each further one, since a chart may ask what the cluster serves. */
async function renderedFor(
  { application, target, around, sites }: ApplicationJob,
  context: JudgeContext,
): Promise<Followed> {
  if (context.target.cluster?.served === target.cluster?.served) return application;
  const again = await follow(application, context.target, around);
  around.controller.review?.(again, sites, { tools: around.tools, target: context.target, out: again.out });
  return again;
}

function withVariablesUnknown(followed: Followed): Followed {
  const { delivery } = followed;
  if (!delivery) return followed;
  const objects = delivery.objects.map(withPlaceholdersUnknown);
  const alternates = delivery.alternates?.map(withPlaceholdersUnknown);
  return { ...followed, delivery: { ...delivery, objects, alternates } };
}

function installOf({ delivery, declaration, parent, site }: Followed): SubjectInstall | undefined {
  if (!delivery) return undefined;
  const { objects, namespace, method, installer, isForced, destination, pruning } = delivery;
  const application = {
    home: resolve(site.facts.home),
    parent: parent?.id,
    declaration,
    destination,
    isForced,
    isLeftOut: site.isDetached && !site.facts.isPartOfTree,
    pruning: site.isDetached ? undefined : pruning,
  };
  const details = { application: { ...declaration.ref } };
  return { objects, among: site.installedIn(destination), namespace, method, installer, details, application };
}
