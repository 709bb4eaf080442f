import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { Recorder } from "../../core/recorder.js";
import type { Judgement } from "../../core/report.js";
import { filesOfChart } from "../../helm/chart-files.js";
import type { RenderSettings } from "../../helm/chart-request.js";
import { foldersOfChart } from "../../helm/dependencies.js";
import { renderChart } from "../../helm/render-chart.js";
import { RenderTools } from "../../helm/render-context.js";
import { combineValues, parseValues, readValuesFiles } from "../../helm/value-flags.js";
import { TemporaryFolder } from "../../host/temporary.js";
import { cannotRead, inputUnreadable } from "../../input/checks.js";
import { childPath, listFolder, readFile } from "../../input/files.js";
import { attempt, InputError } from "../../input/input-error.js";
import { MANIFEST_NAME } from "../../input/walk.js";
import { indexObjects } from "../../k8s/object-index.js";
import type { Install } from "../../objects/judge-objects.js";
import { judgeRelease } from "../alternates.js";
import type { InputJob, JudgeContext, SubjectRules } from "../subject-type.js";
import { excuseBlanks } from "../unseen-settings.js";
import type { ChartOptions } from "./type.js";

export interface ChartJob extends InputJob {
  options: ChartOptions;
  settings: RenderSettings;
  valuesFiles: readonly string[];
  /** By chart-testing's convention, each is a configuration that the chart claims to install with. */
  ciFiles: readonly string[];
  /** An application that was not rendered may give it values. */
  mayGetValues?: boolean;
}

export const chartRules: SubjectRules<InputJob, ChartJob, ChartOptions> = {
  async plan(found, options) {
    const { valuesFiles = [], set = [], setString = [], apiVersions, config } = options;
    const atHand = (file: string): string =>
      existsSync(file) ? file : (options.originalValuesFiles?.get(file) ?? file);
    const { sources } = combineValues(await readValuesFiles(valuesFiles.map(atHand)), options);
    const configured = new Map(Object.entries(config?.charts ?? {}).map(([path, own]) => [resolve(path), own]));
    const jobs: ChartJob[] = [];
    for (const job of found) {
      const { values: ownFiles = [], namespace } = configured.get(resolve(job.id)) ?? {};
      const values = [...(await readValuesFiles(ownFiles.map(atHand))), ...sources];
      const settings = { values, set, setString, apiVersions, namespace: options.namespace ?? namespace };
      jobs.push({
        ...job,
        options,
        settings,
        valuesFiles: [...ownFiles, ...valuesFiles],
        ciFiles: options.skipsTestValues ? [] : ciFilesOf(job),
      });
    }
    return jobs;
  },
  reads: ({ id, input, valuesFiles }) => (input.bytes ? undefined : [...foldersOfChart(id), ...valuesFiles]),
  definitionFiles({ id }) {
    const names = attempt(() => listFolder(childPath(id, "crds")).length > 0 && [...filesOfChart(id).keys()]);
    const crds = Array.isArray(names)
      ? names.filter((name) => name.startsWith("crds/") && MANIFEST_NAME.test(name))
      : [];
    return crds.map((name) => ({ file: childPath(id, name) }));
  },
  withUnseenSettings: (job, rootOf) => ({ ...job, mayGetValues: !job.input.bytes && rootOf(job.id) !== undefined }),
  sizeOf: ({ ciFiles }) => 1 + ciFiles.length,
  judge(job, context) {
    const { settings, ciFiles, valuesFiles } = job;
    const hasValues = [valuesFiles, settings.set, settings.setString].some((list) => list?.length);
    const mayLackValues = (ciFiles.length > 0 || job.mayGetValues) && !hasValues;
    return Promise.all([
      judgeChart(job, job.id, { ...settings, mayLackValues }, context),
      ...ciFiles.map((file) => judgeCiValues(job, file, context)),
    ]);
  },
};

function ciFilesOf({ id, input }: InputJob): string[] {
  const entries = input.bytes ? [] : attempt(() => listFolder(childPath(id, "ci")));
  const names = entries instanceof InputError ? [] : entries.map(({ name }) => name);
  return names.filter((name) => name.endsWith("-values.yaml")).map((name) => childPath(id, `ci/${name}`));
}

/** Each file is a subject of its own, and takes the place of the user's files. */
async function judgeCiValues(job: ChartJob, file: string, context: JudgeContext): Promise<Judgement> {
  const values = attempt(() => parseValues(readFile(file), file));
  if (!(values instanceof InputError)) return judgeChart(job, file, { ...job.settings, values }, context);
  const out = new Recorder(file, job.kind);
  out.skip(inputUnreadable, cannotRead(file, values));
  return out.toJudgement();
}

async function judgeChart(
  { id, kind, input, options, mayGetValues }: ChartJob,
  subject: string,
  settings: RenderSettings,
  context: JudgeContext,
): Promise<Judgement> {
  const [folder, out] = [new TemporaryFolder(), new Recorder(subject, kind)];
  const tools = context.perRun(RenderTools, () => new RenderTools(options));
  const chart = { path: input.bytes ? folder.write("chart.tgz", input.bytes) : id, shownAs: id };
  const rendering = renderChart({ ...settings, chart }, { tools, target: context.target, out });
  const rendered = await rendering.finally(() => folder.remove());
  if (!rendered) return out.toJudgement();

  // Nothing is left to clean up, so from the next turn on a signal ends the process at once.
  await setImmediate();
  const { objects, changedByUpgrade, method } = rendered;
  const details = { chart: rendered.chart };
  const install: Install = {
    objects,
    among: indexObjects(objects),
    namespace: settings.namespace,
    method,
    installer: "helm",
    details,
  };
  await judgeRelease(install, changedByUpgrade, context, out);
  if (mayGetValues && settings.mayLackValues) excuseBlanks(objects, out);
  return out.toJudgement();
}
