import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { labProblem, startLab } from "../scripts/lab.mjs";
import { CLI, time } from "./measure.mjs";

const NODES = 50;
const AT_ONCE = 10;

/** @type {import("./measure.mjs").Workload} */
export const plan = {
  async *prepare({ scratch }) {
    const problem = labProblem();
    if (problem) return console.log(`plan is not timed: ${problem}`);
    const numbers = Array.from({ length: NODES }, (_, index) => index + 11);
    const nodes = numbers.map((number) => ({ host: `192.0.2.${number}` }));
    const cluster = {
      apiVersion: "malmok.dev/v1alpha1",
      kind: "ClusterSpec",
      metadata: { name: "bench", profile: "homelab" },
      topology: { registrationAddress: "192.0.2.10", servers: nodes.slice(0, 3), agents: nodes.slice(3) },
      kubernetes: { version: "v1.35.7+rke2r1" },
      storage: { driver: "longhorn" },
    };
    writeFileSync(join(scratch, "cluster.yaml"), JSON.stringify(cluster));
    writeFileSync(join(scratch, "hosts"), nodes.map(({ host }) => `${host}\n`).join(""));

    const { enter, sshConfig, stop } = await startLab(Object.fromEntries(numbers.map((number) => [number, {}])));
    try {
      const ours = [CLI, "plan", "--ssh-config", sshConfig, "--parallel", String(AT_ONCE), "-o", "json"];
      const [program, ...args] = [...enter, process.execPath, ...ours];
      const written = execFileSync(program, args, { cwd: scratch, encoding: "utf8", stdio: "pipe" });
      if (JSON.parse(written).nodes.length !== NODES) throw new Error("the plan lacks some nodes");
      const bare = [
        "xargs",
        "-a",
        "hosts",
        "-P",
        String(AT_ONCE),
        "-I",
        "HOST",
        "ssh",
        "-F",
        sshConfig,
        "-T",
        "HOST",
        "true",
      ];
      yield {
        title: `plan on ${NODES} lab nodes, ${AT_ONCE} at a time`,
        cwd: scratch,
        ours,
        enter,
        contenders: new Map([
          ["holdshort", () => time([[program, ...args]], { cwd: scratch })],
          ["ssh HOST true", () => time([[...enter, ...bare]], { cwd: scratch })],
        ]),
      };
    } finally {
      await stop();
    }
  },
};
