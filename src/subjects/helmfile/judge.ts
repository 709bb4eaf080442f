import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { reserve } from "../../core/memory.js";
import { Recorder } from "../../core/recorder.js";
import type { Judgement } from "../../core/report.js";
import { renderWithGaps } from "../../gitops/charts.js";
import { applicationInvalid, pathMissing } from "../../gitops/checks.js";
import { copyRecord, reportStop } from "../../gitops/stops.js";
import { foldersOfChart } from "../../helm/dependencies.js";
import { RenderTools } from "../../helm/render-context.js";
import type { FetchOptions } from "../../helm/render-context.js";
import { isWithin } from "../../input/files.js";
import { indexObjects } from "../../k8s/object-index.js";
import { objectOf } from "../../k8s/object.js";
import { qualifiedName } from "../../k8s/resource.js";
import { valueUnknown } from "../../objects/unknown-values.js";
import { judgeRelease } from "../alternates.js";
import type { Job, JudgeContext, SubjectInstall, SubjectRules } from "../subject-type.js";
import { excuseBlanks } from "../unseen-settings.js";
import { StateFiles } from "./files.js";
import { planHelmfile } from "./plan.js";
import type { EnvironmentPlan } from "./plan.js";

interface HelmfileJob extends Job {
  environments: EnvironmentPlan[];
  files: StateFiles;
  options: FetchOptions;
}

const BYTES_PER_RELEASE = 10_000;

function localCharts({ environments }: HelmfileJob): string[] {
  return environments.flatMap(({ releases }) => releases.flatMap(({ chart }) => ("path" in chart ? chart.path : [])));
}

export const helmfileRules: SubjectRules<Job, HelmfileJob, FetchOptions> = {
  plan: (found, options, { checkoutOf }) =>
    Promise.all(
      found.map(async (job) => {
        const files = new StateFiles(checkoutOf(job.id)?.root, options.showValues);
        return { ...job, options, files, environments: await planHelmfile(job.id, files) };
      }),
    ),
  reads: (job) => [job.id, ...job.files.reads, ...localCharts(job).flatMap(foldersOfChart)],
  restsOn: ({ files }) => [...files.probes],
  parts: (job) => [
    ...[...job.files.reads].filter((file) => file !== resolve(job.id)),
    // A chart with test values of its own claims to install with those too.
    ...localCharts(job).filter((chart) => !existsSync(join(chart, "ci"))),
  ],
  mayUseAnyIn: ({ id, files, environments }) =>
    environments.some(({ stops }) => stops.length > 0)
      ? (files.root ?? (isWithin(id, ".") ? "." : dirname(id)))
      : undefined,
  sizeOf: ({ environments }) => environments.length,
  judge: (job, context) => Promise.all(job.environments.map((plan) => judgeEnvironment(job, plan, context))),
};

/** Each environment is a subject. */
async function judgeEnvironment(
  { id, kind, options, files }: HelmfileJob,
  plan: EnvironmentPlan,
  context: JudgeContext,
): Promise<Judgement> {
  const subject = plan.name === "default" ? id : `${id}/${plan.name}`;
  const out = new Recorder(subject, kind);
  const shared = { tools: context.perRun(RenderTools, () => new RenderTools(options)), target: context.target };
  out.markRun(pathMissing, applicationInvalid);
  for (const { error, at } of plan.stops) reportStop(error, at, { ...shared, out });
  for (const at of files.usersOfEnvironment.values()) {
    const reason = "a template of helmfile reads environment variables, and was filled in without them";
    const remedy = "To judge it with yours, pipe helmfile template to holdshort check -.";
    out.skip(valueUnknown, { cause: "off", reason, remedy, at, unchecked: "value" });
  }

  reserve(BYTES_PER_RELEASE * plan.releases.length);
  const releases = await Promise.all(
    plan.releases.map(async (release) => {
      const name = qualifiedName({ name: release.releaseName, namespace: release.namespace });
      const own = new Recorder(subject, kind);
      const rendered = await renderWithGaps(release, release.hasGaps, {
        ...shared,
        out: own,
        via: [`release ${name}`],
      });
      return { release, name, own, rendered };
    }),
  );
  // Nothing is left to clean up, so from the next turn on a signal ends the process at once.
  await setImmediate();
  const objects = releases.flatMap(({ rendered }) => rendered?.objects ?? []);
  const declared = new Set(objects.filter(({ ref }) => ref.kind === "Namespace").map(({ ref }) => ref.name));
  const created = plan.releases.flatMap(({ namespace: name, createsNamespace }) =>
    name && createsNamespace && !declared.has(name)
      ? objectOf({ apiVersion: "v1", kind: "Namespace", metadata: { name } })
      : [],
  );
  const among = indexObjects([...objects, ...created]);

  for (const { release, name, own, rendered } of releases) {
    if (!rendered) {
      copyRecord(own, out);
      continue;
    }
    const { method, chart, changedByUpgrade } = rendered;
    const install: SubjectInstall = {
      objects: rendered.objects,
      among,
      namespace: release.namespace,
      method,
      installer: "helm",
      details: { chart },
      variant: name,
    };
    await judgeRelease(install, changedByUpgrade, context, own);
    if (release.hasUnseenValues) excuseBlanks(rendered.objects, own);
    copyRecord(own, out);
    out.objects += own.objects;
  }
  return out.toJudgement();
}
