import type { Location, Severity } from "../../core/finding.js";

export interface Waiver {
  check: string;
  /** A subject's id, or a path from the config's folder. It covers what lies below, and takes `*` and `**`. */
  subject?: string;
  /** `NAME`, `KIND/NAME` or `KIND/NAMESPACE/NAME`, with `*`. */
  object?: string;
  reason: string;
  /** The last day on which it applies, in UTC, as YYYY-MM-DD. */
  expires?: string;
  location?: Location;
}

/** A holdshort.yaml, as `loadConfig` gives it. Its paths lead from the working folder, and its patterns from its own. */
export interface Config {
  file: string;
  k8sVersion?: string;
  policy?: string[];
  data?: string[];
  crds?: string[];
  exclude?: string[];
  checks?: Record<string, Severity | "off">;
  waivers?: Waiver[];
}

interface Settable {
  config?: Config;
  k8sVersion?: string;
  policy?: readonly string[];
  data?: readonly string[];
  crds?: readonly string[];
}

/** What is given replaces what the config says. */
export function withDefaults<Options extends Settable>(options: Options): Options & Settable {
  const {
    config,
    k8sVersion = config?.k8sVersion,
    policy = config?.policy,
    data = config?.data,
    crds = config?.crds,
  } = options;
  return config ? { ...options, k8sVersion, policy, data, crds } : options;
}
