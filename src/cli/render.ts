import { Option } from "commander";
import type { Command } from "commander";
import type { RenderOptions } from "../commands/render.js";
import { EXIT_CODES } from "../core/verdict.js";
import { printable } from "../report/terminal.js";
import { PATH_KINDS, findType } from "../run/subject-types.js";
import { plainHttpFlag } from "./cnab-flags.js";
import type { Finish } from "./finish.js";
import { addConfigFlags, configOf } from "./gate-flags.js";
import type { ConfigFlags } from "./gate-flags.js";
import { addWhole } from "./policy-flags.js";
import { addRenderFlags } from "./render-flags.js";
import { refuseTerminalInput, wantsColor, writeResult } from "./streams.js";

interface Flags extends ConfigFlags, Omit<RenderOptions, "config"> {
  values?: string[];
}

const EXAMPLES = `
Exit status: 0 all was rendered, 1 an error stands in the way, 2 something was left out.

Examples:
  holdshort render clusters/production --fetch
  holdshort render charts/web -f production.yaml
  holdshort render deploy --show-values | kubectl apply -f -`;

export function addRenderCommand(program: Command, finish: Finish): void {
  const kinds = PATH_KINDS.filter((kind) => findType(kind)?.givesObjects);
  const command = program
    .command("render")
    .description("Print the objects that would be installed, without judging them.")
    .argument("<path...>", "files and folders; - is standard input")
    .addOption(new Option("--as <kind>", "take every path for this kind of subject").choices(kinds))
    .option("--exclude <pattern>", "leave out what matches, as in a .gitignore; may be repeated", addWhole)
    .option("--no-gitignore", "also search what git ignores")
    .option("--k8s-version <version>", "the Kubernetes release to render charts for, such as 1.31")
    .option("--against <path>", "a snapshot of the cluster to render charts for", addWhole);
  addRenderFlags(command)
    .addOption(plainHttpFlag())
    .option("--show-values", "print secrets too; without it, the API server refuses each object that has one hidden")
    .addHelpText("after", EXAMPLES);

  addConfigFlags(command).action(async (paths: string[], flags: Flags) => {
    refuseTerminalInput([...paths, ...(flags.values ?? [])]);
    const [{ render }, { writeYaml }] = await Promise.all([
      import("../commands/render.js"),
      import("../input/yaml/write.js"),
    ]);
    const { objects, report } = await render(paths, {
      ...flags,
      valuesFiles: flags.values,
      config: await configOf(flags),
    });
    await writeResult(
      objects.map(({ subject, value }) => `---\n# Subject: ${printable(subject)}\n${writeYaml(value)}`).join(""),
    );
    if (report.verdict !== "go") {
      const { formatText } = await import("../report/text.js");
      await writeResult(formatText(report, { color: wantsColor(process.stderr) }), process.stderr);
    }
    finish(EXIT_CODES[report.verdict]);
  });
}
