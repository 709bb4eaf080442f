import { InvalidArgumentError, Option } from "commander";
import type { Command } from "commander";
import { UsageError } from "../core/errors.js";
import type { Report } from "../core/report.js";
import { EXIT_CODES } from "../core/verdict.js";
import { COMMON_FORMATS } from "../report/formats.js";
import type { PolicyFormat, PolicyTestFormat } from "../report/policy.js";
import type { SolutionFormat } from "../report/solutions.js";
import { formatLocation, printable } from "../report/terminal.js";
import { addCompilerFlags, addPolicyFlags, addToList, toPolicyOptions } from "./policy-flags.js";
import type { PolicyFlags } from "./policy-flags.js";
import type { Finish } from "./program.js";
import { refuseTerminalInput, wantsColor, writeResult } from "./streams.js";

export function addPolicyCommand(program: Command, finish: Finish): void {
  const policy = program
    .command("policy")
    .description("Run, test and query Rego policy, with the conventions of conftest.");
  addCheck(policy, finish);
  addTest(policy, finish);
  addEval(policy, finish);
  addInit(policy, finish);
}

function addInit(policy: Command, finish: Finish): void {
  policy
    .command("init")
    .description("Copy the rules for a cluster plan and their tests, for conftest or as a start for your own.")
    .argument("[folder]", "where to put them", "policy")
    .option("--force", "replace files that differ")
    .addHelpText("after", "\nExamples:\n  holdshort policy init && holdshort policy test")
    .action(async (folder: string, flags: { force?: boolean }) => {
      const { initPolicy } = await import("../run/policy-init.js");
      await writeResult(
        initPolicy(folder, flags)
          .map((path) => `${printable(path)}\n`)
          .join(""),
      );
      finish(EXIT_CODES.go);
    });
}

interface ConftestFlags<Format> extends PolicyFlags {
  output: Format;
  configFile?: string;
  failOnWarn?: boolean;
  quiet?: boolean;
  color: boolean;
  update?: string[];
}

function addConftestFlags(command: Command, ...peerFormats: PolicyTestFormat[]): Command {
  return addCompilerFlags(command)
    .addOption(
      new Option("-o, --output <format>", "the report's format")
        .choices([...COMMON_FORMATS, ...peerFormats])
        .default("text"),
    )
    .option("--fail-on-warn", "let warnings block too")
    .option("--quiet", "print no text when there is no error or warning")
    .option("--no-color", "do not use colours");
}

async function withDefaults<Flags extends ConftestFlags<string>>(command: Command): Promise<Flags> {
  const { applyConftestDefaults } = await import("./conftest-defaults.js");
  await applyConftestDefaults(command, command.opts<Flags>().configFile);
  return command.opts<Flags>();
}

function isSilent({ verdict, findings }: Report, { quiet, output }: ConftestFlags<string>): boolean {
  return (
    quiet === true && output === "text" && verdict === "go" && findings.every(({ severity }) => severity === "info")
  );
}

interface CheckFlags extends ConftestFlags<PolicyFormat> {
  namespace?: string[];
  allNamespaces?: boolean;
  combine?: boolean;
  ignore?: string;
  parser?: string;
  stdinFilename?: string;
  suppressExceptions?: boolean;
  fail: boolean;
}

const CHECK_EXAMPLES = `
Flags that are not given are read from CONFTEST_<FLAG> and from ./conftest.toml.

Examples:
  holdshort policy check deploy/
  holdshort policy check deploy/ -p rules -d exemptions --all-namespaces
  helm template . | holdshort policy check -`;

function addCheck(policy: Command, finish: Finish): void {
  const command = policy
    .command("check")
    .description("Judge YAML and JSON by Rego rules alone, with the flags of `conftest test`.")
    .argument("<path...>", "files and folders; - is standard input");
  addPolicyFlags(command, { isMain: true })
    .option(
      "-n, --namespace <package>",
      "the packages to run, by name or glob; may be repeated (default: main)",
      addToList,
    )
    .option("--all-namespaces", "run every package")
    .option("--combine", "evaluate once, with all documents in one array")
    .option("--ignore <regex>", "leave out the files in a folder whose paths match")
    .option("--parser <parser>", "read each named file as yaml or json, whatever its name")
    .option("--stdin-filename <name>", "the name under which to report standard input")
    .option("--suppress-exceptions", "leave exceptions out of the text")
    .option("--no-fail", "exit 0 on findings; what could not be judged still exits 2")
    .option("-c, --config-file <file>", "read this instead of ./conftest.toml")
    .addOption(new Option("-u, --update <url>").argParser(addToList).hideHelp());
  addConftestFlags(command, "conftest-json")
    .addHelpText("after", CHECK_EXAMPLES)
    .action(async (paths: string[]) => {
      refuseTerminalInput(paths);
      const flags = await withDefaults<CheckFlags>(command);
      if (flags.update)
        throw new UsageError("holdshort does not download policy; fetch it first, and name its folder with --policy");
      const [{ checkPolicy }, { formatPolicyReport }] = await Promise.all([
        import("../run/policy-check.js"),
        import("../report/policy.js"),
      ]);
      const {
        namespace: namespaces,
        allNamespaces,
        combine,
        ignore,
        parser,
        stdinFilename,
        failOnWarn,
        suppressExceptions,
      } = flags;
      const report = await checkPolicy(paths, {
        ...toPolicyOptions(flags),
        namespaces,
        allNamespaces,
        combine,
        ignore,
        parser,
        stdinFilename,
        failOnWarn,
      });
      if (!isSilent(report, flags))
        await writeResult(
          formatPolicyReport(report, flags.output, { color: flags.color && wantsColor(), suppressExceptions }),
        );
      const isWhole = !report.skipped.some(({ cause }) => cause === "failed");
      finish(EXIT_CODES[flags.fail ? report.verdict : isWhole ? "go" : "incomplete"]);
    });
}

