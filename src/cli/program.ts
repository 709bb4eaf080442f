import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { EXIT_CODES } from "../core/verdict.js";
import type { Finish } from "./finish.js";
import { fromGoStyle, keepSwitchedOff, switchesOf } from "./go-style.js";
import { guardOutputs, removeStaleReports } from "./output-guard.js";
import { writeLog } from "./streams.js";

/** In the order of the usage. */
const COMMANDS = new Map<string, () => Promise<(program: Command, finish: Finish) => void>>([
  ["check", async () => (await import("./check.js")).addCheckCommand],
  ["render", async () => (await import("./render.js")).addRenderCommand],
  ["bundle", async () => (await import("./bundle.js")).addBundleCommand],
  ["static-tests", async () => (await import("./static-tests.js")).addStaticTestsCommand],
  ["graph", async () => (await import("./graph.js")).addGraphCommand],
  ["addons", async () => (await import("./addons.js")).addAddonsCommand],
  ["upgrade", async () => (await import("./upgrade.js")).addUpgradeCommand],
  ["snapshot", async () => (await import("./snapshot.js")).addSnapshotCommand],
  ["plan", async () => (await import("./plan.js")).addPlanCommand],
  ["cnab", async () => (await import("./cnab.js")).addCnabCommand],
  ["policy", async () => (await import("./policy/command.js")).addPolicyCommand],
  ["explain", async () => (await import("./explain.js")).addExplainCommand],
  ["completion", async () => (await import("./completion.js")).addCompletionCommand],
]);

/** A mistyped flag may carry a secret, as in --sett=password=…. */
function withoutFlagValue(message: string): string {
  return message.replace(/^(error: unknown option '[^=']*)=.*'/s, "$1'");
}

/** To define them all takes longer than a small check, so a command that is `asked` for is defined alone. */
export async function defineCommands(finish: Finish, asked = ""): Promise<Command> {
  const program = new Command("holdshort")
    .description("One go/no-go gate for anything about to be installed on Kubernetes.")
    .version(manifest.version)
    // Otherwise a chart's --version would be taken for ours.
    .enablePositionalOptions()
    .addHelpText("after", "\nExit status: 0 go, 1 no-go, 2 could not be judged (or a usage error).")
    .configureOutput({ outputError: (text) => writeLog(withoutFlagValue(text).replace(/^error:/, "holdshort:")) })
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  // Completion lists the others.
  const alone = asked === "completion" ? undefined : COMMANDS.get(asked);
  for (const load of alone ? [alone] : COMMANDS.values()) (await load())(program, finish);
  return program;
}

export async function runCommandLine(given: readonly string[]): Promise<number> {
  let exitCode = EXIT_CODES.incomplete;
  const program = await defineCommands((code) => {
    exitCode = code;
  }, given[0]);

  const { args, switchedOff } = fromGoStyle(given, switchesOf(program));
  program.hook("preAction", (_, command) => {
    keepSwitchedOff(command, switchedOff);
    guardOutputs(command, args);
  });

  try {
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    removeStaleReports(args);
    if (!(error instanceof CommanderError)) throw error;
    return EXIT_CODES.incomplete;
  }
}
