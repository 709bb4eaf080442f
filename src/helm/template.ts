import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { LookupError } from "../core/errors.js";
import { compareText } from "../core/words.js";
import { TemporaryFolder } from "../host/temporary.js";
import { writeYaml } from "../input/yaml/write.js";
import type { ServedKind } from "./capabilities.js";
import type { Helm, HelmResult } from "./program.js";
import type { GivenValues } from "./value-flags.js";

export interface TemplateRequest {
  /** A whole path. Any other might be taken for a chart in a repository. */
  path: string;
  releaseName: string;
  namespace: string;
  given: GivenValues;
  /** Such as 1.31.0. */
  kubeVersion: string;
  /** All of .Capabilities.APIVersions. Undefined for a chart that never asks. */
  served?: readonly ServedKind[];
  onLookup?: () => void;
  flags: readonly string[];
}

const NO_DISCOVERY =
  /^(?:cluster reachability check failed|kubernetes cluster unreachable|could not get (?:server v|apiV))/i;

/** Runs `helm template`, which never sees the user's kubeconfig. Throws a `LookupError`. */
export async function runTemplate(helm: Helm, request: TemplateRequest): Promise<HelmResult> {
  const { path, releaseName, namespace, given, kubeVersion, served } = request;
  const run = (flags: readonly string[], env: Record<string, string>): Promise<HelmResult> => {
    const all = [`--namespace=${namespace}`, "--values=-", ...given.flags, ...request.flags, ...flags];
    const options = { stdin: writeYaml(given.fromFiles), env };
    return helm.run(["template", ...all, "--", releaseName, path], options);
  };
  if (!served) return run([`--kube-version=${kubeVersion}`], { KUBECONFIG: devNull });

  const { isHelm3 } = await helm.abilities();
  const server = await (await import("./discovery-server.js")).serveDiscovery(kubeVersion, served, request.onLookup);
  const folder = new TemporaryFolder();
  try {
    const output = join(folder.path, "output");
    const flags = [
      `--kubeconfig=${folder.write("kubeconfig", server.kubeconfig)}`,
      "--dry-run=server",
      ...(isHelm3 ? ["--validate"] : []),
      "--disable-openapi-validation",
      // What goes to files is not tried against the server. We say better than helm that a kind is not served.
      `--output-dir=${output}`,
    ];
    const result = await run(flags, { KUBECONFIG: devNull, KUBECACHEDIR: join(folder.path, "cache") });
    if (result.refusal === undefined) return { stdout: textBelow(output) };
    if (NO_DISCOVERY.test(result.refusal)) throw new LookupError("helm could not read the target's APIs on loopback");
    return result;
  } finally {
    server.close();
    folder.remove();
  }
}

function textBelow(folder: string): string {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  const files = names
    .toSorted(compareText)
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
  return files.map((file) => readFileSync(file, "utf8")).join("");
}
