import { resolve } from "node:path";
import type { CheckInfo, Omission, Problem, Reported } from "../../../core/check.js";
import { LookupError } from "../../../core/errors.js";
import type { Place } from "../../../core/finding.js";
import { stringify } from "../../../core/json.js";
import { toJudgement } from "../../../core/report.js";
import type { Judgement } from "../../../core/report.js";
import { emptyOutcome, toFinding, toSkip } from "../../../core/run-check.js";
import type { Outcome } from "../../../core/run-check.js";
import { formatPath, stringAt } from "../../../core/value.js";
import { listOf, listSome } from "../../../core/words.js";
import { admits, readChart } from "../../../helm/chart.js";
import type { Chart } from "../../../helm/chart.js";
import { splitBySource } from "../../../helm/manifest.js";
import type { Helm, HelmResult } from "../../../helm/program.js";
import { secretsAmong, withoutValues } from "../../../helm/refusal.js";
import { refusedPaths, requireSchemaSwitch } from "../../../helm/render.js";
import type { GivenValues } from "../../../helm/value-flags.js";
import { validatorOf } from "../../../helm/values-schema.js";
import { activeCharts } from "../../../helm/values.js";
import type { ActiveChart } from "../../../helm/values.js";
import { TemporaryFolder } from "../../../host/temporary.js";
import { readDocuments } from "../../../input/documents.js";
import { servedTypes } from "../../../k8s/removals.js";
import { versionsOf } from "../../../k8s/structural/definition.js";
import { RemoteReference } from "../../../schema/json-schema/schema.js";
import { formatMinor } from "../../../version/kube-version.js";
import { kubeVersionUnmet, notRendered, renderFailed, valuesInvalid } from "../checks.js";
import { GeneratedObject } from "../generated-object.js";
import { judgeObjects } from "../judge-objects.js";
import type { ObjectContext, Part } from "../judge-objects.js";
import { partOf } from "../judge.js";
import { ChartFiles } from "./files.js";

export interface ChartRequest {
  given: GivenValues;
  namespace?: string;
  apiVersions?: readonly string[];
}

type Context = ObjectContext & { chart: ChartRequest };

/** `bytes` is an archive that came from a stream. */
export async function judgeChart(
  id: string,
  bytes: Uint8Array | undefined,
  helm: Helm,
  context: Context,
): Promise<Judgement> {
  const [folder, outcome] = [new TemporaryFolder(), emptyOutcome()];
  try {
    const path = bytes ? folder.write("chart.tgz", bytes) : id;
    const chart = readChart(path, id);
    const rendering = new Rendering(id, path, chart, context, outcome);
    const manifest = await rendering.run(helm);
    const details = { chart: { name: chart.name, version: chart.version } };
    if (manifest !== undefined)
      return judgeObjects({ id, kind: "chart", details }, rendering.partsOf(manifest), context, outcome);
  } catch (error) {
    if (!(error instanceof LookupError)) throw error;
    outcome.skipped.push(toSkip(notRendered, id, { cause: "failed", reason: error.message }));
  } finally {
    folder.remove();
  }
  return toJudgement({ id, kind: "chart", objects: 0 }, outcome);
}

class Rendering {
  readonly #active: ActiveChart[];
  readonly #files: ChartFiles;
  readonly #target: string;

  constructor(
    private readonly id: string,
    private readonly path: string,
    private readonly chart: Chart,
    private readonly context: Context,
    private readonly outcome: Outcome,
  ) {
    this.#active = activeCharts(chart, context.chart.given.values);
    this.#files = new ChartFiles(id, path, this.#active);
    this.#target = `${formatMinor(context.kubeVersion)}.${context.kubeVersion.patch}`;
  }

