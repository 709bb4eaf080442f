import { Option } from "commander";
import type { Command } from "commander";
import { UsageError } from "../core/errors.js";
import { EXIT_CODES } from "../core/verdict.js";
import { COMMON_FORMATS } from "../report/formats.js";
import type { Format } from "../report/formats.js";
import type { PlanOptions } from "../run/plan.js";
import { parseCount } from "./judging.js";
import { addPolicyFlags, parseSeconds, toPolicyOptions } from "./policy-flags.js";
import type { PolicyFlags } from "./policy-flags.js";
import type { Finish } from "./program.js";
import { startProgress } from "./progress.js";
import { refuseTerminalInput, wantsColor, writeResult } from "./streams.js";

interface Flags extends PolicyFlags, Omit<PlanOptions, keyof PolicyFlags> {
  file: string;
  output: Format;
}

const EXAMPLES = `
Site rules are read from ./policy unless --policy names others.

Examples:
  holdshort plan -f cluster.yaml --validate-only
  holdshort plan -f cluster.yaml --save-facts site.facts
  holdshort plan -f cluster.yaml --facts site.facts --approve -o json > plan.json`;

export function addPlanCommand(program: Command, finish: Finish): void {
  const command = program
    .command("plan")
    .description(
      "Ask the nodes of a Malmok cluster.yaml over SSH, and say what would be installed. Nothing is changed.",
    )
    .option("-f, --file <file>", "the cluster document; - is standard input", "cluster.yaml")
    .option("--validate-only", "judge the document alone, with no network")
    .option("--approve", "accept the plan's downgrades")
    .option("--allow-literal-secrets", "accept literal:// where a secret is meant")
    .option("--ssh-config <file>", "a config file for ssh, in place of your own")
    .option("--insecure-host-key", "accept any host key, and record none")
    .option("--parallel <count>", "how many nodes to ask at once (default: 10)", parseCount)
    .option("--timeout <time>", "the time limit for asking all nodes (default: 5m)", parseSeconds)
    .option("--save-facts <file>", "also write what the nodes said to this file")
    .option("--facts <file>", "take what the nodes said from this file, and contact none");
  addPolicyFlags(command)
    .addOption(
      new Option("-o, --output <format>", "json is the plan, and sends the findings to standard error")
        .choices(COMMON_FORMATS)
        .default("text"),
    )
    .option("--fail-on-warn", "let warnings block too")
    .addHelpText("after", EXAMPLES)
    .action(async ({ file, output, timeout, ...flags }: Flags) => {
      if (flags.validateOnly && output === "json")
        throw new UsageError("--validate-only makes no plan for -o json to write");
      refuseTerminalInput([file, flags.facts]);
      const [{ planCluster }, { formatPlan, formatPlanReport }, progress] = await Promise.all([
        import("../run/plan.js"),
        import("../report/plan.js"),
        startProgress(),
      ]);
      const report = await planCluster(file, {
        ...flags,
        ...toPolicyOptions(flags),
        timeoutSeconds: timeout,
        onProgress: progress.update,
        onLog(text) {
          progress.stop();
          process.stderr.write(text);
        },
        async onPlan(plan) {
          progress.stop();
          if (output === "json") await writeResult(formatPlan(plan));
        },
      }).finally(progress.stop);
      if (output === "json") process.stderr.write(formatPlanReport(report, { color: wantsColor(process.stderr) }));
      else await writeResult(formatPlanReport(report, { color: wantsColor() }));
      finish(EXIT_CODES[report.verdict]);
    });
}
