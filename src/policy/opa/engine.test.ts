import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { holdshort } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/scratch.js";

// What the real program answers is tested with the real parts.
test.each([
  ["is missing", undefined, "opa was not found"],
  ["prints no JSON", "echo nonsense", "its output is not JSON"],
  ["answers for no document", "echo {}", "opa did not answer for every document"],
])("an opa that %s clears nothing", (_, script, reason) => {
  const cwd = scratch({
    "policy/a.rego": "package main\ndeny := []",
    "in.yaml": "a: 1",
    ...(script && { "bin/opa": `#!/bin/sh\n${script}\n` }),
  });
  if (script) chmodSync(`${cwd}/bin/opa`, 0o755);
  const { status, stdout } = holdshort(["policy", "check", "in.yaml", "--engine", "opa", "-o", "json"], {
    cwd,
    env: { PATH: `${cwd}/bin` },
  });
  expect(JSON.parse(stdout).skipped).toMatchObject([
    { check: "policy/engine-unavailable", reason: expect.stringContaining(reason) },
  ]);
  expect(status).toBe(2);
});

test("without --engine opa, none is needed", () => {
  const cwd = scratch({ "policy/a.rego": "package main\ndeny := []", "in.yaml": "a: 1" });
  const { stdout } = holdshort(["policy", "check", "in.yaml", "-o", "json"], { cwd, env: { PATH: cwd } });
  expect(JSON.parse(stdout)).toMatchObject({ verdict: "go", skipped: [] });
});
