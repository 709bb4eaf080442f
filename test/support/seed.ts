import * as fc from "fast-check";

// The same cases on every run. For a longer search: SEED=$RANDOM RUNS=100000 npm test
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 300) });
