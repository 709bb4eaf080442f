import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { chart, OLD_JOB } from "../support/renders.js";
import { scratch } from "../support/scratch.js";

test("a baseline still knows a finding when its template is renamed", async () => {
  const root = scratch(chart([OLD_JOB]));
  const baseline = await check([root]);
  renameSync(`${root}/templates/0.yaml`, `${root}/templates/job.yaml`);
  expect([baseline.verdict, (await check([root], { baseline })).verdict]).toEqual(["no-go", "go"]);
});
