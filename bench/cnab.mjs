import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startControlPlane } from "../scripts/control-plane.mjs";
import { startRegistry } from "../scripts/registry.mjs";
import { installTools } from "../scripts/tools.mjs";
import { CLI, hasPeer, time } from "./measure.mjs";

const OBJECTS = 500;

/** @type {(number: number) => object} */
function objectOf(number) {
  const [metadata, labels] = [{ name: `part-${number}` }, { app: `part-${number}` }];
  if (number % 2 === 0) return { apiVersion: "v1", kind: "ConfigMap", metadata, data: labels };
  const template = { metadata: { labels }, spec: { containers: [{ name: "app", image: "example.invalid/app:1" }] } };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: { selector: { matchLabels: labels }, template } };
}

/** @type {import("./measure.mjs").Workload} */
export const cnab = {
  async *prepare({ scratch: cwd }) {
    const problem = installTools();
    if (problem || !hasPeer("docker-registry", "--version")) return console.log(`cnab is not timed. ${problem ?? ""}`);
    const [plane, registry] = await Promise.all([startControlPlane(cwd), startRegistry(cwd)]);
    try {
      const manifest = Array.from(
        { length: OBJECTS },
        (_, number) => `---\n${JSON.stringify(objectOf(number))}\n`,
      ).join("");
      const artifact = registry.pushManifest("bench:1.0.0", manifest);
      const images = { "io.kubernetes.manifest": artifact };
      const bundle = { schemaVersion: "v1.2.0", name: "bench", version: "1.0.0", invocationImages: [], images };
      writeFileSync(join(cwd, "bundle.json"), JSON.stringify(bundle));

      /** @type {(namespace: string) => string[]} */
      const where = (namespace) => ["-n", namespace, "--kubeconfig", plane.kubeconfig];
      let runs = 0;
      /** @type {() => Promise<string[]>} Each install gets an empty namespace. */
      const fresh = async () => {
        await plane.create("/api/v1/namespaces", { metadata: { name: `n${++runs}` } });
        return where(`n${runs}`);
      };
      const install = [CLI, "cnab", "install", "bundle.json"];
      // It throws unless the verdict is go, which the timed runs cannot tell.
      execFileSync(process.execPath, [...install, ...(await fresh())], { cwd, stdio: "ignore" });
      const pull = ["oras", "pull", "--plain-http", artifact.image];
      yield {
        title: `cnab install of ${OBJECTS} objects`,
        cwd,
        ours: [...install, ...(await fresh())],
        contenders: new Map([
          ["holdshort", async () => time([[process.execPath, ...install, ...(await fresh())]], { cwd })],
          [
            "oras pull, kubectl apply",
            async () =>
              time([pull, ["kubectl", "apply", "--server-side", "-f", "manifest.yaml", ...(await fresh())]], { cwd }),
          ],
        ]),
      };
    } finally {
      await Promise.all([plane.stop(), registry.stop()]);
    }
  },
};
