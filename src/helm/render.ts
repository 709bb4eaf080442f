import type { Access } from "../cluster/cluster.js";
import type { Server } from "../cluster/discovery.js";
import { LookupError } from "../core/errors.js";
import { stringify } from "../core/json.js";
import type { ValueMap } from "../core/value.js";
import { attempt, InputError } from "../input/input-error.js";
import { readManifest } from "./manifest.js";
import type { Manifest } from "./manifest.js";
import type { Helm, HelmResult } from "./program.js";
import { withoutValues } from "./refusal.js";
import type { Revision } from "./storage.js";

export interface RenderTarget {
  helm: Helm;
  server: Server;
  access: Access;
  release: Revision;
}

export interface RenderMode {
  /** With the cluster's capabilities and `lookup`, or else with a description of them. */
  isLive: boolean;
  skipsSchema: boolean;
}

/** What helm makes of a chart and values. Plain JSON. */
export interface Rendering {
  /** Absent when it could not render them. */
  manifest?: Manifest;
  isLive: boolean;
  /** Undefined if helm was not asked. */
  schemaRefusal?: { paths: string[] } | null;
  /** Why helm would refuse the upgrade, other than for the schema, `kubeVersion` or a kind that is not served. */
  failure?: string;
  /** Why the cluster's own capabilities and `lookup` could not be used. */
  blocked?: string;
  /** `apiVersion kind`, as the live render named them. */
  unserved: string[];
}

const SCHEMA_REFUSAL = "values don't meet the specifications of the schema";
const UNSERVED = /no matches for kind "([^"]*)" in version "([^"]*)"/g;
const NO_ACCESS =
  /is forbidden: User|Unauthorized|cluster unreachable|provide credentials|connection refused|i\/o timeout|unable to retrieve the complete list|could not get (?:server version|apiVersions)|failed to download openapi/i;

export async function template(
  { helm, server, access, release }: RenderTarget,
  chart: string,
  values: ValueMap,
  { isLive, skipsSchema }: RenderMode,
): Promise<HelmResult> {
  const { isHelm3, canSkipSchema } = await helm.abilities();
  const kinds = server.resources.map(({ apiVersion, kind }) => `${apiVersion}/${kind}`);
  const live = [
    "--dry-run=server",
    ...(isHelm3 ? ["--validate"] : []),
    ...(access.kubeconfig ? [`--kubeconfig=${access.kubeconfig}`] : []),
    ...(access.context ? [`--kube-context=${access.context}`] : []),
  ];
  const described = [
    `--kube-version=${server.gitVersion}`,
    ...[...server.apiVersions, ...kinds].map((name) => `--api-versions=${name}`),
  ];
  const flags = [
    `--namespace=${release.namespace}`,
    "--values=-",
    "--is-upgrade",
    "--skip-tests",
    ...(skipsSchema && canSkipSchema ? ["--skip-schema-validation"] : []),
    ...(isLive ? live : described),
  ];
  return helm.run(["template", ...flags, "--", release.name, chart], {
    stdin: stringify(values, ""),
    driver: release.driver,
  });
}

/** Helm stops at its first objection. This gets past each, so that all of them and the later checks are heard. */
export async function render(
  target: RenderTarget,
  chart: string,
  values: ValueMap,
  mayUseSchema: boolean,
): Promise<Rendering> {
  if (!mayUseSchema) await requireSchemaSwitch(target.helm);
  const mode = { isLive: true, skipsSchema: !mayUseSchema };
  const rendering: Rendering = { isLive: true, unserved: [] };
  for (;;) {
    const result = await template(target, chart, values, mode);
    const { refusal } = result;
    if (refusal === undefined) {
      const schemaRefusal = mode.skipsSchema ? rendering.schemaRefusal : null;
      return { ...rendering, schemaRefusal, isLive: mode.isLive, manifest: toManifest(result.stdout) };
    }
    const paths = refusedPaths(refusal);
    if (paths) {
      rendering.schemaRefusal = { paths };
      if (mode.skipsSchema) return rendering;
      mode.skipsSchema = true;
    } else if (refusal.includes("requires kubeVersion")) {
      return rendering;
    } else if (mode.isLive) {
      rendering.unserved = [...refusal.matchAll(UNSERVED)].map(([, kind, apiVersion]) => `${apiVersion} ${kind}`);
      if (NO_ACCESS.test(refusal)) rendering.blocked = withoutValues(refusal, values);
      else if (rendering.unserved.length === 0) rendering.failure = withoutValues(refusal, values);
      // A template that fails is beyond help. What the server only refused may still be looked at.
      if (rendering.failure && !/unable to build kubernetes objects/i.test(refusal)) return rendering;
      mode.isLive = false;
    } else {
      return rendering;
    }
  }
}

/** Before a render of a chart whose schema helm must not read. Throws a `LookupError`. */
export async function requireSchemaSwitch(helm: Helm): Promise<void> {
  if (!(await helm.abilities()).canSkipSchema)
    throw new LookupError("this helm would follow the schema's outside $ref; install Helm 3.16 or later");
}

/** The values that helm names, if it refused for a schema. */
export function refusedPaths(refusal: string): string[] | undefined {
  if (!refusal.includes(SCHEMA_REFUSAL)) return undefined;
  return [...refusal.matchAll(/^\s*- (?:at '([^']*)'|([^\s:]+)):/gm)].map(
    ([, pointer, dotted = ""]) => pointer?.slice(1).replaceAll("/", ".") ?? dotted,
  );
}

function toManifest(text: string): Manifest {
  const manifest = attempt(() => readManifest(text));
  if (manifest instanceof InputError) throw new LookupError(`what helm rendered cannot be read: ${manifest.message}`);
  return manifest;
}
