import { expect, test } from "vitest";
import { holdshort } from "./support/cli.js";
import { LARGE_INPUTS } from "./support/large-inputs.js";
import { scratch } from "./support/scratch.js";

// Input within the limits ends in a verdict or in the limit on memory, and never in V8's abort.
// For a long search, which grows every input until it is refused: HEAP_MIB=64 GROWTH=1.3
const HEAP_MIB = Number(process.env.HEAP_MIB ?? 64);
const GROWTH = Number(process.env.GROWTH ?? 0);
const LIMIT = /more memory than Node's limit|ran out of memory/;

function run(name, size) {
  const { files, args = ["check", "."] } = LARGE_INPUTS[name](Math.round(size));
  const cwd = scratch(files, 0o755);
  const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}`, PATH: `${cwd}/bin:${process.env.PATH}` };
  const { status, stdout, stderr } = holdshort(args, { cwd, env });
  const said = stdout + stderr;
  expect(said, `at the size ${Math.round(size)}`).not.toMatch(/crashed|unexpected failure|heap out of memory/);
  return { status, isRefused: LIMIT.test(said) };
}

/** Each is too large for 64 MiB, and stands for one place that weighs the heap. */
const TOO_LARGE = {
  "a CRD with many patterns": 250,
  "a CRD with a pattern that repeats": 51,
  "a CRD whose defaults multiply": 1000,
  "a CRD whose aliases multiply a wrong type": 400,
  "a CRD whose aliases multiply a fault": 400,
  "a CRD in a bundle": 25_000,
  "examples in a bundle": 2e6,
  "many admission policies": 800,
  "an expression that builds lists": 500,
  "an expression that builds texts": 500,
  "a long policy": 12_500,
  "a snapshot of a cluster": 125_000,
  "a baseline": 250_000,
  "what helm renders": 60_000,
  "a long template": 250_000,
  "a chart's values": 125_000,
  "a chart's schema": 7500,
  "values that are set at high indexes": 150,
  "a catalog": 25_000,
  "a matrix of applications": 100,
  "many releases": 100,
  "many releases in a helmfile": 18_000,
  "variables that multiply": 8000,
};

test.skipIf(GROWTH).for(Object.entries(TOO_LARGE))("%s ends in the limit, which is no no-go", ([name, size]) => {
  expect(run(name, size)).toEqual({ status: 2, isRefused: true });
});

test.skipIf(GROWTH).for([
  ["a CRD with many rules", 500],
  ["many admission policies", 50],
  ["a chart's schema", 1000],
  ["a matrix of applications", 10],
] as const)("%s of a usual size fits in that heap", ([name, size]) => {
  expect(run(name, size)).toEqual({ status: 0, isRefused: false });
});

test.runIf(GROWTH).for(Object.keys(LARGE_INPUTS))("%s, at any size", { timeout: 3_600_000 }, (name) => {
  // The first sizes may be refused at a late stage, and larger ones at an earlier.
  let refusals = 0;
  for (let size = 30; refusals < 3; size *= GROWTH) {
    const { status, isRefused } = run(name, size);
    expect(status).toBeOneOf([0, 1, 2]);
    if (isRefused) refusals++;
  }
});
