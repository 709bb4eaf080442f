import { readFileSync } from "node:fs";
import { recordOf } from "./witnessed.mjs";

// After `npm test` and `npm run test:real`: each id must have fired in a test, and stayed silent in another.
// Only a test file that names the id counts, so that firing by accident proves nothing.

/** @type {{ file: string, tests: { fired: string[], silent: string[], hasJudged: boolean }[] }[]} */
const records = ["unit", "real"].flatMap((project) => JSON.parse(readFileSync(recordOf(project), "utf8")));
/** @type {{ listChecks: () => { id: string, severity?: string }[] }} */
const { listChecks } = await import(new URL("../../dist/index.js", import.meta.url).href);
const files = records.map(({ file, tests }) => ({ text: readFileSync(file, "utf8"), tests }));
const everRun = new Set(files.flatMap(({ tests }) => tests.flatMap(({ silent }) => silent)));

const gaps = listChecks().flatMap(({ id, severity }) => {
  const sign = severity ? id : `${id} skip`;
  const naming = files.filter(({ text }) => new RegExp(`["\`]${id}["\`: ]`).test(text));
  const tests = naming.flatMap((file) => file.tests);
  // An id with no function of its own is silent where a judgement lacks it.
  const staysSilent = tests.some(({ fired, silent, hasJudged }) =>
    everRun.has(id) ? silent.includes(id) : hasJudged && !fired.includes(sign),
  );
  return [
    ...(tests.some(({ fired }) => fired.includes(sign)) ? [] : [`${id} fires in no test that names it`]),
    ...(staysSilent ? [] : [`${id} is silent in no test beside those`]),
  ];
});

const summary = gaps.join("\n") || `Each of ${listChecks().length} ids fires in one test and is silent in another.`;
process.stdout.write(`${summary}\n`);
process.exitCode = gaps.length > 0 ? 1 : 0;
