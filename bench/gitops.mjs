import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { installTools } from "../scripts/tools.mjs";
import { CLI, hasPeer, time } from "./measure.mjs";

const KUSTOMIZATIONS = 100;

/** @type {(name: string) => string} */
const workload = (name) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  replicas: \${REPLICAS}
  selector:
    matchLabels: {app: ${name}}
  template:
    metadata:
      labels: {app: ${name}}
    spec:
      containers:
        - name: app
          image: example.invalid/app:1
          envFrom: [{configMapRef: {name: ${name}}}]
---
apiVersion: v1
kind: Service
metadata:
  name: ${name}
spec:
  selector: {app: ${name}}
  ports: [{port: 80}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: ${name}
data:
  HOST: ${name}.\${DOMAIN}
`;

/** @type {(name: string, number: number) => object} Every second one changes an image, and every fourth has a patch. */
function kustomization(name, number) {
  const patch = { apiVersion: "apps/v1", kind: "Deployment", metadata: { name }, spec: { minReadySeconds: 5 } };
  const spec = {
    interval: "10m",
    prune: true,
    sourceRef: { kind: "GitRepository", name: "flux-system" },
    path: `./apps/${name}`,
    targetNamespace: name,
    postBuild: { substitute: { DOMAIN: "example.invalid", REPLICAS: "2" } },
    ...(number % 2 === 0 && { images: [{ name: "example.invalid/app", newTag: "2" }] }),
    ...(number % 4 === 0 && { patches: [{ patch: JSON.stringify(patch) }] }),
  };
  const metadata = { name, namespace: "flux-system" };
  return { apiVersion: "kustomize.toolkit.fluxcd.io/v1", kind: "Kustomization", metadata, spec };
}

/** @type {import("./measure.mjs").Workload} */
export const gitops = {
  async *prepare({ scratch: cwd, wantsPeers }) {
    installTools();
    if (!hasPeer("kustomize", "version")) return;
    const names = Array.from({ length: KUSTOMIZATIONS }, (_, number) => `app-${number}`);
    for (const [number, name] of names.entries()) {
      const files = {
        [`clusters/prod/${name}.yaml`]: JSON.stringify(kustomization(name, number)),
        [`apps/${name}/kustomization.yaml`]: "resources: [app.yaml]\n",
        [`apps/${name}/app.yaml`]: workload(name),
      };
      for (const [file, text] of Object.entries(files)) {
        mkdirSync(dirname(join(cwd, file)), { recursive: true });
        writeFileSync(join(cwd, file), text);
      }
    }
    const ours = [CLI, "check", "."];
    const summary = execFileSync(process.execPath, ours, { cwd, encoding: "utf8" });
    if (!summary.includes(`${KUSTOMIZATIONS} Flux applications of ${3 * KUSTOMIZATIONS} objects`))
      throw new Error(summary);

    const contenders = new Map([["holdshort", () => time([[process.execPath, ...ours]], { cwd })]]);
    if (wantsPeers && hasPeer("flux", "--version")) {
      const builds = names.map((name) =>
        `flux build kustomization ${name} --dry-run --path apps/${name} --kustomization-file clusters/prod/${name}.yaml`.split(
          " ",
        ),
      );
      const [program = "", ...args] = builds[0] ?? [];
      execFileSync(program, args, { cwd });
      contenders.set("flux build, two at a time", () => time(builds, { cwd, atOnce: 2 }));
    }
    yield { title: `check of ${KUSTOMIZATIONS} Flux Kustomizations`, cwd, ours, contenders };
  },
};
