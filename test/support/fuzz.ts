import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import * as programs from "../../src/host/program.js";
import { seededRandom } from "./random.js";
import { seen } from "./seen.js";

// Any outcome but a result or an error of our own is a fault.
// For a long search: FUZZ_SECONDS=600 SEED=$RANDOM. To try an input that a search has saved: FUZZ_INPUT=FILE.
const SECONDS = Number(process.env.FUZZ_SECONDS ?? 0);
const SLOW_CPU_SECONDS = 3;

/** Planted where an input holds a secret. No finding, skip or error may show it. */
export const SECRET = "Zq7vKw3xJp9Hunter";

export interface FuzzTarget {
  name: string;
  /** How many inputs CI tries. */
  quick: number;
  /** The classes of error that count as a refusal. */
  errors?: any[];
  /** An input with no damage, which is tried first and must be accepted. */
  valid?: unknown;
  /** Inputs that once showed a fault. */
  regressions?: unknown[];
  /** An input, as plain JSON. */
  make: (random: any) => any;
  /** Whether the input was accepted. */
  run: (input: any) => unknown;
  /** What `runProgram` gives. By default no program is found. */
  answer?: (input: any, program: string, args: readonly string[], options: programs.RunOptions) => any;
}

/** A test for each target. Whatever an input names, no program is started and no connection is made. */
export function fuzz(targets: FuzzTarget[]) {
  test.for(targets)("$name", { timeout: (SECONDS + 120) * 1000 }, async (target) => {
    const { name, errors = [], run, answer = () => ({ failure: programs.NOT_FOUND }) } = target;
    const faults = new Map();
    let [tried, accepted, input] = [0, 0, undefined];
    const note = (fault) => faults.has(fault) || faults.set(fault, input);

    const runProgram = vi.spyOn(programs, "runProgram").mockImplementation(async (...call) => answer(input, ...call));
    const connect = vi.spyOn(Socket.prototype, "connect").mockImplementation(() => {
      note("a connection was tried");
      throw new Error("no connection is allowed");
    });
    onTestFinished(() => [runProgram, connect].forEach((spy) => spy.mockRestore()));

    for (input of inputsOf(target)) {
      tried++;
      seen.judged.length = 0;
      runProgram.mockClear();
      const started = process.cpuUsage();
      try {
        if (await run(input)) accepted++;
        else if (input === target.valid) note("the valid input is refused");
      } catch (error) {
        if (!errors.some((type) => error instanceof type)) note(summaryOf(error));
        else if (error.message.includes(SECRET)) note("an error shows the secret");
      }
      // The first input pays for loading the code.
      const isSlow = tried > 1 && process.cpuUsage(started).user > SLOW_CPU_SECONDS * 1e6;
      if (SECONDS > 0 && isSlow) note(`input ${tried} is slow`);
    }
    if (SECONDS > 0) process.stderr.write(`${name}: ${tried} inputs, ${accepted} accepted, ${cpuSeconds()} s of CPU\n`);
    expect(saved(faults)).toEqual([]);
    if (!process.env.FUZZ_INPUT) expect(accepted).toBeGreaterThan(tried / 50);
  });
}

function* inputsOf({ quick, valid, regressions = [], make }: FuzzTarget) {
  if (process.env.FUZZ_INPUT) return yield JSON.parse(readFileSync(process.env.FUZZ_INPUT, "utf8"));
  if (valid !== undefined) yield valid;
  yield* regressions;
  const random = seededRandom(Number(process.env.SEED ?? 1));
  const end = performance.now() + SECONDS * 1000;
  for (let count = 0; count < quick || performance.now() < end; count++) yield make(random);
}

const cpuSeconds = () => Math.round((process.cpuUsage().user + process.cpuUsage().system) / 1e6);

function summaryOf(error): string {
  const [, place = ""] = /^\s+at (.*)/m.exec(error.stack) ?? [];
  return `${String(error.actual ?? error).slice(0, 200)} at ${place}`;
}

const MOST_SAVED = 40;

/** Each fault, with the file that holds its input. */
function saved(faults: Map<string, unknown>): string[] {
  if (faults.size === 0) return [];
  const folder = mkdtempSync(join(tmpdir(), "holdshort-fuzz-"));
  return [...faults].slice(0, MOST_SAVED).map(([fault, input], index) => {
    const file = join(folder, `${index}.json`);
    writeFileSync(file, JSON.stringify(input));
    return `${fault}; the input is in ${file}`;
  });
}

/** What holds for the findings and skips of any input. Returns whether there is neither an error nor a failure. */
export function expectSound({ findings, skipped }, input: unknown): boolean {
  const texts = [...findings.map(({ message }) => message), ...skipped.map(({ reason }) => reason)];
  expect(texts.filter((text) => text.includes("crashed"))).toEqual([]);
  const garbled = texts.filter((text) => /\[object \w+\]|\[native code\]|\bundefined\b|\bNaN\b/.test(text));
  // Such a word may be the input's own, and Rego has a use for one of them.
  if (garbled.length > 0 && !/undefined|NaN/.test(JSON.stringify(input)))
    expect(garbled.filter((text) => !/undefined (?:function|ref)/.test(text))).toEqual([]);
  expect([...findings, ...skipped].map((one) => JSON.stringify(one)).filter((one) => one.includes(SECRET))).toEqual([]);
  const withoutFix = findings.filter(({ severity, remedy }) => severity !== "info" && !remedy);
  expect(withoutFix.map(({ check }) => check)).toEqual([]);
  return findings.every(({ severity }) => severity !== "error") && skipped.every(({ cause }) => cause !== "failed");
}

/** As `scratch`, but the folder is removed at once. */
export async function withFiles<Result>(files, use: (root: string) => Result): Promise<Awaited<Result>> {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "holdshort-input-")));
  // A path that climbs stays within the folder.
  const root = join(top, "a/b/c/tree");
  try {
    for (const [name, content] of Object.entries<any>(files)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), content);
    }
    return await use(root);
  } finally {
    rmSync(top, { recursive: true });
  }
}
