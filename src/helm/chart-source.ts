import { mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { LookupError } from "../core/errors.js";
import { listAt, stringAt, valueAt } from "../core/value.js";
import type { Value } from "../core/value.js";
import { HttpReader } from "../host/http.js";
import { TemporaryFolder } from "../host/temporary.js";
import { entryType, isWithin } from "../input/files.js";
import { attempt } from "../input/input-error.js";
import type { Helm } from "./program.js";
import { displayUrl, Repositories } from "./repository.js";

/** A chart in a repository, or one that `chart` alone names: a path, an archive's URL, `oci://…` or helm's `REPO/NAME`. */
export interface ChartAddress {
  chart: string;
  repository?: string;
  version?: string;
}

const IS_URL = /^https?:\/\//i;

export function describeAddress({ chart, repository, version }: ChartAddress): string {
  return [displayUrl(chart), version, repository && `from ${displayUrl(repository)}`].filter(Boolean).join(" ");
}

/** Brings charts to disk, where helm can render them. Each method throws a `LookupError`. */
export class ChartSource {
  readonly #http = new HttpReader();
  readonly #repositories = new Repositories(this.#http);
  readonly #folder = new TemporaryFolder();
  readonly #paths = new Map<string, Promise<string>>();

  constructor(
    private readonly helm: Helm,
    private readonly plainHttp: boolean,
  ) {}

  /** The absolute path of an archive or a folder. Each chart is fetched once, for all clusters. */
  locate(address: ChartAddress): Promise<string> {
    const key = JSON.stringify([address.chart, address.repository, address.version]);
    const path = this.#paths.get(key) ?? this.#fetch(address);
    this.#paths.set(key, path);
    return path;
  }

  async #fetch({ chart, repository, version }: ChartAddress): Promise<string> {
    if (repository === "") throw new LookupError(`no repository is given for the chart ${chart}`);
    if (repository?.startsWith("oci://")) return this.#pull(`${repository.replace(/\/+$/, "")}/${chart}`, version);
    if (repository !== undefined)
      return this.#save(await this.#repositories.fetchChart(toUrl(repository), chart, version));
    if (IS_URL.test(chart)) return this.#save(await this.#repositories.download(toUrl(chart)));
    if (attempt(() => entryType(chart)) !== "missing") return resolve(chart);
    if (chart.startsWith("oci://") || /^\w[\w.-]*\/\w[\w.-]*(?<!\.tgz)$/.test(chart)) return this.#pull(chart, version);
    throw new LookupError(`the chart ${chart} does not exist`);
  }

  /** Undefined if the address names one chart only, or that version is not to be had. */
  async locateOtherVersion(address: ChartAddress, version: string): Promise<string | undefined> {
    const isSingle =
      address.repository === undefined &&
      (IS_URL.test(address.chart) || attempt(() => entryType(address.chart)) !== "missing");
    try {
      return isSingle ? undefined : await this.locate({ ...address, version });
    } catch (error) {
      if (error instanceof LookupError) return undefined;
      throw error;
    }
  }

  #newFolder(): string {
    return mkdtempSync(join(this.#folder.path, "chart-"));
  }

  #save(archive: Uint8Array): string {
    const path = join(this.#newFolder(), "chart.tgz");
    writeFileSync(path, archive);
    return path;
  }

  /** Through helm, so that its logins apply. A registry does not take 2.0.0 for the tag v2.0.0. */
  async #pull(reference: string, version: string | undefined): Promise<string> {
    const folder = this.#newFolder();
    const spellings =
      version !== undefined && /^v?\d/.test(version)
        ? [version, version.startsWith("v") ? version.slice(1) : `v${version}`]
        : [version];
    const refusals: string[] = [];
    for (const spelling of spellings) {
      const flags = [
        ...(spelling === undefined ? [] : [`--version=${spelling}`]),
        ...(this.plainHttp ? ["--plain-http"] : []),
      ];
      const { refusal } = await this.helm.run(["pull", `--destination=${folder}`, ...flags, "--", reference]);
      if (refusal === undefined) return join(folder, readdirSync(folder)[0] ?? "");
      refusals.push(refusal);
    }
    throw new LookupError(`helm could not pull ${displayUrl(reference)}: ${refusals[0]?.split("\n", 1)[0]}`);
  }

  /** The chart that a release keeps in its payload. Undefined if it had subcharts, since those are not kept. */
  restore(payload: Value): string | undefined {
    const chart = valueAt(payload, "chart");
    if (
      listAt(chart, "metadata", "dependencies").length > 0 ||
      stringAt(payload, "manifest").match(/^# Source: [^/]*\/charts\//m)
    )
      return undefined;
    const folder = this.#newFolder();
    const files = [...listAt(chart, "templates"), ...listAt(chart, "files")].map(
      (file) => [stringAt(file, "name"), Buffer.from(stringAt(file, "data"), "base64")] as const,
    );
    const own = Object.entries({ "Chart.yaml": "metadata", "values.yaml": "values" }).map(
      ([name, key]) => [name, JSON.stringify(valueAt(chart, key) ?? {})] as const,
    );
    try {
      for (const [name, content] of [...files, ...own]) {
        const path = join(folder, name);
        if (!isWithin(path, folder)) return undefined;
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, content);
      }
    } catch {
      return undefined;
    }
    return folder;
  }

  async close(): Promise<void> {
    this.#folder.remove();
    await this.#http.close();
  }
}

function toUrl(address: string): URL {
  if (!URL.canParse(address)) throw new LookupError(`${displayUrl(address)} is no URL`);
  return new URL(address);
}
