import { resolve } from "node:path";
import type { Problem, Reported } from "../core/check.js";
import { once } from "../core/collections.js";
import { canonical, stringify } from "../core/json.js";
import type { Path } from "../core/value.js";
import type { TemporaryFolder } from "../host/temporary.js";
import { readDocuments } from "../input/documents.js";
import { attempt } from "../input/input-error.js";
import { mentions, roughText } from "../input/sniff.js";
import { CRD_KIND } from "../k8s/crd/model.js";
import { KubeObject } from "../k8s/object.js";
import { objectsIn } from "../k8s/read-objects.js";
import { identityOf } from "../k8s/resource.js";
import { RemoteReference } from "../schema/json-schema/schema.js";
import { formatMinor } from "../version/kube-version.js";
import { apiFlagsFor, builtInKinds, kindsDefinedBy, parseApiName } from "./capabilities.js";
import type { ServedKind } from "./capabilities.js";
import { placeOfRefusal, schemaViolations } from "./chart-faults.js";
import type { ChartPlaces } from "./chart-places.js";
import type { RenderedChart, RenderSettings } from "./chart-request.js";
import { admits, reading } from "./chart.js";
import { kubeVersionUnmet, notRendered, renderFailed, valuesInvalid } from "./checks.js";
import { asksForCustomApi, looksUp, stemsFrom } from "./cluster-needs.js";
import { isOnlyATest, splitBySource } from "./manifest.js";
import type { HelmResult } from "./program.js";
import { safeRefusal } from "./refusal.js";
import { describeChart } from "./remote-charts.js";
import { reached, reportIn, skipStale, skipUnfetched } from "./render-context.js";
import type { RenderContext } from "./render-context.js";
import { refusedPaths } from "./render.js";
import { runTemplate } from "./template.js";
import { combineValues } from "./value-flags.js";
import type { GivenValues } from "./value-flags.js";
import { SET_FLAGS, ValuePlaces } from "./value-places.js";
import { validatorOf } from "./values-schema.js";
import { activeCharts } from "./values.js";
import type { ActiveChart } from "./values.js";

const COMPARES_REVISION =
  /\b(?:eq|ne|lt|le|gt|ge)\s[^{}]{0,60}\.Release\.Revision|\.Release\.Revision[^{}]{0,20}\|\s*(?:eq|ne|lt|le|gt|ge)\b/;

const LOOKUP_REMEDY = "To render it against a real release, use holdshort addons.";
const LACKS_A_VALUE = /^execution error at|nil pointer evaluating/;

export function stopAt(context: RenderContext, check: Reported, problems: readonly Problem[]): undefined {
  for (const problem of problems) reportIn(context, check, problem);
  const reason = "an error stands in the way of the chart's objects";
  context.out.skip(notRendered, { cause: "failed", reason, unchecked: "chart" });
}

/** One chart with one set of values, on its way through helm. */
export class Rendering {
  readonly #given: GivenValues;
  readonly #values: ValuePlaces;
  readonly #active: ActiveChart[];
  readonly #kubeVersion: string;
  readonly #crds = new Set<KubeObject>();
  #skipsSchema = false;
  #hasLookedUp = false;

