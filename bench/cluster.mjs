import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { startControlPlane } from "../scripts/control-plane.mjs";
import { installTools } from "../scripts/tools.mjs";
import { CLI, time } from "./measure.mjs";

// Each is run at two sizes, to show that time and memory grow in step with the cluster.

const RELEASES = [50, 200];
const CUSTOM_OBJECTS = [1250, 5000];
const APPS_IN_A_RELEASE = 10;
const AT_ONCE = 8;

/**
 * @param {string} folder
 * @param {string} version
 * @param {unknown[]} objects
 * @returns {string}
 */
function writeChart(folder, version, objects) {
  const chart = join(folder, `chart-${version}`);
  mkdirSync(join(chart, "templates"), { recursive: true });
  writeFileSync(join(chart, "Chart.yaml"), JSON.stringify({ apiVersion: "v2", name: "sample", version }));
  writeFileSync(
    join(chart, "templates/all.yaml"),
    objects.map((object) => JSON.stringify(object, null, 2)).join("\n---\n"),
  );
  return chart;
}

/**
 * @param {number} index
 * @returns {unknown[]}
 */
function app(index) {
  const metadata = { name: `app-${index}`, labels: { app: `app-${index}` } };
  const env = Array.from({ length: 20 }, (_, number) => ({
    name: `SETTING_${number}`,
    value: `value-${index}-${number}`,
  }));
  const template = { metadata, spec: { containers: [{ name: "app", image: "example.invalid/app:1", env }] } };
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { selector: { matchLabels: metadata.labels }, template },
    },
    { apiVersion: "v1", kind: "Service", metadata, spec: { selector: metadata.labels, ports: [{ port: 80 }] } },
  ];
}

/**
 * @param {number} maximum
 * @returns {unknown}
 */
function widgetCrd(maximum) {
  const rule = {
    type: "object",
    required: ["host"],
    properties: { host: { type: "string", pattern: "^[a-z0-9.-]+$" }, weight: { type: "integer", maximum } },
  };
  const openAPIV3Schema = {
    type: "object",
    properties: { spec: { type: "object", properties: { rules: { type: "array", items: rule } } } },
  };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}

/**
 * @param {number} from
 * @param {number} to
 * @param {(index: number) => Promise<void>} create
 * @returns {Promise<void>}
 */
async function fill(from, to, create) {
  let next = from;
  await Promise.all(
    Array.from({ length: AT_ONCE }, async () => {
      while (next < to) await create(next++);
    }),
  );
}

/**
 * @param {(plane: import("../scripts/control-plane.mjs").ControlPlane, cwd: string, wantsPeers: boolean) => AsyncIterable<import("./measure.mjs").Race>} races
 * @returns {import("./measure.mjs").Workload}
 */
function onControlPlane(races) {
  return {
    async *prepare({ scratch, wantsPeers }) {
      const problem = installTools();
      if (problem) throw new Error(`a control plane cannot be started: ${problem}`);
      const plane = await startControlPlane(scratch);
      try {
        yield* races(plane, scratch, wantsPeers);
      } finally {
        await plane.stop();
      }
    },
  };
}

export const upgrade = onControlPlane(async function* ({ kubeconfig, create }, cwd, wantsPeers) {
  const access = ["--kubeconfig", kubeconfig];
  execFileSync("helm", [
    "install",
    "r0",
    writeChart(cwd, "1.0.0", Array.from({ length: APPS_IN_A_RELEASE }, (_, index) => app(index)).flat()),
    ...access,
  ]);
  // Only Helm's record of a release is read, so the others are copies of the first one's.
  const { type, data } = JSON.parse(
    execFileSync("kubectl", ["get", "secret", "sh.helm.release.v1.r0.v1", "-o", "json", ...access], {
      encoding: "utf8",
    }),
  );
  const payload = JSON.parse(gunzipSync(Buffer.from(atob(data.release), "base64")).toString());

  for (const [step, count] of RELEASES.entries()) {
    await fill(RELEASES[step - 1] ?? 1, count, (index) => {
      const name = `r${index}`;
      const metadata = {
        name: `sh.helm.release.v1.${name}.v1`,
        labels: { owner: "helm", name, status: "deployed", version: "1" },
      };
      return create("/api/v1/namespaces/default/secrets", {
        metadata,
        type,
        stringData: { release: gzipSync(JSON.stringify({ ...payload, name })).toString("base64") },
      });
    });
    const ours = [CLI, "upgrade", "--k8s-version", "1.35", ...access];
    const contenders = new Map([["holdshort", () => time([[process.execPath, ...ours]], { cwd })]]);
    const loop = Array.from({ length: count }, (_, index) => ["helm", "get", "manifest", `r${index}`, ...access]);
    if (wantsPeers) contenders.set("helm get manifest, in a loop", () => time(loop, { cwd }));
    yield { title: `${count} releases of ${APPS_IN_A_RELEASE * 2} objects: upgrade`, cwd, ours, contenders };
  }
});

export const addons = onControlPlane(async function* ({ kubeconfig, create }, cwd, wantsPeers) {
  const access = ["--kubeconfig", kubeconfig];
  execFileSync("helm", ["install", "r", writeChart(cwd, "1.0.0", [widgetCrd(1000), ...app(0)]), ...access]);
  const chart = writeChart(cwd, "2.0.0", [widgetCrd(100), ...app(0)]);

  for (const [step, count] of CUSTOM_OBJECTS.entries()) {
    await fill(CUSTOM_OBJECTS[step - 1] ?? 0, count, (index) => {
      const rules = Array.from({ length: 10 }, (_, number) => ({
        host: `host-${index}-${number}.example.com`,
        weight: index % 110,
      }));
      return create("/apis/example.com/v1/namespaces/default/widgets", {
        apiVersion: "example.com/v1",
        kind: "Widget",
        metadata: { name: `w${index}` },
        spec: { rules },
      });
    });
    const ours = [CLI, "addons", "r", "--chart", chart, ...access];
    const contenders = new Map([["holdshort", () => time([[process.execPath, ...ours]], { cwd })]]);
    if (wantsPeers)
      contenders.set("helm upgrade --dry-run=server", () =>
        time([["helm", "upgrade", "r", chart, "--dry-run=server", ...access]], { cwd }),
      );
    yield { title: `${count} custom objects under a stricter CRD: addons`, cwd, ours, contenders };
  }
});
