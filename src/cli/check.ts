import { Option } from "commander";
import type { Command } from "commander";
import { PATH_KINDS } from "../core/report.js";
import type { PathKind } from "../core/report.js";
import { addJudgingFlags, judgeAndPrint } from "./judging.js";
import type { JudgingFlags } from "./judging.js";
import type { Finish } from "./program.js";
import { catalogVersionsFlag, strictGraphFlag } from "./repository-flags.js";
import { refuseTerminalInput } from "./streams.js";

interface Flags extends JudgingFlags {
  k8sVersion?: string;
  as?: PathKind;
  changedSince?: string;
  strictGraph?: boolean;
  catalogVersions?: string;
}

const EXAMPLES = `
Examples:
  holdshort check bundle/
  holdshort check deploy/ --k8s-version 1.31
  holdshort check deploy/ --policy policy/
  holdshort check . --changed-since origin/main
  helm template . | holdshort check -`;

export function addCheckCommand(program: Command, finish: Finish): void {
  const command = program
    .command("check")
    .description("Find out what each path is, and run every check that applies to it.")
    .argument("<path...>", "files and folders; - is standard input")
    .option("--k8s-version <version>", "the Kubernetes release to judge for, such as 1.31")
    .addOption(new Option("--as <kind>", "take every path for this kind of subject").choices(PATH_KINDS))
    .option("--changed-since <ref>", "judge only what has changed, by git, since the branch left this revision")
    .addOption(strictGraphFlag())
    .addOption(catalogVersionsFlag())
    .addHelpText("after", EXAMPLES);

  addJudgingFlags(command).action(async (paths: string[], flags: Flags) => {
    refuseTerminalInput(paths);
    const { check } = await import("../run/check.js");
    const { k8sVersion, as, changedSince, strictGraph, catalogVersions } = flags;
    finish(
      await judgeAndPrint(flags, (options) =>
        check(paths, { ...options, k8sVersion, as, changedSince, strictGraph, catalogVersions }),
      ),
    );
  });
}