  /** The manifest, or undefined if the outcome says why there is none. Throws a `LookupError`. */
  async run(helm: Helm): Promise<string | undefined> {
    const { name, version, kubeVersion, dependencies, subcharts } = this.chart;
    const absent = dependencies.filter((wanted) => !subcharts.some((present) => present.name === wanted.name));
    if (absent.length > 0)
      throw new LookupError(
        `its charts folder lacks ${listOf(absent.map((one) => one.name))}; run helm dependency build`,
      );
    if (!admits(kubeVersion, this.#target)) {
      const message = `${name} ${version} needs Kubernetes ${kubeVersion}, but the target is ${this.#target}`;
      return this.#stop(kubeVersionUnmet, { message, at: this.#files.keyIn("Chart.yaml", "kubeVersion") });
    }

    const remote = this.#active.map(({ chart }) => validatorOf(chart)).find((one) => one instanceof RemoteReference);
    if (remote) {
      await requireSchemaSwitch(helm);
      this.#skip(valuesInvalid, { cause: "failed", reason: `in a values.schema.json, ${remote.message}` });
    }
    let result = await this.#template(helm, remote !== undefined);
    const refused = refusedPaths(result.refusal ?? "");
    if (refused) {
      for (const problem of this.#violations(refused)) this.#report(valuesInvalid, problem);
      if (!(await helm.abilities()).canSkipSchema) return this.#stop();
      result = await this.#template(helm, true);
    }
    if (result.refusal === undefined) {
      for (const check of [renderFailed, valuesInvalid, kubeVersionUnmet]) this.outcome.ran.add(check.id);
      return result.stdout;
    }
    if (result.refusal.includes("library charts"))
      return this.#skip(notRendered, { cause: "not-applicable", reason: "a library chart has no objects" });
    // A value of the wrong type often breaks a template too, and is one cause.
    return refused ? this.#stop() : this.#stop(renderFailed, this.#failure(result.refusal));
  }

  #template(helm: Helm, skipsSchema: boolean): Promise<HelmResult> {
    const { kubeVersion, crds, chart: request } = this.context;
    const custom = (crds?.given ?? []).flatMap((crd) =>
      versionsOf(crd).map(({ name }) => ({
        apiVersion: `${stringAt(crd, "spec", "group")}/${name}`,
        kind: stringAt(crd, "spec", "names", "kind"),
      })),
    );
    // Without a cluster helm knows no kinds, so a chart that asks for one would fall back to a removed version.
    const apis = [...servedTypes(kubeVersion), ...custom].flatMap(({ apiVersion, kind }) => [
      apiVersion,
      `${apiVersion}/${kind}`,
    ]);
    const flags = [
      `--kube-version=${this.#target}`,
      `--api-versions=${[...new Set([...apis, ...(request.apiVersions ?? [])])].join(",")}`,
      `--namespace=${request.namespace ?? "default"}`,
      "--values=-",
      "--include-crds",
      "--skip-tests",
      ...(skipsSchema ? ["--skip-schema-validation"] : []),
    ];
    // Any other path might be taken for a chart in a repository.
    return helm.run(["template", ...flags, "--", "release-name", resolve(this.path)], {
      stdin: stringify(request.given.values, ""),
    });
  }

  #violations(pathsByHelm: readonly string[]): Problem[] {
    const problems = this.#active.flatMap(({ chart, path: home, values }) => {
      const validator = validatorOf(chart);
      return (typeof validator === "function" ? validator(values) : []).map(({ path: inner, problem }) => {
        const path = [...home, ...inner];
        return {
          message: `${formatPath(path) || "the top level"} ${problem}, by the schema of ${chart.name}`,
          at: this.context.chart.given.placeOf(path) ?? this.#files.keyIn("values.yaml", ...path),
        };
      });
    });
    const where = listSome(pathsByHelm.filter(Boolean));
    const message = `helm finds that the values break the chart's schema${where && `, at ${where}`}`;
    return problems.length > 0 ? problems : [{ message, at: this.#files.keyIn("values.yaml") }];
  }

  #failure(refusal: string): Problem {
    const [, source, line, column = "0"] =
      /([^\s(:"]+\/templates\/[^\s):"]+)(?::(\d+)(?::(\d+))?)?/.exec(refusal) ?? [];
    const at: Place =
      source === undefined
        ? { file: this.id }
        : {
            file: this.#files.fileOf(source),
            ...(line && { locate: () => ({ line: Number(line), column: Number(column) + 1 }) }),
          };
    const defaults = this.#active.map(({ values }) => secretsAmong(values));
    return { message: withoutValues(refusal, [this.context.chart.given.values, defaults]), at };
  }

  *partsOf(manifest: string): Generator<Part> {
    for (const { source = "", text } of splitBySource(manifest)) {
      const file = this.#files.fileOf(source);
      for (const document of readDocuments(Buffer.from(text))) {
        const known = this.outcome.skipped.length;
        const made = partOf({ file, document }, this.id, this.outcome).objects;
        // Their lines are those of the output.
        for (const skip of this.outcome.skipped.slice(known)) skip.location = { file };
        yield {
          documents: [],
          objects: made.map((one) => new GeneratedObject(one, this.#files.authorOf(source, one.ref))),
        };
      }
    }
  }

  #report(check: Reported, problem: Problem): void {
    this.outcome.ran.add(check.id);
    this.outcome.findings.push(toFinding(check, this.id, problem));
  }

  #skip(check: CheckInfo, omission: Omission): undefined {
    this.outcome.skipped.push(toSkip(check, this.id, omission));
    return undefined;
  }

  #stop(check?: Reported, problem?: Problem): undefined {
    if (check && problem) this.#report(check, problem);
    return this.#skip(notRendered, { cause: "failed", reason: "an error stands in the way of the chart's objects" });
  }
}
