import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { unique } from "../core/collections.js";
import { LookupError, UsageError } from "../core/errors.js";
import { isMap, listAt, stringAt, valueAt } from "../core/value.js";
import type { Value, ValueMap } from "../core/value.js";
import { nearest, quote } from "../core/words.js";
import { readDocuments } from "../input/documents.js";
import { entryType, readFile } from "../input/files.js";
import { attempt, InputError } from "../input/input-error.js";

// Kubeconfigs as kubectl reads them: of several files, the first that sets a name or the current context wins.

/** A cluster, user or context. */
export interface KubeconfigSection {
  value: ValueMap;
  /** What its file names are relative to. */
  folder: string;
  /** Where it is written, and under which name. */
  source?: { file: string; name: string };
}

export interface KubeContext {
  name: string;
  namespace: string;
  cluster: KubeconfigSection;
  user: KubeconfigSection;
}

const IN_CLUSTER = "in-cluster";
const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

type Kind = "cluster" | "user" | "context";

export class Kubeconfig {
  isInCluster = false;
  #current = "";
  readonly #sections: Record<Kind, Map<string, KubeconfigSection>> = {
    cluster: new Map(),
    user: new Map(),
    context: new Map(),
  };

  /** `file` replaces the usual ones. Throws a `UsageError`. */
  constructor(file: string | undefined, env: Record<string, string | undefined> = process.env) {
    const usual = env.KUBECONFIG
      ? unique(env.KUBECONFIG.split(delimiter).filter(Boolean))
      : [join(homedir(), ".kube", "config")];
    const files = file === undefined ? usual.filter((path) => attempt(() => entryType(path)) !== "missing") : [file];
    for (const path of files) this.#add(readKubeconfig(path), dirname(resolve(path)), resolve(path));
    if (this.names.length > 0) return;
    if (file !== undefined || !env.KUBERNETES_SERVICE_HOST)
      throw new UsageError(
        files.length > 0
          ? `${files.join(" and ")} names no context`
          : "there is no kubeconfig; give one with --kubeconfig or KUBECONFIG",
      );
    this.#add(inClusterConfig(env), SERVICE_ACCOUNT);
    this.isInCluster = true;
  }

  #add(config: Value, folder: string, file?: string): void {
    this.#current ||= stringAt(config, "current-context");
    for (const kind of ["cluster", "user", "context"] as const) {
      for (const item of listAt(config, `${kind}s`)) {
        const [name, value] = [stringAt(item, "name"), valueAt(item, kind)];
        if (!this.#sections[kind].has(name))
          this.#sections[kind].set(name, {
            value: isMap(value) ? value : {},
            folder,
            ...(file && { source: { file, name } }),
          });
      }
    }
  }

  get names(): string[] {
    return [...this.#sections.context.keys()];
  }

  /** The name of the context that is asked for, or else of the current one. Throws a `UsageError`. */
  choose(wanted: string | undefined): string {
    return chooseContext(wanted ?? this.#current, this.names, "the kubeconfig");
  }

  namespaceOf(name: string): string {
    return stringAt(this.#sections.context.get(name)?.value, "namespace") || "default";
  }

  /** Throws a `LookupError`, since one broken context must not stop the others. */
  context(name: string): KubeContext {
    const section = (kind: "cluster" | "user"): KubeconfigSection => {
      const key = stringAt(this.#sections.context.get(name)?.value, kind);
      const found = kind === "user" && key === "" ? { value: {}, folder: "" } : this.#sections[kind].get(key);
      if (!found)
        throw new LookupError(
          `the context ${name} names the ${kind} ${quote(key)}, which the kubeconfig does not have`,
        );
      return found;
    };
    return { name, namespace: this.namespaceOf(name), cluster: section("cluster"), user: section("user") };
  }
}

export function chooseContext(name: string, names: readonly string[], owner: string): string {
  if (names.includes(name)) return name;
  if (name === "") throw new UsageError(`${owner} has no current context; choose one with --context`);
  const similar = nearest(name, names);
  throw new UsageError(`${owner} has no context ${quote(name)}${similar ? `; did you mean ${similar}?` : ""}`);
}

function readKubeconfig(path: string): Value {
  const config = attempt(() => parseKubeconfig(readFile(path)));
  if (config instanceof InputError) throw config.asUsageError(path);
  return config;
}

/** Throws an `InputError`. */
export function parseKubeconfig(bytes: Uint8Array): Value {
  return [...readDocuments(bytes)].find(({ value }) => value !== null)?.value ?? null;
}

function inClusterConfig({
  KUBERNETES_SERVICE_HOST: host = "",
  KUBERNETES_SERVICE_PORT: port = "443",
}: Record<string, string | undefined>): Value {
  const namespace = attempt(() =>
    Buffer.from(readFile(join(SERVICE_ACCOUNT, "namespace")))
      .toString()
      .trim(),
  );
  const name = IN_CLUSTER;
  return {
    "current-context": name,
    clusters: [
      {
        name,
        cluster: {
          server: `https://${host.includes(":") ? `[${host}]` : host}:${port}`,
          "certificate-authority": "ca.crt",
        },
      },
    ],
    users: [{ name, user: { tokenFile: "token" } }],
    contexts: [
      { name, context: { cluster: name, user: name, namespace: typeof namespace === "string" ? namespace : "" } },
    ],
  };
}
