import { Option } from "commander";
import type { Command } from "commander";
import type { CheckOptions } from "../commands/check.js";
import { PATH_KINDS } from "../run/subject-types.js";
import { plainHttpFlag } from "./cnab-flags.js";
import type { Finish } from "./finish.js";
import { addJudgingFlags, judgeAndPrint } from "./judging.js";
import type { JudgingFlags } from "./judging.js";
import { addWhole } from "./policy-flags.js";
import { addRenderFlags } from "./render-flags.js";
import { catalogVersionsFlag, olmFlag, strictGraphFlag } from "./repository-flags.js";
import { refuseTerminalInput, writeLog } from "./streams.js";
import { addTargetFlags } from "./target-flags.js";
import { tuneForFiles } from "./tuning.js";

interface Flags extends JudgingFlags, Omit<CheckOptions, keyof JudgingFlags> {
  values?: string[];
  againstContext?: string[];
}

const EXAMPLES = `
Examples:
  holdshort check bundle/
  holdshort check deploy/ --k8s-version 1.31 --policy policy/
  holdshort check deploy/ --against prod.json
  holdshort check charts/web -f production.yaml --crds crds/
  holdshort check . --changed-since origin/main --exclude testdata/
  holdshort check . --baseline known.json -o text -o sarif=holdshort.sarif`;

export function addCheckCommand(program: Command, finish: Finish): void {
  const command = program
    .command("check")
    .description("Find out what each path is, and run every check that applies to it.")
    .argument("<path...>", "files, folders and docker://BUNDLE; - is standard input")
    .addOption(new Option("--as <kind>", "take every path for this kind of subject").choices(PATH_KINDS))
    .option("--changed-since <ref>", "judge only what has changed, by git, since the branch left this revision")
    .option("--exclude <pattern>", "leave out what matches, as in a .gitignore; may be repeated", addWhole)
    .option("--no-gitignore", "also search what git ignores");
  addTargetFlags(command);
  addRenderFlags(command)
    .option("--pull-bundles", "also pull and judge every bundle that a catalog names")
    .addOption(plainHttpFlag())
    .addOption(strictGraphFlag())
    .addOption(catalogVersionsFlag())
    .addOption(olmFlag())
    .addHelpText("after", EXAMPLES);

  addJudgingFlags(command).action(async (paths: string[], flags: Flags) => {
    refuseTerminalInput([...paths, ...(flags.values ?? [])]);
    const { check } = await import("../commands/check.js");
    tuneForFiles(paths);
    const request: Omit<Flags, keyof JudgingFlags> = flags;
    finish(
      await judgeAndPrint(flags, (options) =>
        check(paths, {
          ...request,
          ...options,
          valuesFiles: flags.values,
          againstContexts: flags.againstContext,
          onLog: writeLog,
        }),
      ),
    );
  });
}
