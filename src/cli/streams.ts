import { errorCode, UsageError } from "../core/errors.js";
import { printable } from "../report/terminal.js";

/** Writes the result. A reader that has gone, such as `head`, changes neither the verdict nor the exit code. */
export function writeResult(text: string, stream: NodeJS.WriteStream = process.stdout): Promise<void> {
  return new Promise((resolve, reject) => {
    stream.write(text, (error) => {
      if (!error || errorCode(error) === "EPIPE") resolve();
      else reject(new UsageError(`the result could not be written: ${error.message}`));
    });
  });
}

/** For what another program says, and for errors that quote an input. */
export function writeLog(text: string): void {
  process.stderr.write(text.split(/\r?\n/).map(printable).join("\n"));
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== "dumb";
}

export function wantsColor(stream: NodeJS.WriteStream = process.stdout): boolean {
  return isTerminal(stream) && !process.env.NO_COLOR;
}

export function refuseTerminalInput(paths: readonly (string | undefined)[]): void {
  if (paths.includes("-") && process.stdin.isTTY)
    throw new UsageError("- reads standard input, but nothing is piped in");
}
