import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startControlPlane } from "../../scripts/control-plane.mjs";
import { holdshort } from "../support/cli.js";
import { chartFiles } from "../support/objects.js";
import { scratch } from "../support/scratch.js";

const frozen = (name, data) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: '${name}'}\nimmutable: true\ndata: {a: ${data}}\n`;
const templates = (data) => [
  frozen("plain-{{ .Values.password }}", data),
  frozen('coded-{{ .Values.password | b32enc | lower | replace "=" "" }}', "same"),
  frozen("cut-{{ .Values.password | trunc 5 }}", "same"),
  frozen("ordinary-{{ .Release.Name }}-{{ .Release.Revision }}", "same"),
];

test("a snapshot has a password in no object's name, and its replay still finds each live object", async () => {
  const plane = await startControlPlane(scratch());
  onTestFinished(() => plane.stop());
  const [old, chart] = [
    scratch(chartFiles("1.0.0", templates("same"))),
    scratch(chartFiles("2.0.0", templates("new"))),
  ];
  const [values, live] = [
    ["--set", "password=canary-in-a-cage"],
    ["--kubeconfig", plane.kubeconfig],
  ];
  expect(spawnSync("helm", ["install", "web", old, ...values, ...live]).status).toBe(0);

  const [args, file] = [["web", chart, "-n", "default", ...values], `${scratch()}/snapshot`];
  expect(holdshort(["snapshot", ...args, ...live, "-o", file])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("facts"),
  });
  const saved = readFileSync(file, "utf8");
  expect(saved).not.toMatch(/canar|cage|mnqw4yls/);
  expect(saved).toContain("ordinary-web-2");

  const outcome = (...source) => {
    const { verdict, findings, skipped } = JSON.parse(holdshort(["addons", ...args, ...source, "-o", "json"]).stdout);
    return { verdict, ids: findings.map(({ check }) => check), skipped: skipped.length };
  };
  const replayed = outcome("--snapshot", file);
  expect(replayed).toEqual(outcome(...live));
  expect(replayed.ids).toContain("addon/immutable-field-changed");
});
