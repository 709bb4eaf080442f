import { writeFileSync } from "node:fs";
import { Option } from "commander";
import type { Command } from "commander";
import { errorMessage, UsageError } from "../core/errors.js";
import { EXIT_CODES } from "../core/verdict.js";
import { COMMON_FORMATS } from "../report/formats.js";
import type { StaticTestsFormat } from "../report/static-tests.js";
import { addPolicyFlags, toPolicyOptions } from "./policy-flags.js";
import type { PolicyFlags } from "./policy-flags.js";
import type { Finish } from "./program.js";
import { catalogVersionsFlag, strictGraphFlag } from "./repository-flags.js";
import { wantsColor, writeResult } from "./streams.js";

interface Flags extends PolicyFlags {
  repoPath: string;
  suites?: string[];
  skipTests?: string[];
  skipFromComments?: string;
  strictGraph?: boolean;
  catalogVersions?: string;
  output: StaticTestsFormat;
  outputFile?: string;
  exitZero?: boolean;
  verbose?: boolean;
}

const EXAMPLES = `
Examples:
  holdshort static-tests --repo-path . my-operator 1.2.3
  holdshort static-tests --repo-path . --suites isv,common -o markdown my-operator 1.2.3
  holdshort static-tests --repo-path . "" "" v4.17/my-operator,v4.18/my-operator`;

function commaList(text: string): string[] {
  return text.split(",").filter((item) => item.trim() !== "");
}

export function addStaticTestsCommand(program: Command, finish: Finish): void {
  const command = program
    .command("static-tests")
    .description("Test one submission to an operator repository, with the flags of operator-pipelines' static-tests.")
    .argument("<operator>", 'the operator\'s name, or "" for none')
    .argument("<version>", 'the bundle\'s folder, or "" for none')
    .argument("[catalogs]", "the affected catalogs, as vX.Y/NAME,...", commaList)
    .requiredOption("--repo-path <dir>", "the root of the repository")
    .option("--suites <names>", "of community, common and isv (default: community,common)", commaList)
    .option("--skip-tests <names>", "test names or check ids to leave out", commaList)
    .option("--skip-from-comments <file>", 'also leave out those named by lines "/test skip CHECK" in this file')
    .addOption(strictGraphFlag())
    .addOption(catalogVersionsFlag())
    .addOption(
      new Option("-o, --output <format>", "the result's format")
        .choices(["pipeline-json", "markdown", ...COMMON_FORMATS])
        .default("pipeline-json"),
    )
    .option("--output-file <file>", "write the result there instead of to standard output")
    .option("--exit-zero", "exit 0 whenever there is a result, as the pipeline expects")
    .option("--verbose", "log each test to standard error")
    .addHelpText("after", EXAMPLES);
  addPolicyFlags(command).action(
    async (operator: string, version: string, catalogs: string[] | undefined, flags: Flags) => {
      finish(await run({ operator, version, catalogs }, flags));
    },
  );
}

async function run(
  submitted: { operator: string; version: string; catalogs?: string[] },
  flags: Flags,
): Promise<number> {
  const [{ staticTests }, { formatStaticTests }] = await Promise.all([
    import("../run/static-tests.js"),
    import("../report/static-tests.js"),
  ]);
  const { repoPath, suites, strictGraph, catalogVersions, outputFile } = flags;
  const skipTests = [...(flags.skipTests ?? []), ...(await commentSkips(flags.skipFromComments))];
  const categoriesFile = process.env.OPERATOR_BUNDLE_CATEGORIES;
  const report = await staticTests({
    ...submitted,
    ...toPolicyOptions(flags),
    repoPath,
    suites,
    skipTests,
    strictGraph,
    catalogVersions,
    categoriesFile,
  });

  const log = [
    ...(flags.verbose ? report.tests.map(({ name, findings }) => `${name}: ${findings.length} found`) : []),
    ...report.skipped
      .filter(({ check, cause }) => cause === "not-applicable" && check.startsWith("input/"))
      .map(({ reason }) => reason),
  ];
  for (const line of log) process.stderr.write(`holdshort: ${line}\n`);

  const result = formatStaticTests(report, flags.output, { color: outputFile === undefined && wantsColor() });
  if (outputFile === undefined) await writeResult(result);
  else save(outputFile, result);
  return flags.exitZero ? 0 : EXIT_CODES[report.verdict];
}

async function commentSkips(file: string | undefined): Promise<string[]> {
  if (file === undefined) return [];
  const [{ skipsInComments }, { readTextArgument }] = await Promise.all([
    import("../compat/skip-comments.js"),
    import("../input/argument.js"),
  ]);
  return skipsInComments(await readTextArgument(file));
}

function save(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch (error) {
    throw new UsageError(`the result could not be written: ${errorMessage(error)}`);
  }
}
