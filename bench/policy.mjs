import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { installTools } from "../scripts/tools.mjs";
import { CLI, hasPeer, time } from "./measure.mjs";

const OBJECTS = 5000;
const ENTRY_RULES = ["deny", "violation", "warn", "warn_replicas"].map((name) => `data.main.${name}`).join(", ");
const ONE_QUERY = `[[i, r] | some i; o := input[i]; r := [${ENTRY_RULES}] with input as o]`;

/** @type {import("./measure.mjs").Workload} */
export const policy = {
  usualSource: "../shared/data/policy-bench",
  needs: "a folder that holds policy/ and generate.mjs",
  prepare({ source, scratch: cwd, wantsPeers }) {
    const generate = (/** @type {string[]} */ ...flags) =>
      execFileSync(process.execPath, [join(source, "generate.mjs"), String(OBJECTS), ...flags], {
        maxBuffer: Infinity,
      });
    writeFileSync(join(cwd, "objects.yaml"), generate());
    writeFileSync(join(cwd, "objects.json"), generate("--json"));

    const rules = join(source, "policy");
    const check = (/** @type {string} */ file) => [CLI, "policy", "check", file, "-p", rules, "-o", "conftest-json"];
    const contenders = new Map([
      ["holdshort", () => time([[process.execPath, ...check("objects.yaml")]], { cwd })],
      ["holdshort, from JSON", () => time([[process.execPath, ...check("objects.json")]], { cwd })],
    ]);
    if (wantsPeers) installTools();
    if (wantsPeers && hasPeer("conftest", "--version"))
      contenders.set("conftest", () =>
        time([["conftest", "test", "-p", rules, "-o", "json", "objects.yaml"]], { cwd }),
      );
    if (wantsPeers && hasPeer("opa", "version")) {
      const command = [
        "opa",
        "eval",
        "-f",
        "raw",
        "--ignore",
        "*_test.rego",
        "-d",
        rules,
        "-i",
        "objects.json",
        ONE_QUERY,
      ];
      contenders.set("tuned opa eval, from JSON", () => time([command], { cwd, env: { ...process.env, GOGC: "800" } }));
    }
    return [{ title: `${OBJECTS} objects: policy check`, cwd, ours: check("objects.yaml"), contenders }];
  },
};
