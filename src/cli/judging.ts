import { setFlagsFromString } from "node:v8";
import { InvalidArgumentError, Option } from "commander";
import type { Command } from "commander";
import type { Report } from "../core/report.js";
import { EXIT_CODES } from "../core/verdict.js";
import { COMMON_FORMATS, formatReport } from "../report/formats.js";
import type { Format } from "../report/formats.js";
import type { RunOptions } from "../run/options.js";
import { addPolicyFlags, toPolicyOptions } from "./policy-flags.js";
import type { PolicyFlags } from "./policy-flags.js";
import { startProgress } from "./progress.js";
import { wantsColor, writeResult } from "./streams.js";

// What all commands that judge have in common.

export interface JudgingFlags extends PolicyFlags {
  output: Format;
  failOnWarn?: boolean;
  jobs?: number;
}

export function addJudgingFlags(command: Command, ...peerFormats: Format[]): Command {
  return addPolicyFlags(command)
    .addOption(
      new Option("-o, --output <format>", "the report's format")
        .choices([...COMMON_FORMATS, ...peerFormats])
        .default("text"),
    )
    .option("--fail-on-warn", "let warnings block too")
    .option("-j, --jobs <count>", "the most threads to use (default: one for each core, up to 8)", parseCount);
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(text);
}

/** Makes the library call, prints its report and returns the exit code. */
export async function judgeAndPrint(
  { output, failOnWarn, jobs, ...policyFlags }: JudgingFlags,
  judge: (options: RunOptions) => Promise<Report>,
): Promise<number> {
  // With memory to spare, V8 lets the heap grow to four times what is live before it collects.
  setFlagsFromString("--heap-growing-percent=80");
  const progress = await startProgress();
  const categoriesFile = process.env.OPERATOR_BUNDLE_CATEGORIES;
  const report = await judge({
    ...toPolicyOptions(policyFlags),
    failOnWarn,
    jobs,
    categoriesFile,
    onProgress: progress.update,
  }).finally(progress.stop);
  await writeResult(formatReport(report, output, { color: wantsColor() }));
  return EXIT_CODES[report.verdict];
}