interface TestFlags extends ConftestFlags<PolicyTestFormat> {
  run?: string;
  verbose?: boolean;
  coverage?: boolean;
  threshold?: number;
}

const TEST_EXAMPLES = `
Examples:
  holdshort policy test
  holdshort policy test -p rules -d fixtures --run 'test_privileged' -v
  holdshort policy test --threshold 90`;

function parsePercent(text: string): number {
  if (!/^\d+(?:\.\d+)?$/.test(text)) throw new InvalidArgumentError("It must be a number from 0 to 100.");
  return Number(text);
}

function addTest(policy: Command, finish: Finish): void {
  const command = policy
    .command("test")
    .description("Run a policy's own tests, as `conftest verify` and `opa test` do.")
    .argument("[policy...]", "more Rego files or folders, as with --policy");
  addPolicyFlags(command, { isMain: true, timeLimit: "for each test (default: 5s)" })
    .option("-r, --run <regex>", "run only the tests whose data.PACKAGE.NAME matches")
    .option("-v, --verbose", "list every test, with what it printed")
    .option("-c, --coverage", "show which lines the tests run")
    .option("--threshold <percent>", "fail below this coverage", parsePercent)
    .option("--config-file <file>", "read this instead of ./conftest.toml");
  addConftestFlags(command, "conftest-json", "opa-json")
    .addHelpText("after", TEST_EXAMPLES)
    .action(async (paths: string[], given: TestFlags) => {
      if (paths.length > 0) command.setOptionValueWithSource("policy", [...(given.policy ?? []), ...paths], "cli");
      const flags = await withDefaults<TestFlags>(command);
      const [{ testPolicy }, { formatPolicyTests }] = await Promise.all([
        import("../run/policy-test.js"),
        import("../report/policy.js"),
      ]);
      const { run, coverage, threshold, failOnWarn, verbose } = flags;
      const report = await testPolicy({ ...toPolicyOptions(flags), run, coverage, threshold, failOnWarn });
      if (!isSilent(report, flags))
        await writeResult(formatPolicyTests(report, flags.output, { color: flags.color && wantsColor(), verbose }));
      // opa's JSON has no place for what could not be judged.
      if (flags.output === "opa-json") logFailures(report);
      finish(EXIT_CODES[report.verdict]);
    });
}

function logFailures({ skipped }: Report): void {
  for (const { cause, reason, location } of skipped)
    if (cause === "failed")
      process.stderr.write(`holdshort: ${printable(location ? `${formatLocation(location)}: ${reason}` : reason)}\n`);
}

interface EvalFlags extends PolicyFlags {
  output: SolutionFormat;
  input?: string;
  fail?: boolean;
  failDefined?: boolean;
}

const EVAL_EXAMPLES = `
Examples:
  holdshort policy eval -i deployment.yaml data.main.deny
  holdshort policy eval -i deployment.yaml 'input.spec.template.spec.containers[_].image'
  holdshort policy eval 'units.parse_bytes("1.5Gi")'`;

function addEval(policy: Command, finish: Finish): void {
  const command = policy
    .command("eval")
    .description("Evaluate one Rego query.")
    .argument("<query>", "such as data.main.deny");
  addCompilerFlags(addPolicyFlags(command, { isMain: true, timeLimit: "(default: 30s)" }))
    .option("-i, --input <file>", "a YAML or JSON file for input; - is standard input")
    .addOption(
      new Option("-o, --output <format>", "json is that of `opa eval`")
        .choices(["text", "json", "raw"])
        .default("text"),
    )
    .option("--fail", "exit 1 if the query is undefined")
    .option("--fail-defined", "exit 1 if the query has a solution")
    .addHelpText("after", EVAL_EXAMPLES)
    .action(async (query: string, flags: EvalFlags) => {
      refuseTerminalInput([flags.input]);
      const [{ evaluatePolicy }, { formatSolutions }] = await Promise.all([
        import("../run/policy-eval.js"),
        import("../report/solutions.js"),
      ]);
      const solutions = await evaluatePolicy(query, { ...toPolicyOptions(flags), input: flags.input });
      await writeResult(formatSolutions(solutions, flags.output));
      finish(EXIT_CODES[(solutions.length === 0 ? flags.fail : flags.failDefined) ? "no-go" : "go"]);
    });
}
