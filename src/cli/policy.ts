import { InvalidArgumentError, Option } from "commander";
import type { Command } from "commander";
import { UsageError } from "../core/errors.js";
import type { Report } from "../core/report.js";
import { EXIT_CODES } from "../core/verdict.js";
import { toJsonText } from "../report/json.js";
import type { SolutionFormat } from "../report/solutions.js";
import { formatLocation, printable } from "../report/terminal.js";
import type { ConfigFlags, GateFlags } from "./gate-flags.js";
import { addConfigFlags, addGateFlags, configOf, toGateOptions } from "./gate-flags.js";
import type { OwnFormats } from "./output.js";
import { outputFlag, Outputs } from "./output.js";
import { addCompilerFlags, addPolicyFlags, addToList, toPolicyOptions } from "./policy-flags.js";
import type { PolicyFlags } from "./policy-flags.js";
import type { Finish } from "./program.js";
import { refuseTerminalInput, writeResult } from "./streams.js";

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

interface ConftestFlags extends PolicyFlags, GateFlags {
  configFile?: string;
  quiet?: boolean;
  color: boolean;
  update?: string[];
}

function addConftestFlags(command: Command): Command {
  return addCompilerFlags(command)
    .option("--quiet", "print no text when there is no error or warning")
    .option("--no-color", "do not use colours");
}

async function withDefaults<Flags extends ConftestFlags>(command: Command): Promise<Flags> {
  const { applyConftestDefaults } = await import("./conftest-defaults.js");
  await applyConftestDefaults(command, command.opts<Flags>().configFile);
  return command.opts<Flags>();
}

/** Null if `--quiet` leaves nothing to print. */
function streamFor(
  { verdict, findings }: Report,
  { quiet }: ConftestFlags,
  { format }: Outputs,
): NodeJS.WriteStream | null {
  const isClean = verdict === "go" && findings.every(({ severity }) => severity === "info");
  return quiet && format === "text" && isClean ? null : process.stdout;
}

function loadFormats(): Promise<[typeof import("../report/policy-text.js"), typeof import("../compat/conftest.js")]> {
  return Promise.all([import("../report/policy-text.js"), import("../compat/conftest.js")]);
}

interface CheckFlags extends ConftestFlags {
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
  addGateFlags(addConftestFlags(command), ["conftest-json"])
    .addHelpText("after", CHECK_EXAMPLES)
    .action(async (paths: string[]) => {
      refuseTerminalInput(paths);
      const flags = await withDefaults<CheckFlags>(command);
      if (flags.update)
        throw new UsageError("holdshort does not download policy; fetch it first, and name its folder with --policy");
      const outputs = new Outputs(flags.output);
      const [{ checkPolicy }, [{ formatPolicyText }, { formatConftestJson }]] = await Promise.all([
        import("../run/policy-check.js"),
        loadFormats(),
      ]);
      const {
        namespace: namespaces,
        allNamespaces,
        combine,
        ignore,
        parser,
        stdinFilename,
        suppressExceptions,
      } = flags;
      const { results, ...report } = await checkPolicy(paths, {
        ...toPolicyOptions(flags),
        ...(await toGateOptions(flags)),
        namespaces,
        allNamespaces,
        combine,
        ignore,
        parser,
        stdinFilename,
      });
      const own: OwnFormats = {
        text: ({ color }) => formatPolicyText(report, { color: color && flags.color, suppressExceptions }),
        "conftest-json": () => formatConftestJson(report, results),
      };
      await outputs.write(report, own, streamFor(report, flags, outputs));
      const isWhole = !report.skipped.some(({ cause }) => cause === "failed");
      finish(EXIT_CODES[flags.fail ? report.verdict : isWhole ? "go" : "incomplete"]);
    });
}

interface TestFlags extends ConftestFlags {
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
  addConfigFlags(addConftestFlags(command))
    .addOption(outputFlag(["conftest-json", "opa-json"]))
    .option("--fail-on-warn", "let warnings block too")
    .addHelpText("after", TEST_EXAMPLES)
    .action(async (paths: string[], given: TestFlags) => {
      if (paths.length > 0) command.setOptionValueWithSource("policy", [...(given.policy ?? []), ...paths], "cli");
      const flags = await withDefaults<TestFlags>(command);
      const outputs = new Outputs(flags.output);
      const [{ testPolicy }, [{ formatTestsText }, { formatConftestJson, toConftestResult }]] = await Promise.all([
        import("../run/policy-test.js"),
        loadFormats(),
      ]);
      const { run, coverage, threshold, failOnWarn, verbose } = flags;
      const config = await configOf(flags);
      const report = await testPolicy({ ...toPolicyOptions(flags), config, run, coverage, threshold, failOnWarn });
      const own: OwnFormats = {
        text: ({ color }) => formatTestsText(report, { color: color && flags.color, verbose }),
        "conftest-json": () => formatConftestJson(report, report.tests.map(toConftestResult)),
        "opa-json": () => toJsonText(report.coverage ?? report.tests),
      };
      await outputs.write(report, own, streamFor(report, flags, outputs));
      // opa's JSON has no place for what could not be judged.
      if (outputs.format === "opa-json") logFailures(report);
      finish(EXIT_CODES[report.verdict]);
    });
}

function logFailures({ skipped }: Report): void {
  for (const { cause, reason, location } of skipped)
    if (cause === "failed")
      process.stderr.write(`holdshort: ${printable(location ? `${formatLocation(location)}: ${reason}` : reason)}\n`);
}

interface EvalFlags extends PolicyFlags, ConfigFlags {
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
  addConfigFlags(addCompilerFlags(addPolicyFlags(command, { isMain: true, timeLimit: "(default: 30s)" })))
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
      const solutions = await evaluatePolicy(query, {
        ...toPolicyOptions(flags),
        config: await configOf(flags),
        input: flags.input,
      });
      await writeResult(formatSolutions(solutions, flags.output));
      finish(EXIT_CODES[(solutions.length === 0 ? flags.fail : flags.failDefined) ? "no-go" : "go"]);
    });
}
