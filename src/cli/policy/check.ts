import { Option } from "commander";
import type { Command } from "commander";
import { UsageError } from "../../core/errors.js";
import { EXIT_CODES } from "../../core/verdict.js";
import type { Finish } from "../finish.js";
import { addGateFlags, toGateOptions } from "../gate-flags.js";
import type { OwnFormats } from "../output.js";
import { Outputs } from "../output.js";
import { addPolicyFlags, addToList, toPolicyOptions } from "../policy-flags.js";
import { refuseTerminalInput } from "../streams.js";
import { tuneForFiles } from "../tuning.js";
import { addConftestFlags, loadFormats, streamFor, withConftestDefaults } from "./conftest-flags.js";
import type { ConftestFlags } from "./conftest-flags.js";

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

export function addCheck(policy: Command, finish: Finish): void {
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
      const flags = await withConftestDefaults<CheckFlags>(command);
      if (flags.update)
        throw new UsageError("holdshort does not download policy; fetch it first, and name its folder with --policy");
      const outputs = new Outputs(flags.output);
      const [{ checkPolicy }, [{ formatPolicyText }, { formatConftestJson }]] = await Promise.all([
        import("../../commands/policy/check.js"),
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
      tuneForFiles(paths);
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