  /** helm takes dependencies from charts/ alone, so a chart that has gained some is rendered from a copy. */
  readonly #path = once(() => {
    const { added, files, path, shownAs } = this.files.stored;
    if (!added) return resolve(path);
    const kept = [...files].filter(([name]) => name !== ".helmignore");
    return this.folder.writeTree(reading(shownAs, () => new Map(kept.map(([name, read]) => [name, read()]))));
  });

  constructor(
    private readonly files: ChartPlaces,
    private readonly settings: RenderSettings,
    private readonly context: RenderContext,
    private readonly folder: TemporaryFolder,
  ) {
    const kubeVersion = settings.kubeVersion ?? context.target.kubeVersion;
    const defaults = {
      values: files.chart.defaults,
      origin: { place: (path: Path) => files.keyIn("values.yaml", ...path) },
    };
    const sources = (settings.values ?? []).flatMap((source) =>
      source.yieldsToDefaults ? [source, defaults] : source,
    );
    this.#given = combineValues(sources, settings);
    this.#values = new ValuePlaces(this.#given, settings.at);
    this.#active = activeCharts(files.chart, this.#given.values);
    this.#kubeVersion = `${formatMinor(kubeVersion)}.${kubeVersion.patch}`;
  }

  /** Throws a `LookupError`. */
  async run(): Promise<RenderedChart | undefined> {
    const { name, version, kubeVersion } = this.files.chart;
    if (!admits(kubeVersion, this.#kubeVersion)) {
      const message = `${name} ${version} needs Kubernetes ${kubeVersion}, but the target is ${this.#kubeVersion}`;
      return stopAt(this.context, kubeVersionUnmet, [{ message, at: this.files.keyIn("Chart.yaml", "kubeVersion") }]);
    }
    if (this.#lacksDependency()) return undefined;

    const [manifest, { isHelm3 }] = await Promise.all([this.#renderInstall(), this.context.tools.helm.abilities()]);
    if (manifest === undefined) return undefined;
    const installed = this.#objectsOf(manifest);
    const upgraded = await this.#renderUpgrade(manifest);
    this.#noteLaterRevisions();
    this.#noteLookups();

    const nameOf = ({ ref }: KubeObject): string => `${ref.apiVersion} ${identityOf(ref)}`;
    const forms = new Map(upgraded.length > 0 ? installed.map((one) => [nameOf(one), canonical(one.value)]) : []);
    const changed = upgraded.filter((one) => forms.get(nameOf(one)) !== canonical(one.value));
    return {
      chart: { name, version },
      objects: [...installed, ...changed.filter((one) => !forms.has(nameOf(one)))],
      crds: installed.filter((one) => this.#crds.has(one)),
      changedByUpgrade: changed.filter((one) => forms.has(nameOf(one))),
      method: isHelm3 ? "client-side" : "server-side",
    };
  }

  #lacksDependency(): boolean {
    const isOn = ({ chart }: ChartPlaces): boolean => this.#active.some((active) => active.chart === chart);
    const charts = [...this.files.all()].filter(isOn).map(({ stored }) => stored);
    for (const { staleAs, namedAt } of charts) if (staleAs) skipStale(this.context, notRendered, staleAs, namedAt);
    const missing = charts.filter(({ standsFor }) => standsFor);
    const [first] = missing;
    if (!first) return false;
    const names = missing.flatMap(({ standsFor }) => (standsFor ? describeChart(standsFor) : []));
    const what = `the dependency ${names[0]}${names.length > 1 ? `, like ${names.length - 1} more,` : ""}`;
    skipUnfetched(this.context, notRendered, what, { at: first.namedAt, unchecked: "chart" });
    return true;
  }

  async #renderInstall(): Promise<string | undefined> {
    const { context, files } = this;
    this.#skipsSchema = this.settings.skipsSchema === true;
    const validators = this.#skipsSchema ? [] : this.#active.map(({ chart }) => validatorOf(chart));
    const remote = validators.find((one) => one instanceof RemoteReference);
    if (remote) {
      this.#skipsSchema = true;
      context.out.skip(valuesInvalid, { cause: "failed", reason: `in a values.schema.json, ${remote.message}` });
    }
    let result = await this.#template();
    const refused = refusedPaths(result.refusal ?? "");
    if (this.settings.mayLackValues && (refused ?? LACKS_A_VALUE.test(result.refusal ?? ""))) {
      const reason = "its defaults alone were not rendered, since it requires values";
      const remedy = "Give your own values with -f, or under charts in holdshort.yaml.";
      context.out.skip(notRendered, { cause: "off", reason, remedy, unchecked: "chart" });
      return undefined;
    }
    if (refused) {
      const violations = schemaViolations(this.#active, refused, { files, values: this.#values });
      for (const problem of violations) reportIn(context, valuesInvalid, problem);
      this.#skipsSchema = true;
      result = await this.#template();
    }
    if (result.refusal !== undefined && !refused && (await this.#skipIfForCluster(result.refusal))) return undefined;
    // A value of the wrong type often breaks a template too, and is one cause.
    if (result.refusal !== undefined)
      return stopAt(context, renderFailed, refused ? [] : [await this.#failure(result.refusal)]);
    context.out.markRun(renderFailed, valuesInvalid, kubeVersionUnmet);
    return result.stdout;
  }

  /** Whether the chart only misses something that the real cluster may have. */
  async #skipIfForCluster(refusal: string): Promise<boolean> {
    const { context, files, settings } = this;
    const needsObject = this.#hasLookedUp && stemsFrom(looksUp, refusal, files);
    const needsApi = !context.target.cluster && !settings.seesNoCluster && stemsFrom(asksForCustomApi, refusal, files);
    if (!needsObject && !needsApi) return false;
    const { message, at } = await this.#failure(refusal);
    const reason = `a chart needs ${needsObject ? "an object" : "an API"} that the cluster may have: ${message}`;
    const remedy = needsObject ? LOOKUP_REMEDY : "Name the API with --api-versions or --crds, or give --against.";
    context.out.skip(notRendered, {
      cause: context.target.policy ? "failed" : "off",
      reason,
      remedy,
      at,
      unchecked: "chart",
    });
    return true;
  }

  #noteLookups(): void {
    if (!this.#hasLookedUp) return;
    const reason = "a chart looks up objects in the cluster, and was rendered as if there were none";
    this.context.out.skip(notRendered, {
      cause: "off",
      reason,
      remedy: LOOKUP_REMEDY,
      at: this.settings.at,
      unchecked: "value",
    });
  }

  /** Nothing if an upgrade renders the same. */
  async #renderUpgrade(installed: string): Promise<KubeObject[]> {
    if (this.settings.isInstallOnly || !["IsUpgrade", "IsInstall"].some((word) => this.#mentions(word))) return [];
    const result = await this.#template("--is-upgrade");
    if (result.refusal === undefined) {
      const known = new Set(splitBySource(installed).map(({ text }) => text.trim()));
      return this.#objectsOf(result.stdout, ({ text }) => !known.has(text.trim()));
    }
    const { message, at } = await this.#failure(result.refusal, "--is-upgrade");
    if (this.#mentions("lookup ")) {
      const reason = `an upgrade was not rendered, since the chart looks up what its install has left: ${message}`;
      this.context.out.skip(notRendered, { cause: "off", reason, at, unchecked: "chart" });
    } else reportIn(this.context, renderFailed, { message: `in an upgrade, ${message}`, at, severity: "warning" });
    return [];
  }

  /** helm renders nothing but the first revision of a release. */
  #noteLaterRevisions(): void {
    if (this.settings.isInstallOnly) return;
    const templates = [...this.files.all()].flatMap(({ stored }) =>
      [...stored.files].filter(([name]) => name.startsWith("templates/")),
    );
    if (!templates.some(([, read]) => attempt(() => COMPARES_REVISION.test(roughText(read()))) === true)) return;
    const reason = "a chart compares .Release.Revision, and was rendered for the first revision only";
    this.context.out.skip(notRendered, { cause: "off", reason, at: this.settings.at, unchecked: "chart" });
  }

  /** In any file or value, since `tpl` makes a template of each. */
  #mentions(word: string): boolean {
    const reads = [...this.files.all()].flatMap(({ stored }) =>
      [...stored.files].filter(([name]) => !name.endsWith(".md")),
    );
    const inFile = reads.some(([, read]) => attempt(() => mentions(read(), word)) === true);
    return inFile || stringify(this.#given.values, "").includes(word);
  }

  readonly #served = once((): ServedKind[] | undefined => {
    const { isInstallOnly, seesNoCluster, skipsCrds, apiVersions = [] } = this.settings;
    if (!this.#mentions("APIVersions") && (isInstallOnly || !this.#mentions("lookup "))) return undefined;
    const { cluster, held, kubeVersion } = this.context.target;
    // helm installs a chart's own CRDs before it renders.
    const own = skipsCrds ? [] : this.#active.flatMap(({ chart }) => chart.crds);
    const crds = [...held.ofKind(CRD_KIND), ...own].flatMap(({ value }) => kindsDefinedBy(value));
    const ofCluster = seesNoCluster ? [] : [...(cluster?.served ?? builtInKinds(kubeVersion)), ...crds];
    const groups = isInstallOnly ? ofCluster.map(({ apiVersion }) => ({ apiVersion, kind: "" })) : [];
    return [...ofCluster, ...groups, ...apiVersions.map(parseApiName)];
  });

  #template(...flags: string[]): Promise<HelmResult> {
    const { releaseName = "release-name", namespace = "default", skipsCrds, isInstallOnly } = this.settings;
    return runTemplate(this.context.tools.helm, {
      path: this.#path(),
      releaseName,
      namespace,
      given: this.#given,
      kubeVersion: this.#kubeVersion,
      served: isInstallOnly ? undefined : this.#served(),
      onLookup: () => (this.#hasLookedUp = true),
      flags: [
        ...flags,
        ...(isInstallOnly ? apiFlagsFor(this.#served() ?? []) : []),
        ...(skipsCrds ? [] : ["--include-crds"]),
        ...(this.#skipsSchema ? ["--skip-schema-validation"] : []),
      ],
    });
  }

  async #failure(refusal: string, ...flags: string[]): Promise<Problem> {
    const again = refusal.startsWith("YAML parse error") ? await this.#template(...flags, "--debug") : undefined;
    const output = again?.refusal === undefined ? undefined : again.printed;
    const { files, shownAs } = this.files.stored;
    const { releaseName = "", namespace = "", at } = this.settings;
    const { showValues } = this.context.target;
    const whole = refusal.startsWith("failed parsing --set") ? SET_FLAGS : shownAs;
    return {
      message: safeRefusal(refusal, { chart: files, literals: [releaseName, namespace], showValues }),
      at: placeOfRefusal(refusal, this.files, output) ?? at ?? { file: whole },
    };
  }

  #objectsOf(manifest: string, isWanted: (part: { text: string }) => boolean = () => true): KubeObject[] {
    const { context, settings, files } = this;
    const objects: KubeObject[] = [];
    for (const { source = "", text } of splitBySource(manifest).filter(isWanted)) {
      const { file = source } = files.fileOf(source).place;
      for (const document of reading(`what ${source} renders`, () => [...readDocuments(Buffer.from(text))])) {
        for (const object of objectsIn({ file, document }, context.out, file)) {
          if (isOnlyATest(object.value) && !settings.keepsTests) continue;
          const origin = files.originOf(source, object, settings.at && this.#values);
          const place: typeof origin.place = (path, excerpt) => reached(origin.place(path, excerpt), context);
          const placed = new KubeObject(object.value, object.ref, { place });
          objects.push(placed);
          if (/^[^/]+(?:\/charts\/[^/]+)*\/crds\//.test(source)) this.#crds.add(placed);
        }
      }
    }
    return objects;
  }
}
