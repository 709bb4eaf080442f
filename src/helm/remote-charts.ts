import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { once, remember } from "../core/collections.js";
import { LookupError } from "../core/errors.js";
import { safeText } from "../core/safe-text.js";
import { listAt, stringAt } from "../core/value.js";
import { plainAddress } from "../host/cache.js";
import type { Cache } from "../host/cache.js";
import { TemporaryFolder } from "../host/temporary.js";
import { tryParseJson } from "../input/json.js";
import type { Helm } from "./program.js";

export interface RemoteChart {
  /** `https://…`, `oci://…`, or `@NAME` for one that `helm repo add` has named. */
  repository: string;
  /** Empty if `repository` is the whole address of the chart. In a registry it may end in `@sha256:…`. */
  name: string;
  /** A version or a range. By default the newest. */
  version?: string;
  /** Its registry is reached without TLS. */
  isPlainHttp?: boolean;
}

export interface PullOptions {
  fetch?: boolean;
  /** Registries to reach without TLS. */
  plainHttp?: readonly string[];
  showValues?: boolean;
}

const ARCHIVE = "chart.tgz";
const ALIAS = /^(?:@|alias:)/;
const EXACT_VERSION = /^v?\d+\.\d+\.\d+(?:[-+_][\w.+-]+)?$/;

const withoutSlash = (url: string): string => url.replace(/\/+$/, "");

function isPinned({ repository, name, version = "" }: RemoteChart): boolean {
  return EXACT_VERSION.test(version) || `${repository}${name}`.includes("@sha256:");
}

export function describeChart({ repository, name, version }: RemoteChart): string {
  return (name ? [name, version, "from", plainAddress(repository)] : [plainAddress(repository), version])
    .filter(Boolean)
    .join(" ");
}

/** Charts from repositories and registries. helm pulls them, so that its logins and plugins apply. */
export class RemoteCharts {
  /** For indexes, so that those of the user's helm stay as they are. */
  readonly #scratch = new TemporaryFolder();
  readonly #noRepositories = once(() => this.#scratch.write("repositories.yaml", "repositories: []\n"));
  readonly #added = once(async () => {
    const result = await this.helm.run(["repo", "list", "--output=json"]);
    return result.refusal === undefined ? listAt(tryParseJson(result.stdout)) : [];
  });
  readonly #update = remember((name: string) => this.#run(["repo", "update", "--", name]));

  constructor(
    private readonly helm: Helm,
    private readonly cache: Cache,
    private readonly options: PullOptions,
  ) {}

  /** The path of its archive, or undefined if it is not in the cache and may not be fetched. Throws a `LookupError`. */
  async obtain(chart: RemoteChart): Promise<string | undefined> {
    const { repository, name, version = "" } = chart;
    const entry = {
      area: "charts",
      key: [withoutSlash(plainAddress(repository)), name, version],
      isPinned: isPinned(chart),
      fill: (folder: string) => this.#pull(chart, folder),
    };
    const folder = await this.cache.obtain(entry, this.options.fetch === true);
    return folder && join(folder, ARCHIVE);
  }

  /** What to call the chart, if `obtain` takes it from the cache although a newer version may fit. */
  describeIfStale(chart: RemoteChart): string | undefined {
    return this.options.fetch === true || isPinned(chart) ? undefined : `the chart ${describeChart(chart)}`;
  }

  async #pull(chart: RemoteChart, folder: string): Promise<void> {
    const { repository, name, version = "" } = chart;
    const flags = [`--destination=${folder}`, ...(version ? [`--version=${version}`] : [])];
    const refusal = await this.#pullWith(chart, ["pull", ...flags]);
    const [file] = readdirSync(folder);
    if (refusal === undefined && file !== undefined) return renameSync(join(folder, file), join(folder, ARCHIVE));
    const address = plainAddress(repository);
    const literals = [address, `${withoutSlash(address)}/index.yaml`, `${withoutSlash(address)}/${name}:${version}`];
    const said = safeText(refusal ?? "", { literals, showValues: this.options.showValues });
    throw new LookupError(`helm could not pull ${describeChart(chart)}: ${said}`);
  }

  /** Returns helm's refusal, if there is one. */
  async #pullWith({ repository, name, isPlainHttp }: RemoteChart, pull: string[]): Promise<string | undefined> {
    if (repository.startsWith("oci://")) {
      const isPlain = isPlainHttp || this.options.plainHttp?.includes(plainAddress(repository).split("/")[2] ?? "");
      const reference = [withoutSlash(repository), name].filter(Boolean).join("/");
      return this.#run([...pull, ...(isPlain ? ["--plain-http"] : []), "--", reference]);
    }
    const added = (await this.#added()).find((one) =>
      ALIAS.test(repository)
        ? stringAt(one, "name") === repository.replace(ALIAS, "")
        : withoutSlash(stringAt(one, "url")) === withoutSlash(repository),
    );
    // Only by its name does helm find the login of a repository.
    const alias = stringAt(added, "name");
    if (alias) return (await this.#update(alias)) ?? this.#run([...pull, "--", `${alias}/${name}`]);
    if (ALIAS.test(repository)) throw new LookupError(`helm knows no repository ${repository}; run helm repo add`);
    const source = name ? [`--repo=${repository}`, "--", name] : ["--", repository];
    return this.#run([...pull, `--repository-config=${this.#noRepositories()}`, ...source]);
  }

  async #run(args: readonly string[]): Promise<string | undefined> {
    return (await this.helm.run(args, { env: { HELM_REPOSITORY_CACHE: this.#scratch.path } })).refusal;
  }

  close(): void {
    this.#scratch.remove();
  }
}
