import type { Command } from "commander";
import { EXIT_CODES } from "../core/verdict.js";
import { formatReport } from "../report/formats.js";
import type { Format } from "../report/formats.js";
import { addClusterFlags, addVerdictFlags, toClusterOptions } from "./cluster-flags.js";
import type { ClusterFlags } from "./cluster-flags.js";
import type { Finish } from "./program.js";
import { startProgress } from "./progress.js";
import { wantsColor, writeResult } from "./streams.js";

const EXAMPLES = `
Examples:
  holdshort upgrade --k8s-version 1.35
  holdshort upgrade --k8s-version 1.35 -d specs/ --all-contexts`;

export function addUpgradeCommand(program: Command, finish: Finish): void {
  const command = program
    .command("upgrade")
    .description("Judge a Kubernetes upgrade, and name the releases to upgrade first.")
    .requiredOption("--k8s-version <version>", "the release to upgrade to, such as 1.35");
  addVerdictFlags(addClusterFlags(command))
    .addHelpText("after", EXAMPLES)
    .action(async (flags: ClusterFlags & { k8sVersion: string; output: Format }) => {
      const [{ checkUpgrade }, progress] = await Promise.all([import("../run/upgrade.js"), startProgress()]);
      const report = await checkUpgrade({
        ...toClusterOptions(flags),
        k8sVersion: flags.k8sVersion,
        onProgress: progress.update,
      }).finally(progress.stop);
      await writeResult(formatReport(report, flags.output, { color: wantsColor() }));
      finish(EXIT_CODES[report.verdict]);
    });
}
